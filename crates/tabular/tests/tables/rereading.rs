//! A stored coding gives back the rows and the split that it was learned from.

use model::{Coding, InputType, Notation};
use tabular::{Prepared, Roles, Shares, Spelling, Table};

use crate::common::{eggs, mixed, save, table, target};

fn prepare(table: Result<Table, tabular::Error>) -> Prepared {
    Prepared::new(&table.unwrap(), Shares::default(), 5).unwrap()
}

#[test]
fn every_kind_of_table_comes_back_whole() {
    let awkward = table("Title\nwho;c;g;ok;t;d;p;y", |i| {
        let rare = if i < 8 { format!("r{}", i / 2) } else { ["EU", "NA"][i % 2].into() };
        let (gene, ok) = (["AA", "Aa", "aa"][i % 3], ["yes", "Y", "no", "0"][i % 4]);
        let y = ["1", "2", "-", "1", "2,0"][i % 5];
        format!("w{};{rare};{gene};{ok};{}:30;1/13/{};{},5%;{y}", i / 4, i % 30, 40 + i / 2, i % 9)
    }) + "Total;;;;;;;9\n";
    let copies = table("c,x,y", |i| format!("k{},{}.5,{}:15", i % 50, i % 25, i % 50));
    let grouped = Roles { group: Some("who".into()), ..target("y") };
    let nameless = eggs().split_once('\n').unwrap().1.to_owned();
    for (text, roles) in [
        (awkward.clone(), target("y")),
        (awkward, grouped),
        (copies, target("y")),
        (
            table("patient_id,x,y", |i| format!("{},{}.5,{}.5", i / 3, i % 60, i % 60 % 7)),
            target("y"),
        ),
        (
            table("patient_id,x,y", |i| {
                format!(
                    "{},{}.5,{i}.5",
                    if i % 11 == 0 { "-".into() } else { (i / 3).to_string() },
                    mixed(i)
                )
            }),
            target("y"),
        ),
        (
            table("store_id,x,y", |i| format!("0{},{}.5,{i}.5", 1 + i % 4, mixed(i))),
            Roles { exact_labels: true, ..target("y") },
        ),
        (eggs(), target("mass")),
        (nameless, target("7")),
    ] {
        let (file, spelling) = (save(text), Spelling::default());
        let first = prepare(Table::read(&file.path, &spelling, &roles));
        let again = prepare(Table::read_as(&file.path, &spelling, &roles, &first.coding));
        assert_eq!((again.coding, again.splits), (first.coding, first.splits));
    }
}

#[test]
fn a_format_1_coding_outweighs_todays_rules() {
    // Format 1 took this header for a row and these points for decimal points.
    let rent = |i: usize| if i < 20 { format!("{}", 900 + i) } else { format!("1.{:03}", 7 * i) };
    let then = table("0,1,2", |i| format!("{},{},{}", rent(i), 5000 + i, mixed(i)));
    let plain = table("0.0,1,2", |i| format!("{}e0,{},{}", rent(i), 5000 + i, mixed(i)));
    let spelling = Spelling { header: Some(false), ..Spelling::default() };
    let roles = Roles { numbers: vec!["2".into()], no_time_order: true, ..target("3") };
    let expected = prepare(Table::read(&save(plain).path, &spelling, &roles));

    let coding = Coding { notation: Notation::default(), ..expected.coding };
    let found = Table::read_as(&save(then).path, &Spelling::default(), &target("3"), &coding);
    assert_eq!(prepare(found).splits, expected.splits);
}

#[test]
fn a_format_1_run_gets_the_labels_that_its_network_learned() {
    let label = |i: usize| if i == 0 { "a" } else { ["b", "c"][i % 2] };
    let file = save(table("c,x,y", |i| format!("{},{}.5,{i}", label(i), mixed(i))));
    let (spelling, roles) = (Spelling::default(), target("y"));
    let coding = prepare(Table::read(&file.path, &spelling, &roles)).coding;
    let mut coding = Coding { notation: Notation::default(), ..coding };
    // The stored list is b and c, but b had index 1 among all labels, and c was past the list.
    for _ in 0..2 {
        coding = prepare(Table::read_as(&file.path, &spelling, &roles, &coding)).coding;
        let InputType::Categories(categories) = &coding.inputs[0].kind else {
            panic!("no categories")
        };
        assert_eq!(Vec::from_iter(categories.iter().map(|it| &it.label[..])), ["a", "b"]);
    }
}
