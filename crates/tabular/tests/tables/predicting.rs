//! From a model and a file to CSV.

use ann_graph::{Activation, Network};
use model::{Mode, Model};
use tabular::{Error, Extras, Note, Spelling};

use crate::common::{
    assert_reads, assert_refuses, eggs, fit as model, mixed, read, respell, save, table, target,
};

fn predict(model: &Model, text: &str, keep: &[&str]) -> Result<(String, Vec<Note>), Error> {
    let (mut out, keep) = (Vec::new(), keep.iter().map(|&name| name.into()).collect::<Vec<_>>());
    let extras = Extras { keep, ..Extras::default() };
    let notes = tabular::predict(model, &save(text).path, &Spelling::default(), &extras, &mut out)?;
    Ok((String::from_utf8(out).unwrap(), notes))
}

#[test]
fn the_file_gives_what_the_model_gives_for_its_values() {
    let model = model(eggs(), "Größe (mm)");
    let text = "mass,laid,nest,hatched\n1000,1970-01-11,Prairie,yes\n,,,\n1e300,?,moon,no\n,,,\n";
    let (csv, notes) = predict(&model, text, &[]).unwrap();
    let rows = [[1000.0, 10.0, 2.0, 1.0], [f64::NAN; 4], [1e300, f64::NAN, -1.0, 0.0]];
    let expected = rows.map(|row| model.predictor().predict(&row).unwrap().values[0].to_string());
    assert_eq!(csv, format!("prediction\n{}\n", expected.join("\n")));
    assert!(notes[0].text.contains("\"nest\"") && notes[0].text.contains("\"moon\""), "{notes:?}");
}

#[test]
fn the_order_and_spelling_of_columns_change_nothing() {
    let (text, model) = (eggs(), model(eggs(), "hatched"));
    let (expected, _) = predict(&model, &text, &[]).unwrap();
    assert!(
        expected.starts_with("prediction,probability_no,probability_yes\nno,0.9"),
        "{expected}"
    );
    assert_eq!(expected.lines().count(), 61);

    let rearrange = |change: fn(Vec<&str>) -> Vec<&str>| -> String {
        text.lines().map(|line| change(line.split(',').collect()).join(",") + "\n").collect()
    };
    let inputs_only = rearrange(|cells| cells[1..5].to_vec());
    for other in [
        rearrange(|cells| cells.into_iter().rev().chain(["extra"]).collect()),
        inputs_only.split_once('\n').unwrap().1.to_owned(),
        text.replace("Größe (mm),mass", "GRÖSSE_(MM), Mass ").replace(',', ";").replace('.', ","),
        format!("Eggs\n{inputs_only}"),
    ] {
        assert_eq!(predict(&model, &other, &[]).unwrap().0, expected);
    }
    let message = predict(&model, &text.replace("mass", "weight"), &[]).unwrap_err().to_string();
    assert!(message.contains("no column \"mass\""), "{message}");
}

#[test]
fn a_spelling_is_settled_once_for_the_whole_file() {
    let model = model(eggs(), "hatched");
    let header = "Größe (mm)\tmass\tlaid\tnest\n";
    let message =
        predict(&model, &format!("{header}1\t1\t1/2/2024\t\n"), &[]).unwrap_err().to_string();
    assert!(message.contains("line 2") && message.contains("month first"), "{message}");

    // The comma comes long after the rows that were read ahead.
    let text = format!("{header}{}3,14\t1\t\t\n", "1.234\t1\t\t\n".repeat(25_000));
    let message = predict(&model, &text, &[]).unwrap_err().to_string();
    assert!(message.contains("line 25002") && message.contains("decimal point"), "{message}");
}

#[test]
fn text_stays_text_in_the_output() {
    let text = respell(&eggs(), 6, |class| if class == "yes" { "=1+1" } else { "-1" }.into());
    let text = text.replace("nest", "\"<b>\"\"50%\"\"</b>\"").replace("site", "@site");
    let model = model(&text, "hatched");
    let (csv, _) = predict(&model, &text.replace("north", "+cmd"), &["@site", "5"]).unwrap();
    let lines: Vec<&str> = csv.lines().collect();
    assert_eq!(
        lines[0],
        "'@site,\"<b>\"\"50%\"\"</b>\",prediction,probability_-1,probability_=1+1"
    );
    assert!(
        lines[1].starts_with("'+cmd,forêt,-1,") && lines[3].starts_with("'+cmd,falaise,'=1+1,")
    );
}

#[test]
fn an_infinite_input_is_refused_as_in_training() {
    let text = table("a,b,y", |i| format!("{i}.5,{}.5,{i}", mixed(i)));
    for cell in ["inf", "-Infinity", "1e999"] {
        let (new, cause) =
            (format!("a,b,y\n1,2,3\n4,{cell},6\n"), "in column \"b\" is not a number");
        assert_refuses(&model(&text, "y"), &new, &format!("line 3: \"{cell}\" {cause}"));
        let training = read(&text, &target("y")).unwrap();
        let error = training.with_test_file(&save(new).path, &Spelling::default()).unwrap_err();
        assert!(error.line() == Some(3) && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn units_beside_the_inputs_are_no_row() {
    assert_reads(&two_inputs("a,b,y"), "a,b,y\n-,,kg\n1,5,7\n", &[&[1.0, 5.0]]);
}

fn two_inputs(header: &str) -> Model {
    model(
        table(header, |i| format!("{i}.5,{}.5,{i}", mixed(i))),
        if header.is_empty() { "3" } else { "y" },
    )
}

#[test]
fn a_first_row_of_bad_cells_is_never_dropped() {
    let (plain, with_units) = (two_inputs("a,b,y"), two_inputs("a,b,y\nkg,m,s"));
    for cells in ["<0.5,<0.5", "n.d.,n.d.", "1 kg,5 m"] {
        assert_refuses(&plain, format!("a,b\n{cells}\n1,5\n"), "line 2");
        assert_refuses(&with_units, format!("a,b\n{cells}\n1,5\n"), "line 2");
        assert_refuses(&two_inputs(""), format!("{cells}\n1,5\n"), "line 1");
    }
    assert_reads(&with_units, "b,a\nm,kg\n1,5\n", &[&[5.0, 1.0]]);
    assert_refuses(&plain, "?,NA\nn.d.,\n1,5\n", "line 2");
    assert_reads(&plain, "?,\n1,5\n", &[&[f64::NAN; 2], &[1.0, 5.0]]);
}

#[test]
fn a_header_of_other_years_is_no_data() {
    let model = two_inputs("2019,2020,y");
    for header in ["2020,2021", "2023,2024"] {
        assert_refuses(&model, format!("{header}\n10,30\n"), "no column \"2019\"");
    }
}

#[test]
fn a_file_with_a_header_needs_only_the_columns_that_the_network_reads() {
    let mut network = Network::new(2, 1, Activation::Linear).unwrap();
    network.add_edge(network.input(1), network.output(0), 1.0).unwrap();
    let model = Model::new(&network, two_inputs("a,b,y").coding().clone(), Mode::Settle).unwrap();
    for text in ["b\n7.5\n", "b\n7,5\n", "a,b\nbroken,7.5\n", "a,a,b\n1,2,7.5\n", "1,7.5\n"] {
        assert_reads(&model, text, &[&[0.0, 7.5]]);
    }
    assert_refuses(&model, "a\n1\n", "no column \"b\"");
    assert_refuses(&model, "7.5\n", "there are 1 of them");
    assert_refuses(&model, "1,2\nbroken,7.5\n", "line 2");
}
