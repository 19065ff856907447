"""What every contestant is given: a network, its settings, its rows and its initial weights."""

import gzip
import json
import os
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Weights = list[tuple[Array, Array]]  # each layer's (inputs, outputs) matrix and its bias


@dataclass
class Workload:
    layers: list[int]
    activation: str
    loss: str  # cross_entropy or mse
    optimizer: str  # sgd, momentum, rmsprop, adam or adamw
    lr: float
    batch: int
    rows: int
    images: str = ""  # the environment variable that names a folder of IDX files
    dropout: float = 0.0

    @property
    def classifies(self) -> bool:
        return self.loss == "cross_entropy"

    @property
    def available(self) -> bool:
        return not self.images or Path(os.environ.get(self.images, "/nonexistent")).is_dir()

    def training_flops(self) -> int:
        """For one sample, zeros included: three products a layer, but two for the first."""
        products = [inputs * outputs for inputs, outputs in pairwise(self.layers)]
        return 2 * (3 * sum(products) - products[0])

    def data(self, part: str = "train") -> tuple[Array, Array]:
        """Features, which are bytes for images, and labels or targets."""
        if self.images:
            pixels = self._idx(f"{part}-images-idx3", 16).reshape(-1, self.layers[0])
            return pixels, self._idx(f"{part}-labels-idx1", 8).astype(np.int32)
        random = np.random.default_rng(0)
        inputs, outputs = self.layers[0], self.layers[-1]
        x = random.standard_normal((self.rows, inputs), dtype=np.float32)
        y = np.sin(x @ random.normal(0, inputs**-0.5, (inputs, outputs))).astype(np.float32)
        return x, y.argmax(axis=1).astype(np.int32) if self.classifies else y

    def initial_weights(self) -> Weights:
        random = np.random.default_rng(1)
        return [
            (random.normal(0, a**-0.5, (a, b)).astype(np.float32), np.zeros(b, np.float32))
            for a, b in pairwise(self.layers)
        ]

    def _idx(self, name: str, header_bytes: int) -> Array:
        packed = (Path(os.environ[self.images]) / f"{name}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header_bytes)


def as_floats(x: Array) -> Array:
    return x.astype(np.float32) / np.float32(255) if x.dtype == np.uint8 else x


def headline_workloads() -> dict[str, Workload]:
    table = json.loads((Path(__file__).parents[1] / "workloads.json").read_text())
    return {name: Workload(**fields) for name, fields in table.items()}
