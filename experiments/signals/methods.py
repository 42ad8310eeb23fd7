"""ne0 and its peers on one case. Each gives its classes for the test, its CPU time and its size."""

import json
import re
import resource
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

import device
from suites import Case, Example

Result = dict[str, Any]

# Each window starts from an empty state, so the model sees no more than the peers do.
STEPS = """
int classify(const int16_t *rows, int count) {
    int16_t state[MODEL_STATE] = {0}, outputs[MODEL_OUTPUTS];
    int found = 0;
    for (; count > 0; count--, rows += MODEL_INPUTS) found = model_step(state, rows, outputs);
    return found;
}
"""
STATISTICS = """
#include <math.h>
int classify(const int16_t *rows, int count) {
    int16_t features[5 * CHANNELS];
    for (int channel = 0; channel < CHANNELS; channel++) {
        int16_t last = rows[channel], low = last, high = last, *own = features + 5 * channel;
        float sum = 0, squares = 0, steps = 0;
        for (int row = 0; row < count; row++) {
            const int16_t x = rows[row * CHANNELS + channel];
            sum += x, squares += (float)x * x, steps += x > last ? x - last : last - x;
            low = x < low ? x : low, high = x > high ? x : high, last = x;
        }
        own[0] = sum / count, own[2] = low, own[3] = high, own[4] = steps / (count - 1);
        own[1] = sqrtf(fabsf(squares / count - (sum / count) * (sum / count)));
    }
    return forest_predict(features, 5 * CHANNELS);
}
"""


def whole(values: NDArray[np.float64]) -> NDArray[np.int16]:
    return np.asarray(np.clip(np.round(values), -32767, 32767), dtype=np.int16)


def ne0(program: Path, case: Case, seed: int, *flags: str) -> Result:
    def call(*arguments: object) -> str:
        command = [str(it) for it in (program, *arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with TemporaryDirectory() as folder:
        options = f"--sequence --test-share 0 --json --threads 1 --seed {seed}".split()
        options += ["--max-bytes", str(case.max_bytes), "--out", folder, *flags]
        start = spent()
        summary = json.loads(call("fit", *case.arguments, *options))
        seconds, model = spent() - start, Path(folder, "alone.json")
        model.write_bytes(Path(folder, "model.json").read_bytes())
        source = call("export", model, "--format", "c", "--precision", "i16")
    ports = re.findall(r'\] "(.*)": a number, with decimals (\S+) and offset (\S+),', source)
    columns = [case.channels.index(name) for name, _, _ in ports]
    decimals, offsets = np.array([it[1:] for it in ports], dtype=np.float64).T
    rows = [whole(values[:, columns] * 10**decimals - offsets) for values, _ in case.test]
    labels = [it["name"] for it in summary["signals"]["classes"]]
    flash, stack = device.size(source, "model_step")
    return {
        "found": [labels[it] for it in device.classify(source + STEPS, rows)],
        "seconds": seconds,
        "flash": flash,
        "ram": stack + 2 * int(re.findall(r"MODEL_STATE = (\d+)", source)[0]),
        "estimate": summary["flash"],
    }


def forest(case: Case, seed: int) -> Result:
    """Ten trees of 64 leaves on five statistics of each channel, as emlearn's users make them."""
    import emlearn
    from sklearn.ensemble import RandomForestClassifier

    scale = 16_000 / np.max([np.abs(values).max(axis=0) for values, _ in case.training], axis=0)

    def statistics(values: NDArray[np.float64]) -> NDArray[np.int16]:
        steps = np.abs(np.diff(values, axis=0)).mean(axis=0)
        each = [values.mean(axis=0), values.std(axis=0), values.min(axis=0), values.max(axis=0)]
        return whole(np.column_stack([*each, steps]).ravel())

    start = time.process_time()
    features = [statistics(values * scale) for values, _ in case.training]
    model = RandomForestClassifier(10, max_leaf_nodes=64, random_state=seed)
    model.fit(features, [label for _, label in case.training])
    seconds = time.process_time() - start
    trees = emlearn.convert(model, method="inline", dtype="int16_t").save(name="forest")
    source = f"#define CHANNELS {len(scale)}\n{trees}{STATISTICS}"
    rows = [whole(values * scale) for values, _ in case.test]
    flash, stack = device.size(source, "classify")
    found = [str(model.classes_[it]) for it in device.classify(source, rows)]
    return {"found": found, "seconds": seconds, "flash": flash, "ram": stack + rows[0].nbytes}


def minirocket(case: Case, seed: int) -> Result:
    """With aeon's defaults. A first small fit compiles it, so that time is not counted."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    length = max(len(values) for values, _ in case.training + case.test)

    def array(examples: list[Example]) -> NDArray[np.float64]:
        padded = [np.pad(it, [(0, length - len(it)), (0, 0)], "edge").T for it, _ in examples]
        return np.array(padded)

    inputs, labels = array(case.training), np.array([label for _, label in case.training])
    MiniRocketClassifier().fit(inputs[:4], np.array([0, 1, 0, 1]))
    start = time.process_time()
    model = MiniRocketClassifier(random_state=seed).fit(inputs, labels)
    seconds = time.process_time() - start
    return {"found": model.predict(array(case.test)).tolist(), "seconds": seconds}


def measure(method: str, program: Path, case: Case, seed: int, *flags: str) -> Result:
    """With the percentage right and the macro F1 in place of the classes."""
    peers = {"forest": forest, "minirocket": minirocket}
    result = peers[method](case, seed) if method in peers else ne0(program, case, seed, *flags)
    found, actual = np.array(result.pop("found")), np.array([label for _, label in case.test])
    each = [
        2 * np.sum((found == it) & (actual == it)) / (np.sum(found == it) + np.sum(actual == it))
        for it in set(actual)
    ]
    return result | {"right": 100 * float(np.mean(found == actual)), "f1": float(np.mean(each))}
