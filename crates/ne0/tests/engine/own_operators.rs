use ann_graph::{Activation, Goal::Minimise, Network, Task, TaskError};
use ne0::{Config, Error, Evolution, Operator};
use tasks::Xor;

use crate::{PRESETS, custom, lasting, tournaments};

const HALVE: Operator = Operator::Own("halve");

fn halve(network: &mut Network, seed: u64) -> Result<(), TaskError> {
    if let Some(index) = (seed as usize).checked_rem(network.edges().len()) {
        network.set_weight(index, network.edges()[index].weight / 2.0);
    }
    Ok(())
}

#[test]
fn an_own_operator_is_logged_and_tallied() {
    // Only halving can help: every other operator changes the structure, which is punished.
    let task = custom(Minimise, |network, _| {
        let output = f64::from(network.settle(&[1.0, 1.0])?[0]);
        Ok(output.abs() + 100.0 * network.size().edges.abs_diff(2) as f64)
    });
    let mut config = lasting(tournaments(&task.spec()), 15);
    config.operators = vec![Operator::Graft, Operator::AddConnection];
    let mut evolution = Evolution::new(task.spec(), config, 1).unwrap();
    evolution.add_operator("halve", halve).unwrap();
    let outcome = evolution.run(&task).unwrap();

    assert!(!outcome.lineage.is_empty() && outcome.lineage.iter().all(|it| it.operator == HALVE));
    assert!(outcome.tallies.sum(|_, _, of| of == HALVE).successes > 0);
    assert_eq!(serde_json::to_string(&HALVE).unwrap(), r#""own:halve""#);
    assert_eq!(serde_json::from_str::<Operator>(r#""own:halve""#).unwrap(), HALVE);
}

#[test]
fn a_resume_needs_the_operator_again() {
    let begin = |generations| {
        let config = lasting(Config::paper(&Xor.spec()), generations);
        let mut evolution = Evolution::new(Xor.spec(), config, 1).unwrap();
        evolution.add_operator("halve", halve).unwrap();
        evolution.run(&Xor).unwrap();
        evolution
    };
    let first = begin(5);
    let mut second =
        Evolution::resume(lasting(first.config().clone(), 20), first.state().clone()).unwrap();
    assert!(second.run(&Xor).unwrap_err().to_string().contains("`own:halve`"));
    assert!(matches!(second.add_operator("other", halve), Err(Error::Setting { .. })));
    second.add_operator("halve", halve).unwrap();
    assert_eq!(second.run(&Xor).unwrap(), begin(20).outcome().unwrap());
}

#[test]
fn an_own_operator_cannot_break_the_limits() {
    let grow = |network: &mut Network, seed: u64| -> Result<(), TaskError> {
        let node = network.add_node(Activation::Tanh)?;
        network.add_edge(node, network.output(0), 1.0)?;
        let from = if seed.is_multiple_of(2) { network.output(0) } else { network.input(0) };
        Ok(network.add_edge(from, node, 1.0)?)
    };
    let task = custom(Minimise, |network, _| Ok(-(network.size().edges as f64)));
    for preset in PRESETS {
        let mut config = lasting(preset(&task.spec()), 60);
        config.operators.retain(|&operator| operator == Operator::Adapt);
        config.operators.push(Operator::Own("grow"));
        config.max_edges = 9;
        crate::allow_cycles(&mut config, false);
        // It adds two edges at a time, to a founder of two. The covariance search's has a bias too.
        let most = 8 + usize::from(matches!(config.search, ne0::Search::Covariance(_)));
        let mut evolution = Evolution::new(task.spec(), config, 1).unwrap();
        evolution.add_operator("grow", grow).unwrap();
        let winner = evolution.run(&task).unwrap().network;
        assert_eq!(winner.edges().len(), most);
        assert!(winner.components().iter().all(|part| !part.cyclic));
    }
}
