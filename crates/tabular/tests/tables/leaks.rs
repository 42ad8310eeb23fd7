//! What a split must keep apart, and what a reader must not lose.

use model::InputType;
use tabular::{Prepared, Roles, Shares, Spelling, Table};

use crate::common::{mixed, prepare, read, save, table, target};

fn rows(prepared: &Prepared) -> usize {
    let tasks::Splits { training, validation, test } = &prepared.splits;
    [training, validation, test].iter().map(|part| part.inputs.nrows()).sum()
}

#[test]
fn a_copy_under_another_id_does_not_train_if_it_tests() {
    let twice = table("patient_id,x,y", |i| format!("{},{}.5,{}.5", i / 3, i % 60, i % 60 % 7));
    let splits = prepare(twice, "y").unwrap().splits;
    let learned = splits.training.inputs.iter().chain(&splits.validation.inputs);
    assert!(splits.test.inputs.nrows() > 10);
    assert_eq!(splits.test.inputs.nrows() + learned.clone().count(), 120);
    assert!(learned.into_iter().all(|x| !splits.test.inputs.iter().any(|it| it == x)));
}

#[test]
fn a_start_from_an_earlier_model_follows_the_new_rows() {
    let years = |first: usize| {
        table("id,day,y", |i| {
            format!("p{},{}-{:02}-01,{}.5", i / 4, first + i / 12, 1 + i % 12, i / 4)
        })
    };
    let earlier = prepare(years(2000), "y").unwrap().coding;
    let later = read(years(2010), &target("y")).unwrap();
    let [fresh, started] = [
        Prepared::new(&later, Shares::default(), 1),
        Prepared::like(&later, Shares::default(), 1, &earlier),
    ]
    .map(|it| it.unwrap().coding);
    let range = |kind: &InputType| kind.scaling().unwrap().range.unwrap();
    assert_eq!(range(&started.inputs[0].kind), range(&fresh.inputs[0].kind));
    assert!(started.notation.split.redundancy.is_some());
}

#[test]
fn a_last_class_called_average_is_no_foot() {
    let grade = |i: usize| {
        if i < 50 {
            "Excellent"
        } else if i < 100 {
            "Good"
        } else {
            "Average"
        }
    };
    let text = table("grade,x,y", |i| format!("{},{}.5,{i}.5", grade(i), mixed(i)));
    assert_eq!(rows(&prepare(text, "y").unwrap()), 120);
}

#[test]
fn a_sparse_first_row_stays_where_there_is_no_header() {
    let file = save(table("a,,,1.5", |i| format!("b,{}.5,{},{i}.5", mixed(i), i % 7)));
    let spelling = Spelling { header: Some(false), ..Spelling::default() };
    let table = Table::read(&file.path, &spelling, &target("4")).unwrap();
    assert_eq!(rows(&Prepared::new(&table, Shares::default(), 1).unwrap()), 121);
}

#[test]
fn an_infinite_input_and_too_few_times_are_named() {
    let text =
        table("x,y", |i| if i == 7 { "inf,1.5".into() } else { format!("{}.5,{i}.5", mixed(i)) });
    let error = read(text, &target("y")).unwrap_err().to_string();
    assert!(error.contains("line 9") && error.contains("inf"), "{error}");

    let text = table("t,x,y", |i| format!("{},{}.5,{i}.5", 2020 + i % 2, mixed(i)));
    let table = read(text, &Roles { time: Some("t".into()), ..target("y") }).unwrap();
    let error = Prepared::new(&table, Shares::default(), 1).unwrap_err().to_string();
    assert!(error.contains("too few different times"), "{error}");
}
