//! The Santa Fe trail, and an ant's moves on it.

/// The side of the square that the trail fills.
pub(super) const TRAIL_SIZE: usize = 32;

/// The columns of the pellets in each row.
#[rustfmt::skip]
const TRAIL: [&[u8]; TRAIL_SIZE] = [
    &[1, 2, 3], &[3], &[3, 25, 26, 27], &[3, 24, 29], &[3, 24, 29],
    &[3, 4, 5, 6, 8, 9, 10, 11, 12, 21, 22], &[12, 29], &[12, 20], &[12, 20], &[12, 20, 29],
    &[20], &[12], &[12, 29], &[12, 20], &[12, 20, 26, 27, 28],
    &[17, 23], &[], &[12], &[12, 16, 24], &[12, 16, 27],
    &[12, 16], &[12, 16], &[12, 26], &[12, 23], &[3, 4, 7, 8, 9, 10, 11, 16],
    &[1, 16], &[1, 16], &[1, 8, 9, 10, 11, 12, 13, 14], &[1, 7], &[7],
    &[2, 3, 4, 5], &[],
];

pub(super) const PELLETS: u32 = 89;

pub(super) fn pellets() -> impl Iterator<Item = (usize, usize)> {
    let rows = TRAIL.into_iter().enumerate();
    rows.flat_map(|(row, columns)| columns.iter().map(move |&column| (row, column.into())))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Move,
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    /// Row and column.
    pub(super) cell: (usize, usize),
    /// Quarter turns clockwise from east.
    heading: u8,
}

/// A torus with the trail in its top left corner.
#[derive(Clone, Debug)]
pub(super) struct World {
    pub(super) size: usize,
    /// A bit for each pellet that is left.
    food: [u32; TRAIL_SIZE],
    pub(super) pose: Pose,
    pub(super) eaten: u32,
}

impl World {
    pub(super) fn new(size: usize) -> Self {
        let mut food = [0; TRAIL_SIZE];
        pellets().for_each(|(row, column)| food[row] |= 1 << column);
        Self { size, food, pose: Pose { cell: (0, 0), heading: 0 }, eaten: 0 }
    }

    pub(super) fn food_ahead(&self) -> bool {
        let (row, column) = self.ahead();
        row < TRAIL_SIZE && column < TRAIL_SIZE && self.food[row] >> column & 1 == 1
    }

    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Left => self.pose.heading = (self.pose.heading + 3) % 4,
            Action::Right => self.pose.heading = (self.pose.heading + 1) % 4,
            Action::Move => {
                let (row, column) = self.ahead();
                if self.food_ahead() {
                    self.food[row] &= !(1 << column);
                    self.eaten += 1;
                }
                self.pose.cell = (row, column);
            }
        }
    }

    fn ahead(&self) -> (usize, usize) {
        let next = |i: usize| if i + 1 == self.size { 0 } else { i + 1 };
        let previous = |i: usize| if i == 0 { self.size - 1 } else { i - 1 };
        let (row, column) = self.pose.cell;
        match self.pose.heading {
            0 => (row, next(column)),
            1 => (next(row), column),
            2 => (row, previous(column)),
            _ => (previous(row), column),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Action::*, *};

    #[test]
    fn a_known_seven_state_machine_eats_the_last_pellet_at_step_365() {
        let without_food =
            [(Right, 4), (Left, 6), (Move, 0), (Left, 6), (Left, 1), (Move, 1), (Right, 2)];
        let with_food = [0, 2, 5, 3, 3, 2, 3].map(|next| (Move, next));
        assert_eq!(pellets().count(), PELLETS as usize);
        for size in [32, 37] {
            let (mut world, mut state) = (World::new(size), 0);
            let last_step = (1..=400).find(|_| {
                let (action, next) =
                    if world.food_ahead() { with_food } else { without_food }[state];
                world.act(action);
                state = next;
                world.eaten == PELLETS
            });
            assert_eq!(last_step, Some(365));
        }
    }
}
