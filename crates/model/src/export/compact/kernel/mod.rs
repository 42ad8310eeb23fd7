//! Running a circuit here, by the kernels that the Rust export embeds.

/// What [`super::source`] writes out as statements, for either kernel.
macro_rules! predict {
    ($value:ty) => {
        use crate::export::compact::{
            circuit::{self, Circuit, Derived, Outcome},
            transfer::Transfer,
        };

        type Index = u32;
        type Weight = $value;

        /// The index of the class, and the outputs. `state` holds all of the kernel's values.
        pub(in crate::export::compact) fn predict(
            circuit: &Circuit,
            state: &mut [f64],
            inputs: &[f64],
        ) -> (Option<usize>, Vec<f64>) {
            let narrow = |all: &[f64]| Vec::from_iter(all.iter().map(|&it| it as $value));
            let (mut values, mut inputs) = (narrow(state), narrow(inputs));
            for &(at, sentinel) in &circuit.sentinels {
                unmask(&mut inputs[at], sentinel as $value);
            }
            let fills = narrow(&Vec::from_iter(circuit.fills()));
            if circuit.holds {
                hold(&mut values, &inputs, &fills);
                inputs = values[..inputs.len()].into();
            } else {
                load(&mut values, &inputs, &fills);
            }
            let (weights, edges) =
                (narrow(&Vec::from_iter(circuit.weights())), circuit.edges().count());
            for (value, &derived) in values[inputs.len()..].iter_mut().zip(&circuit.derived) {
                *value = match derived {
                    Derived::Flag(at, [low, end]) => between(inputs[at], low as _, end as _),
                    Derived::Entry(at, [first, count]) => {
                        entry(inputs[at], &weights[edges + first..][..count])
                    }
                    Derived::Multiple(at, [plus, by]) => multiple(inputs[at], plus as _, by as _),
                    Derived::Wave(at, [rate, phase]) => wave(inputs[at], rate as _, phase as _),
                };
            }
            let nodes = Vec::from_iter(circuit.nodes.iter().map(node));
            let sources = Vec::from_iter(circuit.edges().map(|it| it.0 as Index));
            for [node, edge, count, sweeps] in circuit.passes() {
                let (first, own) = (circuit.first_node() + node, &nodes[node..][..count]);
                for _ in 0..sweeps {
                    run(&mut values, first, own, &sources[edge..], &weights[edge..]);
                }
            }
            for (newest, cells) in circuit.lines() {
                let newest = values[newest];
                delay(&mut values[cells], newest);
            }
            values[circuit.first_error()..][..circuit.errors.len()].fill(0 as $value);

            let finals = &values[circuit.first_final()..];
            let mut outputs = Vec::from_iter(circuit.outputs.iter().map(|it| match *it {
                Outcome::Value { at, limits } => {
                    limits.map_or(finals[at], |[low, high]| within(finals[at], low as _, high as _))
                }
                Outcome::Largest { at, count, first } => {
                    (first + largest(&finals[at..][..count]) as i32) as $value
                }
                Outcome::Switch { at } => <$value>::from(finals[at] > 0 as $value),
            }));
            let class = circuit.decision.map(|decision| match decision.threshold {
                Some((positive, least)) if outputs[positive] >= least as $value => positive,
                Some((positive, _)) => 1 - positive,
                None if decision.softmax => probabilities(&mut outputs, circuit.softmax_shift),
                None => largest(&outputs),
            });
            let hysteresis = circuit.decision.and_then(|it| it.hysteresis);
            let class = class.map(|best| {
                hysteresis.map_or(best, |(cell, lead)| {
                    steady(&outputs, best, &mut values[cell], lead as _)
                })
            });
            state.iter_mut().zip(&values).for_each(|(cell, &value)| *cell = value.into());
            (class, outputs.into_iter().map(f64::from).collect())
        }

        pub(in crate::export::compact) fn correct(
            circuit: &Circuit,
            state: &mut [f64],
            measured: &[f64],
        ) {
            for (at, (&measured, &most)) in measured.iter().zip(&circuit.errors).enumerate() {
                let output = state[circuit.first_final() + at] as $value;
                state[circuit.first_error() + at] =
                    error(measured as $value, output, most as $value).into();
            }
        }
    };
}

pub(super) mod single {
    include!("f32.rs.in");
    predict!(f32);

    fn node(&circuit::Node { transfer, ref sum, .. }: &circuit::Node) -> Node {
        Node { bias: sum.constant as f32, transfer, edges: sum.terms.len() as Index }
    }

    fn probabilities(scores: &mut [f32], _: u8) -> usize {
        softmax(scores)
    }
}

pub(super) mod fixed {
    use self::softmax as probabilities;

    include!("i16.rs.in");
    predict!(i16);

    fn node(&circuit::Node { transfer, ref sum, shift, bits, .. }: &circuit::Node) -> Node {
        Node { bias: sum.constant as i32, transfer, edges: sum.terms.len() as Index, shift, bits }
    }

    #[test]
    fn no_function_steps_back_as_its_sum_rises() {
        let sums = || -600_000..600_000;
        assert!(sums().map(sigmoid).is_sorted() && sums().map(|it| logarithm(it, 15)).is_sorted());
        assert!(
            (0..600_000).rev().map(decay).is_sorted() && sums().map(|it| warp(it, 11)).is_sorted()
        );
    }

    #[test]
    fn the_functions_are_near_the_real_ones() {
        for sum in (0..600_000).step_by(7) {
            let x = f64::from(sum) / 32_768.0;
            assert!(
                (f64::from(sigmoid(sum)) - 32_768.0 / (1.0 + libm::exp2(-x))).abs() < 3.0,
                "{x}"
            );
            assert!(
                (f64::from(logarithm(sum, 15)) - 1024.0 * libm::log2(1.0 + x)).abs() < 2.0,
                "{x}"
            );
        }
    }
}
