"""Holds import and export against the real frameworks: python compare_with_peers.py PATH/TO/mlp

Each model is imported and must predict as its source does. It is then exported, checked by
onnx.checker and run by ONNX Runtime, which must predict as `mlp predict` does. Needs Keras and
what make_fixtures.py needs.
"""

import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import keras_sources
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import sources
import torch
from case import Case, rows

WIDTH = 64
ROWS = 200
TOLERANCE = 1e-5


def all_cases(folder: Path) -> Iterator[Case]:
    torch.manual_seed(0)
    x = rows(ROWS, 6)
    for exporter in sources.EXPORTERS:
        for name in sources.TORCH_ACTIVATIONS:
            path = folder / f"torch_{name}_{exporter.name}.onnx"
            yield sources.torch_case(path, sources.torch_stack([name] * 3, WIDTH), exporter, x)
        path = folder / f"torch_normalised_{exporter.name}.onnx"
        yield sources.torch_case(
            path, sources.torch_normalised(WIDTH), exporter, x.reshape(-1, 2, 3)
        )
        for float64 in (False, True):
            for name, model in sources.torch_graphs(WIDTH).items():
                if name != "transformed" or exporter.dynamo:  # the older exporter has no asinh
                    path = folder / f"torch_{name}_{exporter.name}{'_float64' * float64}.onnx"
                    yield sources.torch_graph_case(path, model, exporter, ROWS, float64)
    for name in sources.SKLEARN_ACTIVATIONS:
        yield from sources.sklearn_cases(folder, name, WIDTH, ROWS)
    yield sources.sklearn_regions(folder / "sklearn_regions.onnx")
    keras.utils.set_random_seed(0)
    for dtype in ("float32", "float64"):
        yield from keras_sources.cases(
            folder / f"keras_graph_{dtype}", keras_sources.graph(WIDTH, dtype), ROWS
        )
    for name in (
        *keras_sources.ACTIVATIONS,
        "leaky_relu",
        "celu",
        "softsign",
        "mish",
        "relu6",
        "hard_silu",
    ):
        model = keras_sources.stack([name] * 3, WIDTH)
        yield from keras_sources.cases(folder / f"keras_{name}", model, ROWS)
    yield from keras_sources.cases(
        folder / "keras_normalised", keras_sources.normalised(WIDTH), ROWS
    )


def run_export(path: Path, x: Any) -> Any:
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    if isinstance(x, pd.DataFrame):
        inputs = []
        for column in json.loads(session.get_modelmeta().custom_metadata_map["mlp"])["columns"]:
            cells = x[column["name"]]
            inputs += [cells == category for category in column["categories"]] or [cells]
        x = np.column_stack(inputs)
    wide = session.get_inputs()[0].type == "tensor(double)"
    return session.run(None, {"input": x.astype(np.float64 if wide else np.float32)})[0]


def differences(case: Case, tool: str) -> tuple[float, float]:
    """The largest differences of `mlp predict` from the source and from ONNX Runtime."""

    def mlp(*arguments: object) -> str:
        command = [tool, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise RuntimeError(result.stderr)
        return result.stdout

    model, table, exported = (case.path.with_name(name) for name in ("m.h5", "x.csv", "m.onnx"))
    case.write_rows(table)
    expected = case.expected()
    mlp("import", case.path, "-o", model)
    columns = pd.read_csv(io.StringIO(mlp("predict", model, table)))
    predicted = columns.iloc[:, -expected.shape[1] :].to_numpy(dtype=np.float64)
    mlp("export", model, "-o", exported)
    return (
        float(np.abs(predicted - expected).max()),
        float(np.abs(predicted - run_export(exported, case.x)).max()),
    )


def main(tool: str) -> int:
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for case in all_cases(Path(folder)):
            found.append(differences(case, tool))
            print(f"{case.path.name:42} source {found[-1][0]:.1e}  ONNX Runtime {found[-1][1]:.1e}")
    worst = np.max(found, axis=0)
    print(f"worst of {len(found)} models: source {worst[0]:.1e}, ONNX Runtime {worst[1]:.1e}")
    return 0 if worst.max() <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
