"""Everything that has been measured, as Markdown."""

from statistics import fmean, median

import race
from headlines import PUBLISHED, headlines, measured, median_edges
from methods import METHODS
from results import Measurement, Results
from suites import LARGE_COLUMNS, LARGE_ROWS, TABLES, UCI_SPLITS

TITLES = {"uci": "UCI: test RMSE", "keel": "KEEL: test error in percent"}
LEGEND = "A cell has the mean error, then the median edges and CPU seconds."


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def cell(runs: dict[int, Measurement], splits: int) -> str:
    if not runs:
        return ""
    edges = median_edges(runs)
    details = [] if edges is None else [f"{edges:g} edges"]
    details.append(f"{median(run.cpu_seconds for run in runs.values()):.2f} s")
    if len(runs) < splits:
        details.append(f"{len(runs)} of {splits} splits")
    return f"{fmean(run.error for run in runs.values()):.4g} ({', '.join(details)})"


def suite_table(results: Results, suite: str) -> str:
    header = ["Table", "Splits", *METHODS[suite]]
    if suite == "uci":
        header.append("Gal and Ghahramani's dropout network, 20 splits")
    rows = []
    for table in TABLES[suite]:
        columns = [measured(results, suite, table, method, UCI_SPLITS) for method in METHODS[suite]]
        if splits := len({split for runs in columns for split in runs}):
            row = [table, str(splits), *(cell(runs, splits) for runs in columns)]
            rows.append(row + [f"{PUBLISHED[table]:.2f}"] if suite == "uci" else row)
    return markdown_table(header, rows)


def large_table(results: Results) -> str:
    header = ["Method", "Test error", "Edges", "CPU seconds", "Peak memory"]
    rows = [
        [
            key.method,
            f"{run.error:.2f}%",
            "" if run.edges is None else str(run.edges),
            f"{run.cpu_seconds:.1f}",
            f"{run.peak_megabytes:.0f} MB",
        ]
        for key, run in results.items()
        if key.suite == "large"
    ]
    return markdown_table(header, rows)


def summary(results: Results) -> str:
    suites = {key.suite for key in results}
    parts = []
    for suite, title in TITLES.items():
        if suite in suites:
            parts += [f"## {title}", suite_table(results, suite)]
    if parts:
        parts.append(LEGEND)
    if "large" in suites:
        parts += [
            f"## {LARGE_ROWS:,} generated rows of {LARGE_COLUMNS} columns",
            large_table(results),
            "Each is a whole process that reads the same CSV files. LightGBM's includes Python.",
        ]
    for rival, name in race.RIVALS.items():
        if rows := race.rows(results, rival):
            header = ["Table", "Generations", "ne0's seconds", "The peer's", "Times sooner"]
            parts += [f"## CPU time to reach {name}'s test error", markdown_table(header, rows)]
    if rows := headlines(results):
        parts += ["## Headline figures", markdown_table(["Figure", "Method", "Value"], rows)]
    if len(builds := {run.build for run in results.values() if run.build}) > 1:
        parts.append(f"**These figures mix {len(builds)} builds of ne0.** `--fresh` renews them.")
    return "\n\n".join(parts or ["Nothing has been measured."]) + "\n"
