"""As much of libmlp's C API as the comparisons need, through ctypes."""

import ctypes
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import byref, c_double, c_int, c_int64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from workloads import Array, Weights

PATH = os.environ.get("MLP_LIBRARY", str(Path(__file__).parents[2] / "build/lib/libmlp.so"))
TYPES = {"uint8": 1, "float32": 2, "float64": 3}


@cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(PATH)
    for name in ("last_error", "system_info", "trainer_plan"):
        getattr(loaded, f"mlp_{name}").restype = ctypes.c_char_p
    loaded.mlp_trainer_statistic.restype = c_double
    return loaded


def call(name: str, *arguments: Any) -> None:
    """Calls a function that returns a status. Plain integers go as int64_t."""

    def converted(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return c_void_p(value.ctypes.data)
        if isinstance(value, str):
            return value.encode()
        return c_int64(value) if isinstance(value, int) else value

    if getattr(library(), f"mlp_{name}")(*map(converted, arguments)) != 0:
        raise RuntimeError(library().mlp_last_error().decode())


def create(name: str, *arguments: Any) -> c_void_p:
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


def element_type(array: Array) -> c_int:
    return c_int(TYPES[array.dtype.name])


@contextmanager
def options(settings: Mapping[str, object]) -> Iterator[c_void_p]:
    handle = create("options_create")
    for name, value in settings.items():
        call("options_set", handle, name, str(value))
    yield handle
    library().mlp_options_free(handle)


def peak_gflops(threads: int) -> float:
    gflops = c_double()
    call("measure_peak", c_int(threads), byref(gflops))
    return gflops.value


def system_info(name: str) -> str:
    return str(library().mlp_system_info(name.encode()).decode())


class Network:
    """A model with its trainer and its training rows. Integer answers are labels."""

    def __init__(self, x: Array, y: Array, outputs: int, settings: Mapping[str, object]) -> None:
        self.x, self.y, self.outputs = np.ascontiguousarray(x), np.ascontiguousarray(y), outputs
        rows, inputs = x.shape
        self.dataset = create("dataset_create", element_type(x), rows, self.x, inputs, inputs)
        if y.dtype == np.int32:
            call("dataset_set_labels", self.dataset, self.y, outputs)
        else:
            call("dataset_set_targets", self.dataset, element_type(y), self.y, outputs, outputs)
        with options(settings) as given:
            self.model = create("model_create_for", self.dataset, given)
        self.trainer = create("trainer_create", self.model, None)

    def __del__(self) -> None:
        for name in ("trainer", "model", "dataset"):
            getattr(library(), f"mlp_{name}_free")(getattr(self, name, None))

    def set_weights(self, weights: Weights) -> None:
        for layer, (matrix, bias) in enumerate(weights):
            call("model_set_layer", self.model, layer, matrix.T.copy(), bias, *matrix.T.shape)

    def fit(self) -> None:
        call("trainer_fit", self.trainer, self.dataset, None)

    def train_until(self, epochs: int) -> None:
        library().mlp_trainer_free(self.trainer)
        with options({"epochs": epochs}) as given:
            self.trainer = create("trainer_create", self.model, given)
        call("trainer_fit" if epochs == 1 else "trainer_resume", self.trainer, self.dataset, None)

    def statistic(self, name: str) -> float:
        return float(library().mlp_trainer_statistic(self.trainer, name.encode()))

    def predict(self, x: Array, threads: int = 0) -> Array:
        y = np.empty((len(x), self.outputs), np.float32)
        given = (element_type(x), x, x.shape[1], x.shape[1])
        wanted = (element_type(y), y, self.outputs, self.outputs)
        call("predict_ex", self.model, len(x), *given, *wanted, c_int(threads))
        return y
