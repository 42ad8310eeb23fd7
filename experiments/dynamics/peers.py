"""jax-sysid and SysIdentPy, as their own examples set them up."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from suites import Array, Benchmark, read

# Their time grows with the rows, and more bring them nothing.
MOST_ROWS = 25_000


def jax_sysid(benchmark: Benchmark, data: Path, seed: int) -> dict[str, Any]:
    """The residual network of its README, which starts from its linear model."""
    import jax
    from jax_sysid.models import LinearModel, Model

    jax.config.update("jax_enable_x64", True)
    training = [read(path) for path in benchmark.paths(data, benchmark.training)]
    means, scales = (of(np.concatenate(training, axis=1), axis=1) for of in (np.mean, np.std))

    def scaled(pair: tuple[Array, Array]) -> list[Array]:
        return [((it - means[at]) / scales[at])[:, None] for at, it in enumerate(pair)]

    us, ys = ([scaled(pair)[at][:MOST_ROWS] for pair in training] for at in (0, 1))
    given = (ys, us) if len(us) > 1 else (ys[0], us[0])
    (states, nodes), rng, start = (
        benchmark.network,
        np.random.default_rng(seed),
        time.process_time(),
    )
    np.random.seed(seed)  # jax-sysid draws from this.
    linear = LinearModel(states, 1, 1, feedthrough=False)
    linear.loss(rho_x0=1e-6, rho_th=1e-8)
    linear.optimization(adam_epochs=300, lbfgs_epochs=500, iprint=-1)
    linear.fit(*given)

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
    model.loss(rho_x0=1e-6, rho_th=1e-5 if len(us[0]) < 2000 else 1e-9)
    model.optimization(adam_epochs=500, lbfgs_epochs=3000, iprint=-1)
    model.fit(*given)
    seconds = time.process_time() - start

    def simulate(u: Array, y: Array) -> Array:
        first = model.learn_x0(
            u[: benchmark.warm_up],
            y[: benchmark.warm_up],
            RTS_epochs=10,
            LBFGS_refinement=True,
            verbosity=False,
        )
        return np.asarray(model.predict(first, u)[0])[:, 0]

    tests = [read(path) for path in benchmark.paths(data, benchmark.tests)]
    return {
        "errors": [
            benchmark.error(it[1], means[1] + scales[1] * simulate(*scaled(it))) for it in tests
        ],
        "loss": float(np.nan_to_num(model.Jopt, nan=np.inf)),
        "size": int(sum(np.size(it) for it in weights)),
        "seconds": seconds,
    }


def sysidentpy(benchmark: Benchmark, data: Path, seed: int) -> dict[str, Any]:
    """A polynomial NARX model by FROLS. It takes one recording, so each test gets its own."""
    from sysidentpy.basis_function import Polynomial
    from sysidentpy.model_structure_selection import FROLS
    from sysidentpy.parameter_estimation import LeastSquares

    (lags, degree), errors, sizes, seconds = benchmark.narx, [], [], 0.0
    for paths in zip(
        *(benchmark.paths(data, it) for it in (benchmark.training, benchmark.tests)), strict=True
    ):
        (u, y), (new_u, new_y), start = read(paths[0]), read(paths[1]), time.process_time()
        terms = 2 * lags + 1 if degree == 1 else 40
        model = FROLS(
            xlag=lags,
            ylag=lags,
            n_info_values=terms,
            info_criteria="aic",
            estimator=LeastSquares(),
            basis_function=Polynomial(degree),
        )
        model.fit(X=u[:MOST_ROWS, None], y=y[:MOST_ROWS, None])
        seconds += time.process_time() - start
        first = benchmark.warm_up - model.max_lag
        with np.errstate(all="ignore"):
            found = model.predict(X=new_u[first:, None], y=new_y[first : benchmark.warm_up, None])
        errors.append(benchmark.error(new_y, np.r_[new_y[:first], found[:, 0]]))
        sizes.append(len(model.theta))
    return {"errors": errors, "loss": 0.0, "size": max(sizes), "seconds": seconds}
