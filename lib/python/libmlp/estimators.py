"""scikit-learn's MLPClassifier and MLPRegressor on libmlp. docs/python.md lists what differs."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from scipy.special import xlogy
from sklearn import neural_network
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import train_test_split
from sklearn.utils import check_random_state, column_or_1d, gen_batches
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from . import _core
from ._data import Array, Names, label_text, matrix, option_texts, packed
from ._model import Model

AUTO = "auto"
ACTIVATIONS = {"logistic": "sigmoid"}
SKLEARN_ACTIVATIONS = {"sigmoid": "logistic"}


def _is_given(value: object) -> bool:
    return not (isinstance(value, str) and value == AUTO)


def _given_or(value: Any, default: Any = None) -> Any:
    return value if _is_given(value) else default


def _constraints(original: Any) -> dict[str, list[Any]]:
    """scikit-learn's own limits, with "auto" wherever it is the default, and any activation."""
    limits = dict(original._parameter_constraints)
    for name in """hidden_layer_sizes solver alpha learning_rate learning_rate_init max_iter tol
        early_stopping beta_2 n_iter_no_change""".split():
        limits[name] = [*limits[name], StrOptions({AUTO})]
    return limits | {"activation": [str], "options": [Mapping, None]}


@dataclass(repr=False, eq=False, kw_only=True)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    _parameter_constraints: ClassVar[dict[str, list[Any]]]

    solver: str = AUTO
    alpha: float | str = AUTO
    batch_size: int | str = AUTO
    learning_rate: str = AUTO
    learning_rate_init: float | str = AUTO
    power_t: float = 0.5
    max_iter: int | str = AUTO
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = None
    tol: float | str = AUTO
    verbose: bool | int = False
    warm_start: bool = False
    momentum: float = 0.9
    nesterovs_momentum: bool = True
    early_stopping: bool | str = AUTO
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float | str = AUTO
    epsilon: float = 1e-8
    n_iter_no_change: float | str = AUTO
    max_fun: int = 15000
    options: Mapping[str, object] | None = None

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Trains a new network or, under `warm_start`, the present one further."""
        is_new = not (self.warm_start and hasattr(self, "model_"))
        x, y, weights = self._prepare(X, y, sample_weight, is_new, None)
        monitor = _Monitor(self)
        if self._stops_on_score():
            x, y, weights = monitor.hold_out(x, y, weights)
        options = self._start(x, weights, is_new)
        try:
            self.model_._fit(
                self._dataset(x, y, weights),
                option_texts(options),
                monitor.callback(options, len(x)),
            )
        except KeyboardInterrupt:
            if not self.model_._network.exists:
                raise
            warnings.warn("Training interrupted by user.", stacklevel=2)
        except FloatingPointError as error:
            raise ValueError(f"Solver produced non-finite parameter weights: {error}") from error
        if monitor.best_parameters is not None:
            self.model_.parameters = monitor.best_parameters
        if _is_given(self.max_iter) and self.model_.stop_reason == "epoch_limit":
            message = f"Maximum iterations ({self.max_iter}) reached before convergence."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self._record(x, self.model_.history["loss"])

    def _partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, classes: ArrayLike | None
    ) -> Self:
        if self._stops_on_score():
            raise ValueError("partial_fit does not support early_stopping=True")
        is_new = not hasattr(self, "model_")
        x, answers, weights = self._prepare(
            X, y, sample_weight, is_new, [] if classes is None else classes
        )
        options = self._start(x, weights, is_new)
        if is_new and len(x) >= 256:  # From fewer rows, the steps gather the scaling as they go.
            self.model_._fit_scaling(self._dataset(x, answers, weights))
        if self.solver == "sgd" and self.learning_rate == "invscaling":
            options["lr"] = self._inverse_rate(options, self.t_)
        self.model_.set_options(**{name: options.get(name) for name in ("lr", "l2")})
        if self.shuffle:
            order = self._random.permutation(len(x))
            x, answers, weights = (
                x[order],
                answers[order],
                None if weights is None else weights[order],
            )
        total = 0.0
        for rows in gen_batches(len(x), _given_or(self.batch_size, 200)):
            part = None if weights is None else weights[rows]
            if part is None or part.any():
                part = None if part is None else part / part.mean()
                total += self.model_._step(self._dataset(x[rows], answers[rows], part)) * len(
                    x[rows]
                )
        return self._record(x, np.array([total / len(x)]))

    def _prepare(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        is_new: bool,
        classes: ArrayLike | None,
    ) -> tuple[Array, Array, Array | None]:
        """Checks everything, and encodes `y`. `classes` is None except in `partial_fit`."""
        self._validate_params()
        x, y = validate_data(
            self,
            X,
            y,
            accept_sparse=["csr", "csc"],
            multi_output=True,
            y_numeric=isinstance(self, RegressorMixin),
            dtype=(np.float64, np.float32),
            reset=is_new,
        )
        if np.shape(y)[1:] == (1,):
            y = column_or_1d(y, warn=True)
        weights = None if sample_weight is None else _check_sample_weight(sample_weight, x)
        return _dense(x), self._encode(_dense(y), is_new, classes), weights

    def _start(self, x: Array, weights: Array | None, is_new: bool) -> dict[str, Any]:
        """Readies `model_`, and returns the options of this run."""
        options = self._run_options(len(x), 1.0 if weights is None else weights.mean())
        if is_new:
            self._random = check_random_state(self.random_state)
            is_number = isinstance(self.random_state, Integral)
            seed = self.random_state if is_number else self._random.randint(2**31 - 1)
            task, classes = self._task()
            self.model_ = Model(**task | {"seed": seed} | self._network_options() | options)
            columns = [
                (name, list[str](), False) for name in getattr(self, "feature_names_in_", [])
            ]
            self._names: Names = (columns, [], classes)
            self.loss_curve_: list[float] = []
            self.t_ = 0
            self.validation_scores_: list[float] | None = [] if self._stops_on_score() else None
            self.best_validation_score_: float | None = None
        else:
            self._adopt_edited_coefs()
        return options

    def _dataset(self, x: Array, y: Array, weights: Array | None) -> _core.Dataset:
        """Rows with the names of the columns and classes, which the saved model then has."""
        classes = len(self._names[2])
        y = y.astype(np.int32) if classes else matrix(y, "y")
        weights = None if weights is None else packed(weights, "sample_weight")
        return _core.Dataset(matrix(x, "X"), y, classes, weights, None, self._names)

    def _network_options(self) -> dict[str, Any]:
        sizes, activation = _given_or(self.hidden_layer_sizes), _given_or(self.activation)
        options = {"hidden": sizes, "activation": ACTIVATIONS.get(activation, activation)}
        # libmlp's own choice may be a transform, which coefs_ could not express.
        scale = "none" if self._depends_on_units() else "standard"
        is_linear = getattr(self, "loss", None) == "squared_error"
        return options | {"scale": scale, "target_scale": scale if is_linear else "none"}

    def _depends_on_units(self) -> bool:
        """Whether scaling the data, or another batch, would change what a given parameter means."""
        rate = self.learning_rate_init if self.solver == "sgd" else AUTO
        return any(map(_is_given, (self.alpha, self.tol, rate)))

    def _run_options(self, rows: int, mean_weight: float) -> dict[str, Any]:
        """scikit-learn's parameters as libmlp's options. None leaves an option to libmlp."""
        factor = self._gradient_factor()
        options = {
            "optimizer": _given_or(self.solver),
            "batch": _given_or(self.batch_size, 200 if self._depends_on_units() else None),
            "epochs": _given_or(self.max_iter),
            "lr": _given_or(self.learning_rate_init),
            "order": None if self.shuffle else "sequential",
        }
        if self.solver == "sgd":
            options |= {
                "momentum": self.momentum,
                "nesterov": self.nesterovs_momentum and self.momentum > 0,
            }
            options["lr"] = options["lr"] and options["lr"] * factor
        elif self.solver == "lbfgs":
            options |= {"batch": None, "lr": None, "order": None, "validation": 0}
            options["epochs"] = min(_given_or(self.max_iter, 200), self.max_fun)
            options["min_improvement"] = _given_or(self.tol)
        else:
            options["beta2"] = _given_or(self.beta_2)
            options["beta1"] = self.beta_1 if self.beta_1 != _Estimator.beta_1 else None
            options["epsilon"] = (
                self.epsilon / factor if self.epsilon != _Estimator.epsilon else None
            )
        if self.solver != "lbfgs" and _is_given(self.learning_rate):
            options["schedule"] = "constant"  # _Monitor follows the other schedules.
        if self._has_own_stopping() or (_is_given(self.early_stopping) and not self.early_stopping):
            options |= {"validation": 0, "patience": 0}
        if isinstance(self.alpha, Real):
            batch = min(rows, options["batch"] or rows)
            options["l2"] = float(self.alpha) / (batch * mean_weight * factor)
            options["weight_decay"] = 0
        return options | dict(self.options or {})

    def _stops_on_score(self) -> bool:
        return self.solver != "lbfgs" and bool(_given_or(self.early_stopping))

    def _has_own_stopping(self) -> bool:
        """Whether scikit-learn's rule for stopping applies, in place of libmlp's."""
        asked = _is_given(self.tol) or _is_given(self.n_iter_no_change)
        adapts = self.solver == "sgd" and self.learning_rate in ("adaptive", "invscaling")
        return self.solver != "lbfgs" and (asked or adapts or self._stops_on_score())

    def _inverse_rate(self, options: dict[str, Any], samples: int) -> float:
        first = options["lr"] or 0.001 * self._gradient_factor()
        return float(first / (samples + 1) ** self.power_t)

    def _record(self, x: Array, losses: Array) -> Self:
        """Sets the fitted attributes. The search for defaults may have changed the shape."""
        model = self.model_
        self.n_iter_ = len(losses)
        self.t_ += len(losses) * len(x)
        self.loss_curve_ += self._sklearn_loss(losses).tolist()
        self.loss_ = self.loss_curve_[-1] if self.loss_curve_ else np.nan
        self.best_loss_ = None if self._stops_on_score() else min(self.loss_curve_, default=np.inf)
        activations = [SKLEARN_ACTIVATIONS.get(name, name) for name in model.activations]
        self.n_layers_ = len(activations) + 1
        self.activations_ = activations[:-1]
        self.out_activation_ = activations[-1]
        # Rows in float64 are predicted in float64, so that coefs_ gives the same digits.
        is_wider = x.dtype == np.float64 and model._network.option("precision") != "float64"
        self._predictor = model.copy().set_precision("float64") if is_wider else model
        self._publish_coefs(x.dtype)
        return self

    def _publish_coefs(self, dtype: np.dtype[Any]) -> None:
        """coefs_ and intercepts_ act on the user's units, so the scaling is folded into them."""
        self._published = []
        if not self.model_._network.is_plain:
            self.__dict__.pop("coefs_", None)
            self.__dict__.pop("intercepts_", None)
            return
        layers = self.model_.weights
        coefs, intercepts = [weight.T for weight, _ in layers], [bias for _, bias in layers]
        offset, scale = self.model_.scaling("inputs")
        coefs[0] = coefs[0] / scale[:, None]
        intercepts[0] = intercepts[0] - offset @ coefs[0]
        offset, scale = self.model_.scaling("outputs")
        coefs[-1], intercepts[-1] = coefs[-1] * scale, intercepts[-1] * scale + offset
        self.coefs_ = [array.astype(dtype, order="C") for array in coefs]
        self.intercepts_ = [array.astype(dtype) for array in intercepts]
        self._published = [array.copy() for array in self.coefs_ + self.intercepts_]

    def _adopt_edited_coefs(self) -> None:
        """As in scikit-learn, assigning to coefs_ or intercepts_ changes the network."""
        present = [*self.coefs_, *self.intercepts_] if self._published else []
        if len(present) == len(self._published) and all(
            map(np.array_equal, present, self._published)
        ):
            return
        for model in {self.model_, self._predictor}:
            model.weights = zip(map(np.transpose, self.coefs_), self.intercepts_, strict=True)
            model.set_scaling("inputs", np.zeros(model.inputs), np.ones(model.inputs))
            if isinstance(self, RegressorMixin):
                model.set_scaling("outputs", np.zeros(model.outputs), np.ones(model.outputs))
        self._published = [np.array(array) for array in present]

    def _outputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        x = validate_data(self, X, accept_sparse=["csr", "csc"], reset=False)
        self._adopt_edited_coefs()
        return self._predictor.predict(_dense(x), int(str((self.options or {}).get("threads", 0))))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_predictor")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _dense(array: Any) -> Any:
    return array.toarray() if issparse(array) else array


class _Monitor:
    """scikit-learn's rules for stopping and for the learning rate, as an epoch callback."""

    def __init__(self, estimator: _Estimator) -> None:
        self.estimator = estimator
        self.patience = _given_or(estimator.n_iter_no_change, 10)
        self.held_out: tuple[Array, Array, Array | None] | None = None
        self.best_parameters: Array | None = None
        self.best = -np.inf  # the validation score, or minus the loss
        self.stale_epochs = 0
        self.rows = 0

    def hold_out(
        self, x: Array, y: Array, weights: Array | None
    ) -> tuple[Array, Array, Array | None]:
        estimator = self.estimator
        is_stratified = isinstance(estimator, ClassifierMixin) and estimator.n_outputs_ == 1
        kept, held = train_test_split(
            np.arange(len(x)),
            test_size=estimator.validation_fraction,
            random_state=estimator.random_state,
            stratify=y if is_stratified else None,
        )
        if len(held) < 2:
            raise ValueError("The validation set is too small. Increase 'validation_fraction'.")
        self.held_out = x[held], y[held], None if weights is None else weights[held]
        return x[kept], y[kept], None if weights is None else weights[kept]

    def callback(
        self, options: dict[str, Any], rows: int
    ) -> Callable[[int, float, float], bool] | None:
        """None if there is nothing to do: a call for each epoch would slow a small fit."""
        self.options, self.rows = options, rows
        estimator = self.estimator
        self.schedule = estimator.learning_rate if estimator.solver == "sgd" else "constant"
        can_stop = estimator._has_own_stopping() and self.patience < (options["epochs"] or np.inf)
        is_needed = can_stop or self.held_out or self.schedule == "invscaling" or estimator.verbose
        return self.on_epoch if is_needed else None

    def on_epoch(self, epoch: int, loss: float, _: float) -> bool:
        estimator, model = self.estimator, self.estimator.model_
        score = -float(estimator._sklearn_loss(np.array(loss)))
        if estimator.verbose:
            print(f"Iteration {epoch}, loss = {-score:.8f}")
        if self.held_out:
            x, y, weights = self.held_out
            score = estimator._score(model.predict(x), y, weights)
            estimator.validation_scores_ = [*(estimator.validation_scores_ or []), score]
            if estimator.verbose:
                print(f"Validation score: {score:f}")
            if score > self.best:
                estimator.best_validation_score_, self.best_parameters = score, model.parameters
        is_stale = score < self.best + _given_or(estimator.tol, 1e-4)
        self.stale_epochs = self.stale_epochs + 1 if is_stale else 0
        self.best = max(self.best, score)
        if self.schedule == "invscaling":
            model.set_options(
                lr=estimator._inverse_rate(self.options, estimator.t_ + epoch * self.rows)
            )
        if self.stale_epochs <= self.patience or not estimator._has_own_stopping():
            return False
        rate = model.history["learning_rate"][-1]
        if self.schedule != "adaptive" or rate <= 1e-6 * estimator._gradient_factor():
            return True
        model.set_options(lr=rate / 5)
        self.stale_epochs = 0
        return False


def _takes_steps(estimator: _Estimator) -> bool:
    return estimator.solver != "lbfgs"


@dataclass(repr=False, eq=False)
class MLPClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """scikit-learn's MLPClassifier, with its parameters and fitted attributes.

    A parameter left at "auto" is chosen by libmlp. `options` takes any of libmlp's own, such as
    {"dropout": 0.1}, and `model_` is the trained `libmlp.Model`, which a solver can load.
    """

    _parameter_constraints = _constraints(neural_network.MLPClassifier)

    hidden_layer_sizes: Sequence[int] | int | str = AUTO
    activation: str = AUTO

    @available_if(_takes_steps)  # type: ignore[untyped-decorator]
    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        classes: ArrayLike | None = None,
    ) -> Self:
        """Trains for one pass over these rows. The first call needs all `classes`."""
        if classes is None and not hasattr(self, "model_"):
            raise ValueError("classes must be passed on the first call to partial_fit.")
        return self._partial_fit(X, y, sample_weight, classes)

    def predict(self, X: ArrayLike) -> Array:
        """The likeliest class of each row, or each row's labels."""
        outputs = self._outputs(X)
        return (
            self._decide(outputs).astype(int)
            if self._is_multilabel
            else self.classes_[self._decide(outputs)]
        )

    def predict_proba(self, X: ArrayLike) -> Array:
        """The probability of each of `classes_`."""
        outputs = self._outputs(X)
        return np.hstack([1 - outputs, outputs]) if self.n_outputs_ == 1 else outputs

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """The logarithm of `predict_proba`."""
        return np.asarray(np.log(self.predict_proba(X)))

    def _decide(self, outputs: Array) -> Array:
        if self._is_multilabel:
            return outputs > 0.5
        if self.n_outputs_ > 1:
            return np.asarray(outputs.argmax(axis=1))
        return (outputs[:, 0] > 0.5) * (len(self.classes_) - 1)

    def _encode(self, y: Array, is_new: bool, classes: Any) -> Array:
        """Each row's index into classes_, or a multilabel matrix."""
        kind = type_of_target(y, input_name="y", raise_unknown=True)
        if kind not in ("binary", "multiclass", "multilabel-indicator"):
            raise ValueError(f"Unknown label type: {kind}. A classifier needs classes.")
        present = np.arange(y.shape[1]) if y.ndim == 2 else np.unique(y)
        given = np.unique(classes) if classes is not None and len(classes) > 0 else None
        if is_new:
            self._is_multilabel = y.ndim == 2
            self.classes_: Array = present if given is None or self._is_multilabel else given
            is_binary = len(self.classes_) <= 2 and not self._is_multilabel
            self.n_outputs_ = 1 if is_binary else len(self.classes_)
        elif given is not None and not np.array_equal(given, self.classes_):
            raise ValueError(f"`classes` must stay {self.classes_}, not become {given}")
        if classes is None and set(present) != set(self.classes_):
            raise ValueError(f"warm_start needs the same classes: {self.classes_}, not {present}")
        if not set(present) <= set(self.classes_):
            raise ValueError(f"`y` has classes not in `self.classes_`: {present}")
        if self._is_multilabel:
            return y.astype(np.float32)
        return np.searchsorted(self.classes_, y)

    def _task(self) -> tuple[dict[str, Any], list[str]]:
        if self._is_multilabel:
            return {"task": "multilabel"}, []
        names = list(map(label_text, self.classes_))
        if len(names) == 1:
            names.append(f"not {names[0]}")
        return {"task": "binary" if len(names) == 2 else "multiclass"}, names

    def _score(self, outputs: Array, y: Array, weights: Array | None) -> float:
        return float(accuracy_score(y, self._decide(outputs), sample_weight=weights))

    def _gradient_factor(self) -> float:
        """scikit-learn sums the labels' losses, where libmlp takes their mean."""
        return self.n_outputs_ if self._is_multilabel else 1

    def _sklearn_loss(self, losses: Array) -> Array:
        return losses * self._gradient_factor()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


@dataclass(repr=False, eq=False)
class MLPRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """scikit-learn's MLPRegressor, with its parameters and fitted attributes.

    A parameter left at "auto" is chosen by libmlp. `options` takes any of libmlp's own, such as
    {"dropout": 0.1}, and `model_` is the trained `libmlp.Model`, which a solver can load.
    """

    _parameter_constraints = _constraints(neural_network.MLPRegressor)

    loss: str = "squared_error"
    hidden_layer_sizes: Sequence[int] | int | str = AUTO
    activation: str = AUTO

    @available_if(_takes_steps)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Trains for one pass over these rows."""
        return self._partial_fit(X, y, sample_weight, None)

    def predict(self, X: ArrayLike) -> Array:
        """The targets of each row: a vector if there is one."""
        outputs = self._outputs(X)
        return outputs[:, 0] if self.n_outputs_ == 1 else outputs

    def _encode(self, y: Array, is_new: bool, classes: Any) -> Array:
        y = y.reshape(len(y), -1)
        if is_new:
            self.n_outputs_ = y.shape[1]
        # libmlp leaves out the part of the Poisson deviance that no prediction changes.
        self._loss_offset = (xlogy(y, y) - y).mean(0).sum() if self.loss == "poisson" else 0
        return y

    def _task(self) -> tuple[dict[str, Any], list[str]]:
        return {"task": "regression", "loss": "poisson" if self.loss == "poisson" else None}, []

    def _score(self, outputs: Array, y: Array, weights: Array | None) -> float:
        return float(r2_score(y, outputs, sample_weight=weights))

    def _gradient_factor(self) -> float:
        """scikit-learn descends half the squared error summed over outputs, and libmlp its mean."""
        return self.n_outputs_ if self.loss == "poisson" else self.n_outputs_ / 2

    def _sklearn_loss(self, losses: Array) -> Array:
        if self.loss == "poisson":
            return losses * self.n_outputs_ + self._loss_offset
        return losses * float(np.mean(self.model_.scaling("outputs")[1] ** 2)) / 2
