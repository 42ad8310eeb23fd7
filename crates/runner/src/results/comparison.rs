//! From groups of records to their comparison.

use report::{Comparison, Trace};

use crate::{Error, Record};

/// Named groups of runs of one task, whatever their settings. Cost is counted in simulator steps if
/// all runs have those, and otherwise in evaluations.
pub fn compare(groups: &[(String, Vec<Record>)]) -> Result<Comparison, Error> {
    let records = || groups.iter().flat_map(|(_, records)| records);
    let first = records().next().filter(|_| groups.iter().all(|(_, runs)| !runs.is_empty()));
    let Some(first @ Record { description, .. }) = first else {
        return Err(Error::Invalid("a comparison needs groups of at least one run each".into()));
    };
    let mut others = records().map(|record| &record.description);
    if let Some(other) =
        others.find(|it| (&it.name, it.spec.goal) != (&description.name, description.spec.goal))
    {
        let (name, other) = (&description.name, &other.name);
        return Err(Error::Invalid(format!("runs of {name} and of {other} cannot be compared")));
    }
    let by_steps = records().all(|it| it.outcome.history.first().is_some_and(|row| row.steps > 0));
    let cost = |steps, evaluations| (if by_steps { steps } else { evaluations }) as f64;
    let test = |it: &Record| {
        it.findings.test_error.or(it.findings.test_rmse).or(it.findings.front.last().copied())
    };
    let by_test = records().all(|it| test(it).is_some());
    let trace = |record @ Record { outcome, .. }: &Record| Trace {
        result: test(record).filter(|_| by_test).unwrap_or(outcome.fitness),
        curve: outcome
            .history
            .iter()
            .map(|row| (cost(row.steps, row.evaluations), row.best))
            .collect(),
        fitness: outcome.fitness,
        solved: outcome.solved,
        failures: outcome.failures.unwrap_or(0.0),
        cost: cost(outcome.steps.unwrap_or(0), outcome.evaluations),
        edges: outcome.network.edges().len() as f64,
    };
    Ok(Comparison {
        title: format!("{}, compared", description.name),
        fitness_label: description.fitness_label.clone(),
        result_label: if by_test { first.front_labels()[1].into() } else { first.fitness_label() },
        cost_label: if by_steps { "Steps" } else { "Evaluations" }.into(),
        groups: groups
            .iter()
            .map(|(name, runs)| (name.clone(), runs.iter().map(trace).collect()))
            .collect(),
    })
}
