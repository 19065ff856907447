"""Models from Keras 2 or 3, each saved with what it predicts. Run alone, it makes the fixtures."""

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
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


def cases(stem: Path, model: Any, count: int) -> Iterator[Case]:
    x = rows(count, 6)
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
    x = keras.Input((6,))
    refused = {
        "skip": layers.Dense(2)(layers.Add()([x, layers.Dense(6, "relu")(x)])),
        "convolution": layers.Conv1D(2, 3)(layers.Reshape((6, 1))(x)),
        "capped": layers.ReLU(max_value=6)(layers.Dense(2)(x)),
        "sampling": layers.Dense(2)(layers.Dropout(0.5)(x, training=True)),
    }
    for name, y in refused.items():
        keras.Model(x, y).save(str(folder / f"{PREFIX}_refused_{name}.keras"))
    for path in folder.glob(f"{PREFIX}_*.keras"):
        deflate(path)


if __name__ == "__main__":
    make_fixtures(Path(sys.argv[1]))
