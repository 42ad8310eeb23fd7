use std::{fs, path::Path};

use ne0::StopReason;
use runner::{Params, Precision, Source, TableSource};
use tempfile::tempdir;

use crate::{assert_same_files, assert_says, complete};

#[test]
fn a_fit_predicts_exports_and_saves_the_run_that_the_parts_make() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets/throws.csv");
    let (directory, table) =
        (tempdir().unwrap(), TableSource::predicting("distance", &file).unwrap());
    let [saved, by_parts, source] =
        ["saved", "parts", "throws.c"].map(|it| directory.path().join(it));
    let mut fitted = Params::default().seed(7).set("max_edges", 12).fit(table.clone()).unwrap();
    fitted.save(&saved).unwrap();
    complete(Source::Table(table.into()), "max_edges = 12", &by_parts);
    assert_same_files(&saved, &by_parts);
    assert_says(fitted.save(&saved), &["in the way"]);

    let mut csv = Vec::new();
    fitted.predict(&file, &mut csv).unwrap();
    assert_eq!(
        csv.split(|&it| it == b'\n').count(),
        fs::read(&file).unwrap().split(|&it| it == b'\n').count()
    );
    assert!(fitted.export(&source, Precision::I16).unwrap().concat().contains("throws.h"));
    assert!(fs::read_to_string(source).unwrap().contains("model_predict"));
}

#[test]
fn limits_that_are_set_in_turn_make_one_budget() {
    let params = Params::default().set("stop.generations", 2).set("stop.evaluations", 100_000);
    assert_eq!(
        params.fit(Source::Ant).unwrap().record.outcome.stopped,
        Some(StopReason::Generations)
    );
    assert_says(params.set("elites", 3).fit(Source::Ant), &["the parameters", "tournament search"]);
}
