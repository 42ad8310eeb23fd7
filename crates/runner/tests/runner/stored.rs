//! Files of earlier releases, and damaged ones.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ne0::{Operator, Outcome};
use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    strategy::Union,
    test_runner::{Config, RngSeed},
};
use runner::{Claim, Folder, Overlay, Run, Source, read_prior};
use sha2::{Digest, Sha256};
use tempfile::tempdir;

use crate::{assert_says, begin, overlay, resume};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/2516992").join(name)
}

#[test]
fn the_first_checkpoint_and_config_formats_open_and_go_on() {
    let record = Run::open(&Folder::at(&fixture(""))).unwrap().record(None).unwrap();
    assert_eq!(record.model().unwrap(), model::Model::load(&fixture("model.json")).unwrap());

    let directory = tempdir().unwrap();
    for name in ["checkpoint.bin", "config.toml"] {
        fs::copy(fixture(name), directory.path().join(name)).unwrap();
    }
    let outcome = resume(directory.path(), "stop.generations = 30").unwrap().outcome;
    assert_eq!((record.outcome.generations, outcome.generations), (20, 30));
}

#[test]
fn a_stored_guided_run_keeps_its_front_and_never_ends_worse() {
    for name in ["numbers", "classes", "awkward", "forecast", "screening", "tested", "grouped"] {
        let (stored, directory) = (fixture("../b4acd06").join(name), tempdir().unwrap());
        let data = ["rows.csv", "test.csv"].map(|it| stored.join(it));
        fs::copy(stored.join("checkpoint.bin"), directory.path().join("checkpoint.bin")).unwrap();
        let folder = Folder::at(directory.path());
        let mut front = Run::open(&folder).unwrap().record(None).unwrap().outcome.front;
        assert!(front.len() > 1, "{name}");

        // One generation is far too little to find such a front again.
        for generations in [21, 40] {
            let mut run =
                Run::resume(&folder, &overlay(&format!("stop.generations = {generations}")))
                    .unwrap();
            run.move_data(&data[..1 + usize::from(name == "tested")]).unwrap();
            let (problem, mut claim) = (run.problem().unwrap(), Claim::existing(&folder).unwrap());
            let outcome = run.advance(&problem, &mut claim, &|| true, |_| {}).unwrap().outcome;
            assert_eq!(outcome.generations, generations);
            for old in &front {
                // A network may give way to a better one of its band, which is 12% wide.
                let edges = old.before_refit.edges().len();
                let is_as_good = |new: &ne0::FrontMember| {
                    new.before_refit == old.before_refit
                        || (new.penalised_score > old.penalised_score
                            && new.network.edges().len() <= edges + edges * 12 / 100)
                };
                assert!(outcome.front.iter().any(is_as_good), "{name}, {edges} edges");
            }
            let [before, after] =
                [&front, &outcome.front].map(|it| it[it.len() - 1].penalised_score);
            assert!(after >= before, "{name}");
            front = outcome.front;
        }
    }
}

#[test]
fn stored_tournaments_keep_their_log_and_go_on_from_their_networks() {
    let mut retired_tries = 0;
    for name in ["numbers", "classes", "awkward", "steered", "../b4acd06/tournament"] {
        let (stored, directory) = (fixture(name), tempdir().unwrap());
        fs::copy(stored.join("checkpoint.bin"), directory.path().join("checkpoint.bin")).unwrap();
        let folder = Folder::at(directory.path());
        let before = Run::open(&folder).unwrap().record(None).unwrap().outcome;
        let mut run = Run::resume(&folder, &overlay("stop.generations = 21")).unwrap();
        if name != "steered" {
            run.move_data(&[stored.join("rows.csv")]).unwrap();
        }
        let (problem, mut claim) = (run.problem().unwrap(), Claim::existing(&folder).unwrap());
        let after = run.advance(&problem, &mut claim, &|| true, |_| {}).unwrap().outcome;

        let rank = |it: &Outcome| it.spec.goal.orient(it.validation.unwrap_or(it.fitness));
        assert!(rank(&after) >= rank(&before), "{name}");
        assert_eq!(format!("{:?}", &after.history[..21]), format!("{:?}", before.history));
        // The elites go on, so the new generation is no worse than the last but for their size.
        let [last, next] = [20, 21].map(|at| after.spec.goal.orient(after.history[at].leader));
        assert!(next >= last - 0.05 * last.abs(), "{name}: {next} after {last}");
        let retired = |it: &Outcome| it.tallies.sum(|_, _, of| matches!(of, Operator::Retired(_)));
        assert_eq!(retired(&after), retired(&before));
        retired_tries += retired(&before).tries;
    }
    assert!(retired_tries > 100);
}

#[test]
fn the_first_prior_format_opens_and_is_kept_in_the_config() {
    assert_eq!(read_prior(&fixture("../b4acd06/prior.json")).unwrap().runs, 3);
    let prior = read_prior(&fixture("prior.json")).unwrap();
    assert_eq!((prior.runs, prior.founders.len()), (1, 1));

    let (run, _) = begin(Source::Xor, "");
    let mut settings = run.settings().clone();
    settings.set_prior(prior).unwrap();
    assert_ne!(&settings, run.settings());
    assert_eq!(begin(Source::Xor, &settings.to_toml()).0.settings(), &settings);
}

#[test]
fn an_empty_cut_foreign_newer_or_huge_checkpoint_is_named() {
    let whole = fs::read(fixture("checkpoint.bin")).unwrap();
    let directory = tempdir().unwrap();
    let (file, folder) = (directory.path().join("checkpoint.bin"), Folder::at(directory.path()));
    for (bytes, problem) in [
        (&[][..], "not an ne0 checkpoint"),
        (b"%PDF-1.7 and so on", "not an ne0 checkpoint"),
        (&whole[..10], "cut off"),
        (&whole[..whole.len() - 1], "cut off"),
        (&[&whole[..8], &[4], &whole[9..]].concat(), "format 4"),
    ] {
        fs::write(&file, bytes).unwrap();
        assert_says(Run::open(&folder), &["checkpoint.bin", problem]);
    }
    fs::File::create(&file).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_says(Run::open(&folder), &["checkpoint.bin", "limit of 1024 MiB"]);
}

#[test]
fn an_empty_cut_foreign_newer_or_senseless_prior_is_named() {
    let whole = fs::read_to_string(fixture("prior.json")).unwrap();
    let directory = tempdir().unwrap();
    let file = directory.path().join("prior.json");
    for (text, problem) in [
        ("", "not an ne0 prior"),
        (&whole[..whole.len() / 2], "not an ne0 prior"),
        (&fs::read_to_string(fixture("model.json")).unwrap(), "not an ne0 prior"),
        (&"[".repeat(100_000), "not an ne0 prior"),
        (r#"{"ne0_prior": 3}"#, "format 3"),
        (&whole.replace(r#""spread": 0."#, r#""spread": 9999999999."#), "must hold weights"),
    ] {
        fs::write(&file, text).unwrap();
        assert_says(read_prior(&file), &["prior.json", problem]);
    }
}

/// A fixture with a few bytes replaced, and sometimes cut short.
fn damaged(name: &str) -> impl Strategy<Value = Vec<u8>> + use<> {
    with_damage(fs::read(fixture(name)).unwrap())
}

/// A checkpoint of each format, and of each search in the last two.
fn damaged_checkpoint() -> impl Strategy<Value = Vec<u8>> {
    let stored = ["", "../b4acd06/covariance", "../b4acd06/classes", "../b4acd06/tournament"];
    let stored = stored.map(|it| fs::read(fixture(it).join("checkpoint.bin")).unwrap());
    let current = stored[1..].iter().map(|it| Run::from_bytes(it).unwrap().to_bytes().unwrap());
    Union::new(stored.iter().cloned().chain(current).map(with_damage))
}

fn with_damage(whole: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    // In bincode, 251 to 254 announce a long integer, such as the length of a list.
    let byte = prop_oneof![any::<u8>(), 251..=254_u8, b'0'..=b'9', 0..=3_u8];
    let cut = proptest::option::weighted(0.1, any::<Index>());
    (vec((any::<Index>(), byte), 1..4), cut).prop_map(move |(changes, cut)| {
        let mut bytes = whole.clone();
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        bytes.truncate(cut.map_or(whole.len(), |cut| cut.index(whole.len())));
        bytes
    })
}

/// Whatever was accepted must also run and be reported, without a panic.
fn exercise(mut run: Run) {
    for _ in 0..3 {
        drop(run.evolution_mut().step(&tasks::Xor));
    }
    drop(run.record(None).and_then(|record| runner::report(&[record])).map(|it| it.page().html()));
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_damage_to_a_checkpoint_is_noticed(bytes in damaged("checkpoint.bin")) {
        let directory = tempdir()?;
        fs::write(directory.path().join("checkpoint.bin"), &bytes)?;
        let opened = Run::open(&Folder::at(directory.path())).is_ok();
        prop_assert_eq!(opened, bytes == fs::read(fixture("checkpoint.bin"))?);
    }

    #[test]
    fn damage_under_a_matching_checksum_never_panics(mut bytes in damaged_checkpoint()) {
        prop_assume!(bytes.len() >= 44);
        let checksum = Sha256::digest(&bytes[44..]);
        bytes[12..44].copy_from_slice(&checksum);
        let directory = tempdir()?;
        fs::write(directory.path().join("checkpoint.bin"), bytes)?;
        match Run::open(&Folder::at(directory.path())) {
            Ok(run) => exercise(run),
            Err(error) => prop_assert!(error.to_string().contains("checkpoint.bin")),
        }
    }

    #[test]
    fn a_damaged_prior_is_named_or_usable(bytes in damaged("prior.json")) {
        let directory = tempdir()?;
        let file = directory.path().join("prior.json");
        fs::write(&file, bytes)?;
        match read_prior(&file) {
            Ok(prior) => {
                let (run, _) = begin(Source::Xor, "");
                let mut settings = run.settings().clone();
                settings.set_prior(prior)?;
                exercise(Run::new(run.description().clone(), settings, 1)?);
            }
            Err(error) => prop_assert!(error.to_string().contains("prior.json")),
        }
    }

    #[test]
    fn a_damaged_config_is_named_or_sound(bytes in damaged("config.toml")) {
        let mut overlay = Overlay::default();
        let added = overlay.add_text("config.toml", &String::from_utf8_lossy(&bytes));
        match added.and_then(|()| overlay.settings(&ann_graph::Task::spec(&tasks::Xor))) {
            Ok(settings) => prop_assert!(settings.engine.check().is_ok()),
            Err(error) => prop_assert!(error.to_string().contains("config.toml"), "{error}"),
        }
    }
}
