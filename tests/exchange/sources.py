"""Models from PyTorch and scikit-learn, each saved as ONNX with what its source predicts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pandas as pd
import torch
from case import Case, rows
from skl2onnx import to_onnx
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from torch import nn
from torch.nn import functional

TORCH_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "leaky_relu": partial(nn.LeakyReLU, 0.2),
    "elu": partial(nn.ELU, 0.5),
    "sigmoid": nn.Sigmoid,
    "tanh": nn.Tanh,
    "gelu": nn.GELU,
    "gelu_tanh": partial(nn.GELU, "tanh"),
    "silu": nn.SiLU,
    "softplus": nn.Softplus,
    "sharp_softplus": partial(nn.Softplus, 3),
    "selu": nn.SELU,
    "celu": partial(nn.CELU, 2.0),
    "prelu": nn.PReLU,
}
SKLEARN_ACTIVATIONS = ("identity", "logistic", "tanh", "relu")


@dataclass(frozen=True)
class Exporter:
    name: str
    dynamo: bool
    opset: int


EXPORTERS = (
    Exporter("script13", False, 13),
    Exporter("script20", False, 20),
    Exporter("dynamo18", True, 18),
    Exporter("dynamo20", True, 20),
)


class Apply(nn.Module):  # type: ignore[misc, unused-ignore]
    """A layer that calls `function(x, *layers)`."""

    def __init__(self, function: Callable[..., torch.Tensor], *layers: nn.Module) -> None:
        super().__init__()
        self.function = function
        self.layers = nn.ModuleList(layers)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.function(x, *self.layers)


def torch_stack(activations: list[str], width: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for index, name in enumerate(activations):
        linear = nn.Linear(width if index else 6, width)
        nn.init.orthogonal_(linear.weight, gain=1.5)  # so that a deep stack passes its input on
        layers += [linear, TORCH_ACTIVATIONS[name]()]
    return nn.Sequential(*layers, nn.Linear(width, 3))


def torch_normalised(width: int) -> nn.Sequential:
    """Everything that an import folds away, with batch normalisation on both sides of a ReLU."""
    model = nn.Sequential(
        Apply(lambda x: ((x - 0.5) / 2).view(x.size(0), -1)),
        nn.BatchNorm1d(6),
        nn.Linear(6, width, bias=False),
        nn.BatchNorm1d(width),
        nn.ReLU(),
        nn.BatchNorm1d(width),
        nn.Dropout(0.3),
        nn.Linear(width, width),
        nn.Tanh(),
        nn.SiLU(),
        nn.Flatten(),
        nn.Linear(width, 1),
        Apply(lambda y: (y * 3 + 1).unsqueeze(2).squeeze(-1)[:, 0]),
    )
    for layer in model:
        if isinstance(layer, nn.BatchNorm1d):
            nn.init.uniform_(layer.weight, 0.5, 1.5)
            nn.init.normal_(layer.bias)
    for _ in range(20):
        model(torch.randn(32, 2, 3))
    return model


def torch_graphs(width: int) -> dict[str, nn.Module]:
    """Networks of six inputs that are more than a chain. "transformed" takes positive ones."""

    def linear(*sizes: tuple[int, int]) -> list[nn.Module]:
        return [nn.Linear(*size) for size in sizes]

    def residual(x: Any, first: Any, up: Any, down: Any, again: Any, last: Any, *norms: Any) -> Any:
        x = first(x)
        x = x + 0.5 * down(functional.gelu(up(norms[0](x))))
        return last(norms[1](functional.mish(again(x) + x)))

    def gated(x: Any, both: Any, gate: Any, value: Any, last: Any) -> Any:
        x = functional.glu(both(x))
        return last(functional.silu(gate(x)) * value(x))

    def siren(x: Any, first: Any, second: Any, last: Any) -> Any:
        return last(torch.cos(second(torch.sin(30 * first(x / 30)))))

    def heads(x: Any, trunk: Any, mean: Any, spread: Any) -> Any:
        x = functional.softsign(trunk(x))
        return mean(x).clamp(-0.2, 0.3), functional.softplus(spread(x)).squeeze(-1)

    def input_skips(x: Any, first: Any, second: Any, last: Any) -> Any:
        hidden = functional.relu6(8 * first(x[:, ::2])) / 8
        hidden = second(torch.cat([hidden, x], dim=1)) ** 2
        return x[:, 1:3] - last(hidden) * x[:, :1]

    def transformed(x: Any, first: Any, last: Any) -> Any:
        parts = [x[:, :2].log10(), (x[:, 2:3] / 3) ** 0.25, x[:, 3:4].log1p(), x[:, 4:5].asinh()]
        y = last(torch.tanh(first((torch.cat([*parts, x[:, 5:]], dim=1) - 0.5) / 2)))
        return torch.cat([10 ** y[:, :1] - 1, (y[:, 1:2] / 5 + 0.8) ** 8, y[:, 2:]], dim=1)

    def odd(x: Any, first: Any, slopes: Any, second: Any, last: Any) -> Any:
        x = slopes(first(x))
        if x.dtype == torch.float32:  # ONNX has no Celu in float64
            x = functional.celu(x, -2.0)
        x = torch.stack([second(functional.hardswish(x)), x.abs(), x**3]).mean(0)
        return last(torch.maximum(x, x.mean(1, keepdim=True))).sum(1)

    norms = [nn.LayerNorm(width), nn.LayerNorm(width, eps=1e-3)]
    slopes = nn.PReLU(width)
    for layer in (*norms, slopes):
        for parameter in layer.parameters():
            nn.init.uniform_(parameter, 0.5, 1.5)
    first, inner, last = (6, width), (width, width), (width, 3)
    return {
        "residual": Apply(residual, *linear(first, inner, inner, inner, last), *norms),
        "gated": Apply(gated, *linear((6, 2 * width), inner, inner, last)),
        "siren": Apply(siren, *linear(first, inner, last)),
        "heads": Apply(heads, *linear(first, (width, 2), (width, 1))),
        "input_skips": Apply(input_skips, *linear((3, width), (width + 6, width), (width, 2))),
        "transformed": Apply(transformed, *linear(first, last)),
        "odd": Apply(odd, nn.Linear(*first), slopes, *linear(inner, last)),
    }


def torch_graph_case(
    path: Path, model: nn.Module, exporter: Exporter, count: int, float64: bool
) -> Case:
    x = rows(count, 6).astype(np.float64 if float64 else np.float32)
    return torch_case(
        path,
        model.double() if float64 else model.float(),
        exporter,
        np.exp(x) if "transformed" in path.name else x,
        ["mean", "spread"] if "heads" in path.name else None,
    )


def torch_case(
    path: Path, model: nn.Module, exporter: Exporter, x: Any, outputs: list[str] | None = None
) -> Case:
    batch = torch.from_numpy(x)
    torch.onnx.export(
        model.eval(),
        (batch,),
        path,
        dynamo=exporter.dynamo,
        opset_version=exporter.opset,
        input_names=["x"],
        output_names=outputs,
        dynamic_axes={"x": {0: "batch"}},
        external_data=exporter.dynamo,
        verbose=False,
    )
    saved = onnx.load(path, load_external_data=False)
    for node in saved.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of this computer
    onnx.save(saved, path)
    y = torch.column_stack(model(batch)) if outputs else model(batch)
    return Case(path, x.reshape(len(x), -1), y.detach().numpy())


def sklearn_case(path: Path, pipeline: Any, x: Any, y: Any, count: int) -> Case:
    pipeline.fit(x, y)
    onnx.save(to_onnx(pipeline, x[:1]), path)
    x = x[:count]
    if not hasattr(pipeline, "predict_proba"):
        return Case(path, x, pipeline.predict(x))
    probabilities = pipeline.predict_proba(x)
    return Case(path, x, probabilities[:, 1] if len(pipeline.classes_) == 2 else probabilities)


def sklearn_cases(folder: Path, activation: str, width: int, count: int) -> Iterator[Case]:
    x = rows(200, 6) * 3 + 5
    settings = {
        "hidden_layer_sizes": (width, width),
        "activation": activation,
        "max_iter": 60,
        "random_state": 0,
    }
    colour = np.array(["red", "green", "blue"])[x[:, :3].argmax(axis=1)]
    frame = pd.DataFrame({"size": x[:, 0], "colour": colour, "unused": x[:, 2], "mass": x[:, 1]})
    frame.loc[1::5, "mass"] = np.nan
    by_column = ColumnTransformer(
        [
            ("n", make_pipeline(SimpleImputer(), preprocessing.StandardScaler()), ["mass", "size"]),
            ("c", preprocessing.OneHotEncoder(drop="first"), ["colour"]),
        ]
    )
    far = x.astype(np.float64) + 1e9
    for name, scaler, estimator, features, targets in [
        ("multiclass", preprocessing.StandardScaler(), MLPClassifier, x, colour),
        ("binary", preprocessing.MinMaxScaler(), MLPClassifier, x, np.where(x[:, 0] > 5, 4, 2)),
        ("multilabel", preprocessing.RobustScaler(), MLPClassifier, x, x[:, :3] > 5),
        ("far", preprocessing.StandardScaler(), MLPRegressor, far, x[:, :2] / 5),
        ("frame", by_column, MLPRegressor, frame, x[:, 0] / 5),
    ]:
        pipeline = make_pipeline(scaler, estimator(**settings))
        path = folder / f"sklearn_{name}_{activation}.onnx"
        yield sklearn_case(path, pipeline, features, targets, count)


def sklearn_regions(path: Path) -> Case:
    """An encoder that has a category named NA, and that ignores one it does not know."""
    frame = pd.DataFrame({"region": ["EU", "NA", "SA"] * 9, "size": rows(27, 1)[:, 0]})
    encoder = preprocessing.OneHotEncoder(handle_unknown="ignore")
    pipeline = make_pipeline(
        ColumnTransformer([("c", encoder, ["region"])], remainder="passthrough"),
        MLPRegressor(hidden_layer_sizes=(4,), activation="tanh", max_iter=20, random_state=0),
    )
    sklearn_case(path, pipeline, frame, frame["size"], 4)
    frame = frame[:4].assign(region=["EU", "NA", "SA", "unheard"])
    return Case(path, frame, pipeline.predict(frame))
