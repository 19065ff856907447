"""The model: the same one that C, Fortran and the `mlp` command use."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _data
from ._data import Array, Path, packed
from ._progress import Progress

Side = Literal["inputs", "outputs"]
METRICS = """rows skipped_rows loss accuracy precision recall f1 rmse mae r2 max_error
median_relative_error max_relative_error""".split()


class Option(NamedTuple):
    """One line of the library's table of options."""

    group: str
    default: str
    help: str


def options() -> dict[str, Option]:
    """Every option that `Model` and `Model.fit` take as a keyword, by name."""
    return {name: Option(*rest) for name, *rest in _core.option_table()}


class Model:
    """A network with its scaling, column names, settings and history.

    Keywords are libmlp's options, which `libmlp.options()` lists. The first `fit` or `step` makes
    the network for its data, unless `inputs` and `outputs` are given here.

    `x` is an array (rows, columns) or a pandas data frame, whose columns are matched by name. To
    predict or differentiate, it may also be one row; results then have no axis of rows. A row that
    cannot be predicted comes out as NaN, with a RuntimeWarning.
    """

    def __init__(
        self, inputs: int | None = None, outputs: int | None = None, **options: object
    ) -> None:
        self._options = _data.option_texts(options)  # for a network that is yet to be made
        if inputs is not None and outputs is not None:
            self._network = _core.create(inputs, outputs, self._options)
        elif inputs is None and outputs is None:
            self._network = _core.Network()
        else:
            raise TypeError("give both inputs and outputs, or neither")

    @classmethod
    def _of(cls, network: _core.Network) -> Self:
        model = cls()
        model._network = network
        return model

    @classmethod
    def ensemble(cls, members: Iterable["Model"]) -> Self:
        """One model that predicts the mean of copies of `members`."""
        return cls._of(_core.ensemble([member._network for member in members]))

    def __repr__(self) -> str:
        if not self._network.exists:
            return "<libmlp.Model without a network>"
        kind = f"{self._network.option('task')}, {self._network.option('precision')}"
        return f"<libmlp.Model: {self.inputs} inputs, {self.outputs} outputs, {kind}>"

    # Training.

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        derivatives: ArrayLike | None = None,
        validation_data: tuple[Any, ...] | None = None,
        callback: Callable[[int, float, float], object] | None = None,
        progress: bool = True,
        resume: bool = False,
        **options: object,
    ) -> Self:
        """Trains from the present weights, or with `resume` continues the latest run.

        `y` holds targets, (rows,) or (rows, outputs). It holds labels if it is text, boolean or
        categorical, or under task="classification". `derivatives` is d y / d x, (rows, outputs,
        columns), with NaN where it is unknown. `validation_data` is (x, y) or (x, y, derivatives).
        `callback(epoch, loss, validation_loss)` runs after each epoch, and stops the run by
        returning true. After Ctrl-C the model can be used, saved and resumed.
        """
        given = _data.option_texts(options)
        dataset = self._dataset(x, y, sample_weight, derivatives, self._options | given)
        with self._network_for(dataset, given), contextlib.closing(Progress(progress)) as report:
            validation = None
            if validation_data is not None:
                held_x, held_y, held_derivatives = (*validation_data, None)[:3]
                validation = self._dataset(held_x, held_y, None, held_derivatives)
            self._fit(dataset, given, callback, report, validation, resume)
        return self

    def step(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        derivatives: ArrayLike | None = None,
    ) -> float:
        """Takes one optimizer step on all of these rows, and returns their mean loss before it."""
        return self._step(self._dataset(x, y, sample_weight, derivatives, self._options))

    def fit_scaling(self, x: ArrayLike, y: ArrayLike) -> None:
        """Fits the scaling as a first `fit` would, ahead of steps or one's own loss."""
        self._fit_scaling(self._dataset(x, y, options=self._options))

    def set_options(self, **options: object) -> None:
        """Changes options such as `lr`: before or between steps, or in a fit's callback."""
        for name, text in _data.option_texts(options).items():
            if self._network.exists:
                self._network.set_option(name, text)
            else:
                self._options[name] = text

    def gradient(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        derivatives: ArrayLike | None = None,
    ) -> tuple[float, Array]:
        """The loss on these rows and its gradient by `parameters`, for one's own optimizer."""
        return self._network.gradient(self._dataset(x, y, sample_weight, derivatives))

    def accumulate(
        self, x: ArrayLike, dy: ArrayLike | None = None, djacobian: ArrayLike | None = None
    ) -> None:
        """For one's own loss L: adds dL/d parameters, summed over the rows, to a total.

        `dy` is dL/d predict(x), and `djacobian` is dL/d jacobian(x).
        """
        self._network.accumulate(*_same_type(x, dy=dy, djacobian=djacobian))

    def take_gradient(self) -> Array:
        """Returns the total of `accumulate`, in the order of `parameters`, and clears it."""
        return self._network.take_gradient()

    def apply_gradient(self) -> None:
        """Takes one optimizer step on the total of `accumulate`, and clears it."""
        self._network.apply_gradient()

    # Prediction.

    def predict(self, x: ArrayLike, threads: int = 0) -> Array:
        """Values or probabilities, (rows, outputs): float32 for a float32 array, else float64."""
        y = self._network.predict(x, threads)
        if y is not None:
            return y
        (y,) = self._predict(x, ["y"], threads)
        return y.astype(np.float32) if getattr(x, "dtype", None) == np.float32 else y

    def predict_classes(self, x: ArrayLike, threads: int = 0) -> Array:
        """The likeliest of `classes` for each row."""
        (indices,) = self._predict(x, ["classes"], threads)
        if (indices < 0).any():
            raise ValueError(f"row {indices.argmin()} has no class: it cannot be predicted")
        return self.classes[indices]

    def predict_spread(self, x: ArrayLike, threads: int = 0) -> tuple[Array, Array]:
        """An ensemble's prediction, and the standard deviation of its members' predictions."""
        y, spread = self._predict(x, ["y", "spread"], threads)
        return y, spread

    def jacobian(self, x: ArrayLike, threads: int = 0) -> Array:
        """d output / d input, (rows, outputs, inputs)."""
        return self._predict(x, ["jacobian"], threads)[0]

    def hessian(self, x: ArrayLike, threads: int = 0) -> Array:
        """The second derivatives, (rows, outputs, inputs, inputs)."""
        return self._predict(x, ["hessian"], threads)[0]

    def derivatives(self, x: ArrayLike, threads: int = 0) -> tuple[Array, Array, Array]:
        """The prediction, the Jacobian and the Hessian, from one pass."""
        y, jacobian, hessian = self._predict(x, ["y", "jacobian", "hessian"], threads)
        return y, jacobian, hessian

    def vjp(self, x: ArrayLike, v: ArrayLike) -> Array:
        """Each row's `v` (outputs) times its Jacobian: (rows, inputs)."""
        return self._product("vjp", x, v)

    def jvp(self, x: ArrayLike, v: ArrayLike) -> Array:
        """Each row's Jacobian times its `v` (inputs): (rows, outputs)."""
        return self._product("jvp", x, v)

    def hvp(self, x: ArrayLike, v: ArrayLike) -> Array:
        """Each row's Hessians times its `v` (inputs): (rows, outputs, inputs)."""
        return self._product("hvp", x, v)

    def find_extrapolation(self, x: ArrayLike) -> Array:
        """For each row, the first input outside the range of the rows trained on, or -1."""
        rows, selection = _as_rows(x)
        return np.asarray(self._network.find_extrapolation(self._dataset(rows))[selection])

    def evaluate(
        self, x: ArrayLike, y: ArrayLike, *, derivatives: ArrayLike | None = None
    ) -> dict[str, float]:
        """The scores of `mlp eval` that apply, such as "accuracy" or "rmse"."""
        names = METRICS if derivatives is None else [*METRICS, "derivative_rmse", "derivative_r2"]
        return self._network.evaluate(self._dataset(x, y, None, derivatives), names)

    # What the model holds. Arrays are copies.

    @property
    def inputs(self) -> int:
        """The network's inputs: one for a numeric column, and one for each category."""
        return self._network.inputs

    @property
    def outputs(self) -> int:
        """Under task="binary" there is one, the probability of the second class."""
        return self._network.outputs

    @property
    def members(self) -> int:
        """1 unless the model is an ensemble."""
        return self._network.members

    @property
    def columns(self) -> list[str]:
        """The names of the feature columns, if they have any."""
        return [name for name, _, _ in self._network.names[0]]

    @property
    def categories(self) -> dict[str, list[str]]:
        """The categories of each column that has some. In an array, a category is its index."""
        return {name: categories for name, categories, _ in self._network.names[0] if categories}

    @property
    def targets(self) -> list[str]:
        """The names of the targets, if they have any."""
        return self._network.names[1]

    @property
    def classes(self) -> Array:
        """A classifier's classes: integers if all are whole numbers, and otherwise text."""
        names = self._class_names()
        with contextlib.suppress(ValueError):
            if all(str(int(name)) == name for name in names):
                return np.array([int(name) for name in names])
        return np.array(names)

    @property
    def options(self) -> dict[str, str]:
        """Every option as text, with what `auto` turned into."""
        return {name: self._network.option(name) for name in options()}

    @property
    def history(self) -> dict[str, Array]:
        """The "loss", "validation_loss" and "learning_rate" of each epoch of the latest run."""
        names = ("loss", "validation_loss", "learning_rate")
        return {name: self._network.history(name) for name in names}

    @property
    def best_epoch(self) -> int:
        """The epoch, from 1, whose weights the model predicts with."""
        return self._network.best_epoch

    @property
    def stop_reason(self) -> str:
        """Why the latest run ended, such as "epoch_limit" or "stopped"."""
        return self._network.stop_reason

    @property
    def activations(self) -> list[str]:
        """The activation of each dense layer."""
        return [self._network.activation(layer) for layer in range(self._network.layers)]

    @property
    def weights(self) -> tuple[tuple[Array, Array], ...]:
        """Each dense layer's weight (outputs, inputs) and bias. They act on scaled values."""
        return tuple(self._network.get_layer(layer) for layer in range(self._network.layers))

    @weights.setter
    def weights(self, layers: Iterable[tuple[ArrayLike, ArrayLike]]) -> None:
        pairs = [(packed(w, "weight", float), packed(b, "bias", float)) for w, b in layers]
        given, own = ([(w.shape, b.shape) for w, b in each] for each in (pairs, self.weights))
        if given != own:
            raise ValueError(f"the layers have the shapes {given}, but must have {own}")
        for layer, (weight, bias) in enumerate(pairs):
            self._network.set_layer(layer, weight, bias)

    @property
    def parameters(self) -> Array:
        """All trained numbers as one vector."""
        return self._network.get_parameters()

    @parameters.setter
    def parameters(self, values: ArrayLike) -> None:
        self._network.set_parameters(packed(values, "parameters", float))

    def scaling(self, side: Side) -> tuple[Array, Array]:
        """The offset and scale of a side. The network works on (transform(x) - offset) / scale."""
        return self._network.get_scaling(_is_outputs(side))

    def set_scaling(self, side: Side, offset: ArrayLike, scale: ArrayLike) -> None:
        """Fixes the scaling of a side, which training then leaves alone."""
        self._network.set_scaling(
            _is_outputs(side), packed(offset, "offset", float), packed(scale, "scale", float)
        )

    def set_precision(self, precision: str) -> Self:
        """Converts to "float32" or "float64". This sets the arithmetic, whatever the arrays are."""
        self._network.set_precision(precision)
        return self

    # Files and copies.

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a checkpoint, atomically. Only `force` replaces a file of another kind."""
        self._network.save(path, force)

    def export(self, path: Path, *, force: bool = False) -> None:
        """Writes source code if `path` ends in .c or .f90, and otherwise ONNX."""
        self._network.export(path, force)

    def copy(self) -> Self:
        """An independent model with the same weights, settings and state."""
        if self._network.exists:
            return self._of(self._network.copy())
        return type(self)(None, None, **self._options)

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        checkpoint = self._network.to_bytes() if self._network.exists else None
        return self.__dict__ | {"_network": checkpoint}

    def __setstate__(self, state: dict[str, Any]) -> None:
        checkpoint = state["_network"]
        network = _core.Network() if checkpoint is None else _core.from_bytes(checkpoint)
        self.__dict__ |= state | {"_network": network}

    # Training on datasets, which the estimators make for themselves.

    def _fit(
        self,
        dataset: _core.Dataset,
        options: dict[str, str],
        callback: Callable[[int, float, float], object] | None,
        report: Progress | None = None,
        validation: _core.Dataset | None = None,
        resume: bool = False,
    ) -> None:
        interruptible = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        with self._network_for(dataset, options):
            self._network.replace_trainer(options)
            self._network.fit(
                dataset, validation, resume, callback, report or Progress(False), interruptible
            )

    def _step(self, batch: _core.Dataset) -> float:
        with self._network_for(batch, {}):
            return self._network.step(batch)

    def _fit_scaling(self, sample: _core.Dataset) -> None:
        with self._network_for(sample, {}):
            self._network.fit_scaling(sample)

    # The way from users' data to the C API.

    @contextlib.contextmanager
    def _network_for(self, dataset: _core.Dataset, options: dict[str, str]) -> Iterator[None]:
        """Makes the network if there is none. Data that is refused does not get to shape it."""
        is_new = not self._network.exists
        if is_new:
            self._network = _core.create_for(dataset, self._options | options)
        try:
            yield
        except (TypeError, ValueError):
            if is_new and self._network.exists and self.stop_reason == "none":
                self._network = _core.Network()
            raise

    def _class_names(self) -> list[str]:
        return self._network.names[2] or list(map(str, range(self._network.classes)))

    def _holds_labels(self, y: Any, options: dict[str, str]) -> bool:
        if np.shape(y)[1:] not in ((), (1,)):
            return False
        if self._network.exists:
            return self._network.classes > 0
        task = options.get("task", "auto")
        if task != "auto":
            return task not in ("regression", "multilabel")
        is_categorical = hasattr(getattr(y, "dtype", None), "categories")
        values = np.asarray(y)
        is_text = values.dtype.kind == "O" and any(isinstance(v, str) for v in values.flat)
        asked = options.get("loss") == "cross_entropy" or options.get("recipe", "none") != "none"
        return asked or is_categorical or is_text or values.dtype.kind in "bUS"

    def _dataset(
        self,
        x: ArrayLike,
        y: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        derivatives: ArrayLike | None = None,
        options: dict[str, str] | None = None,
    ) -> _core.Dataset:
        exists = self._network.exists
        columns, targets, classes = _data.NO_NAMES
        if _data.is_frame(x):
            x, columns = _data.read_frame(x, self._network.names[0] if exists else [])
        answers = None
        if y is not None and self._holds_labels(y, options or {}):
            targets = _data.column_names([getattr(y, "name", None)])
            answers, classes = _data.read_labels(y, self._class_names() if exists else [])
        elif y is not None:
            answers, targets = _data.read_targets(y)
        if derivatives is not None:
            derivatives = packed(derivatives, "derivatives")
            if derivatives.ndim == 2:  # of a single target
                derivatives = derivatives[:, None]
        weights = None if weights is None else packed(weights, "sample_weight")
        names = (columns, targets, classes)
        return _core.Dataset(
            _data.matrix(x, "x"), answers, len(classes), weights, derivatives, names
        )

    def _predict(self, x: ArrayLike, wanted: list[str], threads: int) -> list[Array]:
        rows, selection = _as_rows(x)
        results = self._network.predict_dataset(self._dataset(rows), wanted, threads)
        return [results[name][selection] for name in wanted]

    def _product(self, kind: str, x: ArrayLike, v: ArrayLike) -> Array:
        result = self._network.product(kind, *_same_type(x, v=packed(v, "v")))
        return result[0] if np.ndim(x) == 1 else result


def _is_outputs(side: Side) -> bool:
    if side not in ("inputs", "outputs"):
        raise ValueError(f"the side is 'inputs' or 'outputs', not {side!r}")
    return side == "outputs"


def _as_rows(x: Any) -> tuple[Any, Any]:
    """`x` with an axis of rows, and the index that gives results the axes of `x`."""
    if np.ndim(x) != 1:
        return x, ...
    if hasattr(x, "to_frame"):  # A row of a data frame keeps its names.
        return x.to_frame().T, (0, ...)
    return _data.numbers(x, "x")[None], (0, ...)


def _same_type(x: ArrayLike, **others: ArrayLike | None) -> list[Any]:
    """The arrays of a call on the network's own inputs: packed, of one type, with rows."""
    if _data.is_frame(x):
        raise TypeError("this call takes an array of the model's inputs, not a data frame")
    given = {name: packed(a, name) for name, a in (others | {"x": x}).items() if a is not None}
    dtype, axes = np.result_type(*given.values()), None if np.ndim(x) == 1 else ...
    return [
        given[name].astype(dtype, copy=False)[axes] if name in given else None
        for name in ("x", *others)
    ]


def load(path: Path, *, task: str | None = None, probabilities: bool = False) -> Model:
    """Reads a checkpoint, or imports an ONNX or Keras file.

    For an import, `task` says what the outputs are if the file does not, and `probabilities` ends
    a network that gives logits with a softmax or sigmoid.
    """
    os.stat(path)  # for FileNotFoundError
    if _core.is_foreign(path):
        return Model._of(_core.import_as(path, task or "", probabilities))
    if task or probabilities:
        raise ValueError("task and probabilities are for imports, not for a checkpoint")
    return Model._of(_core.load(path))
