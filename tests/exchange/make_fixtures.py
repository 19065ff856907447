"""Makes the ONNX files of tests/exchange/fixtures: python make_fixtures.py FOLDER

Needs PyTorch with onnxscript, scikit-learn with skl2onnx and pandas.
keras_sources.py makes the Keras files, once under Keras 2 and once under Keras 3.
exported.onnx stays as it is: libmlp 0.1.0 wrote it, and its rows are ONNX Runtime's.
"""

import sys
from pathlib import Path

import sources
import torch
from case import Case, rows
from sources import EXPORTERS, Apply, torch_case
from torch import nn

WIDTH = 4
ROWS = 6


def make_graphs(folder: Path) -> None:
    """One exporter for each graph: compare_with_peers.py tries them all."""
    torch.manual_seed(0)
    script, _, dynamo, _ = EXPORTERS
    for name, model in sources.torch_graphs(WIDTH + 1).items():
        exporter = dynamo if name == "transformed" else script
        float64 = name in ("residual", "transformed")
        sources.torch_graph_case(
            folder / f"torch_{name}.onnx", model, exporter, ROWS, float64
        ).write()
    sources.sklearn_regions(folder / "sklearn_regions.onnx").write()


def main(folder: Path) -> None:
    torch.manual_seed(0)
    script, _, dynamo, latest = EXPORTERS
    x = rows(ROWS, 6)
    stack = sources.torch_stack(list(sources.TORCH_ACTIVATIONS), WIDTH)
    for exporter in (script, dynamo, latest):
        case = torch_case(folder / f"torch_stack_{exporter.name}.onnx", stack, exporter, x)
        case.write()
    for exporter in (script, dynamo):
        path = folder / f"torch_normalised_{exporter.name}.onnx"
        torch_case(path, sources.torch_normalised(WIDTH), exporter, x.reshape(-1, 2, 3)).write()
    wide = sources.torch_stack(["relu"], 100)  # large enough to go to a data file
    torch_case(folder / "torch_external.onnx", wide, latest, x).write()
    logs = nn.Sequential(nn.Linear(6, 3), nn.LogSoftmax(1))
    case = torch_case(folder / "torch_log_softmax.onnx", logs, script, x)
    Case(case.path, case.x, torch.tensor(case.y).exp().numpy()).write()

    for case in sources.sklearn_cases(folder, "tanh", WIDTH, ROWS):
        case.write()

    refused = {
        "convolution": Apply(lambda x, layer: layer(x.unsqueeze(1)), nn.Conv1d(1, 1, 3)),
        "logarithm": Apply(torch.log),
        "softmax": nn.Softmax(1),
        "batch_softmax": nn.Softmax(0),
        "per_step": Apply(lambda x, layer: layer(x.view(-1, 2, 3)).flatten(1), nn.Linear(3, 3)),
    }
    for name, layer in refused.items():
        model = nn.Sequential(nn.Linear(6, 6), layer, nn.LazyLinear(2))
        model(torch.zeros(2, 6))
        torch_case(folder / f"torch_refused_{name}.onnx", model, script, x)
    make_graphs(folder)
    for path in folder.glob("*.data"):
        if path.stat().st_size == 0:
            path.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
