//! Whether a model can have weights of one byte in its `i16` export, at no cost.

use ann_graph::Activation;
use model::{Model, Output, Precision};

use super::{bench::Bench, predictions::row_of};
use crate::{Error, Portion};

/// The rows that both precisions are run on, and the share of the loss that counts as nothing.
const ROWS: usize = 128;
const NEGLIGIBLE: f64 = 0.003;

/// The two exports are compared with each other, since on a few rows their losses would differ by chance.
pub(super) fn short_weights_suffice(bench: &Bench, model: &Model) -> Result<bool, Error> {
    let (prepared, narrow_model) = (bench.prepared, model.clone().with_short_weights(true));
    // Unpacking them takes code, which a few weights do not pay for.
    let flash = |it: &Model| it.footprint().map_or(0, |it| it.flash);
    if flash(&narrow_model) >= flash(model) {
        return Ok(false);
    }
    let [Ok(mut wide), Ok(mut narrow)] =
        [model, &narrow_model].map(|it| it.compact(Precision::I16))
    else {
        return Ok(false);
    };
    let is_validated = prepared.parts[Portion::Validation as usize].len() > 0;
    let found =
        bench.predict(model, if is_validated { Portion::Validation } else { Portion::Training })?;
    let is_classifier = matches!(found.output, Output::Classes(_));
    // What a small change of each value adds to the loss, as a share of it.
    let scale = |at| match is_classifier {
        true => 2.0 * found.mean(|row| found.loss(row)),
        false => {
            found.mean(|row| found.miss(row, at) * found.miss(row, at))
                * found.values.ncols() as f64
        }
    };
    let scales = Vec::from_iter((0..row_of(&found.values, 0).len()).map(scale));
    // Rounding may move a step's threshold, which changes a few rows by much.
    let has_steps = model.network().hidden().iter().any(|it| it.activation == Activation::Ramp);
    let rows = prepared.sample[0].len().min(if has_steps { usize::MAX } else { ROWS });
    let (most, mut added) = (NEGLIGIBLE * rows as f64, 0.0);
    for row in 0..rows {
        if added > most {
            break;
        }
        let row = Vec::from_iter(prepared.sample.iter().map(|column| column[row]));
        let pairs = wide.predict(&row)?.values.iter().zip(narrow.predict(&row)?.values);
        for ((a, b), scale) in pairs.zip(&scales) {
            added +=
                (a - b) * (a - b) / scale / if is_classifier { a.abs().max(1e-3) } else { 1.0 };
        }
    }
    Ok(added <= most)
}
