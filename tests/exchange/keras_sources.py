"""Models from Keras 2 or 3, each saved with what it predicts. Run alone, it makes the fixtures."""

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
from case import Case, rows
from keras import layers

ACTIVATIONS = ("relu", "elu", "selu", "sigmoid", "tanh", "gelu", "swish", "softplus", "linear")
PREFIX = f"keras{keras.__version__[0]}"


def stack(activations: list[Any], width: int) -> Any:
    hidden = [
        layers.Dense(width, name, kernel_initializer="orthogonal", bias_initializer="he_normal")
        for name in activations
    ]
    model = keras.Sequential([keras.Input((6,)), *hidden, layers.Dense(3)])
    model.compile(loss=keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


def normalised(width: int) -> Any:
    """A functional model with a nested one, and with everything that an import folds away."""
    normalisation = layers.Normalization()
    normalisation.adapt(rows(50, 6).reshape(-1, 2, 3) * 2 + 1)
    inner = keras.Sequential(
        [
            keras.Input((width,)),
            layers.BatchNormalization(scale=False),
            layers.Dense(width, layers.LeakyReLU(0.1)),
            layers.ELU(0.5),
        ]
    )
    start = x = keras.Input((2, 3))
    for layer in [
        layers.Rescaling(2.0, 1.0),
        normalisation,
        layers.Flatten(),
        layers.Dense(width, use_bias=False, name="dense_9"),
        layers.BatchNormalization(),
        layers.ReLU(negative_slope=0.25),
        layers.Dropout(0.2),
        inner,
        layers.Dense(2, name="dense"),
        layers.Activation("sigmoid"),
        layers.Normalization(mean=[1.0, -2.0], variance=[4.0, 9.0], invert=True),
    ]:
        x = layer(x)
    model = keras.Model(start, x)
    model.compile("adam", "mae")
    model.fit(rows(64, 6).reshape(-1, 2, 3), rows(64, 2), batch_size=8, epochs=4, verbose=0)
    return model


def graph(width: int, dtype: str) -> Any:
    """Two inputs and two heads, with a residual block, a gate, a shared layer and an input skip."""
    keras.config.set_dtype_policy(dtype)
    keras.config.set_floatx(dtype)

    def dense(units: int, activation: str | None = None, name: str | None = None) -> Any:
        return layers.Dense(units, activation, bias_initializer="he_normal", name=name)

    state, forcing = keras.Input((4,), dtype=dtype), keras.Input((2,), dtype=dtype)
    norm = layers.LayerNormalization(gamma_initializer="he_normal", beta_initializer="he_normal")
    shared = dense(width, "softsign")
    x = dense(width, "mish")(layers.Concatenate()([state, keras.ops.log(forcing + 9)]))
    x = layers.Add()([x, dense(width)(shared(norm(x)))])
    x = layers.Multiply()([dense(width, "sigmoid")(x), layers.ReLU(max_value=0.5)(x)])
    x = layers.ReLU(max_value=float("inf"))(x - 0.1)
    x = layers.Average()([x, shared(x), keras.ops.sin(3 * x)])
    flux = layers.Subtract(name="flux")([dense(2)(x), state[:, 1:3]])
    model = keras.Model([state, forcing], [flux, dense(1, "softplus", "rate")(x)])
    model.compile(loss=keras.losses.Huber(delta=5))
    keras.config.set_dtype_policy("float32")
    keras.config.set_floatx("float32")
    return model


def cases(stem: Path, model: Any, count: int) -> Iterator[Case]:
    x = rows(count, 6)
    if len(model.inputs) > 1:
        x = x.astype(model.inputs[0].dtype)
        y = np.hstack(model.predict(np.hsplit(x, [4]), verbose=0))
    else:
        y = model.predict(x.reshape(-1, *model.input_shape[1:]), verbose=0)
    for suffix in (".h5", ".keras"):
        model.save(str(stem.with_suffix(suffix)))
        yield Case(stem.with_suffix(suffix), x, y)


def deflate(path: Path) -> None:
    """Keras stores its archives unpacked, and they are mostly empty space."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def make_fixtures(folder: Path) -> None:
    keras.utils.set_random_seed(0)
    stacked = list(cases(folder / f"{PREFIX}_stack", stack(list(ACTIVATIONS), 4), 4))
    stacked.pop(0).path.unlink()
    for case in [*stacked, *cases(folder / f"{PREFIX}_normalised", normalised(4), 4)]:
        case.write()
    if PREFIX != "keras2":  # which has no keras.ops
        as_h5, as_zip = cases(folder / f"{PREFIX}_graph", graph(4, "float32"), 4)
        as_h5.path.unlink()
        as_zip.write()
    x = keras.Input((6,))
    others = {
        "skip": layers.Dense(2)(layers.Add()([x, layers.Dense(6, "relu")(x)])),
        "refused_convolution": layers.Conv1D(2, 3)(layers.Reshape((6, 1))(x)),
        "refused_sampling": layers.Dense(2)(layers.Dropout(0.5)(x, training=True)),
    }
    for name, y in others.items():
        keras.Model(x, y).save(str(folder / f"{PREFIX}_{name}.keras"))
    for path in folder.glob(f"{PREFIX}_*.keras"):
        deflate(path)


if __name__ == "__main__":
    make_fixtures(Path(sys.argv[1]))
