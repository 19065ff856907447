"""Times mlp import, export and report: python time_commands.py PATH/TO/mlp

Each command's time is that of the whole process. Beside it stands the nearest thing in Python, with
the interpreter started and its libraries loaded. Needs PyTorch, Keras, ONNX Runtime and h5py.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from itertools import pairwise
from pathlib import Path

import h5py
import keras
import numpy as np
import onnxruntime
import torch

TOOL = Path(sys.argv[1]).resolve()


def mlp(line: str) -> None:
    subprocess.run([TOOL, *line.split()], check=True, capture_output=True)


def milliseconds(work: Callable[[], object]) -> float:
    best = float("inf")
    for _ in range(3):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return 1000 * best


def compare(line: str, peer: str, work: Callable[[], object]) -> None:
    print(f"  mlp {line:42}{milliseconds(partial(mlp, line)):7.0f} ms", end="")
    print(f"   {peer:26}{milliseconds(work):7.0f} ms")


def time_models(widths: list[int]) -> None:
    print("-".join(map(str, widths)))
    layers = [m for pair in pairwise(widths) for m in (torch.nn.Linear(*pair), torch.nn.Tanh())]
    model, x = torch.nn.Sequential(*layers), torch.zeros(1, widths[0])
    export = partial(torch.onnx.export, model, (x,), "a.onnx", dynamo=False)
    export()
    dense = [keras.layers.Dense(width, "tanh") for width in widths[1:]]
    keras.Sequential([keras.Input((widths[0],)), *dense]).save("a.keras")
    compare(
        "import a.onnx -o m.h5", "InferenceSession", lambda: onnxruntime.InferenceSession("a.onnx")
    )
    compare(
        "import a.keras -o m.h5", "keras load_model", lambda: keras.saving.load_model("a.keras")
    )
    compare("export m.h5 -o b.onnx", "torch.onnx.export", export)


def time_report(rows: int) -> None:
    print(f"{rows} rows of 16 inputs and 4 outputs")
    x = np.random.default_rng(0).normal(size=(rows, 16)).astype(np.float32)
    with h5py.File("d.h5", "w") as file:
        file["x"], file["y"] = x, np.sin(x[:, :4])
    data = "d.h5:/x --labels d.h5:/y"
    mlp(f"train {data} --task regression --epochs 2 -o m.h5")
    compare(f"report m.h5 {data} -o r", "mlp eval", partial(mlp, f"eval m.h5 {data}"))


with tempfile.TemporaryDirectory() as folder, chdir(folder):
    time_models([16, 64, 64, 4])
    time_models([4096, 4096, 4096, 10])
    time_report(1000)
    time_report(1_000_000)
