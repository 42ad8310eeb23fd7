"""Measurements, and the JSON-lines file that keeps them.

The file only grows, a line at a time, so that several runs can share it.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple


class Key(NamedTuple):
    suite: str
    table: str
    split: int
    method: str


@dataclass(frozen=True)
class Measurement:
    # RMSE, or the percentage of rows in the wrong class.
    error: float
    cpu_seconds: float
    edges: int | None = None
    peak_megabytes: float | None = None
    # The start of the SHA-256 of ne0's executable.
    build: str | None = None
    # The share of test rows within ne0's 90% intervals.
    covered: float | None = None


Results = dict[Key, Measurement]


def read(path: Path) -> Results:
    results: Results = {}
    for line in path.read_text().splitlines() if path.exists() else []:
        fields = json.loads(line)
        key = Key(*(fields.pop(name) for name in Key._fields))
        if fields.get("discarded"):
            results.pop(key, None)
        else:
            results[key] = Measurement(**fields)
    return results


def add(path: Path, key: Key, measurement: Measurement) -> None:
    append_line(path, key._asdict() | asdict(measurement))


def discard(path: Path, keys: Iterable[Key]) -> None:
    for key in keys:
        append_line(path, key._asdict() | {"discarded": True})


def append_line(path: Path, fields: dict[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(json.dumps(fields) + "\n")
