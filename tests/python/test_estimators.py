"""The estimators against scikit-learn's own, and inside its tools."""

import inspect

import libmlp
import numpy as np
import pandas as pd
import pytest
from joblib import cpu_count
from libmlp import MLPClassifier, MLPRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neural_network
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 4))
TARGETS = {
    "binary": ("MLPClassifier", np.where(X[:, 0] > 0, "b", "a"), {}),
    "multiclass": ("MLPClassifier", X[:, :3].argmax(1) * 10, {}),
    "multilabel": ("MLPClassifier", (X[:, :3] > 0).astype(int), {}),
    "one target": ("MLPRegressor", np.sin(X).sum(1), {}),
    "three targets": ("MLPRegressor", np.sin(X[:, :3]) * [1, 2, 3], {}),
    "poisson": ("MLPRegressor", rng.poisson(np.exp(X[:, :2] / 2)), {"loss": "poisson"}),
}
NO_TRIALS = {"effort": 0}
REPEATED_ROWS = "Repeating a row changes the batches, and the defaults that follow the row count."


@parametrize_with_checks(
    [MLPClassifier(options=NO_TRIALS), MLPRegressor(options=NO_TRIALS)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": REPEATED_ROWS,
        "check_sample_weight_equivalence_on_sparse_data": REPEATED_ROWS,
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["MLPClassifier", "MLPRegressor"])
def test_parameters_are_scikit_learns(name):
    theirs, ours = (
        inspect.signature(getattr(m, name)).parameters for m in (neural_network, libmlp)
    )
    assert [(p.name, p.kind) for p in ours.values()][:-1] == [
        (p.name, p.kind) for p in theirs.values()
    ]


def from_the_same_weights(task, **parameters):
    """scikit-learn's estimator and libmlp's, ready to go on from equal weights."""
    name, y, own = TARGETS[task]
    common = own | {"hidden_layer_sizes": (6, 5), "activation": "logistic", "alpha": 0.3}
    common |= {"batch_size": 30, "shuffle": False, "warm_start": True, "early_stopping": False}
    theirs = getattr(neural_network, name)(**common | parameters, random_state=0)
    ours = getattr(libmlp, name)(**common | parameters, options={"precision": "float64"})
    for estimator in (theirs, ours):
        epochs = estimator.max_iter
        estimator.set_params(max_iter=1).fit(X, y).set_params(max_iter=epochs)
    ours.coefs_ = [array.copy() for array in theirs.coefs_]
    ours.intercepts_ = [array.copy() for array in theirs.intercepts_]
    theirs.best_loss_ = np.inf
    return theirs, ours, y


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize(
    "solver",
    [{"solver": "adam", "beta_1": 0.8, "beta_2": 0.9}, {"solver": "sgd"},
     {"solver": "sgd", "momentum": 0.0, "learning_rate": "invscaling", "power_t": 0.0}],
)  # fmt: skip
def test_parameters_have_scikit_learns_meanings(task, solver):
    theirs, ours, y = from_the_same_weights(task, learning_rate_init=0.02, max_iter=5, **solver)
    weights = np.tile([1.0, 2.0, 6.0], 40)
    for estimator in (theirs, ours):
        estimator.fit(X, y, sample_weight=weights)
    for a, b in zip(
        theirs.coefs_ + theirs.intercepts_, ours.coefs_ + ours.intercepts_, strict=True
    ):
        assert_allclose(b, a, atol=1e-4)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=1e-4)
    assert_array_equal(ours.predict(X).shape, theirs.predict(X).shape)
    for name in ("n_iter_", "t_", "n_layers_", "n_outputs_", "out_activation_"):
        assert getattr(ours, name) == getattr(theirs, name)


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("schedule", ["constant", "adaptive"])
def test_losses_and_stopping_are_scikit_learns(task, schedule):
    theirs, ours, y = from_the_same_weights(
        task, solver="sgd", momentum=0.0, learning_rate=schedule, learning_rate_init=0.1,
        alpha=0.0, tol=0.01, n_iter_no_change=2, max_iter=300,
    )  # fmt: skip
    assert_allclose(ours.fit(X, y).loss_curve_[1:], theirs.fit(X, y).loss_curve_[1:], rtol=1e-5)
    assert ours.n_iter_ < 300


def test_inverse_scaling():
    ours = MLPRegressor(
        solver="sgd", learning_rate="invscaling", learning_rate_init=0.1, max_iter=3
    )
    rates = ours.fit(X, X[:, :2]).model_.history["learning_rate"]
    assert_allclose(rates, 0.1 / np.sqrt([1, 121, 241]))


@pytest.mark.parametrize("task", TARGETS)
def test_partial_fit_is_scikit_learns(task):
    theirs, ours, y = from_the_same_weights(
        task, solver="sgd", momentum=0.0, learning_rate_init=0.1, max_iter=1
    )
    for estimator in (theirs, ours):
        estimator.set_params(warm_start=False).partial_fit(X[:60], y[:60]).partial_fit(
            X[60:], y[60:]
        )
    assert_allclose(ours.coefs_[0], theirs.coefs_[0], atol=1e-6)


def test_partial_fit_from_single_rows():
    x, y = load_iris(return_X_y=True)
    estimator = MLPClassifier(random_state=0)
    for row in np.tile(rng.permutation(150), 6):
        estimator.partial_fit(x[[row]], y[[row]], classes=[0, 1, 2])
    assert estimator.score(x, y) > 0.85


def test_early_stopping_keeps_the_best_score():
    x, y = load_diabetes(return_X_y=True)
    estimator = MLPRegressor(early_stopping=True, n_iter_no_change=5, max_iter=500, random_state=1)
    scores = estimator.fit(x, y).validation_scores_
    assert len(scores) == estimator.n_iter_ < 500
    held = train_test_split(x, y, test_size=0.1, random_state=1)[1::2]
    assert (
        max(scores)
        == estimator.best_validation_score_
        == pytest.approx(estimator.score(*held), abs=1e-5)
    )


def test_coefs_reproduce_predict():
    x, y = X * [1, 10, 100, 1000] + 50, 300 + 20 * np.sin(X[:, :2])
    estimator = MLPRegressor(random_state=0).fit(x, y)
    activate = {
        "relu": lambda z: np.maximum(z, 0),
        "silu": lambda z: z / (1 + np.exp(-z)),
        "sine": lambda z, frequency=1: np.sin(float(frequency) * z),
    }
    values = x
    for layer, activation in enumerate(estimator.activations_):
        name, *parameter = activation.split(":")
        values = activate[name](
            values @ estimator.coefs_[layer] + estimator.intercepts_[layer], *parameter
        )
    assert_allclose(values @ estimator.coefs_[-1] + estimator.intercepts_[-1], estimator.predict(x))
    assert estimator.score(x, y) > 0.9


def test_the_model_has_the_names():
    frame, y = pd.DataFrame(X, columns=list("abcd")), TARGETS["binary"][1]
    estimator = MLPClassifier(random_state=0).fit(frame, y)
    assert list(estimator.feature_names_in_) == estimator.model_.columns == list("abcd")
    assert_array_equal(
        estimator.model_.predict_classes(frame[list("dcba")]), estimator.predict(frame)
    )
    assert_array_equal(clone(estimator).fit(frame, y).coefs_[0], estimator.coefs_[0])


def test_parallel_searches_do_not_oversubscribe():
    x, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(random_state=0, options=NO_TRIALS))
    grid = {"mlpclassifier__hidden_layer_sizes": [(8,), (16, 16)]}
    assert GridSearchCV(pipeline, grid, cv=3, n_jobs=2).fit(x, y).best_score_ > 0.9

    def threads(*_):
        return int(libmlp.system_info("threads"))

    assert cross_val_score(pipeline, x, y, cv=2, n_jobs=2, scoring=threads).max() <= max(
        1, cpu_count() // 2
    )
