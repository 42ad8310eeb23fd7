//! The values that an `i16` export cannot hold.

use model::{Aspect, Compact, InputType, Model, Output, Part, Unit, Warp};
use report::number;
use tasks::{Examples, Splits, Targets};

/// A warp tells apart values this share of its width from each other.
const FINE: f64 = 0.1;

/// A sentence for each warped input whose long tail leaves too few digits for its usual values.
pub(super) fn coarse(model: &Model, compact: &Compact) -> impl Iterator<Item = String> {
    compact.inputs().iter().filter_map(|port| {
        let (input, step) = (&model.coding().inputs[port.input], port.unit.step());
        let Warp { core: [low, high], width } = input.warp?;
        (step > FINE * width.max(high - low)).then(|| {
            let (name, step) = (&input.name, number(step));
            format!("i16 rounds {name:?} to steps of {step}, which blurs its small values. f32 does not.")
        })
    })
}

/// A sentence for each input or target that passes its limits, with a count if the rows are here.
pub(super) fn find(model: &Model, compact: &Compact, splits: Option<&Splits>) -> Vec<String> {
    let (coding, mut sentences) = (model.coding(), Vec::new());
    let parts =
        Vec::from_iter(splits.iter().flat_map(|it| [&it.training, &it.validation, &it.test]));
    let rows: usize = parts.iter().map(|part| part.inputs.nrows()).sum();
    let mut say =
        |name: &str, unit: Unit, range: Option<[f64; 2]>, count: &dyn Fn(&Examples) -> usize| {
            let fact = match (parts.iter().map(|part| count(part)).sum::<usize>(), range) {
                (0, None) => return,
                (0, Some([low, high])) => {
                    format!("its range is {} to {}, and rows beyond", number(low), number(high))
                }
                (count, _) => {
                    format!(
                        "{} of the table's {} rows lie beyond, and",
                        number(count as f64),
                        number(rows as f64)
                    )
                }
            };
            let [low, high] = unit.limits().map(number);
            sentences.push(format!(
                "i16 holds {name:?} from {low} to {high}; {fact} are cut to that. f32 holds them."
            ));
        };

    // Only coded rows are kept, but the coding keeps the order of values.
    for port in compact.inputs().iter().filter(|port| port.part != Part::Minute) {
        let input = &coding.inputs[port.input];
        let value = input.feature_aspects().iter().position(|&it| it == Aspect::Value);
        let Some(value) = value.filter(|_| !matches!(input.kind, InputType::Categories(_))) else {
            continue;
        };
        let at = coding.columns().partition_point(|&it| it < port.input) + value;
        let ends = port.unit.limits();
        let Some(ends) = input.encode_all(&ends).nth(value) else { continue };
        // A missing value is coded as 0.
        let is_beyond = |&&it: &&f32| it != 0.0 && (it < ends[0] || it > ends[1]);
        say(&input.name, port.unit, port.cut, &|part| {
            part.inputs.column(at).iter().filter(is_beyond).count()
        });
    }
    let Output::Numbers(quantities) = &coding.output else { return sentences };
    for (at, (quantity, &unit)) in quantities.iter().zip(compact.outputs()).enumerate() {
        let [low, high] = unit.limits();
        let is_beyond = |&&it: &&f32| {
            !(low..=high).contains(&quantity.value(f64::from(it) * quantity.scale + quantity.shift))
        };
        say(&quantity.name, unit, None, &|part| match &part.targets {
            // Counts are kept only as rates.
            Targets::Numbers(all) if !quantity.poisson => {
                all.column(at).iter().filter(is_beyond).count()
            }
            _ => 0,
        });
    }
    sentences
}
