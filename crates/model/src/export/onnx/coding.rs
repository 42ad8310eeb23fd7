//! The coding of inputs and of predicted numbers as ONNX operators.

use std::f32::consts::TAU;

use ann_graph::MAX_VALUE;

use super::{
    graph::Value,
    proto::{DOUBLE, FLOAT, Graph, INT64},
};
use crate::{
    Quantity, Trend, Warp, calendar,
    input::{Feature, WEEKDAY_SHARE},
    quantity, warp,
};

const DAYS: [f64; 2] = [-calendar::FARTHEST, calendar::FARTHEST];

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
            let x = graph.doubles("Clip", &x, &scaling.limits());
            let x = graph.doubles("Sub", &x, &[scaling.shift]);
            let x = graph.doubles("Div", &x, &[scaling.scale]);
            let x = graph.doubles("Clip", &x, &[(-MAX_VALUE).into(), MAX_VALUE.into()]);
            graph.cast(&x, FLOAT)
        }
        Feature::Wave(wave) => {
            let x = graph.doubles("Clip", column, &DAYS);
            let x = graph.doubles("Div", &x, &[wave.period()]);
            let turns = graph.doubles("Add", &x, &[wave.phase()]);
            let whole = truncated(graph, &turns);
            let x = graph.apply("Sub", &[&turns, &whole]);
            let x = graph.cast(&x, FLOAT);
            let x = graph.floats("Mul", &x, &[TAU]);
            graph.apply("Sin", &[&x])
        }
        Feature::Weekday(day) => {
            // Whole weeks are added first, since a cast rounds a negative number up.
            let x = graph.doubles("Clip", column, &DAYS);
            let x = graph.doubles("Add", &x, &[7.0 * (calendar::FARTHEST / 7.0).ceil() + 3.0]);
            let x = graph.cast(&x, INT64);
            let x = graph.integer("Mod", &x, 7);
            let x = graph.integer("Equal", &x, day as i64);
            let x = graph.cast(&x, FLOAT);
            graph.floats("Sub", &x, &[WEEKDAY_SHARE])
        }
    };
    let known = present(graph, column);
    or_zero(graph, &known, &value)
}

/// A predicted number, from its output and the matrix of the rows.
pub(super) fn decode(
    graph: &mut Graph,
    quantity: &Quantity,
    output: &Value,
    rows: &Value,
) -> Value {
    let x = graph.cast(output, DOUBLE);
    let x = graph.doubles("Mul", &x, &[quantity.scale]);
    let mut x = graph.doubles("Add", &x, &[quantity.intercept()]);
    if let Some(ceiling) = quantity.calibration.ceiling {
        x = graph.doubles("Clip", &x, &[f64::MIN, ceiling]);
    }
    for &Trend { input, range, slope, step } in &quantity.calibration.trends {
        let column = graph.column(rows, input);
        let edge = graph.doubles("Clip", &column, &range);
        let past = graph.apply("Sub", &[&column, &edge]);
        let past = graph.doubles("Clip", &past, &[-quantity::FARTHEST, quantity::FARTHEST]);
        let rise = graph.doubles("Mul", &past, &[slope]);
        let is_later = graph.doubles("Greater", &past, &[0.0]);
        let is_later = graph.cast(&is_later, DOUBLE);
        let jump = graph.doubles("Mul", &is_later, &[step]);
        let rise = graph.apply("Add", &[&rise, &jump]);
        let (sum, known) = (graph.apply("Add", &[&x, &rise]), present(graph, &column));
        x = graph.apply("Where", &[&known, &sum, &x]);
    }
    if let Some(offset) = quantity.log_offset {
        // Where the model's own exponential levels off.
        let limit = 100.0 * std::f64::consts::LN_2;
        let link = graph.doubles("Clip", &x, &[-limit, limit]);
        let power = graph.apply("Exp", &[&link]);
        x = graph.doubles("Sub", &power, &[offset]);
    }
    quantity.floor.map_or(x.clone(), |floor| graph.doubles("Clip", &x, &[floor]))
}

fn warped(graph: &mut Graph, Warp { core, width }: Warp, column: &Value) -> Value {
    let edge = graph.doubles("Clip", column, &core);
    let past = graph.apply("Sub", &[column, &edge]);
    let widths = graph.doubles("Div", &past, &[width]);
    let widths = graph.doubles("Clip", &widths, &[-warp::FARTHEST, warp::FARTHEST]);
    let (size, sign) = (graph.apply("Abs", &[&widths]), graph.apply("Sign", &[&widths]));
    let x = graph.doubles("Add", &size, &[1.0]);
    let x = graph.apply("Log", &[&x]);
    let x = graph.apply("Mul", &[&x, &sign]);
    let tail = graph.doubles("Mul", &x, &[width]);
    graph.apply("Add", &[&edge, &tail])
}

/// Runtimes often lack Floor for doubles.
fn truncated(graph: &mut Graph, x: &Value) -> Value {
    let whole = graph.cast(x, INT64);
    graph.cast(&whole, DOUBLE)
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
    let below_start = graph.doubles("Less", x, &[start as f64]);
    let below_end = graph.doubles("Less", x, &[end as f64]);
    graph.apply("Xor", &[&below_start, &below_end])
}
