"""Turns users' arrays, data frames, labels and options into what the C API takes."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core

Array = NDArray[Any]
Path = str | os.PathLike[str]
Column = tuple[str, list[str], bool]  # name, categories, has gaps
Names = tuple[list[Column], list[str], list[str]]  # columns, targets, classes
NO_NAMES: Names = ([], [], [])


def option_texts(options: Mapping[str, object]) -> dict[str, str]:
    """Options as the command line would give them. None leaves one unset."""

    def text(value: object) -> str:
        if isinstance(value, bool | np.bool_):
            return str(value).lower()
        if isinstance(value, Mapping):
            return ",".join(f"{column}={method}" for column, method in value.items())
        if isinstance(value, Iterable) and not isinstance(value, str):
            return ",".join(map(text, value)) or "none"
        return str(value)

    texts = {name: text(value) for name, value in options.items() if value is not None}
    _core.check_options(texts)
    return texts


def is_frame(x: object) -> bool:
    return hasattr(x, "iloc") and hasattr(x, "columns")


def numbers(values: ArrayLike, name: str) -> Array:
    """`values` as float32 or float64, with NaN where they are masked."""
    array = np.asarray(values)
    if array.dtype.kind not in "biufO" or values is None:
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float64)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, array)
    return array


def _packed(array: Array) -> Array:
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy()


def packed(values: ArrayLike, name: str, dtype: DTypeLike | None = None) -> Array:
    return _packed(np.asarray(numbers(values, name), dtype))


def matrix(values: ArrayLike, name: str) -> Array:
    """A matrix with contiguous rows. It is a copy only if `values` is not one already."""
    is_bytes = type(values) is np.ndarray and values.dtype == np.uint8
    array = np.asarray(values) if is_bytes else numbers(values, name)
    if array.ndim != 2:
        raise ValueError(f"{name} has the shape {array.shape}, but must have rows and columns")
    between_rows, between_columns = array.strides
    is_usable = (
        between_columns == array.itemsize and between_rows >= array.shape[1] * array.itemsize
    )
    return array if is_usable and array.flags.aligned else _packed(array)


def label_text(label: object) -> str:
    """The name of a class or category. 1, 1.0 and "1" are the same one, as in a text file."""
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label)) if is_whole else str(label)  # type: ignore[call-overload]


def column_names(labels: Iterable[object]) -> list[str]:
    """No names unless some are text: pandas numbers the columns that have none."""
    listed = list(labels)
    return list(map(str, listed)) if any(isinstance(label, str) for label in listed) else []


def read_frame(frame: Any, known: list[Column]) -> tuple[Array, list[Column]]:
    """The cells of a data frame, and its columns. With `known` names, only those are read."""
    names = column_names(frame.columns)
    chosen = list(range(frame.shape[1]))
    if names and any(name for name, _, _ in known):
        chosen = _core.match_names([name for name, _, _ in known], names)
        if -1 in chosen:
            raise ValueError(f"x has no column '{known[chosen.index(-1)][0]}', or more than one")
    is_single = all(dtype == np.float32 for dtype in frame.dtypes)
    cells = np.empty((len(frame), len(chosen)), np.float32 if is_single else np.float64)
    columns = []
    for place, source in enumerate(chosen):
        series, name = frame.iloc[:, source].infer_objects(), names[source] if names else ""
        has_gaps, categories = bool(series.isna().any()), []
        if series.dtype.kind in "Mmc":
            raise TypeError(f"column '{name or source}' holds {series.dtype}, not numbers or text")
        is_numeric = series.dtype.kind in "biuf" or series.isna().all()
        if len(known) == len(chosen) and known[place][1] and series.isna().all():
            cells[:, place], categories = np.nan, known[place][1]
        elif is_numeric and not (len(known) == len(chosen) and known[place][1]):
            cells[:, place] = series.to_numpy(cells.dtype, na_value=np.nan)
        else:
            coded = series.astype("category").cat
            cells[:, place] = np.where(coded.codes < 0, np.nan, coded.codes)
            categories = list(map(label_text, coded.categories))
        columns.append((name, categories, has_gaps))
    return cells, columns


def read_labels(y: ArrayLike, known: list[str]) -> tuple[Array, list[str]]:
    """Each row's class, as an index into `known` or else into the sorted classes of `y`."""
    values = np.asarray(y)
    if values.dtype.kind == "b" and "True" not in known:
        values = values.astype(int)
    missing = np.asarray(y.isna()) if hasattr(y, "isna") else np.ma.getmaskarray(y)
    if values.dtype.kind in "fO" and not missing.any():
        missing = (values != values) | np.equal(values, np.array(None))
    if missing.any():
        raise ValueError(f"y has no label in row {missing.argmax()}")
    labels, indices = np.unique(values.ravel(), return_inverse=True)
    names = list(map(label_text, labels))
    if not known:
        return indices.astype(np.int32), names
    places = _core.match_names(names, known)
    if -1 in places:
        raise ValueError(f"y has the class '{names[places.index(-1)]}', which the model has not")
    return np.array(places, np.int32)[indices], known


def read_targets(y: Any) -> tuple[Array, list[str]]:
    """A row of targets for each sample, and any names. A vector is one target."""
    if is_frame(y):
        return matrix(y, "y"), column_names(y.columns)
    names = column_names([getattr(y, "name", None)])
    values = numbers(y, "y")
    return matrix(values[:, None] if values.ndim == 1 else values, "y"), names
