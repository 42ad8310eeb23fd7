//! A new file is read as the training file was.

use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use tabular::{DateOrder, Prepared, Shares, Spelling, Table};

use crate::common::{
    assert_reads, assert_refuses, categories, fit, from_cells, mixed, predictions, read, save,
    table, target,
};

const NAN: f64 = f64::NAN;

#[test]
fn a_first_row_with_the_models_names_is_a_header_whatever_they_are() {
    for [a, b, c] in [["400", "410", "420"], ["0", "1", "2"], ["2024-01", "2024-02", "2024-03"]] {
        let row = |i: usize| format!("{i}.5,{}.5,{}.5,{}.5", mixed(i), i % 7, i + 2 * mixed(i));
        let model = fit(table(&format!("{a},{b},{c},y"), row), "y");
        assert_reads(&model, format!("{c},{b},{a}\n3,4,9\n"), &[&[9.0, 4.0, 3.0]]);
        assert_reads(&model, "7,8,9\n", &[&[7.0, 8.0, 9.0]]);
        assert_refuses(&model, format!("{a},{b},999\n3,4,9\n"), &format!("no column \"{c}\""));
    }
}

#[test]
fn without_names_the_width_tells_which_columns_a_file_has() {
    let row = |i: usize| format!("{}.5,note {i},{i}.5,{}.5", i + 3 * mixed(i), mixed(i));
    let (named, nameless) = (fit(table("y,note,a,b", row), "y"), fit(table("", row), "1"));
    for model in [&named, &nameless] {
        for text in ["0,hi,5,6\n", "hi,5,6\n", "5,6\n"] {
            assert_reads(model, text, &[&[5.0, 6.0]]);
        }
        assert_refuses(model, "1,2,3,4,5\n", "there are 5 of them");
    }
    assert_reads(&nameless, "a,b\n5,6\n", &[&[5.0, 6.0]]);
    assert_reads(&nameless, "column4,column3\n5,6\n", &[&[6.0, 5.0]]);

    let words = |i: usize| format!("{},{},{i}.5", ["red", "tan"][i / 60], ["big", "wee"][i % 2]);
    for model in [fit(table("c,s,y", words), "y"), fit(table("", words), "3")] {
        assert_reads(&model, "tan,big\nred,wee\n", &[&[1.0, 0.0], &[0.0, 1.0]]);
    }
}

#[test]
fn two_digit_years_get_the_century_of_the_training_rows() {
    // `date -ud 1955-03-15 +%s`, divided by 86,400, and the same for 2055.
    let (in_1955, in_2055) = (-5406.0, 31_119.0);
    let long = from_cells(|i| format!("6/20/{}", 1940 + i / 2));
    let short = from_cells(|i| format!("6/20/{}", 40 + i / 2));
    for model in [long, short] {
        assert_reads(&model, "x\n3/15/55\n3/15/1955\n", &[&[in_1955], &[in_1955]]);
    }
    let before_the_pivot = from_cells(|i| format!("6/20/{}", 40 + i / 6));
    assert_reads(&before_the_pivot, "x\n3/15/55\n3/15/1955\n", &[&[in_2055], &[in_2055]]);
    let centuries = from_cells(|i| format!("{}-01-01", 1900 + i));
    assert_refuses(&centuries, "x\n3/15/10\n", "in 1910 or in 2010");
}

#[test]
fn the_order_of_dates_holds_unless_the_new_file_shows_another() {
    // 2018-03-08 and 2018-08-03.
    let (march, august) = (17_598.0, 17_746.0);
    let month_first = from_cells(|i| format!("{}/{}/2018", 1 + i / 10, 10 + i % 10));
    assert_reads(&month_first, "x\n08/03/2018\n", &[&[august]]);
    assert_reads(&month_first, "x\n08/03/2018\n18/03/2018\n", &[&[march], &[march + 10.0]]);

    let file = save(table("x,y", |i| format!("{}/{}/2018,{i}", 1 + i % 10, 1 + i / 10)));
    let spelling = Spelling { dates: Some(DateOrder::DayFirst), ..Spelling::default() };
    let table = Table::read(&file.path, &spelling, &target("y")).unwrap();
    let day_first = Prepared::new(&table, Shares::default(), 1).unwrap().linear().unwrap();
    assert_reads(&day_first, "x\n08/03/2018\n", &[&[march]]);
}

#[test]
fn the_decimal_mark_holds_where_the_value_is_plausible() {
    let commas = from_cells(|i| format!("{},5", 900 + 20 * i));
    assert_reads(&commas, "x\n1.050\n", &[&[1050.0]]);
    assert_reads(&commas, "x\n1050,5\n", &[&[1050.5]]);
    assert_reads(&commas, "x\n1050.5\n", &[&[1050.5]]);
    let small = from_cells(|i| format!("{},5", 1 + i % 9));
    assert_reads(&small, "x\n1,250\n", &[&[1.25]]);
    assert_reads(&small, "x\n1.250\n", &[&[1.25]]);
    assert!(predictions(&small, "x\n1.250\n").unwrap().1.contains("with a decimal point"));
    assert_reads(&from_cells(|i| format!("{}.5", 1 + i % 9)), "x\n1,250\n", &[&[1.25]]);
    assert_reads(&from_cells(|i| (900 + 20 * i).to_string()), "x\n1.250\n", &[&[1250.0]]);
    let thousands = from_cells(|i| format!("{}.{:03}", 1 + i % 9, i));
    assert_refuses(&thousands, "x\n950\n5.500\n", "5.5 with a decimal point, or 5500 with");
}

#[test]
fn yes_and_no_may_change_their_spelling() {
    let pairs = [["False", "True"], ["no", "yes"], ["N", "Y"], ["0", "1"], ["0.0", "1.0"]];
    for trained in pairs {
        let model = from_cells(|i| trained[i / 60].into());
        for [no, yes] in pairs.into_iter().chain([["FALSE", "TRUE"]]) {
            assert_reads(&model, format!("x\n{yes}\n{no}\n"), &[&[1.0], &[0.0]]);
        }
    }
    let ticks = from_cells(|i| ["", "yes"][i / 60].into());
    assert_reads(&ticks, "x\nTRUE\nno\n", &[&[0.0], &[NAN]]);
    assert_reads(&from_cells(|i| ["N", "S"][i / 60].into()), "x\n0\n", &[&[-1.0]]);
    assert_refuses(&from_cells(|i| format!("{i}.5")), "x\nyes\n", "not a number");
}

#[test]
fn a_sign_that_changes_the_value_may_not_come_or_go() {
    let percent = from_cells(|i| format!("{}%", i / 6));
    assert_reads(&percent, "x\n5 %\n0\n", &[&[0.05], &[0.0]]);
    assert_refuses(&percent, "x\n5\n", "has no % sign");
    assert_reads(&from_cells(|i| format!("0.{}", i / 12)), "x\n5%\n", &[&[0.05]]);
    let (plain, dollars) = (from_cells(|i| format!("{i}.5")), from_cells(|i| format!("${i}.5")));
    assert_refuses(&plain, "x\n5%\n", "has a % sign");
    assert_reads(&plain, "x\n$5\n", &[&[5.0]]);
    assert_reads(&dollars, "x\n5\n", &[&[5.0]]);
    assert_refuses(&dollars, "x\n5 €\n", "has a € sign, but the training rows have a $ sign");
}

#[test]
fn one_row_is_read_in_the_training_files_encoding_or_in_utf_8() {
    for (encoding, name, labels) in [
        (WINDOWS_1252, "µg", ["Oslo", "Tromsø"]),
        (WINDOWS_1251, "город", ["Москва", "Уфа"]),
        (SHIFT_JIS, "都市", ["おおさか", "東京"]),
    ] {
        let text = table(&format!("{name},y"), |i| format!("{},{i}", labels[i / 60]));
        let model = fit(encoding.encode(&text).0, "y");
        assert_eq!((&model.coding().inputs[0].name[..], categories(&model)), (name, labels.into()));
        for new in [format!("{name}\n{}\n", labels[1]), labels[1].into()] {
            assert_reads(&model, encoding.encode(&new).0, &[&[1.0]]);
            assert_reads(&model, new, &[&[1.0]]);
        }
    }
}

#[test]
fn a_blank_line_is_a_row_only_in_a_file_of_one_column() {
    let one = from_cells(|i| format!("{i}.5"));
    for text in ["x\n1\n\n2\n\n", "x\r\n1\r\n\r\n2\r\n", "1\n \n2", "x\n1\n\"\"\n2\n"] {
        assert_reads(&one, text, &[&[1.0], &[NAN], &[2.0]]);
        assert!(predictions(&one, text).unwrap().1.contains("none of the inputs"));
    }
    assert_reads(&one, "x\n\n1\n\"\"\n", &[&[NAN], &[1.0], &[NAN]]);
    assert_reads(&one, "x,z\n1,a\n\n2,b\n", &[&[1.0], &[2.0]]);
    assert!(predictions(&one, "x,z\n,a\nNA,b\n").unwrap().1.contains("all the same: 2"));
}

#[test]
fn a_test_file_is_read_in_the_same_light() {
    let row = |i: usize| format!("20/6/{}\t{i},5\t{}", 1940 + i / 2, ["no", "yes"][i / 60]);
    let with_test = |rows: &str| {
        let table = read(table("born\tx\ty", row), &target("y")).unwrap();
        let table = table.with_test_file(&save(rows).path, &Spelling::default()).unwrap();
        Prepared::new(&table, Shares::default(), 1).unwrap().splits
    };
    let plain = with_test("born,x,y\n1955-03-08,12.25,yes\n");
    assert_eq!(with_test("born\tx\ty\n8/3/55\t12,250\t1\n"), plain);
}
