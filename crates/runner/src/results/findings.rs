//! How a winner does on what the search never saw.

use ann_graph::{Evaluator, Network};
use model::{Coding, Mode, Model, Output};
use ne0::FrontMember;
use report::Panel;
use serde::Serialize;
use tasks::Dataset;

use crate::{Error, catalogue::TableTask};

/// How a winner does on what the search never saw, and pictures of it at work.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// The percentage of test rows put in the wrong class.
    pub test_error: Option<f64>,
    /// The loss on the test rows.
    pub test_loss: Option<f64>,
    /// For a table with a target of numbers, the root mean squared error in the target's units.
    pub test_rmse: Option<f64>,
    /// For a table, what simple models reach in place of `test_error` or `test_rmse`.
    pub baselines: Option<Baselines>,
    /// For each member of the front, its test error or RMSE. Empty if there are no test rows.
    pub front: Vec<f64>,
    /// For the report.
    pub panels: Vec<Panel>,
}

/// The test scores of the simple models, in the unit of the network's own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Baselines {
    /// Ridge or logistic regression, unless a time limit or a signal left no time to fit it.
    pub linear: Option<f64>,
    /// The mean, or the commonest class.
    pub constant: f64,
}

impl Findings {
    pub(crate) fn examine_front(
        &mut self,
        dataset: &Dataset,
        coding: &Coding,
        front: &[FrontMember],
    ) -> Result<(), Error> {
        for member in front {
            let network = &mut Evaluator::new(&member.network);
            self.front.extend(match dataset.test_error(network)? {
                Some(error) => Some(error),
                None => {
                    dataset.test_loss(network)?.map(|loss| super::front::in_units(loss, coding))
                }
            });
        }
        // The winner's RMSE has been taken in double precision too, and should read the same twice.
        if let (Some(last), Some(rmse)) = (self.front.last_mut(), self.test_rmse) {
            *last = rmse;
        }
        Ok(())
    }
}

impl TableTask {
    pub(crate) fn examine(
        &self,
        network: &Network,
        has_time: &dyn Fn() -> bool,
    ) -> Result<Findings, Error> {
        let (prepared, mut findings) = (&self.prepared, Findings::default());
        let own = prepared.assess(&Model::new(network, prepared.coding.clone(), Mode::Settle)?)?;
        if own.pairs.is_empty() {
            return Ok(findings);
        }
        let linear = prepared.linear_while(has_time)?.map(|linear| prepared.assess(&linear));
        findings.baselines = Some(Baselines {
            linear: linear.transpose()?.map(|linear| linear.error),
            constant: prepared.assess(&prepared.constant()?)?.error,
        });
        findings.panels.push(match &prepared.coding.output {
            Output::Classes(classes) => {
                findings.test_error = Some(own.error);
                let answers = own.pairs.iter().map(|&(a, p)| (a as usize, p as usize)).collect();
                Panel::Confusion { classes: classes.labels.clone(), answers }
            }
            Output::Numbers(quantities) => {
                findings.test_rmse = Some(own.error);
                Panel::Predictions { target: quantities[0].name.clone(), answers: own.pairs }
            }
            Output::Actions(_) => return Ok(findings),
        });
        Ok(findings)
    }
}
