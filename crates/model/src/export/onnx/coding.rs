//! The coding of inputs and of predicted numbers as ONNX operators.

use std::{collections::BTreeMap, f32::consts::TAU};

use ann_graph::MAX_VALUE;

use super::{
    graph::{Graph, Value},
    proto::{FLOAT, INT64},
};
use crate::{
    Quantity, Trend, Warp, calendar,
    input::{Feature, WEEKDAY_SHARE},
    quantity, warp,
};

const DAYS: [f64; 2] = [-calendar::MAX_DAYS, calendar::MAX_DAYS];

/// The column with NaN for each sentinel.
pub(super) fn unmask(graph: &mut Graph, column: Value, sentinels: &[f64]) -> Value {
    sentinels.iter().fold(column, |column, &sentinel| {
        let is_sentinel = graph.reals("Equal", &column, &[sentinel]);
        let none = graph.reals("Add", &column, &[f64::NAN]);
        graph.apply("Where", &[&is_sentinel, &none, &column])
    })
}

/// One input of the network, from the column that it is made of.
pub(super) fn encode(graph: &mut Graph, feature: Feature, column: &Value) -> Value {
    let value = match feature {
        Feature::Missing => {
            let present = present(graph, column);
            let missing = graph.apply("Not", &[&present]);
            return graph.cast(&missing, FLOAT);
        }
        Feature::Is { category, index, count } => {
            let matches = within(graph, column, index, index + 1);
            let x = graph.cast(&matches, FLOAT);
            let (x, known) =
                (graph.floats("Sub", &x, &[category.share]), within(graph, column, 0, count));
            return or_zero(graph, &known, &x);
        }
        Feature::Scaled(scaling, warp) => {
            let x = warp.map_or(column.clone(), |warp| warped(graph, warp, column));
            let x = graph.reals("Clip", &x, &scaling.limits());
            let x = graph.reals("Sub", &x, &[scaling.shift]);
            let x = graph.reals("Div", &x, &[scaling.scale]);
            let x = graph.reals("Clip", &x, &[(-MAX_VALUE).into(), MAX_VALUE.into()]);
            graph.cast(&x, FLOAT)
        }
        Feature::Wave(wave) => {
            let x = graph.reals("Clip", column, &DAYS);
            let x = graph.reals("Div", &x, &[wave.period()]);
            let turns = graph.reals("Add", &x, &[wave.phase()]);
            let whole = truncated(graph, &turns);
            let x = graph.apply("Sub", &[&turns, &whole]);
            let x = graph.cast(&x, FLOAT);
            let x = graph.floats("Mul", &x, &[TAU]);
            graph.apply("Sin", &[&x])
        }
        Feature::Weekday(day) => {
            let days = graph.reals("Clip", column, &DAYS);
            let whole = truncated(graph, &days);
            // A cast rounds a negative number up.
            let is_over = graph.apply("Greater", &[&whole, &days]);
            let [whole, is_over] = [whole, is_over].map(|it| graph.cast(&it, INT64));
            let x = graph.apply("Sub", &[&whole, &is_over]);
            let x = graph.integer("Add", &x, 3);
            let x = graph.integer("Mod", &x, 7);
            let x = graph.integer("Equal", &x, day as i64);
            let x = graph.cast(&x, FLOAT);
            graph.floats("Sub", &x, &[WEEKDAY_SHARE])
        }
    };
    let known = present(graph, column);
    or_zero(graph, &known, &value)
}

/// A predicted number, from its output and the column of any input that has a trend.
pub(super) fn decode(
    graph: &mut Graph,
    quantity: &Quantity,
    output: &Value,
    columns: &BTreeMap<usize, Value>,
) -> Value {
    let x = graph.widen(output);
    let x = graph.reals("Mul", &x, &[quantity.scale]);
    let mut x = graph.reals("Add", &x, &[quantity.intercept()]);
    if let Some(ceiling) = quantity.calibration.ceiling {
        x = graph.reals("Clip", &x, &[f64::MIN, ceiling]);
    }
    for &Trend { input, range, slope, step } in &quantity.calibration.trends {
        let column = columns[&input].clone();
        let edge = graph.reals("Clip", &column, &range);
        let past = graph.apply("Sub", &[&column, &edge]);
        let past = graph.reals(
            "Clip",
            &past,
            &[-quantity::MAX_EXTRAPOLATION, quantity::MAX_EXTRAPOLATION],
        );
        let rise = graph.reals("Mul", &past, &[slope]);
        let is_later = graph.reals("Greater", &past, &[0.0]);
        let is_later = graph.widen(&is_later);
        let jump = graph.reals("Mul", &is_later, &[step]);
        let rise = graph.apply("Add", &[&rise, &jump]);
        let (sum, known) = (graph.apply("Add", &[&x, &rise]), present(graph, &column));
        x = graph.apply("Where", &[&known, &sum, &x]);
    }
    if let Some(offset) = quantity.log_offset {
        // Where the model's own exponential levels off.
        let limit = 100.0 * std::f64::consts::LN_2;
        let link = graph.reals("Clip", &x, &[-limit, limit]);
        let power = graph.apply("Exp", &[&link]);
        x = graph.reals("Sub", &power, &[offset]);
    }
    quantity.floor.map_or(x.clone(), |floor| graph.reals("Clip", &x, &[floor]))
}

fn warped(graph: &mut Graph, Warp { core, width }: Warp, column: &Value) -> Value {
    let edge = graph.reals("Clip", column, &core);
    let past = graph.apply("Sub", &[column, &edge]);
    let widths = graph.reals("Div", &past, &[width]);
    let widths = graph.reals("Clip", &widths, &[-warp::MAX_WIDTHS, warp::MAX_WIDTHS]);
    let (size, sign) = (graph.apply("Abs", &[&widths]), graph.apply("Sign", &[&widths]));
    let x = graph.reals("Add", &size, &[1.0]);
    let x = graph.apply("Log", &[&x]);
    let x = graph.apply("Mul", &[&x, &sign]);
    let tail = graph.reals("Mul", &x, &[width]);
    graph.apply("Add", &[&edge, &tail])
}

/// Runtimes often lack Floor for doubles.
fn truncated(graph: &mut Graph, x: &Value) -> Value {
    let whole = graph.cast(x, INT64);
    graph.widen(&whole)
}

/// NaN alone differs from itself. Runtimes often lack IsNaN for doubles.
fn present(graph: &mut Graph, column: &Value) -> Value {
    graph.apply("Equal", &[column, column])
}

fn or_zero(graph: &mut Graph, known: &Value, value: &Value) -> Value {
    let zero = graph.float(0.0);
    graph.apply("Where", &[known, value, &zero])
}

/// Whether `start <= x < end`.
fn within(graph: &mut Graph, x: &Value, start: usize, end: usize) -> Value {
    let below_start = graph.reals("Less", x, &[start as f64]);
    let below_end = graph.reals("Less", x, &[end as f64]);
    graph.apply("Xor", &[&below_start, &below_end])
}
