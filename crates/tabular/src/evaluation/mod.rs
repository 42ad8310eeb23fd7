//! What a search has found, measured in the user's terms: how good it is, and what drives it.

mod baseline;
mod calibration;
mod comparison;
mod diagnosis;
mod effects;
mod further;
mod latest;
mod predictions;
mod scores;

use ann_graph::{Network, Rows};
use model::{Calibration, Coding, Compact, Mode, Model, Output};
use serde::{Deserialize, Serialize};

pub use self::{
    comparison::Comparison,
    diagnosis::Diagnosis,
    effects::{Effect, PartialDependence},
    further::FurtherSearch,
    scores::Scores,
};
use self::{latest::Latest, predictions::Predictions};
use crate::{Error, Portion, Prepared};

/// The share of rows that the intervals are checked for.
pub(crate) const CHECKED_LEVEL: f64 = 0.9;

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
    /// The winner's scores.
    pub scores: Scores,
    /// Ridge or logistic regression, unless there was no time to fit it.
    pub linear: Option<Baseline>,
    /// The mean, or the commonest class.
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
}

/// A simple model on the same rows as the winner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    /// Its scores.
    pub scores: Scores,
    /// How the winner compares with it.
    pub winner_is: Comparison,
}

/// What was measured on one candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// For numbers, its RMSE on the validation rows before its refit.
    pub validation: Option<f64>,
    /// Its RMSE, or its percentage of wrong classes, on the test rows. For several targets, an RMSE
    /// is over all of them, each in units of its own deviation.
    pub test: Option<f64>,
    /// For each target of numbers.
    calibrations: Vec<Calibration>,
    /// What it became once it had been scored, and had gone on to learn the test rows.
    #[serde(default)]
    latest: Option<Latest>,
}

impl Member {
    /// The candidate's network as a model, with its intervals and trends.
    pub fn model(&self, network: &Network, coding: &Coding) -> Result<Model, model::Error> {
        match &self.latest {
            Some(latest) => latest.model(coding),
            None => calibrated(network, coding, &self.calibrations),
        }
    }
}

fn calibrated(
    network: &Network,
    coding: &Coding,
    all: &[Calibration],
) -> Result<Model, model::Error> {
    let mut coding = coding.clone();
    if let Output::Numbers(quantities) = &mut coding.output {
        quantities.iter_mut().zip(all).for_each(|(it, own)| it.calibration = own.clone());
    }
    Model::new(network, coding, Mode::Settle)
}

/// A table's coded rows, laid out once for all the networks that are run on them.
struct Bench<'a> {
    prepared: &'a Prepared,
    inputs: [std::cell::OnceCell<Rows>; 3],
}

impl Prepared {
    /// Measures the winner beside the baselines, and the `smaller` networks of its front. What is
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
        let members = smaller.iter().chain([&winner]).map(|&it| bench.member(it));
        let mut members = members.collect::<Result<Vec<_>, _>>()?;
        let last = &members[smaller.len()];
        let model = last.model(winner.network, &self.coding)?;

        let (judged_on, own) = match (rows, winner.before_refit) {
            ([_, _, (1..)], _) => (Portion::Test, bench.answers(&model, Portion::Test)?),
            ([_, (1..), _], Some(before)) => (
                Portion::Validation,
                bench.answers(&last.model(before, &self.coding)?, Portion::Validation)?,
            ),
            _ => (Portion::Training, bench.answers(&model, Portion::Training)?),
        };
        let baseline = |simple: Model| -> Result<Baseline, Error> {
            let network = simple.network();
            let calibrations =
                bench.calibrate(Candidate { network, before_refit: None, may_read_more: false })?;
            let answers =
                bench.answers(&calibrated(network, &self.coding, &calibrations)?, judged_on)?;
            Ok(Baseline { scores: answers.scores(), winner_is: Comparison::of(&own, &answers) })
        };
        let mut scores = own.scores();
        if judged_on == Portion::Test {
            scores.add_coverage(&own, &model);
        }
        if let Some(search) = further.filter(|_| self.coding.notation.split.learns_latest) {
            self.learn_latest(&[smaller, &[winner]].concat(), &mut members, search, has_time)?;
        }
        let saved = members[smaller.len()].model(winner.network, &self.coding)?;
        Ok(Evaluation {
            without_outliers: own.without_outliers(),
            rows,
            judged_on,
            is_balanced: self.is_balanced,
            scores,
            constant: baseline(self.constant()?)?,
            diagnosis: Diagnosis::of(&own),
            effects: effects::of(self, &saved, has_time)?,
            linear: self.linear_while(has_time)?.map(baseline).transpose()?,
            members,
            choices: self.notes.iter().map(|note| note.text.clone()).collect(),
        })
    }

    /// A model's scores on the test rows, if there are any.
    pub fn test(&self, model: &Model) -> Result<Option<Scores>, Error> {
        Ok(self.test_answers(model)?.map(|it| it.scores()))
    }

    /// A model's RMSE or percentage of wrong classes on the test rows, and then its compact form's.
    pub fn test_beside(
        &self,
        model: &Model,
        compact: &mut Compact,
    ) -> Result<Option<[f64; 2]>, Error> {
        let Some(mut answers) = self.test_answers(model)? else { return Ok(None) };
        let full = answers.headline();
        answers.classes.clear();
        for (index, mut values) in answers.values.outer_iter_mut().enumerate() {
            let prediction = compact.predict(predictions::row_of(&self.test_inputs, index))?;
            answers.classes.extend(prediction.class);
            values.assign(&ndarray::aview1(prediction.values));
        }
        Ok(Some([full, answers.headline()]))
    }

    /// CSV with the actual and the predicted values of each test row of a file, from a member's
    /// network as it was scored.
    pub fn test_predictions(
        &self,
        member: &Member,
        network: &Network,
    ) -> Result<Option<Vec<u8>>, Error> {
        if self.test_places.is_empty() {
            return Ok(None);
        }
        let model = calibrated(network, &self.coding, &member.calibrations)?;
        Ok(Some(Bench::new(self).answers(&model, Portion::Test)?.to_csv(&self.test_places)?))
    }

    /// By the model's own coding, which has longer ranges if it has learned the latest rows.
    fn test_answers(&self, model: &Model) -> Result<Option<Predictions<'_>>, Error> {
        if self.parts[Portion::Test as usize].len() == 0 {
            return Ok(None);
        }
        let rows = Rows::new(latest::encode(model.coding(), &self.test_inputs)?.view());
        let outputs = ann_graph::Evaluator::new(model.network()).rows(&rows)?.to_array();
        Predictions::of(self, model, Portion::Test, outputs).map(Some)
    }
}

impl<'a> Bench<'a> {
    fn new(prepared: &'a Prepared) -> Self {
        Self { prepared, inputs: Default::default() }
    }

    fn member(&self, candidate: Candidate) -> Result<Member, Error> {
        let (coding, calibrations) = (&self.prepared.coding, self.calibrate(candidate)?);
        let headline = |network, portion| -> Result<_, Error> {
            let has_rows = self.prepared.parts[portion as usize].len() > 0;
            let answers = || self.answers(&calibrated(network, coding, &calibrations)?, portion);
            Ok(has_rows.then(answers).transpose()?.map(|answers| answers.headline()))
        };
        let before = candidate.before_refit.filter(|_| matches!(coding.output, Output::Numbers(_)));
        let validation = before.map(|it| headline(it, Portion::Validation)).transpose()?.flatten();
        Ok(Member {
            validation,
            test: headline(candidate.network, Portion::Test)?,
            calibrations,
            latest: None,
        })
    }

    fn answers(&self, model: &Model, portion: Portion) -> Result<Predictions<'a>, Error> {
        Predictions::of(self.prepared, model, portion, self.outputs(model.network(), portion)?)
    }

    fn outputs(&self, network: &Network, portion: Portion) -> Result<ndarray::Array2<f32>, Error> {
        let splits = &self.prepared.splits;
        let coded = [&splits.training, &splits.validation, &splits.test][portion as usize];
        let rows = self.inputs[portion as usize].get_or_init(|| Rows::new(coded.inputs.view()));
        Ok(ann_graph::Evaluator::new(network).rows(rows)?.to_array())
    }
}
