//! What a search has found, measured in the user's terms: how good it is, and what drives it.

mod baseline;
mod bench;
mod calibration;
mod comparison;
mod diagnosis;
mod effects;
mod latest;
mod predictions;
mod scores;
mod spread;

use ann_graph::{Loss, Network};
use model::{Calibration, Coding, Compact, Model, Prediction, Predictor};
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tasks::Targets;

use self::{
    bench::Bench,
    calibration::{calibrate, calibrated},
    latest::Latest,
    predictions::{Predictions, row_of},
};
pub use self::{
    comparison::BaselineComparison,
    diagnosis::Diagnosis,
    effects::{Effect, PartialDependence},
    latest::FurtherSearch,
    scores::Scores,
};
use crate::{Error, Portion, Prepared, dataset::cover, parallel};

/// The share of rows that the intervals are checked for.
const CHECKED_LEVEL: f64 = 0.9;

/// Beside a class with more than this share of the rows, the others are rare.
const DOMINANT: f64 = 0.8;

/// A network to evaluate.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    /// As it will be used.
    pub network: &'a Network,
    /// As it was before it was trained on the validation rows, if it was ever without them.
    pub before_refit: Option<&'a Network>,
    /// Whether its model may read the time, even if the network does not.
    pub may_read_more: bool,
}

/// How good a winner is, and what drives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The numbers of training, validation and test rows.
    pub rows: [usize; 3],
    /// The rows that the scores are from: the test rows, or failing those the next best.
    pub judged_on: Portion,
    /// Whether the classes were balanced, for the baselines too.
    pub is_balanced: bool,
    /// Whether the wrong rows or the RMSE would mislead: with a rare class, counts or a quantile.
    #[serde(default)]
    pub leads_with_loss: bool,
    /// The winner's scores.
    pub scores: Scores,
    /// The linear model, unless there was no time to fit it.
    pub linear: Option<Baseline>,
    /// The mean, the quantile or the commonest class.
    pub constant: Baseline,
    /// The winner's errors, for pictures.
    pub diagnosis: Diagnosis,
    /// The columns that the winner reads, the most important first. Empty if there was no time.
    pub effects: Vec<Effect>,
    /// One for each candidate.
    pub members: Vec<Member>,
    /// How many test rows are gross outliers, and the winner's RMSE on the others.
    #[serde(default)]
    pub without_outliers: Option<(usize, f64)>,
    /// The choices that were made about the split and the coding.
    pub choices: Vec<String>,
    /// CSV with the actual and the predicted values of each test row, if those have a place in a file.
    #[serde(skip)]
    pub test_predictions: Option<Vec<u8>>,
}

/// A simple model on the same rows as the winner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    /// Its scores.
    pub scores: Scores,
    /// How the winner compares with it.
    pub winner_is: BaselineComparison,
}

/// What was measured on one candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// For numbers, its RMSE or any leading loss on the validation rows before its refit.
    pub validation: Option<f64>,
    /// Its RMSE, or its percentage of wrong classes, on the test rows. For several targets, an RMSE
    /// is over all of them, each in units of its own deviation.
    pub test: Option<f64>,
    /// Its scores on the test rows, where [the loss leads](Evaluation::leads_with_loss).
    #[serde(default)]
    pub scores: Option<Scores>,
    /// Whether the weights of its `i16` export take a byte each, which is slower. A limit of bytes may need that.
    #[serde(default)]
    pub short_weights: bool,
    /// For each target of numbers.
    calibrations: Vec<Calibration>,
    /// What it became once it had been scored, and had gone on to learn the test rows.
    #[serde(default)]
    latest: Option<Latest>,
}

impl Member {
    fn of(bench: &Bench, candidate: Candidate) -> Result<Self, Error> {
        let (Prepared { coding, parts, .. }, calibrations) =
            (bench.prepared, calibrate(bench, candidate)?);
        let headline = |network: Option<&Network>, portion| -> Result<_, Error> {
            let Some(network) = network.filter(|_| parts[portion as usize].len() > 0) else {
                return Ok(None);
            };
            let model = calibrated(network, coding, &calibrations)?;
            let found = bench.predict(&model, portion)?;
            let loss = bench.prepared.leads_with_loss().then(|| found.scores().loss()).flatten();
            Ok(Some(loss.map_or_else(|| found.headline(), |it| it.1)))
        };
        let before = candidate.before_refit.filter(|_| !coding.output.quantities().is_empty());
        let validation = headline(before, Portion::Validation)?;
        let model = calibrated(candidate.network, coding, &calibrations)?;
        let tested =
            (parts[2].len() > 0).then(|| bench.predict(&model, Portion::Test)).transpose()?;
        let test = tested.as_ref().map(Predictions::headline);
        let scores = tested.filter(|_| bench.prepared.leads_with_loss()).map(|it| it.scores());
        Ok(Self { validation, test, scores, short_weights: false, calibrations, latest: None })
    }

    /// The candidate's network as a model, with its intervals and trends.
    pub fn model(&self, network: &Network, coding: &Coding) -> Result<Model, model::Error> {
        let model = match &self.latest {
            Some(it) => calibrated(&it.network, &cover(coding, &it.ranges), &it.calibrations),
            None => calibrated(network, coding, &self.calibrations),
        };
        Ok(model?.with_short_weights(self.short_weights))
    }
}

impl Prepared {
    /// Measures the winner beside the baselines, and the `smaller` networks of its Pareto front. What is
    /// slow and can be done without is left out once `has_time` says no.
    ///
    /// Given a `further` search, the networks of a split by time go on to learn the test rows.
    pub fn evaluate(
        &self,
        smaller: &[Candidate],
        winner: Candidate,
        further: Option<FurtherSearch>,
        has_time: &dyn Fn() -> bool,
    ) -> Result<Evaluation, Error> {
        let (bench, rows) = (Bench::new(self), self.parts.each_ref().map(|part| part.len()));
        let candidates = [smaller, &[winner]].concat();
        let members = parallel::map(&candidates, |&candidate| Member::of(&bench, candidate));
        let mut members = members.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (judged_on, network) = match (rows, winner.before_refit) {
            ([_, _, (1..)], _) => (Portion::Test, winner.network),
            ([_, (1..), _], Some(before)) => (Portion::Validation, before),
            _ => (Portion::Training, winner.network),
        };
        let model = members[smaller.len()].model(network, &self.coding)?;
        let own = bench.predict(&model, judged_on)?;
        let mut scores = own.scores();
        if judged_on == Portion::Test {
            scores.add_coverage(&own, &model);
        }
        let baseline = |network: &Network| -> Result<Baseline, Error> {
            let all =
                calibrate(&bench, Candidate { network, before_refit: None, may_read_more: false })?;
            let theirs = bench.predict(&calibrated(network, &self.coding, &all)?, judged_on)?;
            let winner_is = BaselineComparison::of(&own, &theirs);
            Ok(Baseline { scores: theirs.scores(), winner_is })
        };
        if let Some(search) = further {
            latest::learn(&bench, &candidates, &mut members, search, has_time)?;
        }
        let saved = members[smaller.len()].model(winner.network, &self.coding)?;
        let effects = effects::of(self, &saved, has_time)?;
        let linear = has_time().then(|| self.regression(has_time)).transpose()?;
        Ok(Evaluation {
            without_outliers: own.without_outliers(),
            rows,
            judged_on,
            is_balanced: self.is_balanced,
            leads_with_loss: self.leads_with_loss(),
            scores,
            constant: baseline(self.constant()?.network())?,
            diagnosis: Diagnosis::of(&own),
            effects,
            linear: linear.filter(|_| has_time()).as_ref().map(baseline).transpose()?,
            members,
            test_predictions: (!self.test_places.is_empty()).then(|| own.to_csv()).transpose()?,
            choices: self.notes.iter().map(|note| note.text.clone()).collect(),
        })
    }

    fn leads_with_loss(&self) -> bool {
        let Targets::Classes { labels, count } = &self.splits.training.targets else {
            return self.loss != Loss::SquaredError && self.deviations.len() == 1;
        };
        let rows = |class| labels.iter().filter(|&&it| it == class).count() as f64;
        self.loss == Loss::CrossEntropy
            && (0..*count).any(|it| rows(it) > DOMINANT * labels.len() as f64)
    }

    /// A model's scores on the test rows, if there are any.
    pub fn test(&self, model: &Model) -> Result<Option<Scores>, Error> {
        Ok(self.predict(model.predictor(), Predictor::predict)?.map(|it| it.scores()))
    }

    /// Whether a fit learns the test rows once they are scored, as it does if they are the latest.
    pub fn learns_test_rows(&self) -> bool {
        self.whole.is_some()
    }

    /// A model's RMSE or percentage of wrong classes on the test rows, and then its compact form's.
    pub fn test_beside(
        &self,
        model: &Model,
        compact: &mut Compact,
    ) -> Result<Option<[f64; 2]>, Error> {
        let full = self.predict(model.predictor(), Predictor::predict)?;
        let small = self.predict(compact, |compact, row| compact.predict(row))?;
        Ok(full.zip(small).map(|(full, small)| [full.headline(), small.headline()]))
    }

    /// From the test rows as they were read, since a model that has learned them codes them anew.
    fn predict<P>(
        &self,
        mut predictor: P,
        predict: impl for<'a> Fn(&'a mut P, &[f64]) -> Result<Prediction<'a>, model::Error>,
    ) -> Result<Option<Predictions<'_>>, Error> {
        let mut found = Predictions::new(self, Portion::Test, Array2::default((0, 0)));
        for row in 0..found.part.len() {
            found.set(row, predict(&mut predictor, row_of(&self.test_inputs, row))?);
        }
        Ok((found.part.len() > 0).then_some(found))
    }
}
