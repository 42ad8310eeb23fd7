//! Headers, labels, times and serial numbers that could be taken for something else.

use model::Output;
use tabular::{Remedy, Role, Roles, Table};

use crate::common::{assert_reads, categories, fit, mixed, prepare, read, table, target};

fn names(table: &Table) -> Vec<&str> {
    table.column_roles().iter().map(|column| &column.name[..]).collect()
}

/// A target `y` that goes through these texts.
fn with_target(texts: &[&str]) -> String {
    table("x,y", |i| format!("{}.5,{}", mixed(i), texts[i % texts.len()]))
}

fn classes(texts: &[&str]) -> Vec<String> {
    let output = prepare(with_target(texts), "y").unwrap().coding.output;
    let Output::Classes(classes) = output else { panic!("no classes") };
    classes.labels
}

#[test]
fn a_header_may_be_numbers_or_dates_and_a_name_beats_a_position() {
    for (header, choice, place) in [
        ("0,1,2,3", "3", 3),
        ("0,1,2,3", "0", 0),
        ("2019,2020,2021,2022", "2", 1),
        ("1990,2005,2010,2022", "4", 3),
        ("0.5,1.0,1.5,2.0", "4", 3),
        ("400,415,470,y", "y", 3),
        ("0.5,1.5,7.5,9.5", "7.5", 2),
        ("2024-01,2024-02,2024-03,2024-04", "4", 3),
    ] {
        let text = table(header, |i| format!("{0}.1,{i}.2,{0}.7,{i}.4", mixed(i)));
        let table = read(text, &target(choice)).unwrap();
        assert_eq!(names(&table).join(","), header);
        assert_eq!(table.column_roles()[place].role, Role::TargetNumbers, "{header}");
    }
    // A first row of data that happens to hold the target's number.
    let text = table("7,3,1", |i| format!("{i}.5,{},{}.5", i % 7, mixed(i)));
    assert_eq!(names(&read(text, &target("3")).unwrap()), ["column1", "column2", "column3"]);
}

#[test]
fn a_word_for_no_value_is_a_label_where_it_fits_the_others() {
    assert_eq!(classes(&["EU", "NA", "APAC"]), ["APAC", "EU", "NA"]);
    assert_eq!(classes(&["Europe", "NA", "Asia"]), ["Asia", "Europe", "NA"]);
    assert_eq!(classes(&["K", "Na", "Ca"]), ["Ca", "K", "Na"]);
    assert_eq!(classes(&["null", "effect"]), ["effect", "null"]);
    assert_eq!(classes(&["None", "Mild", "Severe"]), ["Mild", "None", "Severe"]);
    for others in [["M", "F"], ["YES", "NO"], ["MALE", "FEMALE"], ["cat", "dog"]] {
        assert_eq!(classes(&[others[0], others[1], "NA"]).len(), 2, "{others:?}");
    }
    let model = fit(table("c,y", |i| format!("{},{i}.5", ["DE", "NA", "ZA"][i / 40])), "y");
    assert_eq!(categories(&model), ["DE", "NA", "ZA"]);
    assert_reads(&model, "c\nNA\nN/A\nZA\n", &[&[1.0], &[f64::NAN], &[2.0]]);
}

#[test]
fn rows_dropped_for_a_word_name_it_and_can_be_kept() {
    for word in ["null", "NaN", "N/A"] {
        let text = with_target(&["low", "high", word]);
        let note = read(&text, &target("y")).unwrap().notes()[0].clone();
        assert!(note.text.contains(word) && note.text.contains("40"), "{note}");
        assert_eq!(note.remedies, [Remedy::NotMissing(word.into())]);
        let as_input = read(&text, &target("x")).unwrap();
        assert_eq!(as_input.notes()[0].remedies, note.remedies);
        let kept = read(&text, &Roles { not_missing: vec![word.into()], ..target("y") }).unwrap();
        assert_eq!(kept.column_roles()[1].role, Role::TargetClasses(3));
    }
}

#[test]
fn letter_case_counts_where_it_tells_labels_apart() {
    assert_eq!(classes(&["AA", "Aa", "aa"]), ["AA", "Aa", "aa"]);
    for symbols in [
        ["AAA", "Aaa", "Baa"],
        ["CO", "Co", "Ni"],
        ["MW", "kW", "mW"],
        ["AABBCC", "AaBbCc", "aabbcc"],
    ] {
        assert_eq!(classes(&symbols), symbols);
    }
    assert_eq!(classes(&["Cat", "Cat", "CAT", "cat", "dog"]), ["Cat", "dog"]);
    assert_eq!(classes(&["B", "b"]), ["B", "b"]);
    assert_eq!(classes(&["no", "no", "No", "NO", "yes", "yes", "Y", "1"]), ["no", "yes"]);
    let model = fit(table("g,y", |i| format!("{},{i}.5", ["BB", "Bb", "bb", "O"][i / 30])), "y");
    assert_eq!(categories(&model), ["BB", "Bb", "O", "bb"]);
    assert_reads(&model, "g\nbb\nBb\n", &[&[3.0], &[1.0]]);
}

#[test]
fn numbers_with_other_digits_are_other_labels() {
    for labels in [["1.1", "1.10", "1.2b"], ["1.1", "1.10", "1.9"], ["01", "1", "2"]] {
        let text = table("c,y", |i| format!("{},{i}.5", labels[i / 40]));
        let model = fit(&text, "y");
        assert_eq!(categories(&model), labels);
        assert_reads(&model, format!("c\n{}\n{}\n", labels[1], labels[0]), &[&[1.0], &[0.0]]);
        let as_target = read(text, &Roles { categories: vec!["c".into()], ..target("c") });
        assert_eq!(as_target.unwrap().column_roles()[0].role, Role::TargetClasses(3));
    }
    let codes = fit(table("c,y", |i| format!("{},{i}.5", ["01", "1", "A"][i / 40])), "y");
    assert_reads(&codes, "c\n1.0\na\n001\n", &[&[1.0], &[2.0], &[-1.0]]);
    // A label that is too rare for the model to list does not become its neighbour.
    let rare = |i: usize| if i == 0 { "1.10" } else { ["1.1", "1.2b"][i % 2] };
    let model = fit(table("c,y", |i| format!("{},{i}.5", rare(i))), "y");
    assert_reads(&model, "c\n1.10\n", &[&[-1.0]]);
}

#[test]
fn numbers_that_programs_write_differently_are_one_label() {
    assert_eq!(classes(&["1", "1", "1.0", "1.00", "0", "0", "0.0"]), ["0", "1"]);
    let model = fit(table("c,y", |i| format!("{},{i}.5", ["1", "2.5", "3+"][i / 40])), "y");
    assert_reads(&model, "c\n1.0\n01\n2.50\n", &[&[0.0], &[0.0], &[1.0]]);
    let doses = table("c,y", |i| format!("{},{i}.5", ["0.5", "1.5", "0.50", "1.50"][i / 30]));
    assert_eq!(read(doses, &target("y")).unwrap().column_roles()[0].role, Role::Numbers);
}

#[test]
fn long_codes_are_categories() {
    let codes = ["9007199254740993001", "9007199254740993002", "9007199254740993003"];
    assert_eq!(classes(&codes), codes);
    let model = fit(table("code,y", |i| format!("{},{i}.5", codes[i / 40])), "y");
    assert_reads(&model, format!("code\n{}\n{}\n", codes[2], codes[1]), &[&[2.0], &[1.0]]);
}

#[test]
fn a_rare_category_does_not_shift_the_others() {
    let cell = |i: usize| if i == 0 { "a" } else { ["b", "c", "d"][i % 3] };
    let text = table("c,x,y", |i| format!("{},{}.5,{}.5", cell(i), mixed(i), 10 * (i % 3)));
    let model = fit(text, "y");
    assert_eq!(categories(&model), ["b", "c", "d"]);
    for (code, expected) in [(0.0, 0.5), (1.0, 10.5), (2.0, 20.5)] {
        let found = model.predictor().predict(&[code, 60.0]).unwrap().values[0];
        assert!((found - expected).abs() < 1.0, "{found}");
    }
}

#[test]
fn times_and_durations_are_seconds() {
    let model = fit(table("t,y", |i| format!("{:02}:{:02},{i}.5", i / 5, i % 5 * 12)), "y");
    for (cell, seconds) in [
        ("8:30", 30_600.0),
        ("08:30:15.5", 30_615.5),
        ("8:30 PM", 73_800.0),
        ("12:05:00 a.m.", 300.0),
        ("3 pm", 54_000.0),
        ("36:00:00", 129_600.0),
        ("-0:30", -1800.0),
        ("\"1 day, 2:00:00\"", 93_600.0),
        ("0 days 01:00:00", 3600.0),
        ("1h 30m", 5400.0),
        ("PT45M", 2700.0),
    ] {
        assert_reads(&model, format!("t\n{cell}\n"), &[&[seconds]]);
    }
    let race = |i: usize| match 30 + i / 3 {
        minutes @ ..60 => format!("{minutes}:{:02}", i % 3 * 20),
        minutes => format!("1:{:02}:{:02}", minutes - 60, i % 3 * 20),
    };
    let model = fit(table("t,y", |i| format!("{},{i}.5", race(i))), "y");
    assert_reads(&model, "t\n45:10\n", &[&[2710.0]]);

    // The target is 30 minutes and 20 seconds for each x.
    let model = fit(table("x,t", |i| format!("{i},{}", race(i))), "t");
    assert!((model.predictor().predict(&[60.0]).unwrap().values[0] - 3000.0).abs() < 10.0);
}
