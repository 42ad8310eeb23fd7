//! The tasks that can be solved, and how a peer's network plays them.

use ann_graph::{Error, Score, Task};
use tasks::{Ant, Controller, DoublePole, Xor};

#[derive(Clone)]
pub enum Puzzle {
    Xor,
    Ant(Ant),
    Poles(DoublePole),
}

impl Puzzle {
    pub fn all() -> [(&'static str, Self); 4] {
        let blind = DoublePole { velocities: false, ..DoublePole::default() };
        [
            ("XOR", Self::Xor),
            ("ant", Self::Ant(Ant::default())),
            ("double pole", Self::Poles(DoublePole::default())),
            ("double pole, no velocities", Self::Poles(blind)),
        ]
    }

    pub fn task(&self) -> &dyn Task {
        match self {
            Self::Xor => &Xor,
            Self::Ant(ant) => ant,
            Self::Poles(poles) => poles,
        }
    }

    /// Scores a function that writes the outputs for an input.
    pub fn play(&self, network: impl FnMut(&[f32], &mut [f32])) -> Score {
        match self {
            Self::Xor => Xor.play(&mut Player(network, [0.0; 1])),
            Self::Ant(ant) => ant.play(&mut Player(network, [0.0; 3])),
            Self::Poles(poles) => poles.play(&mut Player(network, [0.0; 1])),
        }
        .expect("a player has the task's outputs and cannot fail")
    }

    /// A sigmoid's output as the task wants it: as it is for XOR, and otherwise between −1 and 1.
    pub fn stretch(&self, output: f64) -> f64 {
        if matches!(self, Self::Xor) { output } else { 2.0 * output - 1.0 }
    }
}

/// A network and the buffer for its outputs. The network has memory if its task needs it.
struct Player<F, const OUTPUTS: usize>(F, [f32; OUTPUTS]);

impl<F: FnMut(&[f32], &mut [f32]), const OUTPUTS: usize> Controller for Player<F, OUTPUTS> {
    fn settle(&mut self, inputs: &[f32]) -> Result<&[f32], Error> {
        (self.0)(inputs, &mut self.1);
        Ok(&self.1)
    }

    fn step(&mut self, inputs: &[f32]) -> Result<&[f32], Error> {
        self.settle(inputs)
    }
}
