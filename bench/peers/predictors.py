"""Bulk prediction by libmlp and by ONNX Runtime, on the same weights and the same float32 rows."""

import numpy as np
from trainers import Trainer, libmlp_network, logits, timed
from workloads import Array, Workload, as_floats

CALLS = 20  # in one timing


def rows_of(work: Workload) -> tuple[Array, Array]:
    x, y = work.data("t10k")
    return as_floats(x[: work.rows]), y[: work.rows]


def with_libmlp(work: Workload, threads: int) -> Trainer:
    x, y = rows_of(work)
    network = libmlp_network(work, x, y)
    return Trainer(
        timed(CALLS * len(x), lambda: [network.predict(x, threads) for _ in range(CALLS)]),
        lambda rows: logits(work, network.predict(as_floats(rows))),
    )


def with_onnxruntime(work: Workload, threads: int) -> Trainer:
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    nodes, constants, value = [], [], "x"
    weights = work.initial_weights()
    for index, (matrix, bias) in enumerate(weights):
        constants.append(numpy_helper.from_array(matrix, f"w{index}"))
        constants.append(numpy_helper.from_array(bias, f"b{index}"))
        nodes.append(helper.make_node("Gemm", [value, f"w{index}", f"b{index}"], [f"z{index}"]))
        last = "Softmax" if work.classifies else "Identity"
        kind = last if index + 1 == len(weights) else work.activation.capitalize()
        value = f"a{index}"
        nodes.append(helper.make_node(kind, [f"z{index}"], [value]))
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width])]
        for name, width in (("x", work.layers[0]), (value, work.layers[-1]))
    ]
    graph = helper.make_graph(nodes, "network", ends[0], ends[1], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), settings)

    def run(rows: Array) -> Array:
        return np.asarray(session.run(None, {"x": rows})[0])

    x = rows_of(work)[0]
    return Trainer(
        timed(CALLS * len(x), lambda: [run(x) for _ in range(CALLS)]),
        lambda rows: logits(work, run(as_floats(rows))),
    )


PREDICTORS = {"libmlp": with_libmlp, "ONNX Runtime": with_onnxruntime}
