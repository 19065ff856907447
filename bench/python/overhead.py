"""The Python package beside scikit-learn and beside the same calls in C, at the same settings."""

import ctypes
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import libmlp
import numpy as np
from sklearn import neural_network

ROOT = Path(__file__).parents[2]
LIBRARY = Path(libmlp.__file__).with_name("libmlp.so.0")
C = ctypes.CDLL(str(LIBRARY))
FLOAT32 = 2
rng = np.random.default_rng(0)


def best_seconds(calls: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The calls take turns, so that a slow spell of the machine falls on all of them."""
    best = [np.inf] * len(calls)
    for _ in range(rounds):
        for i, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def address(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def train_in_c(x: Any, labels: Any, settings: dict[str, str]) -> Callable[[], None]:
    dataset, options, model = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    rows, columns = map(ctypes.c_int64, x.shape)
    C.mlp_dataset_create(FLOAT32, rows, address(x), columns, columns, ctypes.byref(dataset))
    C.mlp_dataset_set_labels(dataset, address(labels), ctypes.c_int64(labels.max() + 1))
    C.mlp_options_create(ctypes.byref(options))
    for name, value in settings.items():
        C.mlp_options_set(options, name.encode(), value.encode())

    def train() -> None:
        assert C.mlp_train(dataset, options, ctypes.byref(model)) == 0
        C.mlp_model_free(model)

    return train


def compare_fits(
    rows: int, columns: int, hidden: tuple[int, ...], epochs: int, rounds: int
) -> None:
    x = rng.normal(size=(rows, columns)).astype(np.float32)
    labels = x[:, :3].argmax(1).astype(np.int32)
    shared: dict[str, Any] = {"hidden_layer_sizes": hidden, "activation": "relu", "solver": "adam"}
    shared |= {"alpha": 1e-4, "batch_size": min(rows, 200), "learning_rate_init": 1e-3}
    shared |= {"max_iter": epochs, "n_iter_no_change": epochs, "random_state": 0}
    ours, theirs = libmlp.MLPClassifier(**shared), neural_network.MLPClassifier(**shared)
    resolved = ours.fit(x, labels).model_.options
    names = "task hidden activation optimizer lr l2 batch epochs validation patience scale".split()
    settings = {name: resolved[name] for name in names}
    calls = [
        train_in_c(x, labels, settings),
        lambda: libmlp.Model(None, None, **settings).fit(x, labels, progress=False),
        lambda: ours.fit(x, labels),
    ]
    c, model, estimator = best_seconds(calls, rounds)
    doubles = x.astype(np.float64)
    calls = [lambda: theirs.fit(x, labels), lambda: theirs.fit(doubles, labels)]
    peer, peer64, estimator64 = best_seconds(
        [*calls, lambda: ours.fit(doubles, labels)], rounds // 3
    )
    print(
        f"{rows} x {columns}, {hidden}, {epochs} epochs: C {c * 1e3:.1f} ms,"
        f" Model {model / c:.3f}x, MLPClassifier {estimator / c:.3f}x;"
        f" scikit-learn {peer / estimator:.1f}x that, or {peer64 / estimator64:.1f}x on float64"
    )


def compare_one_row(inputs: int, hidden: list[int], outputs: int, folder: Path) -> None:
    model, handle = libmlp.Model(inputs, outputs, hidden=hidden), ctypes.c_void_p()
    model.save(folder / "model.h5")
    C.mlp_model_load(bytes(folder / "model.h5"), ctypes.byref(handle))
    loop = ctypes.CDLL(str(folder / "loop.so")).predict_rows_in_c
    x = rng.normal(size=(2000, inputs)).astype(np.float32)
    y, rows = model.predict(x), list(x)

    def in_python() -> None:
        for row in rows:
            model.predict(row)

    calls = [lambda: loop(handle, len(x), address(x), inputs, address(y), outputs), in_python]
    c, python = (seconds / len(x) * 1e9 for seconds in best_seconds(calls, 50))
    print(f"one row of {inputs}-{hidden}-{outputs}: C {c:.0f} ns, Python {python:.0f} ns")


def main() -> None:
    warnings.simplefilter("ignore")
    compare_fits(150, 4, (100,), 200, rounds=40)
    compare_fits(1800, 64, (100,), 100, rounds=12)
    compare_fits(50000, 100, (256, 128), 3, rounds=6)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = [ROOT / "bench/hpc/latency.c", LIBRARY, f"-I{ROOT}/lib/include"]
        subprocess.run(
            ["cc", "-O2", "-shared", "-fPIC", *map(str, sources), "-o", folder / "loop.so"],
            check=True,
        )
        compare_one_row(4, [10], 3, folder)
        compare_one_row(16, [64, 64, 64], 4, folder)


if __name__ == "__main__":
    main()
