"""Gymnasium's classic control tasks, with ne0 and with neat-python.

Both get the same budget of episodes, the same scaled observations and actions, and the same rule
for stopping early. Each winner is then tested on 100 episodes that no training saw.
"""

import argparse
import random
import statistics
import time
from itertools import product
from pathlib import Path

import gymnasium
import neat
import numpy as np

import ne0
from ne0 import spaces

GOALS = {"CartPole-v1": 475, "Acrobot-v1": -100, "Pendulum-v1": -250}
# Training draws its episodes' seeds from all 64-bit numbers.
TEST_SEEDS = range(100)
# neat-python gets the budget and the episodes of a duel that ne0's presets have.
EPISODES, DUEL_SEEDS = 12_000, 30


class Counted(gymnasium.Wrapper):
    episodes = 0

    def reset(self, **arguments):
        Counted.episodes += 1
        return self.env.reset(**arguments)


def scaling(bounds, reach):
    """The shift and scale that put the bounds at ±`reach`, as ne0's `Scaling::of_bounds` does."""
    low, high = bounds or (0, 0)
    return ((low + high) / 2, (high - low) / 2 / reach) if 0 < high - low <= 1e6 else (0, 1)


class NeatNetwork:
    """A genome behind the interface and the scaling that `ne0.Policy` expects."""

    def __init__(self, genome, config, env):
        self.activate = neat.nn.FeedForwardNetwork.create(genome, config).activate
        self.inputs = [scaling(bounds, 3) for _, bounds in spaces.inputs(env.observation_space)]
        self.outputs = [scaling(bounds, 1) for _, bounds in spaces.outputs(env.action_space)]

    def __call__(self, row):
        pairs = zip(row.tolist(), self.inputs, strict=True)
        values = self.activate([(x - shift) / scale for x, (shift, scale) in pairs])
        pairs = zip(values, self.outputs, strict=True)
        return np.array([y * scale + shift for y, (shift, scale) in pairs])

    def reset(self):
        pass


def mean_return(network, env, seeds):
    policy = ne0.Policy(network, env)
    return statistics.fmean(policy.play(env, seed) for seed in seeds)


def with_ne0(name, seed):
    return ne0.evolve_gym(lambda: Counted(gymnasium.make(name)), seed=seed, progress=False).network


def with_neat(name, seed):
    """A generation shares one new episode, and its best genome is then judged on fresh ones."""
    env, draws = Counted(gymnasium.make(name)), random.Random(seed)
    threshold = env.spec.reward_threshold
    parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
    config = neat.Config(*parts, neat.DefaultStagnation, Path(__file__).with_name("neat.ini"))
    config.genome_config.num_inputs = inputs = len(spaces.inputs(env.observation_space))
    config.genome_config.num_outputs = outputs = len(spaces.outputs(env.action_space))
    config.genome_config.input_keys = [-1 - index for index in range(inputs)]
    config.genome_config.output_keys = list(range(outputs))
    population, judged = neat.Population(config, seed=seed), []

    def score(genomes, config):
        episode = [draws.getrandbits(64)]
        for _, genome in genomes:
            genome.fitness = mean_return(NeatNetwork(genome, config, env), env, episode)
        best = max((genome for _, genome in genomes), key=lambda genome: genome.fitness)
        policy = ne0.Policy(NeatNetwork(best, config, env), env)
        returns = [policy.play(env, draws.getrandbits(64)) for _ in range(DUEL_SEEDS)]
        judged.append((statistics.fmean(returns), min(returns), policy.network))

    while Counted.episodes < EPISODES:
        population.run(score, 1)
        mean, worst, network = judged[-1]
        if threshold is not None and (
            worst >= threshold or mean >= threshold + abs(threshold) / 10
        ):
            return network
    return max(judged, key=lambda entry: entry[0])[2]


def main():
    libraries = {"ne0": with_ne0, "neat-python": with_neat}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--envs", nargs="+", choices=GOALS, default=GOALS)
    parser.add_argument("--libraries", nargs="+", choices=libraries, default=libraries)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(101, 106))
    arguments = parser.parse_args()
    print("environment,library,seed,test_return,goal_met,episodes,cpu_seconds")
    for name, library, seed in product(arguments.envs, arguments.libraries, arguments.seeds):
        Counted.episodes, started = 0, time.process_time()
        network = libraries[library](name, seed)
        seconds = time.process_time() - started
        tested = mean_return(network, gymnasium.make(name), TEST_SEEDS)
        figures = f"{tested:.1f},{tested >= GOALS[name]},{Counted.episodes},{seconds:.1f}"
        print(f"{name},{library},{seed},{figures}", flush=True)


if __name__ == "__main__":
    main()
