use std::fs;

use ann_graph::{Goal, Spec};
use ne0::{Choice, Config, Mutations, Operator, Search};
use runner::{Error, LossChoice, Overlay, Settings};
use tempfile::tempdir;

use crate::{assert_says, overlay};

fn spec() -> Spec {
    Spec::new(2, 1, Goal::Minimise)
}

fn read(text: &str) -> Result<Settings, Error> {
    let mut overlay = Overlay::default();
    overlay.add_text("test.toml", text)?;
    overlay.settings(&spec())
}

#[test]
fn an_empty_config_is_the_adaptive_preset() {
    let Settings { engine, task, .. } = read("").unwrap();
    assert_eq!(engine, Config::adaptive(&spec()));
    assert_eq!((task.loss, task.standardise), (LossChoice::Suitable, true));
}

#[test]
fn the_paper_preset_has_raw_inputs_and_squared_error() {
    let Settings { engine, task, .. } = read("preset = 'paper'").unwrap();
    assert_eq!(engine, Config::paper(&spec()));
    assert_eq!((task.loss, task.standardise), (LossChoice::SquaredError, false));
}

#[test]
fn a_later_layer_wins_and_the_rest_stays() {
    let mut layers = overlay("population = 7\ntournament = 3\n[task]\nant_size = 37");
    layers
        .add_values("flags", [("population".into(), 9.into()), ("preset".into(), "paper".into())]);
    let settings = layers.settings(&spec()).unwrap();
    let mut expected = Config::paper(&spec());
    expected.population = 9;
    let Search::Tournament(tournament) = &mut expected.search else { unreachable!() };
    tournament.tournament = 3;
    assert_eq!((settings.engine, settings.task.ant_size), (expected, 37));
}

#[test]
fn a_budget_replaces_the_earlier_one_whole() {
    let limits = |text: &str| {
        let stop = read(&format!("preset = 'paper'\n{text}")).unwrap().engine.stop;
        (stop.generations, stop.evaluations)
    };
    assert_eq!(limits("stop.evaluations = 5"), (None, Some(5)));
    assert_eq!(limits("stop = { evaluations = 5, generations = 2 }"), (Some(2), Some(5)));
    assert_eq!(limits("stop.target = 0.1"), (Some(10_000), None));
}

#[test]
fn another_variant_replaces_the_presets() {
    let text = "preset = 'paper'\nmutations.chain.more = 0.5";
    let Search::Tournament(tournament) = read(text).unwrap().engine.search else { unreachable!() };
    assert_eq!(tournament.mutations, Mutations::Chain { more: 0.5 });
    assert_eq!(read("choice = 'uniform'").unwrap().engine.choice, Choice::Uniform);
}

#[test]
fn written_settings_read_back_the_same() {
    for text in [
        "",
        "preset = 'paper'\nweight_range = 0.3\nstop.seconds = 1.5",
        "weight_mutation = 'weight + rand / 3'\ntask.force_rule = 'library'",
        "search = 'tournament'\noperators = ['add-node', 'modify-weight']\nchoice.transitions.matrix = [[0, 1], [0.5, 0]]",
    ] {
        let settings = read(text).unwrap();
        assert_eq!(read(&settings.to_toml()).unwrap(), settings);
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_what_was_meant() {
    for (text, place, problem) in [
        ("\n\npopulaton = 3", "line 3", "did you mean `population`"),
        ("Population = 3", "line 1", "did you mean `population`"),
        ("# budget\ngenerations = 3", "line 2", "did you mean `stop.generations`"),
        ("[stop]\nseconds = 1\ntargte = 3", "line 3", "did you mean `stop.target`"),
        ("[stop]\npopulation = 3", "line 2", "did you mean `population`"),
        ("\n[taks]\nant_size = 37", "line 2", "did you mean `task`"),
        ("[task]\nant-size = 37", "line 2", "did you mean `task.ant_size`"),
        ("\npreset = 'Paper'", "line 2", "did you mean `paper`"),
        ("\nqqq = 1", "line 2", "config.toml lists them"),
        ("\nelite = 1", "line 2", "did you mean `elites`"),
        ("[covariance]\nstep = 'long'", "line 2", "`covariance.step`"),
        ("[covariance]\nstpe = 1", "line 2", "did you mean `covariance.step`"),
        ("\nsearch = 'cma'", "line 2", "there are tournament, guided, covariance"),
        ("\noperators = ['modify-weight']", "line 2", "set `search` to tournament"),
        ("\noperators = ['adapt', 'follow']", "line 2", "no longer has"),
        ("\nweights_first.patience = 3", "line 2", "no longer has `weights_first`"),
        ("\npopulation = 0", "line 2", "must be from 1"),
        ("\npopulation = 'ten'", "line 2", "`population`"),
        ("\nweight_range = 0,5", "line 2", ""),
        ("\nweight_mutation = 'WEIGHT +'", "line 2", "column 9"),
        ("ne0_config = 4\nnovelty = true", "line 1", "use a newer ne0"),
    ] {
        assert_says(read(text), &[&format!("test.toml, {place}:"), problem]);
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let (directory, text) =
        (tempdir().unwrap(), "\u{feff}population = 7\r\n[stop]\r\nseconds = 2\r\n");
    let file = directory.path().join("config.toml");
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()]
    {
        fs::write(&file, bytes).unwrap();
        let mut overlay = Overlay::default();
        overlay.add_file(&file).unwrap();
        assert_eq!(
            overlay.settings(&spec()).unwrap(),
            read("population=7\nstop.seconds=2").unwrap()
        );
    }
}

#[test]
fn a_huge_or_deeply_nested_file_is_refused() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("config.toml");
    fs::write(&file, " ".repeat(2 << 20)).unwrap();
    assert_says(Overlay::default().add_file(&file), &["config.toml", "limit of 1 MiB"]);
    for text in [format!("a = {}", "[".repeat(100_000)), format!("{}a = 1", "a.".repeat(100_000))] {
        assert_says(read(&text), &["test.toml"]);
    }
}

#[test]
fn a_formula_that_no_operator_would_use_is_refused() {
    let settings = read("weight_mutation = 'RAND'\noperators = ['adapt']").unwrap();
    assert_says(settings.evolution(spec(), 1), &["modify-weight"]);
}

#[test]
fn learned_probabilities_are_refused_but_a_stored_config_keeps_their_prior() {
    let settings = |text: &str| {
        let mut overlay = Overlay::default();
        overlay.add_text("mine", text).unwrap();
        overlay.settings(&Spec::new(2, 1, Goal::Minimise))
    };
    let learned = "choice.learned.prior = { runs = 7, stages = [], founders = [] }";
    assert!(settings(learned).unwrap_err().to_string().contains("no longer has `choice.learned`"));
    let stored = settings(&format!("ne0_config = 2\n{learned}")).unwrap().engine;
    assert_eq!((stored.choice, stored.prior.unwrap().runs), (ne0::Choice::Uniform, 7));
}

#[test]
fn a_budget_that_would_never_end_the_search_is_refused() {
    for limit in ["work", "stall"] {
        let mut overlay = Overlay::default();
        overlay.add_text("mine", &format!("stop.{limit} = 5")).unwrap();
        let error = overlay.settings(&Spec::new(2, 1, Goal::Minimise)).unwrap_err().to_string();
        assert!(error.contains("line 1") && error.contains("would not end"), "{error}");
    }
}

#[test]
fn a_key_of_another_search_is_refused_and_names_its_own() {
    let data = Spec { differentiable: true, training_rows: Some(100), ..spec() };
    for (spec, text, key, owner) in [
        (data, "elites = 3", "elites", "tournament"),
        (data, "elites = 3\ncovariance.step = 99", "covariance.step", "covariance"),
        (data, "restart.patience = 1", "restart.patience", "tournament or covariance"),
        (spec(), "penalty.edge = 0", "penalty.edge", "tournament"),
        (spec(), "noise.duel_every = 2", "noise.duel_every", "tournament"),
        (spec(), "max_inputs = 2", "max_inputs", "guided"),
        (data, "preset = 'paper'\ntraining.steps = 2", "training.steps", "guided"),
    ] {
        let expected = format!("`{key}` belongs to the {owner} search");
        assert_says(overlay(text).settings(&spec), &["test.toml, line", &expected]);
    }
    assert!(read("penalty.edge = 0\nsearch = 'tournament'").is_ok());
}

#[test]
fn an_earlier_format_loses_only_what_its_search_never_read_and_its_retired_operators() {
    let old = "ne0_config = 2\nsearch = 'tournament'\nelites = 2\ntraining.steps = 16\n\
        penalty = { edge = 0.5, relief = 0.5 }\nweights_first.generations = 18\n\
        operators = ['graft', 'follow', 'shake']\n\
        choice.transitions.matrix = [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]]";
    let engine = read(old).unwrap().engine;
    let Search::Tournament(tournament) = engine.search else { unreachable!() };
    assert_eq!((tournament.elites, tournament.penalty.edge), (2, 0.5));
    assert!(tournament.watch_for_noise && tournament.final_race > 0.0, "the rest is the preset's");
    assert_eq!(engine.operators, [Operator::Graft, Operator::Shake]);
    assert_eq!(engine.choice, Choice::Transitions { matrix: vec![vec![0.1, 0.3], vec![0.7, 0.9]] });
}
