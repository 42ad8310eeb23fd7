//! What drives a model, in a sentence.

use model::{Aspect, Coding, Model, Output};
use tabular::{Effect, Evaluation};

/// The size of the model, and the few columns that make up most of its effect.
pub(super) fn sentence(model: &Model, Evaluation { effects, .. }: &Evaluation) -> String {
    let (coding, edges, used) =
        (model.coding(), model.network().edges().len(), model.used_inputs());
    let mut text = format!(
        "It has {edges} edges and reads {} of {} columns.",
        used.len(),
        coding.inputs.len()
    );
    let main =
        effects.iter().take(4).take_while(|it| it.importance >= effects[0].importance / 10.0);
    let main = Vec::from_iter(main.filter_map(|it| Some((&coding.inputs.get(it.input)?.name, it))));
    let shares = main.iter().map(|(name, it)| format!("{name} at {:.0}%", 100.0 * it.importance));
    if !main.is_empty() {
        text += &format!(" It is driven most by {}.", joined(shares.collect()));
    }
    let moves = ["rises", "falls"].into_iter().filter_map(|way| {
        let own = main.iter().filter(|(_, it)| direction(it, coding) == Some(way));
        let names = Vec::from_iter(own.map(|(name, _)| name.to_string()));
        (!names.is_empty()).then(|| format!("{way} with {}", joined(names)))
    });
    let subject = match &coding.output {
        Output::Classes(it) => format!("The chance of {}", it.labels[it.positive().unwrap_or(0)]),
        Output::Numbers(_) | Output::Actions(_) => "The prediction".into(),
    };
    match Vec::from_iter(moves).join(", and ") {
        none if none.is_empty() => text,
        moves => format!("{text} {subject} {moves}."),
    }
}

/// As in "a, b and c".
fn joined(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// Which way a column of numbers moves a single number or the positive class, if it does so clearly.
fn direction(effect: &Effect, coding: &Coding) -> Option<&'static str> {
    let index = match &coding.output {
        Output::Classes(classes) => classes.positive()?,
        Output::Numbers(_) | Output::Actions(_) => {
            (coding.output.names().len() == 1).then_some(0)?
        }
    };
    let [curve] = &effect.curves[..] else { return None };
    coding.inputs.get(effect.input)?.kind.scaling().filter(|_| curve.aspect == Aspect::Value)?;
    let heights =
        curve.means.iter().map(|it| it.get(index).copied()).collect::<Option<Vec<_>>>()?;
    let path: f64 = heights.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
    let rise = heights.last()? - heights.first()?;
    (rise.abs() > 0.8 * path).then_some(if rise > 0.0 { "rises" } else { "falls" })
}
