//! A logger's file gives the rows that it logged, to fit and to predict.

use tabular::{Prepared, Shares, Spelling, Table};

use crate::common::{fit, mixed, predictions, prepare, read, save, table, target};

const TITLE: &str =
    "\"TOA5\",\"ridge\",\"CR1000\",\"100\",\"CPU:a.CR1\",\"7\",\"Hourly\",\"x\",\"y\"\n";
const HEADER: &str = "a,b,y\n";
const UNITS: &str = "\"Deg C\",\"%\",\"\"\n\"Avg\",\"Smp\",\"\"\n";

fn rows(range: std::ops::Range<usize>) -> String {
    range
        .map(|i| format!("{}.5,{}.25,{}\n", mixed(i), i * 7 % 31, ["rest", "wave"][i % 2]))
        .collect()
}

/// The rows in stretches of this length, with this text between them.
fn with_breaks(length: usize, between: &str) -> String {
    Vec::from_iter((0..120).step_by(length).map(|i| rows(i..i + length))).join(between)
}

#[track_caller]
fn assert_is_clean(name: &str, text: &str, clean: &str, choice: &str) {
    let found = prepare(text, choice).unwrap_or_else(|error| panic!("{name}: {error}"));
    let expected = prepare(clean, choice).unwrap();
    assert_eq!(found.coding.inputs, expected.coding.inputs, "{name}");
    assert_eq!(found.splits, expected.splits, "{name}");

    let again =
        Table::read_as(&save(text).path, &Spelling::default(), &target(choice), &found.coding);
    let again = Prepared::new(&again.unwrap(), Shares::default(), 1).unwrap();
    assert_eq!(again.splits, expected.splits, "{name}");

    let model = fit(text, choice);
    let [found, expected] = [text, clean].map(|it| predictions(&model, it).expect(name).0);
    assert_eq!((found.len(), found), (120, expected), "{name}");
}

#[test]
fn restarts_and_power_cuts_leave_the_rows_as_they_are() {
    let (clean, nuls) = (format!("{HEADER}{}", rows(0..120)), "\0".repeat(300));
    let top = format!("{TITLE}{HEADER}{UNITS}");
    let broken = |between: &str| format!("{HEADER}{}", with_breaks(60, between));
    let stamp = |(i, line)| format!("10:{:02}:{:02}.329 -> {line}\n", i / 60, i % 60);
    for (name, text) in [
        ("two rows of units", format!("{top}{}", rows(0..120))),
        ("a repeated header", broken(HEADER)),
        ("a header every few rows", format!("{HEADER}{}", with_breaks(4, HEADER))),
        ("joined files", broken("\u{feff}A,B,Y\r\n")),
        ("everything again", format!("{top}{}", with_breaks(10, &top))),
        ("a new title", broken(&format!("Started 2024-03-02 10:00\nSD card OK\n{HEADER}"))),
        ("half a row, then the header", broken(&format!("12.5,3\n{HEADER}"))),
        ("half a line, then the header", broken(&format!("12.5,3.{HEADER}"))),
        ("a comment", broken("# new battery\n")),
        ("NULs up to a line end", broken(&format!("12.5,3.5,wa{nuls}\n"))),
        ("padding", format!("{clean}{nuls}")),
        ("a megabyte of padding", format!("{clean}{}", "\0".repeat(1 << 20))),
        ("padded cells", clean.replacen("rest", "rest\0\0\0", 2)),
        ("NULs between rows", broken(&nuls)),
        ("a line of NULs", broken(&format!("{nuls}\n"))),
        ("NULs after half a line", broken(&format!("12.5,3.{nuls}"))),
        ("NULs within quotes", broken(&format!("12.5,3.5,\"wa{nuls}"))),
        ("NULs over parts of two lines", broken(&format!("12.5,3.{nuls}5,rest\n"))),
        ("NULs, then the header", broken(&format!("12.5,3.{nuls}{HEADER}"))),
        ("a last line that is cut off", format!("{clean}12.5,3.")),
        ("a last quote that is cut off", format!("{clean}12.5,3.5,\"wa")),
        ("a last cell that is cut off", format!("{clean}12.5,3.5,wa{nuls}")),
        ("a serial monitor", clean.lines().enumerate().map(stamp).collect()),
    ] {
        assert_is_clean(name, &text, &clean, "y");
        assert_is_clean(name, &text, &clean, "3");
    }
}

#[test]
fn titles_need_no_header_below_them() {
    let spaced = |text: String| text.replace(',', "   ").replace('\n', " 1.5 2.5\n");
    let titles = |time: &str| format!(" Hilltop\n 12.50 40.25 810 m version 2 at {time}\n");
    let (first, second) = (spaced(rows(0..60)), spaced(rows(60..120)));
    let clean = format!("{first}{second}");
    for text in [
        format!("{}{clean}", titles("9:00")),
        format!("Hilltop\n12.50 40.25 810 m\n{clean}"),
        format!("{}{first}{}{second}", titles("9:00"), titles("11:30")),
    ] {
        assert_is_clean("titles", &text, &clean, "3");
    }
    for top in ["Station,Hilltop\nLatitude,12.5\nHeight,810\n", "3.25,wave\n", "5,3.25\n"] {
        assert_is_clean(top, &format!("{top}{}", rows(0..120)), &rows(0..120), "3");
    }
    let stamped: String = rows(0..120).lines().map(|it| format!("[10:00:07] {it}\n")).collect();
    assert_is_clean("stamps", &stamped, &rows(0..120), "3");
}

#[test]
fn a_last_number_is_whole_if_it_has_the_usual_decimals() {
    let clean = table("x,y", |i| format!("{}.5,{i}.25", mixed(i)));
    let splits = |text: String| prepare(text, "y").unwrap().splits;
    let (whole, nuls) = (clean.trim_end(), "\0".repeat(99));
    for text in [
        whole.into(),
        format!("{whole}{nuls}"),
        format!("{clean}7.5,1"),
        format!("{clean}7.5,11.2{nuls}"),
    ] {
        assert_eq!(splits(text), splits(clean.clone()));
    }
    assert_ne!(splits(format!("{clean}7.5,1\n")), splits(clean.clone()));
    assert_eq!(predictions(&fit(&clean, "y"), format!("{clean}7.5,0")).unwrap().0.len(), 121);
}

#[test]
fn what_is_skipped_is_counted() {
    let text = format!("{HEADER}{}12.5,3.", with_breaks(40, HEADER));
    let notes =
        Vec::from_iter(read(text, &target("y")).unwrap().notes().iter().map(|it| it.text.clone()));
    assert!(notes[0].ends_with("title or a remark, such as line 42: 2."), "{notes:?}");
    assert!(notes[1].ends_with("cut off, such as line 124: 1."), "{notes:?}");
}

#[test]
fn other_broken_rows_are_still_errors() {
    for (text, cause) in [
        (format!("{HEADER}{}", with_breaks(60, "12.5,3\n")), "line 62: line 1 has 3 cells"),
        (format!("{HEADER}{}12.5,3\n", rows(0..120)), "line 122: line 1 has 3 cells"),
        (format!("{HEADER}{}", with_breaks(60, "b,a,y\n")), "line 62: \"b\" in column \"a\""),
        (rows(0..30) + &rows(30..120).replace('\n', ",1,2\n"), "line 31: line 1 has 3 cells"),
    ] {
        let message = prepare(text, "3").unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_run_that_learned_its_header_as_a_class_keeps_those_rows() {
    let text = |again: &str| format!("c,y\n{}", ["p,u\n", "q,v\n", again].concat().repeat(20));
    let expected = prepare(text("c.,y\n"), "y").unwrap();
    let mut coding = expected.coding;
    coding.notation.layout.as_mut().unwrap().skipped = None;
    let found =
        Table::read_as(&save(text("c,y\n")).path, &Spelling::default(), &target("y"), &coding);
    assert_eq!(
        Prepared::new(&found.unwrap(), Shares::default(), 1).unwrap().splits,
        expected.splits
    );
}
