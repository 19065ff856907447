"""Times libmlp's saving and loading beside h5py's, on the same contents.

    python bench/files/beside_h5py.py build/lib/libmlp.so

h5py writes the same groups, attributes and checksummed arrays, and flushes and
renames as libmlp does. Files are read from the page cache.
"""

import ctypes
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from ctypes import c_int64, c_void_p
from pathlib import Path
from typing import Any

import h5py
import numpy as np

Tree = dict[str, Any]
ROUNDS = 7


class Library:
    def __init__(self, path: str) -> None:
        self.c = ctypes.CDLL(path)
        self.c.mlp_last_error.restype = ctypes.c_char_p

    def call(self, name: str, *arguments: object) -> None:
        if self.c[f"mlp_{name}"](*arguments) != 0:
            raise RuntimeError(self.c.mlp_last_error().decode())

    def make(self, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(name, *arguments, ctypes.byref(handle))
        return handle


def read_tree(group: h5py.Group) -> Tree:
    tree: Tree = {".": dict(group.attrs)}
    for name, item in group.items():
        tree[name] = read_tree(item) if isinstance(item, h5py.Group) else (item[()], item.chunks)
    return tree


def write_tree(group: h5py.Group, tree: Tree) -> None:
    for name, item in tree.items():
        if name == ".":
            group.attrs.update(item)
        elif isinstance(item, dict):
            write_tree(group.create_group(name), item)
        else:
            group.create_dataset(name, data=item[0], chunks=item[1], fletcher32=True)


def h5py_load(path: Path) -> Tree:
    with h5py.File(path) as file:
        return read_tree(file)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


def h5py_save(tree: Tree, path: Path) -> None:
    draft = path.with_suffix(".tmp")
    with h5py.File(draft, "w", libver=("v110", "v110")) as file:
        write_tree(file, tree)
    flush(draft)
    draft.replace(path)
    flush(path.parent)


def median_milliseconds(*contestants: Callable[[], object]) -> list[float]:
    times: list[list[float]] = [[] for _ in contestants]
    for _ in range(ROUNDS):
        for contestant, own in zip(contestants, times, strict=True):
            start = time.perf_counter()
            contestant()
            own.append(1e3 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def compare(mlp: Library, title: str, kind: str, handle: c_void_p) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "libmlp.h5"), Path(folder, "h5py.h5")

        def save() -> None:
            mlp.call("model_save_ex" if kind == "model" else "dataset_save", handle, bytes(ours), 0)

        def load() -> None:
            mlp.c[f"mlp_{kind}_free"](mlp.make(f"{kind}_load", bytes(ours)))

        save()
        tree = h5py_load(ours)
        times = median_milliseconds(save, lambda: h5py_save(tree, theirs))
        times += median_milliseconds(load, lambda: h5py_load(theirs))
        cells = " | ".join(f"{value:.3g}" if value < 999 else f"{value:.0f}" for value in times)
        print(f"| {title} | {ours.stat().st_size / 1e6:.3g} | {cells} |", flush=True)
    mlp.c[f"mlp_{kind}_free"](handle)


def main() -> None:
    mlp = Library(sys.argv[1])
    print("| Contents | MB | Save, ms | h5py | Load, ms | h5py |" + "\n" + "| --- " * 6 + "|")
    for widths in ([4, 10, 3], [784, 256, 10], [4096, 4096, 4096, 10]):
        options = mlp.make("options_create")
        mlp.call("options_set", options, b"hidden", ",".join(map(str, widths[1:-1])).encode())
        model = mlp.make("model_create", c_int64(widths[0]), c_int64(widths[-1]), options)
        compare(mlp, "model " + "-".join(map(str, widths)), "model", model)
    for rows, columns, dtype in ((150, 4, "f4"), (60_000, 784, "u1"), (2_000_000, 54, "f4")):
        x = np.random.default_rng(0).integers(0, 256, (rows, columns), np.uint8).astype(dtype)
        labels = np.arange(rows, dtype=np.int32) % 3
        mlp_type = 1 if dtype == "u1" else 2
        sizes = c_int64(rows), c_void_p(x.ctypes.data), c_int64(columns), c_int64(columns)
        dataset = mlp.make("dataset_create", mlp_type, *sizes)
        mlp.call("dataset_set_labels", dataset, c_void_p(labels.ctypes.data), c_int64(3))
        compare(mlp, f"dataset {rows:,} x {columns} {x.dtype}", "dataset", dataset)


if __name__ == "__main__":
    main()
