//! Windows side by side, against one step after another.

use ann_graph::{Activation::*, Evaluator, Network, NodeId, Window, Windows};
use ndarray::Array2;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;

#[test]
fn each_window_gets_the_bits_of_stepping_through_it_and_their_cross_entropy() {
    for seed in 0..20 {
        let (rng, mut network) =
            (&mut Pcg64Mcg::seed_from_u64(seed), Network::new(2, 3, Linear).unwrap());
        for _ in 0..8 {
            network
                .add_node(
                    *[Integrator, Integrator, Delay(3), Relu, Ramp, Square, Tanh]
                        .choose(rng)
                        .unwrap(),
                )
                .unwrap();
        }
        for _ in 0..50 {
            let (from, to) = (NodeId(rng.random_range(0..14)), NodeId(rng.random_range(3..14)));
            if seed % 4 == 0 || !network.depends_on(from, to) {
                drop(network.add_edge(from, to, rng.random_range(-0.4..0.4)));
            }
        }
        let inputs = Array2::from_shape_simple_fn((300, 2), || rng.random_range(-1.0..1.0_f32));
        // From the longest down, which is the order that they are kept in.
        let window = |at: usize| Window { rows: at..at + 1 + (199 - at) / 6, class: at % 3 };
        let all = Vec::from_iter((0..200).map(window));
        let windows = Windows::new(
            inputs.view(),
            [all[..150].into(), all[150..].into()],
            (3, 0.0),
            vec![0, 1],
        )
        .unwrap();

        let mut evaluator = Evaluator::new(&network);
        let found =
            windows.run(&evaluator, &[0, 1, 2].map(|at| network.output(at))).unwrap().values;
        let mut losses = Vec::new();
        for (at, Window { rows, class }) in all.into_iter().enumerate() {
            evaluator.reset();
            let steps = rows.map(|row| evaluator.step(&inputs.row(row).to_vec()).unwrap().to_vec());
            let last = steps.reduce(|_, it| it).unwrap();
            assert_eq!(Vec::from_iter(found.iter().map(|it| it.1[at])), last, "seed {seed}");
            let odds = last.iter().map(|&it| libm::exp(f64::from(it - last[class])));
            losses.push(libm::log(odds.sum()));
        }
        let wanted = losses[150..].iter().sum::<f64>() / 50.0;
        assert!(
            wanted > 20.0 || (windows.loss(&evaluator, true).unwrap() - wanted).abs() < 1e-4,
            "seed {seed}"
        );
    }
}
