"""Makes the ONNX files of tests/exchange/fixtures: python make_fixtures.py FOLDER PATH/TO/mlp

Needs PyTorch with onnxscript, scikit-learn with skl2onnx, pandas and ONNX Runtime.
keras_sources.py makes the Keras files, once under Keras 2 and once under Keras 3.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import onnxruntime
import sources
import torch
from case import Case
from sources import EXPORTERS, Apply, torch_case
from torch import nn

WIDTH = 4
ROWS = 6


def export_again(case: Case, tool: str) -> None:
    """Keeps libmlp's export of a model, with what ONNX Runtime makes of that."""
    path = case.path.with_name("exported.onnx")
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([tool, "import", case.path, "-o", f"{scratch}/m.h5"], check=True)
        subprocess.run([tool, "export", f"{scratch}/m.h5", "-o", path], check=True)
    Case(path, case.x, onnxruntime.InferenceSession(path).run(None, {"input": case.x})[0]).write()


def main(folder: Path, tool: str) -> None:
    torch.manual_seed(0)
    script, _, dynamo, latest = EXPORTERS
    stack = sources.torch_stack(list(sources.TORCH_ACTIVATIONS), WIDTH)
    for exporter in (script, dynamo, latest):
        case = torch_case(folder / f"torch_stack_{exporter.name}.onnx", stack, exporter, ROWS)
        case.write()
    export_again(case, tool)
    for exporter in (script, dynamo):
        path = folder / f"torch_normalised_{exporter.name}.onnx"
        torch_case(path, sources.torch_normalised(WIDTH), exporter, ROWS, (2, 3)).write()
    wide = sources.torch_stack(["relu"], 100)  # large enough to go to a data file
    torch_case(folder / "torch_external.onnx", wide, latest, ROWS).write()
    logs = nn.Sequential(nn.Linear(6, 3), nn.LogSoftmax(1))
    case = torch_case(folder / "torch_log_softmax.onnx", logs, script, ROWS)
    Case(case.path, case.x, torch.tensor(case.y).exp().numpy()).write()

    for case in sources.sklearn_cases(folder, "tanh", WIDTH, ROWS):
        case.write()

    refused = {
        "skip": Apply(lambda x, layer: x + layer(x).relu(), nn.Linear(6, 6)),
        "convolution": Apply(lambda x, layer: layer(x.unsqueeze(1)), nn.Conv1d(1, 1, 3)),
        "mish": nn.Mish(),
        "relu6": nn.ReLU6(),
        "softmax": nn.Softmax(1),
        "batch_softmax": nn.Softmax(0),
        "per_step": Apply(lambda x, layer: layer(x.view(-1, 2, 3)).flatten(1), nn.Linear(3, 3)),
    }
    for name, layer in refused.items():
        model = nn.Sequential(nn.Linear(6, 6), layer, nn.LazyLinear(2))
        model(torch.zeros(2, 6))
        torch_case(folder / f"torch_refused_{name}.onnx", model, script, ROWS)
    for path in folder.glob("*.data"):
        if path.stat().st_size == 0:
            path.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
