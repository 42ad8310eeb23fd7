//! A table gives these bits on every processor, from its text to its model's predictions in `i16`.

use ann_graph::Task;
use model::Precision;
use ne0::{Config, Evolution};
use tabular::{
    Candidate, Column, Log, Prepared, PreparedLog, PreparedSignals, Roles, Shares, Spelling, Table,
    Timing, Values,
};

/// FNV-1a of what a fit of the example table gives.
fn fingerprint(has_classes: bool) -> String {
    let lines = include_str!("../../../datasets/throws.csv").lines();
    let rows = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split(','))));
    let column = |at: usize| {
        (
            rows[0][at].to_owned(),
            Values::Texts(rows[1..].iter().map(|row| row[at].into()).collect()),
        )
    };
    let inputs = (1..5).map(column).collect();
    let distances = rows[1..].iter().map(|row| row[5].parse().unwrap());
    let targets = vec![match has_classes {
        false => Column::numbers("distance", distances.collect()),
        true => {
            let codes = distances.map(|it: f64| f64::from(it > 20.0)).collect();
            Column::categories("reach", vec!["near".into(), "far".into()], codes)
        }
    }];
    let table = Table::of_frame(inputs, targets, &Spelling::default(), &Roles::default()).unwrap();
    let mut prepared = Prepared::new(&table, Shares::default(), 7).unwrap();
    let dataset = prepared.dataset(prepared.splits.suitable_loss()).unwrap();
    let mut config = Config::adaptive(&dataset.spec());
    config.stop.generations = Some(25);
    let outcome = Evolution::new(dataset.spec(), config, 7).unwrap().run(&dataset).unwrap();

    let (network, before_refit) =
        (&outcome.network, outcome.front.last().map(|it| &it.before_refit));
    let winner = Candidate { network, before_refit, may_read_more: false };
    let evaluation = prepared.evaluate(&[], winner, None, &|| true).unwrap();
    let model = evaluation.members[0].model(network, &prepared.coding).unwrap();
    let mut bytes = format!("{evaluation:?}{}", model.to_json()).into_bytes();
    let mut compact = model.compact(Precision::I16).unwrap();
    for step in 0..200 {
        let row = [0.2, 0.4, 0.01, 0.02].map(|size| size * f64::from(step));
        bytes.extend(format!("{:?}", compact.predict(&row).unwrap()).bytes());
    }
    hash(&bytes)
}

fn hash(bytes: &[u8]) -> String {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

#[test]
fn seeded_fits_keep_their_bits() {
    assert_eq!([false, true].map(fingerprint), ["d71019cdbb9905f9", "49f868332cc418c8"]);
}

fn log(text: &str, rows: usize, target: &str, timing: &Timing) -> Log {
    let rows = Vec::from_iter(text.lines().take(rows).map(|line| Vec::from_iter(line.split(','))));
    let column = |at: usize| {
        (rows[0][at].into(), Values::Texts(rows[1..].iter().map(|row| row[at].into()).collect()))
    };
    let roles = Roles { targets: vec![target.into()], ..Roles::default() };
    Log::of_frame((0..rows[0].len()).map(column).collect(), &Spelling::default(), &roles, timing)
        .unwrap()
}

fn front(task: &dyn Task) -> String {
    let mut config = Config::adaptive(&task.spec());
    config.stop.generations = Some(6);
    let outcome = Evolution::new(task.spec(), config, 7).unwrap().run(task).unwrap();
    hash(format!("{:?}", outcome.front).as_bytes())
}

#[test]
fn a_seeded_fit_of_a_log_keeps_its_bits() {
    let log =
        log(include_str!("../../../datasets/heater.csv"), 300, "temperature", &Timing::default());
    assert_eq!(
        front(&PreparedLog::new(&log, Shares::default(), None).unwrap().task),
        "548a701e3dd192bb"
    );
}

#[test]
fn seeded_fits_of_signals_keep_their_bits() {
    let fit = |window| {
        let timing = Timing { recording: Some("take".into()), window, ..Timing::default() };
        let log = log(include_str!("../../../datasets/gestures.csv"), 2000, "gesture", &timing);
        front(&PreparedSignals::new(&log, Shares::default(), 7, None).unwrap().task)
    };
    assert_eq!([None, Some(16)].map(fit), ["a1be342220241ffe", "90acfe31f6263a04"]);
}
