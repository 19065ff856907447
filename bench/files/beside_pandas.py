"""Times whole commands beside pandas and scikit-learn: python beside_pandas.py PATH/TO/mlp

The peers are timed inside this Python. MNIST is included if MLP_MNIST_DIR names its folder.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPRegressor

TOOL = Path(sys.argv[1]).resolve()
IRIS = Path(__file__).resolve().parents[2] / "data/iris.csv"


def mlp(line: str) -> None:
    subprocess.run([TOOL, *line.split()], check=True, capture_output=True)


def compare(line: str, *peers: Callable[[], object]) -> None:
    """Prints the medians of five rounds, in which the command and any peer take turns."""
    contestants = [lambda: mlp(line), *peers]
    times: list[list[float]] = [[] for _ in contestants]
    for _ in range(5):
        for work, taken in zip(contestants, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    print(f"mlp {line:42}", *(f"{1e3 * median(taken):7.0f} ms" for taken in times))


def time_mnist(folder: Path) -> None:
    labels = gzip.decompress((folder / "train-labels-idx1-ubyte.gz").read_bytes())[8:]
    pixels = gzip.decompress((folder / "train-images-idx3-ubyte.gz").read_bytes())[16:]
    columns = [np.frombuffer(part, np.uint8).reshape(len(labels), -1) for part in (labels, pixels)]
    np.savetxt("mnist.csv", np.hstack(columns), fmt="%d", delimiter=",")
    compare("convert mnist.csv --target 1 -o d.h5", lambda: pd.read_csv("mnist.csv", header=None))


def time_decimals() -> None:
    x = np.random.default_rng(0).normal(size=(500_000, 20)).astype(np.float32)
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2]
    header = ",".join(f"c{column}" for column in range(21))
    np.savetxt("rows.csv", np.c_[x, y], fmt="%.6f", delimiter=",", header=header, comments="")
    compare("convert rows.csv -o d.h5", lambda: pd.read_csv("rows.csv"))
    mlp("train d.h5 --hidden 64,64 --epochs 1 -o m.h5")
    peer = MLPRegressor(hidden_layer_sizes=(64, 64), max_iter=1).fit(x[:2000], y[:2000])
    compare(
        "predict m.h5 d.h5 -o p.csv",
        lambda: pd.DataFrame(peer.predict(x)).to_csv("q.csv", index=False),
    )
    compare("eval m.h5 d.h5", lambda: peer.score(x, y))


warnings.simplefilter("ignore")
mnist = Path(os.environ["MLP_MNIST_DIR"]).resolve() if "MLP_MNIST_DIR" in os.environ else None
with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    if mnist:
        time_mnist(mnist)
    time_decimals()
    Path("iris.csv").symlink_to(IRIS)
    for command in ("--version", "train iris.csv -o iris.h5", "predict iris.h5 iris.csv"):
        compare(command)
