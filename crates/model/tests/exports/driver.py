"""Runs every ONNX file in this folder on its rows, each from the state that C had reached."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime

for path in Path().glob("*.onnx"):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    rows = np.fromfile(path.with_suffix(".in")).reshape(-1, 4)
    states = np.fromfile(path.with_suffix(".from-c")).reshape(len(rows), -1)[:, 4:]

    feed = {"inputs": rows}
    if states.size:
        feed["state"] = np.vstack([np.zeros_like(states[:1]), states[:-1]]).astype(np.float32)
    names = [output.name for output in session.get_outputs()]
    result = dict(zip(names, session.run(names, feed), strict=True))

    next_states = result["next_state"] if states.size else states
    np.testing.assert_allclose(next_states, states, rtol=1e-4, atol=1e-5, err_msg=path.name)
    classes = result.get("class", np.full(len(rows), -1))
    outputs = np.pad(result["outputs"], [(0, 0), (0, 3 - result["outputs"].shape[1])])
    np.column_stack([classes, outputs, next_states]).tofile(path.with_suffix(".out"))
