"""The figures that sum up the suites. A ratio uses only the splits that both methods have."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from statistics import fmean, geometric_mean, median

from methods import METHODS
from results import Key, Measurement, Results
from suites import KEEL_FOLDS, TABLES, UCI_SPLITS

# Fixed, so that the figures do not move when more UCI splits are measured.
HEADLINE_SPLITS = 5

# Gal and Ghahramani's dropout network with a grid search: test RMSE over all 20 splits, to the two
# decimals that their repository gives.
PUBLISHED = {
    "concrete": 4.82,
    "energy": 0.54,
    "kin8nm": 0.08,
    "naval-propulsion-plant": 0.00,
    "power-plant": 4.01,
    "wine-quality-red": 0.62,
    "yacht": 0.67,
}
# Stands in for a published 0.00: anything under it would be printed so.
ROUNDS_TO_ZERO = 0.005

BOTH_SUITES = ["uci", "keel"]
ERROR, CPU_SECONDS = attrgetter("error"), attrgetter("cpu_seconds")


def measured(
    results: Results, suite: str, table: str, method: str, splits: int = HEADLINE_SPLITS
) -> dict[int, Measurement]:
    keys = (Key(suite, table, split, method) for split in range(splits))
    return {key.split: results[key] for key in keys if key in results}


def median_edges(runs: dict[int, Measurement]) -> float | None:
    edges = [run.edges for run in runs.values() if run.edges is not None]
    return median(edges) if edges else None


def paired_means(
    results: Results,
    suites: list[str],
    methods: tuple[str, str],
    quantity: Callable[[Measurement], float],
) -> Iterator[tuple[str, float, float, int]]:
    """Each table, the two methods' means over the splits that they share, and the splits' count."""
    for suite in suites:
        for table in TABLES[suite]:
            first, second = (measured(results, suite, table, method) for method in methods)
            if shared := sorted(first.keys() & second.keys()):
                means = [fmean(quantity(runs[s]) for s in shared) for runs in (first, second)]
                yield table, means[0], means[1], len(shared)


def coverage(splits: int, suites: list[str]) -> str:
    """A warning for a figure that rests on only some of its splits."""
    wanted = HEADLINE_SPLITS * sum(len(TABLES[suite]) for suite in suites)
    return "" if splits == wanted else f" ({splits} of {wanted} splits)"


def ratio(
    results: Results,
    suites: list[str],
    methods: tuple[str, str],
    quantity: Callable[[Measurement], float] = ERROR,
) -> str:
    pairs = list(paired_means(results, suites, methods, quantity))
    if not pairs:
        return ""
    mean = geometric_mean(first / second for _, first, second, _ in pairs)
    return f"{mean:.3g}" + coverage(sum(splits for *_, splits in pairs), suites)


def tables_at_published(results: Results, method: str) -> str:
    count = 0
    for table, published in PUBLISHED.items():
        runs = measured(results, "uci", table, method, UCI_SPLITS)
        if len(runs) < UCI_SPLITS:
            return ""
        count += fmean(run.error for run in runs.values()) <= (published or ROUNDS_TO_ZERO)
    return f"{count} of {len(PUBLISHED)}"


def mean_keel_error(results: Results, method: str) -> str:
    tables = [measured(results, "keel", table, method, KEEL_FOLDS) for table in TABLES["keel"]]
    errors = [fmean(run.error for run in runs.values()) for runs in tables if runs]
    return f"{fmean(errors):.2f}%" + coverage(sum(map(len, tables)), ["keel"]) if errors else ""


def overall_edges(results: Results, method: str) -> str:
    tables = [measured(results, s, table, method) for s in BOTH_SUITES for table in TABLES[s]]
    edges = [edges for runs in tables if (edges := median_edges(runs)) is not None]
    return f"{median(edges):g}" + coverage(sum(map(len, tables)), BOTH_SUITES) if edges else ""


def worse_than_linear(results: Results) -> str:
    pairs = list(paired_means(results, BOTH_SUITES, ("ne0", "linear"), ERROR))
    if not pairs:
        return ""
    worse = [
        f"{table} ({ne0:.4g} against {linear:.4g})"
        for table, ne0, linear, _ in pairs
        # Equal counts of wrong rows can differ in the last bits of their percentages.
        if ne0 > linear * (1 + 1e-9)
    ]
    return (", ".join(worse) or "none") + coverage(sum(n for *_, n in pairs), BOTH_SUITES)


def interval_coverage(results: Results) -> str:
    def of(table: str) -> list[float]:
        runs = measured(results, "uci", table, "ne0", UCI_SPLITS).values()
        return [run.covered for run in runs if run.covered is not None]

    shares = {table: of(table) for table in TABLES["uci"] if of(table)}
    return ", ".join(
        f"{table} {fmean(it):.1%} ({min(it):.0%} to {max(it):.0%})" for table, it in shares.items()
    )


def headlines(results: Results) -> list[list[str]]:
    """Rows of a figure's name, a method and a value, for the figures that have measurements."""
    figures: list[tuple[str, list[str], Callable[[str], str]]] = [
        (
            "UCI, splits 0 to 4: RMSE ÷ LightGBM's, geometric mean",
            [method for method in METHODS["uci"] if method != "lightgbm"],
            lambda method: ratio(results, ["uci"], (method, "lightgbm")),
        ),
        (
            "UCI, all 20 splits: tables at or under Gal and Ghahramani's network",
            METHODS["uci"],
            lambda method: tables_at_published(results, method),
        ),
        ("KEEL: mean error", METHODS["keel"], lambda method: mean_keel_error(results, method)),
        (
            "UCI and KEEL: median of the tables' median edges",
            METHODS["keel"],
            lambda method: overall_edges(results, method),
        ),
        (
            "UCI, splits 0 to 4: RMSE ÷ dense-30's, geometric mean",
            ["ne0-30"],
            lambda method: ratio(results, ["uci"], (method, "dense-30")),
        ),
        (
            "UCI and KEEL: CPU time ÷ the dense network's, geometric mean",
            [method for method in METHODS["keel"] if method != "dense"],
            lambda method: ratio(results, BOTH_SUITES, (method, "dense"), CPU_SECONDS),
        ),
        ("UCI: test rows within the 90% intervals", ["ne0"], lambda _: interval_coverage(results)),
        ("Tables with a higher error than linear", ["ne0"], lambda _: worse_than_linear(results)),
    ]
    return [
        [name, method, value]
        for name, methods, figure in figures
        for method in methods
        if (value := figure(method))
    ]
