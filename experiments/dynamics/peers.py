"""jax-sysid and SysIdentPy, as their own examples set them up.

Each takes a recording to learn and one to test on, so it has a model for each test.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np

from suites import Array, Benchmark, read

# Their time grows with the rows, and more bring them nothing.
MOST_ROWS = 25_000


def jax_sysid(benchmark: Benchmark, paths: tuple[Path, Path], seed: int) -> dict[str, Any]:
    """The residual network of its README, which starts from its linear model."""
    import jax
    from jax_sysid.models import LinearModel, Model

    jax.config.update("jax_enable_x64", True)
    training, test = map(read, paths)
    means, scales = np.mean(training, axis=1), np.std(training, axis=1)

    def scaled(pair: tuple[Array, Array]) -> list[Array]:
        return [((it - means[at]) / scales[at])[:, None] for at, it in enumerate(pair)]

    u, y = (it[:MOST_ROWS] for it in scaled(training))
    (states, nodes), rng = benchmark.network, np.random.default_rng(seed)
    start = time.process_time()
    np.random.seed(seed)  # jax-sysid draws from this.
    linear = LinearModel(states, 1, 1, feedthrough=False)
    linear.loss(rho_x0=1e-6, rho_th=1e-8)
    linear.optimization(adam_epochs=300, lbfgs_epochs=500, iprint=-1)
    linear.fit(y, u)

    def advance(x: Any, u: Any, params: Any) -> Any:
        p = params
        return p[0] @ x + p[1] @ u + p[5] @ jax.nn.sigmoid(p[3] @ x + p[4] @ u + p[6]) + p[7]

    def observe(x: Any, u: Any, params: Any) -> Any:
        p = params
        return p[2] @ x + p[9] @ jax.nn.sigmoid(p[8] @ x + p[10]) + p[11]

    sizes = [(0.3, nodes, states), (0.3, nodes, 1), (1e-3, states, nodes), (0, nodes), (0, states)]
    sizes += [(0.3, nodes, states), (1e-3, 1, nodes), (0, nodes), (0, 1)]
    weights = [
        *linear.ssdata()[:3],
        *(size * rng.normal(size=tuple(map(int, shape))) for size, *shape in sizes),
    ]
    model = Model(states, 1, 1, state_fcn=jax.jit(advance), output_fcn=jax.jit(observe))
    model.init(params=weights)
    model.loss(rho_x0=1e-6, rho_th=1e-5 if len(u) < 2000 else 1e-9)
    model.optimization(adam_epochs=500, lbfgs_epochs=5000, iprint=-1)
    model.fit(y, u)
    seconds, (u, y) = time.process_time() - start, scaled(test)
    first = model.learn_x0(
        u[: benchmark.warm_up],
        y[: benchmark.warm_up],
        RTS_epochs=10,
        LBFGS_refinement=True,
        verbosity=False,
    )
    simulated = means[1] + scales[1] * np.asarray(model.predict(first, u)[0])[:, 0]
    return {
        "error": benchmark.error(test[1], simulated),
        "loss": float(np.nan_to_num(model.Jopt, nan=np.inf)),
        "size": int(sum(np.size(it) for it in weights)),
        "seconds": seconds,
    }


def sysidentpy(benchmark: Benchmark, paths: tuple[Path, Path], seed: int) -> dict[str, Any]:
    """A polynomial NARX model by FROLS."""
    from sysidentpy.basis_function import Polynomial
    from sysidentpy.model_structure_selection import FROLS
    from sysidentpy.parameter_estimation import LeastSquares

    (lags, degree), ((u, y), (new_u, new_y)) = benchmark.narx, map(read, paths)
    start = time.process_time()
    model = FROLS(
        xlag=lags,
        ylag=lags,
        n_info_values=2 * lags + 1 if degree == 1 else 40,
        info_criteria="aic",
        estimator=LeastSquares(),
        basis_function=Polynomial(degree),
    )
    model.fit(X=u[:MOST_ROWS, None], y=y[:MOST_ROWS, None])
    seconds, first = time.process_time() - start, benchmark.warm_up - model.max_lag
    with np.errstate(all="ignore"):
        found = model.predict(X=new_u[first:, None], y=new_y[first : benchmark.warm_up, None])
    error = benchmark.error(new_y, np.r_[new_y[:first], found[:, 0]])
    return {"error": error, "loss": 0.0, "size": len(model.theta), "seconds": seconds}
