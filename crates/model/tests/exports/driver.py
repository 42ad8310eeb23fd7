"""Runs the named ONNX files on their rows, each row from the state that C had reached."""

import sys

import numpy as np
import onnx
import onnxruntime

precision, *names = sys.argv[1:]
for name in names:
    path = f"{name}.onnx"
    onnx.checker.check_model(path, full_check=True)
    whole = onnx.load(path).graph
    read = {tensor for node in whole.node for tensor in node.input}
    assert all(it.name in read for it in whole.initializer), f"a runtime would warn of {name}"
    if precision == "f32":
        graph = onnx.shape_inference.infer_shapes(onnx.load(path)).graph
        types = {value.type.tensor_type.elem_type for value in graph.value_info}
        assert onnx.TensorProto.FLOAT in types and onnx.TensorProto.DOUBLE not in types
    session = onnxruntime.InferenceSession(path)
    rows = np.fromfile(f"{name}.rows").reshape(-1, session.get_inputs()[0].shape[1])
    states = np.fromfile(f"{name}.states", np.float32).reshape(len(rows), -1)

    feed = {"inputs": rows.astype(np.float32 if precision == "f32" else np.float64)}
    if states.size:
        feed["state"] = np.vstack([np.zeros_like(states[:1]), states[:-1]])
    outputs = [output.name for output in session.get_outputs()]
    result = dict(zip(outputs, session.run(outputs, feed), strict=True))

    if states.size:
        np.testing.assert_allclose(result["next_state"], states, rtol=1e-4, atol=1e-4, err_msg=name)
    classes = result.get("class", np.full(len(rows), -1)).astype(np.int32)
    for chosen, values in zip(classes, result["outputs"].astype(np.float64), strict=True):
        print(f"<{chosen.tobytes().hex()}{values.tobytes().hex()}>")
