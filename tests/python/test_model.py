"""libmlp.Model against NumPy, and with every kind of array."""

import copy
import gc
import os
import pickle
import signal
import threading
import time
import tracemalloc

import libmlp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
Y = np.c_[np.sin(X[:, 0]) * X[:, 1], 100 + 10 * X[:, 2]]
SMALL = {"hidden": [16], "activation": "tanh", "epochs": 30, "validation": 0, "effort": 0}


@pytest.fixture(scope="module")
def trained():
    return libmlp.Model(**SMALL, precision="float64").fit(X, Y)


@pytest.fixture
def model(trained):
    return trained.copy()


def by_numpy(model, x):
    (w0, b0), (w1, b1) = model.weights
    (offset, scale), (y_offset, y_scale) = model.scaling("inputs"), model.scaling("outputs")
    return (np.tanh((x - offset) / scale @ w0.T + b0) @ w1.T + b1) * y_scale + y_offset


def differences(function, x, h=1e-5):
    steps = h * np.eye(x.shape[-1])
    return np.stack([function(x + step) - function(x - step) for step in steps], -1) / (2 * h)


def test_options_come_from_the_table(model):
    assert libmlp.options()["lr"].default == "auto"
    assert model.options.keys() == libmlp.options().keys()
    assert (model.options["hidden"], model.activations) == ("16", ["tanh", "identity"])
    assert len(model.history["loss"]) == model.best_epoch == 30
    assert libmlp.Model(3, 1, hidden=[], drop_last=True).options["drop_last"] == "true"
    with pytest.raises(ValueError, match="colour"):
        libmlp.Model(colour=1)
    with pytest.raises(RuntimeError, match="no network yet"):
        libmlp.Model().predict(X)


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "x",
    [X, X[0], X[:0], X[::2], X[::-1], X[:, ::-1], X[:, 0][:3], np.asfortranarray(X), X.tolist(),
     np.c_[X, X][:, :3], np.broadcast_to(X[0], (5, 3)), unaligned(X), X.astype(">f8"), X > 0,
     X.astype(np.float16), X.astype(np.float32), (X > 0).astype(np.uint8), X.astype(int),
     X.astype(object), np.ma.array(X), pd.DataFrame(X)],
)  # fmt: skip
def test_any_layout_and_type(model, x):
    plain = np.array(x, float)
    assert_allclose(model.predict(x), by_numpy(model, plain), rtol=1e-6, atol=1e-6)
    assert_allclose(model.jacobian(x), model.jacobian(plain), rtol=1e-6, atol=1e-6)
    if plain.ndim == 2 and len(plain):
        y = np.broadcast_to([1.0, 2.0], (len(plain), 2))
        assert_allclose(model.copy().step(x, y), model.step(plain, y.copy()))


@pytest.mark.parametrize(
    "x", [X[:, :2], X[None], 1.0, None, "text", X.astype(str), X + 1j, [[1, 2, 3], [4]], [],
          np.zeros((2, 3), "M8[s]")],
)  # fmt: skip
def test_bad_arrays_raise(model, x):
    for call in (
        model.predict,
        model.hessian,
        lambda x: model.jvp(x, X),
        lambda x: model.fit(x, Y),
    ):
        with pytest.raises((TypeError, ValueError)):
            call(x)


def test_errors_name_their_cause(model, tmp_path):
    x = X.copy()
    x[7, 1] = np.nan
    fresh = libmlp.Model(**SMALL)
    with pytest.raises(ValueError, match="row 7"):
        fresh.fit(x, Y)
    assert fresh.fit(X[:, :2], Y).inputs == 2
    with pytest.raises(ValueError, match="y has 10 rows, but x has 200"):
        model.fit(X, Y[:10])
    with pytest.raises(ValueError, match=r"derivatives has the shape \(200, 3, 2\)"):
        model.fit(X, Y, derivatives=np.zeros((200, 3, 2)))
    with pytest.raises(ValueError, match="sample_weight"):
        model.fit(X, Y, sample_weight=[1, 2])
    with pytest.raises(FloatingPointError):
        libmlp.Model(hidden=[8], optimizer="sgd", lr=1e6, effort=0).fit(X, Y)
    with pytest.raises(FileNotFoundError):
        libmlp.load(tmp_path / "absent.h5")
    with pytest.raises(OSError, match="folder"):
        model.save(tmp_path / "folder" / "model.h5")
    for gap in (x, np.ma.masked_array(X, np.isnan(x))):
        with pytest.warns(RuntimeWarning):
            assert_array_equal(np.isnan(model.predict(gap)).any(1), np.arange(200) == 7)


def test_arrays_are_neither_copied_nor_kept():
    wide = rng.normal(size=(20000, 60)).astype(np.float32)
    x, y = wide[:, :50], wide[:, 50:51]
    x.flags.writeable = False
    model = libmlp.Model(hidden=[4], epochs=1, effort=0)
    tracemalloc.start()
    before = model.fit(x, y).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10
    rows = x[:100].copy()
    del wide, x, y
    gc.collect()
    assert_allclose(model.predict(rows), before[:100], atol=1e-6)


def test_derivatives(model):
    x, v = X[:5], X[5:10]
    y, jacobian, hessian = model.derivatives(x)
    assert_allclose(y, by_numpy(model, x), atol=1e-11)
    assert_allclose(jacobian, differences(lambda x: by_numpy(model, x), x), atol=1e-7)
    assert_allclose(hessian, differences(model.jacobian, x), atol=1e-7)
    assert_allclose(model.hessian(x[1]), hessian[1], atol=1e-12)
    assert_allclose(model.jvp(x, v), np.einsum("roi,ri->ro", jacobian, v))
    assert_allclose(model.vjp(x[0], v[0, :2]), v[0, :2] @ jacobian[0])
    single = model.hvp(x.astype(np.float32), v.astype(np.float32))
    assert_allclose(single, np.einsum("roij,rj->roi", hessian, v), atol=1e-5)
    assert_array_equal(model.find_extrapolation([X[0], [0, 99, 0]]), [-1, 1])


def test_derivative_targets_improve_the_gradient():
    x, y = X[:30], np.sin(X[:30]).sum(1)
    errors = []
    for slopes in (None, np.cos(x)):
        model = libmlp.Model(**SMALL | {"epochs": 500, "lr": 0.01}).fit(x, y, derivatives=slopes)
        errors.append(model.evaluate(x, y, derivatives=np.cos(x))["derivative_rmse"])
    assert errors[1] < errors[0] / 2


def test_own_loss(model):
    x, dy, djacobian = X[:5], Y[:5] / 100, rng.normal(size=(5, 2, 3))
    probe = model.copy()

    def loss(parameters):
        probe.parameters = parameters
        return (dy * probe.predict(x)).sum() + (djacobian * probe.jacobian(x)).sum()

    model.accumulate(x, dy)
    model.accumulate(x, djacobian=djacobian)
    gradient, before = model.take_gradient(), model.parameters
    assert_allclose(gradient, differences(loss, before), atol=1e-6)
    model.set_options(optimizer="sgd", lr=0.5)
    model.accumulate(x, dy, djacobian)
    model.apply_gradient()
    assert_allclose(model.parameters, before - gradient / 2, atol=1e-10)


def test_steps():
    model = libmlp.Model(3, 3, hidden=[], task="multiclass", optimizer="sgd", lr=0.5, scale="none")
    labels = np.where(X[:, 0] > 0, 2, 1)  # A batch need not have every class.
    (loss, gradient), before = model.gradient(X, labels), model.parameters
    assert_allclose(loss, -np.log(model.predict(X)[np.arange(200), labels]).mean(), rtol=1e-5)
    assert_allclose(model.step(X, labels), loss, rtol=1e-5)
    assert_allclose(model.parameters, before - gradient / 2, atol=1e-6)


def test_ensemble(model):
    other = libmlp.Model(3, 2, **SMALL, precision="float64")
    for side in ("inputs", "outputs"):
        other.set_scaling(side, *model.scaling(side))
    y, spread = libmlp.Model.ensemble([model, other]).predict_spread(X)
    both = [model.predict(X), other.predict(X)]
    assert_allclose([y, spread], [np.mean(both, 0), np.std(both, 0)], atol=1e-9)


def test_frames_keep_names_and_categories(tmp_path):
    frame = pd.DataFrame({
        "size": np.where(np.arange(200) == 3, np.nan, X[:, 0]),
        "colour": np.where(X[:, 1] > 0, "red", "grün"),
        "grade": pd.Categorical(np.where(X[:, 2] > 0, 7, 5), categories=[7, 5]),
    })  # fmt: skip
    labels = pd.Series(np.where((X[:, 1] > 0) & (X[:, 2] > 0), "yes", "no"), name="both")
    libmlp.Model(**SMALL).fit(frame, labels).save(tmp_path / "frame.h5")
    model = libmlp.load(tmp_path / "frame.h5")
    assert (model.columns, model.targets) == (["size", "colour", "grade"], ["both"])
    assert model.categories == {"colour": ["grün", "red"], "grade": ["7", "5"]}
    shuffled = frame[["grade", "colour", "size"]].astype({"grade": float})
    assert_array_equal(model.predict_classes(shuffled.assign(day=pd.Timestamp(0))), labels)
    assert model.predict_classes(shuffled.iloc[5]) == labels[5]
    assert model.evaluate(shuffled, labels)["accuracy"] == 1
    indices = np.c_[frame["size"], X[:, 1] > 0, X[:, 2] <= 0]
    assert_array_equal(model.predict(indices), model.predict(frame))
    with pytest.raises(ValueError, match="no column 'colour'"):
        model.predict(frame.drop(columns="colour"))
    with pytest.raises(ValueError, match="no label in row 1"):
        model.fit(frame[:3], ["yes", None, "no"])


def test_labels_come_back_as_given():
    labels = np.array([3, 10, 200])[np.digitize(X[:, 0], [-0.5, 0.5])]
    model = libmlp.Model(**SMALL, task="classification").fit(X, labels)
    assert (model.predict_classes(X) == labels).mean() > 0.9


def test_copies_and_resume(model):
    for twin in (pickle.loads(pickle.dumps(model)), copy.copy(model), copy.deepcopy(model)):
        assert_array_equal(twin.predict(X), model.predict(X))
        twin.weights = [(0 * weight, bias) for weight, bias in twin.weights]
        assert twin.predict(X).std(0).max() < 1e-9 < model.predict(X).std(0).min()
    stopped = pickle.loads(pickle.dumps(libmlp.Model(**SMALL, precision="float64")))
    stopped.fit(X, Y, callback=lambda epoch, loss, validation_loss: epoch == 10)
    assert (stopped.stop_reason, len(stopped.history["loss"])) == ("stopped", 10)
    assert_array_equal(stopped.fit(X, Y, resume=True).parameters, model.parameters)


def test_callbacks(model):
    def slow_down(epoch, loss, validation_loss):
        assert_allclose(model.predict(X), by_numpy(model, X), atol=1e-10)
        assert np.isfinite(validation_loss)
        model.set_options(lr=0.001 / (epoch + 1))

    options = {"epochs": 3, "lr": 0.001, "schedule": "constant"}
    model.fit(X, Y, validation_data=(X[:9], Y[:9]), callback=slow_down, **options)
    assert_allclose(model.history["learning_rate"], 0.001 / np.arange(1, 4))
    with pytest.raises(RuntimeError, match="during a fit"):
        model.fit(X, Y, callback=lambda *_: model.fit(X, Y))


def test_a_long_fit_shares_the_gil_shows_progress_and_stops_on_ctrl_c(model, capsys):
    refusals = []

    def meanwhile():
        while "epoch" not in capsys.readouterr().err:
            time.sleep(0.05)
        try:
            model.predict(X)
        except RuntimeError as error:
            refusals.append(str(error))
        os.kill(os.getpid(), signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=meanwhile, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, Y, epochs=10**7, patience=0, threads=1)
    signal.signal(signal.SIGINT, handler)
    assert refusals == ["another thread is training or changing the model"]
    assert model.stop_reason == "stopped"
    assert model.evaluate(X, Y)["r2"] > 0.9
