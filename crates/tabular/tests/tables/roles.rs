//! What columns are taken for.

use tabular::{Remedy, Role, Roles, Spelling, Table};

use crate::common::{eggs, mixed, read, save, table, target};

/// A table of 120 rows with this column, one of measurements, and a target `y`.
fn with_column(name: &str, cell: impl Fn(usize) -> String) -> String {
    let row = |i: usize| format!("{},{}.5,{}\n", cell(i), i * 7 % 113, ["a", "b"][i / 60]);
    format!("{name},x,y\n{}", (0..120).map(row).collect::<String>())
}

fn roles_of(table: &Table) -> Vec<Role> {
    table.column_roles().iter().map(|column| column.role).collect()
}

#[test]
fn each_kind_of_column_is_recognised() {
    use Role::*;
    let table = read(eggs(), &target("HATCHED")).unwrap();
    let expected = [Identifier, Numbers, Numbers, Dates, Categories(3), Constant, TargetClasses(2)];
    assert_eq!(roles_of(&table), expected);
    assert_eq!(table.column_roles()[2].missing, 7);

    type Case = (&'static str, fn(usize) -> String, Role);
    let cases: [Case; 17] = [
        ("", |i| i.to_string(), Identifier),
        ("shuffled", |i| (1 + i * 49 % 120).to_string(), Identifier),
        ("year", |i| (1900 + i).to_string(), Numbers),
        ("temperature", |i| (20 + i).to_string(), Numbers),
        ("diagnosis", |i| format!("{}11.{}", ["A", "E", "J"][i % 3], i % 5), Categories(15)),
        ("ticket", |i| format!("{}{}", ["A/", "", ""][i % 3], i * i), FreeText),
        ("PassengerId", |i| (i * i).to_string(), Identifier),
        ("Sample ID", |i| (i % 60).to_string(), Group),
        ("Patient", |i| (i % 60).to_string(), Group),
        ("user_id", |i| format!("u{}", i / 3), Group),
        ("comment", |i| format!("remark{}", " ha".repeat(i)), FreeText),
        ("nothing", |_| String::new(), Empty),
        ("income", |i| (i * i).to_string(), Numbers),
        ("paid", |i| (i % 60).to_string(), Numbers),
        ("number of rooms", |i| (i % 40).to_string(), Numbers),
        (
            "children",
            |i| if i % 20 == 0 { "3+".into() } else { (i % 3).to_string() },
            Categories(4),
        ),
        ("ticked", |i| ["x", ""][i % 2].into(), Categories(1)),
    ];
    for (name, cell, role) in cases {
        let text = with_column(name, cell);
        let doubled = text.clone() + text.split_once('\n').unwrap().1;
        for text in [text, doubled] {
            assert_eq!(roles_of(&read(text, &target("y")).unwrap())[0], role, "{name}");
        }
    }
}

#[test]
fn the_user_overrides_any_role() {
    use Role::*;
    let roles = Roles {
        numbers: vec!["id".into()],
        ignore: vec!["2".into()],
        categories: vec!["laid".into()],
        group: Some("nest".into()),
        ..target("hatched")
    };
    let expected = [Numbers, Ignored, Numbers, Categories(28), Group, Constant, TargetClasses(2)];
    assert_eq!(roles_of(&read(eggs(), &roles).unwrap()), expected);

    let both = Roles { ignore: vec!["hatched".into()], ..target("hatched") };
    assert!(read(eggs(), &both).unwrap_err().to_string().contains("two roles"));

    let sexes = with_column("sex", |i| ["Male", "MALE", "female"][i % 3].into());
    let merged = read(&sexes, &target("y")).unwrap();
    assert_eq!(merged.notes()[0].remedies, [Remedy::ExactLabels]);
    let exact = read(&sexes, &Roles { exact_labels: true, ..target("y") }).unwrap();
    assert_eq!(roles_of(&exact)[0], Categories(3));

    let file = save(eggs().replace("NA", "unknown"));
    let spelling = Spelling { missing: vec!["unknown".into()], ..Spelling::default() };
    assert_eq!(
        Table::read(&file.path, &spelling, &target("7")).unwrap().column_roles()[2].missing,
        7
    );
}

#[test]
fn a_target_of_whole_numbers_is_explained_and_can_be_changed() {
    let digits = with_column("t", |i| (i % 10).to_string());
    let ratings = with_column("t", |i| [1, 2, 2, 3, 3, 3, 3, 4, 4, 5][i % 10].to_string());
    let as_numbers = Roles { numbers: vec!["t".into()], ..target("t") };
    let as_classes = Roles { categories: vec!["t".into()], ..target("t") };
    for (text, role, option, roles, changed) in [
        (
            digits,
            Role::TargetClasses(10),
            Remedy::Numbers("t".into()),
            as_numbers,
            Role::TargetNumbers,
        ),
        (
            ratings,
            Role::TargetNumbers,
            Remedy::Categories("t".into()),
            as_classes,
            Role::TargetClasses(5),
        ),
    ] {
        let table = read(&text, &target("t")).unwrap();
        assert_eq!(roles_of(&table)[0], role);
        assert_eq!(table.notes()[0].remedies, [option]);
        assert_eq!(roles_of(&read(&text, &roles).unwrap())[0], changed);
    }
}

#[test]
fn a_table_without_inputs_says_why_each_column_went() {
    let text = table("note,site,y", |i| format!("{},north,{i}.5", "ha".repeat(i)));
    let message = read(text, &target("y")).unwrap_err().to_string();
    assert!(
        message.ends_with(r#""note" is left out: free text; "site" is left out: constant"#),
        "{message}"
    );
}

#[test]
fn a_target_that_cannot_be_learned_is_refused() {
    let names = with_column("t", |i| format!("name {i}"));
    let forced = Roles { categories: vec!["t".into()], ..target("t") };
    for (result, cause) in [
        (read(eggs(), &target("laid")), "holds dates"),
        (read(&names, &target("t")), "hardly recurs"),
        (read(&names, &forced), "limit of 100 classes"),
        (read(with_column("t", |i| format!("{i}e307")), &target("t")), "line 20"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn serial_numbers_are_told_from_sweeps_whatever_they_are_called() {
    use Role::{Identifier, Numbers};
    type Values = fn(usize) -> usize;
    let role = |value: Values, y: &dyn Fn(usize) -> String| {
        let text = table("a,b,y", |i| format!("{}.5,{},{}", mixed(i), value(i), y(i)));
        roles_of(&read(text, &target("y")).unwrap())[1]
    };
    let noise = |i: usize| (i * i * i % 113) as f64;
    let serials: [Values; 6] = [
        |i| 1 + i,
        |i| 4000 - i,
        |i| 40_001 + i,
        |i| 17 + 3 * i + i * i % 3,
        |i| 90_000 - 4 * i - i % 3,
        |i| 100_000 + 10 * i,
    ];
    let mut prices = Vec::from_iter((0..120).map(|i| noise(i) * noise(i + 7) + 0.5));
    prices.sort_by(f64::total_cmp);
    for value in serials {
        assert_eq!(role(value, &|i| (i / 60).to_string()), Identifier);
        assert_eq!(role(value, &|i| format!("{}.5", noise(i))), Identifier);
        assert_eq!(role(value, &|i| prices[i].to_string()), Identifier);
        assert_eq!(role(value, &|i| format!("{}.5", 3.0 * i as f64 + noise(i))), Numbers);
        assert_eq!(role(value, &|i| format!("{}.5", 200 * i + mixed(i) / 10)), Numbers);
    }
    let sweeps: [Values; 5] =
        [|i| 4000 - 2 * i, |i| 1901 + i, |i| 1000 + 50 * i, |i| 3 * i, |i| 2000 + i * i];
    for value in sweeps {
        assert_eq!(role(value, &|i| (i / 60).to_string()), Numbers);
        // Here the other input tells the classes apart, so the file was merely sorted by them.
        let text =
            table("a,b,y", |i| format!("{}.5,{},{}", mixed(i) + i / 60 * 99, value(i), i / 60));
        assert_eq!(roles_of(&read(text, &target("y")).unwrap())[1], Identifier);
    }
}
