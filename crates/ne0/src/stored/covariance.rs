//! The covariance search's part of a snapshot.

use ann_graph::Spec;

use super::rows::*;
use crate::{
    archive::{Pruning, Title},
    proposer::covariance::{Emitter, Horizon, Inputs, LENGTHS, Next, StallWatch},
};

/// More samples than any population could have grown to.
const MAX_SAMPLES: f64 = 1e8;

impl From<Emitter> for EmitterRow {
    fn from(emitter: Emitter) -> Self {
        let Emitter {
            centre, inputs, samples, stall, horizon, spreads, mean_fitness, recent, ..
        } = emitter;
        Self {
            centre,
            gaussian: emitter.gaussian.into(),
            inputs: (inputs.moments, inputs.seeds),
            samples,
            trend: (stall.merits, stall.plateau, stall.gap, stall.fill),
            horizon: (horizon.correlations, horizon.chosen, horizon.credit),
            spreads,
            mean_fitness,
            recent,
            witness: ((&emitter.witness.0).into(), emitter.witness.1),
            next: match emitter.next {
                Next::Samples => NextCode::Samples,
                Next::Grafted => NextCode::Grafted,
                Next::Founder => NextCode::Founder,
            },
        }
    }
}

impl From<EmitterRow> for Emitter {
    fn from(row: EmitterRow) -> Self {
        let EmitterRow {
            centre,
            inputs,
            samples,
            trend,
            horizon,
            spreads,
            mean_fitness,
            recent,
            ..
        } = row;
        Self {
            centre,
            gaussian: row.gaussian.into(),
            inputs: Inputs { moments: inputs.0, seeds: inputs.1 },
            samples,
            stall: StallWatch { merits: trend.0, plateau: trend.1, gap: trend.2, fill: trend.3 },
            horizon: Horizon { correlations: horizon.0, chosen: horizon.1, credit: horizon.2 },
            spreads,
            mean_fitness,
            recent,
            witness: (row.witness.0.into(), row.witness.1),
            next: match row.next {
                NextCode::Samples => Next::Samples,
                NextCode::Grafted => Next::Grafted,
                NextCode::Founder => Next::Founder,
            },
        }
    }
}

impl Emitter {
    /// Whether its parts have the sizes that the others expect.
    pub(super) fn is_sound(&self, spec: &Spec) -> bool {
        let (size, gaussian) = (self.centre.edges().len(), &self.gaussian);
        let vectors = [&gaussian.mean, &gaussian.deviations, &gaussian.step_path, &gaussian.path];
        [&self.centre, &self.witness.0.network]
            .iter()
            .all(|it| (it.inputs(), it.outputs()) == (spec.inputs, spec.outputs))
            && vectors.iter().all(|vector| vector.len() == size)
            && [0, size * size].contains(&gaussian.correlations.len())
            && self.horizon.chosen < LENGTHS
            && self.samples <= MAX_SAMPLES
    }
}

impl From<TitleRow> for Title {
    fn from(TitleRow { duels, since, effort, .. }: TitleRow) -> Self {
        Self { duels, since, effort }
    }
}

impl From<Pruning> for PruningRow {
    fn from(
        Pruning { tries, halvings, spared, is_over, original, merits, cost, .. }: Pruning,
    ) -> Self {
        let (original, cost) = (original.as_ref().map(Into::into), cost.into());
        Self { tries, halvings, spared, is_over, original, merits, cost }
    }
}

impl From<PruningRow> for Pruning {
    fn from(
        PruningRow { tries, halvings, spared, is_over, original, merits, cost }: PruningRow,
    ) -> Self {
        let (original, cost) = (original.map(Into::into), cost.into());
        Self { tries, halvings, spared, is_over, original, merits, cost, is_due_for_check: false }
    }
}
