//! Settings against their task.

use ann_graph::{Goal::Maximise, Spec};
use ne0::{Config, Error, Evolution, Founders, Search};

use crate::{PRESETS, covariance};

#[test]
fn the_limit_that_an_error_names_is_the_least_that_works() {
    for (connected, hidden_nodes, memory) in
        [(true, 0, false), (true, 3, true), (false, 4, false), (false, 2, true)]
    {
        let spec = Spec { memory, ..Spec::new(5, 2, Maximise) };
        for preset in PRESETS {
            let mut config = preset(&spec);
            match &mut config.search {
                Search::Tournament(it) => it.founders = Founders { connected, hidden_nodes },
                _ => covariance(&mut config).founders.hidden_nodes = hidden_nodes,
            }
            let founder = Evolution::new(spec, config.clone(), 1).unwrap().ask().unwrap().remove(0);
            let edges = founder.network.edges().len();
            config.max_edges = edges;
            assert!(config.check_for(&spec).is_ok());
            config.max_edges -= 1;
            let message = Evolution::new(spec, config, 1).err().unwrap().to_string();
            assert!(
                message.contains(&format!("`max_edges` must be at least {edges} ")),
                "{message}"
            );
        }
    }
}

#[test]
fn a_preset_fits_any_task_or_refuses_it_without_building_it() {
    let actions = Spec { noisy: true, bounds: Some([-1.0, 1.0]), ..Spec::new(348, 17, Maximise) };
    for preset in PRESETS {
        assert!(preset(&actions).check_for(&actions).is_ok());
        for width in [1 << 20, usize::MAX] {
            let huge = Spec::new(width, width, Maximise);
            let refusal = Evolution::new(huge, preset(&huge), 1).err();
            assert!(matches!(refusal, Some(Error::Setting { .. })));
        }
    }
    let mut crowded = Config::paper(&actions);
    crowded.population = 1_000_000;
    assert!(crowded.check_for(&actions).unwrap_err().to_string().contains("at most 15921 "));
}
