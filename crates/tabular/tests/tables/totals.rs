//! A last row is left out for what it holds, and not for what it is called.

use tabular::{Prepared, Shares, Spelling, Table};

use crate::common::{assert_reads, fit, mixed, predictions, read, save, table, target};

/// `x` sums to 7,200 with a mean of 60, and `y` to 7,170 with a mean of 59.75.
fn firms() -> String {
    table("firm,x,y", |i| format!("{},{}.5,{i}.25", ["Esso", "Shell", "BP"][i % 3], mixed(i)))
}

fn rows(table: Result<Table, tabular::Error>) -> u64 {
    let coding = Prepared::new(&table.unwrap(), Shares::default(), 1).unwrap().coding;
    coding.notation.layout.unwrap().lines[1] - 1
}

#[test]
fn a_last_row_is_dropped_if_it_holds_sums_or_means() {
    for foot in [
        "Total,7200,7170",
        "Total,7200.00,59.75",
        "Total,7080.5,7050.75",
        "Total,,7170",
        "Average,60,60",
        "Gesamt,7200,7170",
        ",7200,7170",
        "合計,,7170",
        "Moyenne,60.00,59.75",
        "Summe,7200,7170\nMittelwert,60.0,59.75\nQuelle: Amt",
    ] {
        assert_eq!(rows(read(format!("{}{foot}\n", firms()), &target("y"))), 120, "{foot}");
    }
    let german = format!("{}Gesamt;7.200,0;7.170,0\n", firms().replace(',', ";").replace('.', ","));
    assert_eq!(rows(read(german, &target("y"))), 120);
}

#[test]
fn a_last_row_of_other_numbers_is_kept_whatever_its_name() {
    for last in ["Total,17.5,80.25", "Total,130,140", "Mean,3,4", "Sum,60,5", "Aral,60,60"] {
        assert_eq!(rows(read(format!("{}{last}\n", firms()), &target("y"))), 121, "{last}");
    }
    let centre = table("x,y", |i| format!("{}.5,{i}.25", mixed(i))) + "60.00,59.75\n";
    assert_eq!(rows(read(centre, &target("y"))), 121);
}

#[test]
fn a_test_file_is_measured_too_unless_an_earlier_release_read_it() {
    let (file, spelling) = (save(firms()), Spelling::default());
    let splits = |table: Table, last: &str| {
        let test = save(format!("firm,x,y\nBP,1,2\nEsso,30,40\nBP,5,6\n{last}"));
        let table = table.with_test_file(&test.path, &spelling).unwrap();
        Prepared::new(&table, Shares::default(), 1).unwrap()
    };
    let fresh = |last| splits(read(firms(), &target("y")).unwrap(), last);
    assert_eq!(fresh("Total,36,48\n").splits, fresh("").splits);
    assert_eq!(fresh("Total,7,9\n").splits, fresh("Aral,7,9\n").splits);

    let mut coding = fresh("").coding;
    coding.notation.layout.as_mut().unwrap().skipped = None;
    let stored = Table::read_as(&file.path, &spelling, &target("y"), &coding).unwrap();
    assert_eq!(splits(stored, "Total,7,9\n").splits, fresh("").splits);
}

#[test]
fn every_row_that_can_be_predicted_is() {
    let (model, text) = (fit(firms(), "y"), "firm,x\nShell,20\nBP,30\nTotal,50\n");
    assert_reads(&model, text, &[&[2.0, 20.0], &[0.0, 30.0], &[-1.0, 50.0]]);
    assert!(predictions(&model, text).unwrap().1.contains("Line 4 was taken for a row"));
    for text in ["x,firm\n20,Shell\n30,BP\nTotal,\n", "x,firm\n20,Shell\n30,BP\nSource: a list\n"] {
        assert_reads(&model, text, &[&[2.0, 20.0], &[0.0, 30.0]]);
    }
}
