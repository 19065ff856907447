"""`mlp train` with no tuning flags beside scikit-learn's default MLP behind a StandardScaler.

Both get the same random splits. Scores are accuracy or R2 on the held-out quarter, and for the
image sets on their test rows. Further sets are numeric CSV files with a header and the target last.
"""

import argparse
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from arena import print_table
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workloads import Array, headline_workloads

TOOL = Path(__file__).parents[2] / "build/bin/mlp"
Split = list[Array]  # training x, held-out x, training y, held-out y; integer y are labels


def splits(x: Array, y: Array) -> list[Split]:
    """Small sets get more, since their scores vary more."""
    count = max(1, min(20, 10000 // len(x)))
    classes = y if y.dtype.kind == "i" else None
    return [train_test_split(x, y, random_state=seed, stratify=classes) for seed in range(count)]


def built_in_sets() -> Iterator[tuple[str, list[Split]]]:
    for name in ("iris", "wine", "diabetes", "breast_cancer", "digits"):
        yield name, splits(*getattr(datasets, f"load_{name}")(return_X_y=True))
    for name, work in headline_workloads().items():
        if work.images and work.available:
            (x, y), (test_x, test_y) = work.data(), work.data("t10k")
            yield name, [[x, test_x, y, test_y]]


def read_set(path: Path, labelled: bool) -> tuple[str, list[Split]]:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return path.name.split(".")[0], splits(
        table[:, :-1], table[:, -1].astype(int if labelled else float)
    )


def with_sklearn(split: Split) -> tuple[float, float]:
    x, test_x, y, test_y = split
    network = MLPClassifier if y.dtype.kind == "i" else MLPRegressor
    model = make_pipeline(StandardScaler(), network(random_state=0))
    start = time.perf_counter()
    model.fit(x.astype(np.float32) if x.dtype == np.uint8 else x, y)
    seconds = time.perf_counter() - start
    return model.score(test_x, test_y), seconds


def with_libmlp(split: Split) -> tuple[float, float]:
    x, test_x, y, test_y = split
    labelled = y.dtype.kind == "i"
    with tempfile.TemporaryDirectory() as folder:

        def run(*words: str) -> dict[str, float]:
            done = subprocess.run(
                [TOOL, *words, "--json"], cwd=folder, capture_output=True, text=True
            )
            if done.returncode != 0:
                raise RuntimeError(done.stderr)
            return dict(json.loads(done.stdout))

        header = ",".join([*(f"x{i}" for i in range(x.shape[1])), "target"])
        for name, features, answers in (("train", x, y), ("test", test_x, test_y)):
            rows = zip(features.tolist(), answers.tolist(), strict=True)
            lines = (",".join(map(str, [*row, answer])) for row, answer in rows)
            Path(folder, f"{name}.csv").write_text("\n".join([header, *lines]))
        task = "classification" if labelled else "regression"
        seconds = run("train", "train.csv", "--task", task, "-o", "model.h5")["fit_seconds"]
        return run("eval", "model.h5", "test.csv")["accuracy" if labelled else "r2"], seconds


def compare(name: str, parts: list[Split]) -> list[str]:
    figures = np.array([[*with_libmlp(split), *with_sklearn(split)] for split in parts])
    score, peer_score = figures[:, 0].mean(), figures[:, 2].mean()
    seconds, peer_seconds = np.median(figures[:, 1]), np.median(figures[:, 3])
    x, test_x, y, _ = parts[0]
    return [
        name,
        f"{len(x) + len(test_x):,}",
        "accuracy" if y.dtype.kind == "i" else "R2",
        f"{score:.4f}",
        f"{peer_score:.4f}",
        f"{1e3 * seconds:,.1f}",
        f"{peer_seconds / seconds:.0f}x",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classification", nargs="*", type=Path, default=[])
    parser.add_argument("--regression", nargs="*", type=Path, default=[])
    parser.add_argument("--only", nargs="*", help="names of the sets to run")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    sets = [
        *built_in_sets(),
        *(read_set(path, True) for path in given.classification),
        *(read_set(path, False) for path in given.regression),
    ]
    header = ["Set", "Rows", "Score", "libmlp", "scikit-learn", "libmlp's fit, ms", "Faster by"]
    print_table(
        header, (compare(*each) for each in sets if not given.only or each[0] in given.only)
    )


if __name__ == "__main__":
    main()
