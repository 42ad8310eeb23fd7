"""Measures ne0's share of the CPU time on LunarLander in EnvPool.

All that happens inside EnvPool's own methods is EnvPool's, and the rest is ne0's.
"""

import time
from collections.abc import Callable
from typing import Any

import envpool
import ne0

ENV = "LunarLander-v3"


class Stopwatch:
    seconds = 0.0

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            started = time.process_time()
            result = function(*arguments, **keywords)
            self.seconds += time.process_time() - started
            return result

        return call


def main() -> None:
    watch, pool = Stopwatch(), type(envpool.make_gymnasium(ENV))
    envpool.make_gymnasium = watch.timed(envpool.make_gymnasium)
    for method in ("reset", "step", "close"):
        setattr(pool, method, watch.timed(getattr(pool, method)))
    for seed in range(100, 103):
        watch.seconds, started = 0.0, time.process_time()
        result = ne0.evolve_gym(ENV, envpool=True, env_kwargs={"num_threads": 1}, seed=seed)
        total = time.process_time() - started
        share = 1 - watch.seconds / total
        print(f"seed {seed}: {share:.1%} of {total:.1f} s, for {result.steps:,} steps")


if __name__ == "__main__":
    main()
