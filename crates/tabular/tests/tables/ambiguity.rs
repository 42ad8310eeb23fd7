//! Of a cell's two readings the one that fits the training range wins, or both are named.

use tabular::{DateOrder, Remedy, Spelling, Table, TimeOrder};

use crate::common::{
    assert_reads, assert_refuses, fit, from_cells, predictions, prepare, read, save, table, target,
};

#[test]
fn a_number_alone_on_its_line_is_not_cut_at_its_comma() {
    let commas = fit(table("x;y", |i| format!("{},5;{i}", i % 9)), "y");
    assert_reads(&commas, "1,5\n2,5\n", &[&[1.5], &[2.5]]);
    let grouped = fit(table("x,y", |i| format!("\"{},{i:03}.0\",{i}", 1 + i % 9)), "y");
    assert_reads(&grouped, "1,500\n2,500\n", &[&[1500.0], &[2500.0]]);
    assert_reads(&grouped, "950\n2,500\n", &[&[950.0], &[2500.0]]);
    let points = fit(table("x,y", |i| format!("{}.5,{i}", i % 9)), "y");
    assert_reads(&points, "1,5\n2,7\n", &[&[1.0], &[2.0]]);
    let wide = fit(table("x,y", |i| format!("{}.5,{i}", i * 50)), "y");
    assert_refuses(&wide, "1,500\n", "one number or several cells");
}

#[test]
fn one_colon_starts_with_what_fits_the_training_times() {
    let laps = from_cells(|i| format!("00:{:02}:{:02}", i / 3, i % 3 * 20));
    assert_reads(&laps, "x\n20:00\n05:00\n", &[&[1200.0], &[300.0]]);
    assert_refuses(&laps, "x\n00:20\n", "as hours and minutes, or as minutes and seconds");
    let shifts = from_cells(|i| format!("{}:{:02}:00", 4 + i / 20, i % 60));
    assert_reads(&shifts, "x\n05:00\n", &[&[18_000.0]]);
    let clock = from_cells(|i| format!("{}:{:02}:00", i / 5, i % 60));
    assert_reads(&clock, "x\n05:00\n", &[&[18_000.0]]);
    let minutes = from_cells(|i| format!("{}:{:02}", i / 3, i % 3 * 20));
    assert_reads(&minutes, "x\n59:30\n1:02:10\n", &[&[3570.0], &[3730.0]]);

    let file = save(table("x,y", |i| format!("{}:30,{i}", i / 3)));
    assert_eq!(
        Table::read(&file.path, &Spelling::default(), &target("y"))
            .unwrap()
            .notes()
            .last()
            .unwrap()
            .remedies,
        [Remedy::Times]
    );
    let spelling = Spelling { times: Some(TimeOrder::HoursFirst), ..Spelling::default() };
    let hours = Table::read(&file.path, &spelling, &target("y")).unwrap();
    let hours = tabular::Prepared::new(&hours, Default::default(), 1).unwrap().linear().unwrap();
    assert_reads(&hours, "x\n37:30\n", &[&[135_000.0]]);
}

#[test]
fn a_year_of_two_digits_may_come_first() {
    let dates = |century: &str, mark: char, days: usize| {
        table("x,y", |i| {
            format!(
                "{century}{}{mark}{:02}{mark}{:02},{i}",
                21 + i / 60,
                3 + i % 2 * 2,
                1 + i % days
            )
        })
    };
    let expected = prepare(dates("20", '-', 31), "y").unwrap().coding.inputs;
    for mark in ['/', '-', '.'] {
        assert_eq!(prepare(dates("", mark, 31), "y").unwrap().coding.inputs, expected);
    }
    // `date -ud 2021-06-01 +%s`, divided by 86,400.
    for model in [fit(dates("", '/', 31), "y"), fit(dates("20", '-', 31), "y")] {
        assert_reads(&model, "x\n21/06/01\n2021-06-01\n", &[&[18_779.0], &[18_779.0]]);
    }
    assert_refuses(&fit(dates("20", '-', 31), "y"), "x\n21/06/22\n", "or with the year first");

    let unclear = save(dates("", '/', 15));
    let read = |dates| {
        Table::read(&unclear.path, &Spelling { dates, ..Spelling::default() }, &target("y"))
    };
    assert_eq!(read(None).unwrap_err().remedies(), [Remedy::Dates]);
    assert!(
        read(Some(DateOrder::YearFirst))
            .unwrap()
            .notes()
            .last()
            .unwrap()
            .text
            .contains("2021 to 2022")
    );
}

#[test]
fn a_date_in_the_other_order_advises_the_order() {
    let model = from_cells(|i| format!("{}/6/2021", 1 + i % 30));
    let error = predictions(&model, "x\n13/06/2021\n06/13/2021\n").unwrap_err();
    assert_eq!((error.line(), error.remedies()), (Some(3), vec![Remedy::Dates]));
}

#[test]
fn test_rows_without_any_input_are_counted() {
    let training = read(table("x,y", |i| format!("{i}.5,{i}")), &target("y")).unwrap();
    let table = training.with_test_file(&save("x,y\n,5\n,6\n1,7\n").path, &Spelling::default());
    assert!(table.unwrap().notes().last().unwrap().text.ends_with("all the same: 2."));
}
