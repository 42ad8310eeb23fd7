//! Cells with one pattern of digits are read, refused with the cause, or known for codes.

use tabular::Role;

use crate::common::{assert_reads, from_cells, mixed, prepare, read, table, target};

type Cell = fn(usize) -> String;

fn column(cell: impl Fn(usize) -> String) -> String {
    table("a\tx\ty", |i| format!("{}.5\t{}\t{i}.5", mixed(i), cell(i)))
}

#[test]
fn periods_stamps_and_accountants_numbers_have_their_values() {
    let quarter: Cell = |i| format!("{}-{:02}-01", 1985 + i / 4, 1 + i % 4 * 3);
    let hour: Cell = |i| format!("2024-03-{:02} {:02}:00", 1 + i / 24, i % 24);
    let signed: Cell = |i| format!("{}{i}.5", ["", "-"][i % 2]);
    let cases: [(Cell, Cell); 8] = [
        (quarter, |i| format!("{} Q{}", 1985 + i / 4, 1 + i % 4)),
        (quarter, |i| format!("{}Q{:02}", 1 + i % 4, (85 + i / 4) % 100)),
        (quarter, |i| format!("{}M{:02}", 1985 + i / 4, 1 + i % 4 * 3)),
        (|i| format!("2024-01-{:02}", 1 + i % 5 * 7), |i| format!("2024-W{:02}", 1 + i % 5)),
        (hour, |i| format!("202403{:02}:{:02}00", 1 + i / 24, i % 24)),
        (hour, |i| format!("202403{:02}{:02}0000", 1 + i / 24, i % 24)),
        (signed, |i| if i % 2 == 0 { format!("{i}.5") } else { format!("({i}.5)") }),
        (signed, |i| format!("{i}.5{}", ["", "-"][i % 2])),
    ];
    for (plain, written) in cases {
        let [found, expected] = [written, plain].map(|it| prepare(column(it), "y").unwrap());
        assert_eq!(found.coding.inputs, expected.coding.inputs, "{}", written(1));
        assert_eq!(found.splits, expected.splits, "{}", written(1));
    }
    // `date -ud 2024-04-01 +%s`, divided by 86,400.
    assert_reads(&from_cells(quarter), "x\nQ2 2024\n", &[&[19_814.0]]);
    assert_reads(&from_cells(signed), "x\n(2.0)\n", &[&[-2.0]]);
}

#[test]
fn values_in_a_form_that_is_not_read_are_refused() {
    let cases: [Cell; 13] = [
        |i| format!("2403{:02}_{:02}00", 1 + i / 24, i % 24),
        |i| format!("{}-{}", 1 + i % 28, ["Jan", "Feb", "Mar", "Apr", "May"][i / 28]),
        |i| format!("{}/{:02}", 1900 + i, (i + 1) % 100),
        |i| format!("ax:{}", 7 * i),
        |i| format!("{}. {} 2024", 1 + i % 28, ["März", "Mai", "Juni", "Juli", "Okt."][i / 28]),
        |i| format!("{} {}", ["Spring", "Autumn"][i % 2], 1950 + i / 2),
        |i| format!("FY{} Q{}", 1985 + i / 4, 1 + i % 4),
        |i| format!("day {} at {}:30", i / 24, i % 24),
        |i| format!("{i}.5 ± 0.{}", i % 9),
        |i| format!("POINT({}.5 {i}.25)", i as i32 - 60),
        |i| format!("{}/{}", 100 + i, 60 + i % 30),
        |i| format!("{}x{}", 10 + i, 5 + i % 7),
        |i| format!("{i}.5{}", ["k", "M", "bn"][i % 3]),
    ];
    for cell in cases {
        let message = read(column(cell), &target("y")).expect_err(&cell(0)).to_string();
        assert!(message.contains("in column \"x\" seems to be a date, a time or"), "{message}");
    }
}

#[test]
fn codes_are_left_out_as_ids() {
    let cases: [Cell; 11] = [
        |i| format!("INV-{}-{}", 2023 + i / 60, i % 60),
        |i| format!("Order {}", 1950 + i),
        |i| format!("INV-{:05}", mixed(i)),
        |i| format!("INV-2024-{:03}", mixed(i)),
        |i| format!("Person {i}"),
        |i| format!("20240301-{i:04}"),
        |i| format!("(555) 01{}-{:04}", i % 10, 83 * i),
        |i| format!("10.0.{}.{i}", i % 7),
        |i| format!("{}-{}", i / 4, i % 4),
        |i| format!("img_{i}.jpg"),
        |i| format!("{}{}", ["AB", "C", "XYZ"][i % 3], 7 * i),
    ];
    for cell in cases {
        let table = read(column(cell), &target("y")).unwrap();
        assert_eq!(table.column_roles()[1].role, Role::Identifier, "{}", cell(0));
    }
}
