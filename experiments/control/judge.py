"""Tests a method's present winner from outside. The method never sees these episodes."""

from dataclasses import dataclass, field

import numpy as np

from episodes import Act, play
from suites import Trial

# A winner is tested whenever the steps have grown by this factor.
SPACING, SPACING_WITHOUT_GOAL = 1.15, 2.0
# Meeting the goal takes a mean over all of these. A test that cannot end well is given up early.
CHUNKS = (10, 20, 70)
EPISODES_WITHOUT_GOAL, LAST_EPISODES = 5, 50


@dataclass
class Judge:
    trial: Trial
    seed: int
    # The method's steps and its winner's mean return, at each test.
    curve: list[tuple[int, float]] = field(default_factory=list)
    steps_to_goal: int | None = None

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng([self.seed, 1])
        self._due = 1000.0 if self.trial.goal is not None else self.trial.budget / 8

    def is_satisfied(self, steps: int, winner: Act) -> bool:
        """Tests the winner if a test is due, and says whether it has met the goal."""
        goal = self.trial.goal
        if steps < self._due:
            return False
        if goal is None:
            self._due = SPACING_WITHOUT_GOAL * self._due
            self.curve.append((steps, float(np.mean(self._play(winner, EPISODES_WITHOUT_GOAL)))))
            return False
        self._due = SPACING * steps
        return self._meets(goal, steps, winner)

    def conclude(self, steps: int, winner: Act) -> None:
        """Tests the last winner of a run that has not met a goal."""
        if self.trial.goal is None:
            self.curve.append((steps, float(np.mean(self._play(winner, LAST_EPISODES)))))
        elif self.steps_to_goal is None:
            self._meets(self.trial.goal, steps, winner)

    def _meets(self, goal: float, steps: int, winner: Act) -> bool:
        returns: list[float] = []
        for count in CHUNKS:
            returns += self._play(winner, count)
            error = np.std(returns, ddof=1) / np.sqrt(len(returns))
            if np.mean(returns) + 2 * error < goal:
                break
        self.curve.append((steps, float(np.mean(returns))))
        if np.mean(returns) >= goal:
            self.steps_to_goal = steps
        return self.steps_to_goal is not None

    def _play(self, winner: Act, count: int) -> list[float]:
        seeds = self._rng.integers(2**31, size=count).tolist()
        return list(play(self.trial.env, winner, seeds)[0])
