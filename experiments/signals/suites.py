"""The sets of signals, each as files for `ne0 fit` and as windows for every method.

`REPORTED` are the official splits. `TUNING` has other sets, and folds of those training parts.
"""

import csv
import importlib.util
import itertools
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import generated

# A row for each moment and a column for each channel, with a class.
Example = tuple[NDArray[np.float64], str]
FOLDS = 3


@dataclass(frozen=True)
class Case:
    arguments: list[str]
    channels: list[str]
    training: list[Example]
    test: list[Example]
    max_bytes: int = 2048


def windows(values: NDArray[np.float64], label: str, length: int, step: int) -> Iterator[Example]:
    return ((values[at : at + length], label) for at in range(0, len(values) - length + 1, step))


def hapt(trained: range, tested: range, data: Path, folder: Path) -> Case:
    """The six activities, without the transitions between them."""
    parts: tuple[list[Example], list[Example]] = [], []
    for path in sorted((data / "hapt").glob("*.csv")):
        header, *rows = csv.reader(path.read_text().splitlines())
        rows = [[*row[:4], "" if "-" in row[4] else row[4]] for row in rows]
        subject = int(rows[0][3])
        if subject in trained:
            with (folder / path.name).open("w") as file:
                csv.writer(file).writerows([header, *rows])
        for label, run in itertools.groupby(rows, key=lambda row: row[4]):
            if label and (subject in trained or subject in tested):
                values = np.array([row[:3] for row in run], dtype=np.float64)
                parts[subject in tested].extend(windows(values, label, 128, 64))
    flags = ["--target", "activity", "--group", "subject", "--window", "128"]
    return Case([str(folder), *flags], ["ax", "ay", "az"], *parts)


def bearings(loads: int, tested: int, data: Path, folder: Path) -> Case:
    """Of so many loads, one tests."""
    parts: tuple[list[Example], list[Example]] = [], []
    for fault, load in itertools.product(sorted((data / "bearings").iterdir()), range(loads)):
        path = fault / f"load-{load}.csv"
        values = np.loadtxt(path, skiprows=1)[:, None]
        parts[load == tested].extend(windows(values, fault.name, 1024, 1024))
        if load != tested:
            (folder / fault.name).mkdir(exist_ok=True)
            shutil.copy(path, folder / fault.name)
    return Case([str(folder), "--window", "1024"], ["vibration"], *parts, max_bytes=1024)


def occupancy(data: Path, _: Path) -> Case:
    def examples(name: str) -> list[Example]:
        rows = np.loadtxt(data / "occupancy" / name, delimiter=",", skiprows=1, usecols=range(2, 8))
        return [(it[:, :5], f"{it[-1, 5]:.0f}") for it, _ in windows(rows, "", 16, 8)]

    arguments = [str(data / "occupancy/datatraining.txt"), "--target", "Occupancy"]
    channels = ["Temperature", "Humidity", "Light", "CO2", "HumidityRatio"]
    return Case(arguments, channels, examples("datatraining.txt"), examples("datatest2.txt"))


def read_archive(name: str, part: str, data: Path) -> list[Example]:
    """From the data folder, or else from among the sets that come with aeon."""
    if (text := data / name.lower() / f"{name}_{part}.txt").exists():
        return [(row[1:, None], f"{row[0]:.0f}") for row in np.loadtxt(text)]
    path = data / name.lower() / f"{name}_{part}.ts"
    if not path.exists() and (aeon := importlib.util.find_spec("aeon")) and aeon.origin:
        path = Path(aeon.origin).parent / "datasets/data" / name / path.name
    lines = (it.split(":") for it in path.read_text().splitlines() if it and it[0] not in "#@%")
    return [(np.array([it.split(",") for it in rest], float).T, label) for *rest, label in lines]


def of_examples(training: list[Example], test: list[Example], folder: Path) -> Case:
    lines = [
        ":".join([*(",".join(map(str, channel)) for channel in values.T), label])
        for values, label in training
    ]
    (folder / "train.ts").write_text("\n".join(["@classLabel true", "@data", *lines]))
    channels = [f"dim_{at}" for at in range(training[0][0].shape[1])]
    return Case([str(folder / "train.ts")], channels, training, test)


def archive(name: str, data: Path, folder: Path) -> Case:
    return of_examples(read_archive(name, "TRAIN", data), read_archive(name, "TEST", data), folder)


def fold(name: str, index: int, data: Path, folder: Path) -> Case:
    ordered = sorted(read_archive(name, "TRAIN", data), key=lambda it: it[1])
    rest = [it for at, it in enumerate(ordered) if at % FOLDS != index]
    return of_examples(rest, ordered[index::FOLDS], folder)


def made(examples: Callable[[int, int], Iterable[Example]], _: Path, folder: Path) -> Case:
    return of_examples(list(examples(0, 60)), list(examples(1, 600)), folder)


Maker = Callable[[Path, Path], Case]
ARCHIVES = ["Epilepsy", "ECG200", "GunPoint", "ItalyPowerDemand"]
OTHERS = ["BasicMotions", "ArrowHead", "JapaneseVowels", "PickupGestureWiimoteZ"]
REPORTED: dict[str, Maker] = {
    "HAPT": partial(hapt, range(1, 22), range(22, 31)),
    "Bearings": partial(bearings, 4, 3),
    **{name: partial(archive, name) for name in ARCHIVES},
}
TUNING: dict[str, Maker] = {
    "HAPT-a": partial(hapt, range(1, 15), range(15, 22)),
    "Bearings-a": partial(bearings, 3, 2),
    "Bearings-b": partial(bearings, 3, 0),
    "Occupancy": occupancy,
    **{f"{name}-{at}": partial(fold, name, at) for name in ARCHIVES for at in range(FOLDS)},
    **{name: partial(archive, name) for name in OTHERS},
    **{name: partial(made, examples) for name, examples in generated.SETS.items()},
}
