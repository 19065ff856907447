"""Each contestant's training, in float32 at its best settings, from the same initial weights.

A trainer runs one shuffled epoch a call, and can give its raw outputs for some rows.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import capi
import numpy as np
from workloads import Array, Workload, as_floats

MOMENTUM = 0.9
WEIGHT_DECAY = 0.01


class UnsupportedError(Exception):
    """The contestant cannot train this workload."""


@dataclass
class Trainer:
    epoch: Callable[[], float]  # returns samples a second
    outputs: Callable[[Array], Array]  # values, or logits


def timed(rows: int, epoch: Callable[[], object]) -> Callable[[], float]:
    def run() -> float:
        start = time.perf_counter()
        epoch()
        return rows / (time.perf_counter() - start)

    return run


def logits(work: Workload, outputs: Array) -> Array:
    return np.log(np.maximum(outputs, 1e-30)) if work.classifies else outputs


def libmlp_network(work: Workload, x: Array, y: Array, **more: object) -> capi.Network:
    settings = {
        "hidden": ",".join(map(str, work.layers[1:-1])) or "none",
        "activation": work.activation,
        "optimizer": "sgd" if work.optimizer == "momentum" else work.optimizer,
        "momentum": MOMENTUM if work.optimizer == "momentum" else 0,
        "lr": work.lr,
        "batch": work.batch,
        "dropout": work.dropout,
        "scale": "byte" if work.images else "none",
        "target_scale": "none",
        "schedule": "constant",
        "validation": 0,
        "patience": 0,
    }
    network = capi.Network(x, y, work.layers[-1], settings | more)
    network.set_weights(work.initial_weights())
    return network


def with_libmlp(work: Workload, threads: int, engine: str = "auto") -> Trainer:
    network = libmlp_network(work, *work.data(), threads=threads, engine=engine, epochs=1)
    epochs = 0

    def epoch() -> float:
        nonlocal epochs
        epochs += 1
        network.train_until(epochs)
        return network.statistic("samples_per_second")

    return Trainer(epoch, lambda x: logits(work, network.predict(x)))


def with_numpy(work: Workload, threads: int) -> Trainer:
    del threads
    kind = (len(work.layers), work.activation, work.loss, work.optimizer, work.dropout)
    if kind != (3, "relu", "cross_entropy", "sgd", 0):
        raise UnsupportedError
    pixels, labels = work.data()
    x = as_floats(pixels)
    (hidden_w, hidden_b), (out_w, out_b) = work.initial_weights()
    random = np.random.default_rng(0)

    def epoch() -> None:
        order = random.permutation(len(x))
        for first in range(0, len(x), work.batch):
            rows = order[first : first + work.batch]
            inputs = x.take(rows, axis=0)
            hidden = np.maximum(inputs @ hidden_w + hidden_b, 0)
            step = hidden @ out_w + out_b
            step = np.exp(step - step.max(axis=1, keepdims=True))
            step /= step.sum(axis=1, keepdims=True)
            step[np.arange(len(rows)), labels[rows]] -= 1
            step *= -work.lr / len(rows)
            hidden_step = np.where(hidden > 0, step @ out_w.T, 0)
            for w, b, below, delta in (
                (out_w, out_b, hidden, step),
                (hidden_w, hidden_b, inputs, hidden_step),
            ):
                w += below.T @ delta
                b += delta.sum(axis=0)

    def outputs(rows: Array) -> Array:
        return np.asarray(np.maximum(as_floats(rows) @ hidden_w + hidden_b, 0) @ out_w + out_b)

    return Trainer(timed(len(x), epoch), outputs)


def with_sklearn(work: Workload, threads: int) -> Trainer:
    del threads
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    activations = {"relu": "relu", "tanh": "tanh", "sigmoid": "logistic", "identity": "identity"}
    # Its squared error has another scale, which only Adam does not notice.
    optimizers = ("sgd", "momentum", "adam") if work.classifies else ("adam",)
    if work.activation not in activations or work.optimizer not in optimizers or work.dropout:
        raise UnsupportedError
    pixels, y = work.data()
    x = as_floats(pixels)
    model = (MLPClassifier if work.classifies else MLPRegressor)(
        hidden_layer_sizes=work.layers[1:-1],
        activation=activations[work.activation],
        solver="adam" if work.optimizer == "adam" else "sgd",
        momentum=MOMENTUM if work.optimizer == "momentum" else 0,
        nesterovs_momentum=False,
        learning_rate_init=work.lr,
        batch_size=work.batch,
        alpha=0,
    )
    classes = {"classes": np.arange(work.layers[-1])} if work.classifies else {}
    model.partial_fit(x[:1], y[:1], **classes)
    model.coefs_, model.intercepts_ = map(list, zip(*work.initial_weights(), strict=True))
    del model._optimizer  # which has seen that one row
    predict = model.predict_proba if work.classifies else model.predict
    return Trainer(
        timed(len(x), lambda: model.partial_fit(x, y)),
        lambda rows: logits(work, predict(as_floats(rows))),
    )


def with_torch(work: Workload, threads: int) -> Trainer:
    import torch
    from torch import nn, optim

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    activations: dict[str, Callable[[], Any]] = {
        "identity": nn.Identity,
        "relu": lambda: nn.ReLU(inplace=True),
        "leaky_relu": nn.LeakyReLU,
        "elu": nn.ELU,
        "sigmoid": nn.Sigmoid,
        "tanh": nn.Tanh,
        "gelu": nn.GELU,
        "gelu_tanh": lambda: nn.GELU("tanh"),
        "silu": nn.SiLU,
        "softplus": nn.Softplus,
    }
    model = nn.Sequential()
    for index, (matrix, bias) in enumerate(work.initial_weights()):
        if index > 0:
            model.append(activations[work.activation]())
        if index > 0 and work.dropout:
            model.append(nn.Dropout(work.dropout))
        linear = nn.Linear(*matrix.shape)
        linear.load_state_dict({"weight": torch.tensor(matrix.T), "bias": torch.tensor(bias)})
        model.append(linear)
    optimizers: dict[str, tuple[Any, dict[str, object]]] = {
        "sgd": (optim.SGD, {"fused": True}),
        "momentum": (optim.SGD, {"fused": True, "momentum": MOMENTUM}),
        "rmsprop": (optim.RMSprop, {"foreach": True}),
        "adam": (optim.Adam, {"fused": True}),
        "adamw": (optim.AdamW, {"fused": True, "weight_decay": WEIGHT_DECAY}),
    }
    kind, settings = optimizers[work.optimizer]
    optimizer = kind(model.parameters(), lr=work.lr, **settings)
    loss = nn.functional.cross_entropy if work.classifies else nn.functional.mse_loss
    pixels, answers = work.data()
    x = torch.tensor(as_floats(pixels))
    y = torch.tensor(answers, dtype=torch.int64 if work.classifies else torch.float32)

    def epoch() -> None:
        model.train()
        for rows in torch.randperm(len(x)).split(work.batch):
            optimizer.zero_grad()
            loss(model(x.index_select(0, rows)), y.index_select(0, rows)).backward()
            optimizer.step()

    def outputs(rows: Array) -> Array:
        return np.asarray(model.eval()(torch.tensor(as_floats(rows))).detach())

    return Trainer(timed(len(x), epoch), outputs)


def with_jax(work: Workload, threads: int) -> Trainer:
    """A whole epoch is one compiled loop, which leaves out an incomplete last batch."""
    del threads
    import jax
    import jax.numpy as jnp

    special = {
        "identity": lambda z: z,
        "gelu": lambda z: jax.nn.gelu(z, approximate=False),
        "gelu_tanh": jax.nn.gelu,
    }
    activation: Any = special.get(work.activation) or getattr(jax.nn, work.activation)

    def forward(layers: Any, values: Any, key: Any = None) -> Any:
        for index, (matrix, bias) in enumerate(layers):
            if index > 0:
                values = activation(values)
            if index > 0 and key is not None:
                kept = jax.random.bernoulli(jax.random.fold_in(key, index), keep, values.shape)
                values = jnp.where(kept, values / keep, 0)
            values = values @ matrix + bias
        return values

    def mean_loss(layers: Any, inputs: Any, answers: Any, key: Any) -> Any:
        values = forward(layers, inputs, key)
        if not work.classifies:
            return jnp.mean(jnp.square(values - answers))
        return -jnp.mean(jnp.take_along_axis(jax.nn.log_softmax(values), answers[:, None], 1))

    def update(value: Any, slope: Any, state: Any, number: Any) -> tuple[Any, Any]:
        if work.optimizer == "momentum":
            slope = MOMENTUM * state[0] + slope
            state = (slope,)
        elif work.optimizer == "rmsprop":
            state = (0.99 * state[0] + 0.01 * slope**2,)
            slope = slope / (jnp.sqrt(state[0]) + 1e-8)
        elif work.optimizer != "sgd":
            state = (0.9 * state[0] + 0.1 * slope, 0.999 * state[1] + 0.001 * slope**2)
            root = jnp.sqrt(state[1] / (1 - 0.999**number))
            slope = state[0] / (1 - 0.9**number) / (root + 1e-8)
            if work.optimizer == "adamw":
                slope += WEIGHT_DECAY * value
        return value - work.lr * slope, state

    def run_epoch(carry: Any, order: Any, x: Any, y: Any) -> Any:
        def step(carry: Any, rows: Any) -> tuple[Any, None]:
            layers, states, number = carry
            key = jax.random.key(number, impl="unsafe_rbg") if work.dropout else None
            slopes = jax.grad(mean_loss)(layers, x[rows], y[rows], key)
            values, shape = jax.tree.flatten(layers)
            parts = zip(values, jax.tree.leaves(slopes), states, strict=True)
            moved, states = zip(*(update(*part, number) for part in parts), strict=True)
            return (jax.tree.unflatten(shape, moved), states, number + 1), None

        return jax.lax.scan(step, carry, order)[0]

    keep = 1 - work.dropout
    pixels, answers = work.data()
    x, y = jnp.asarray(as_floats(pixels)), jnp.asarray(answers)
    layers = jax.tree.map(jnp.asarray, work.initial_weights())
    slots = {"sgd": 0, "momentum": 1, "rmsprop": 1}.get(work.optimizer, 2)
    states = tuple(
        tuple(jnp.zeros_like(leaf) for _ in range(slots)) for leaf in jax.tree.leaves(layers)
    )
    carry = (layers, states, jnp.int32(1))
    compiled = jax.jit(run_epoch, donate_argnums=0)
    used = len(x) - len(x) % work.batch
    random = np.random.default_rng(0)

    def epoch() -> None:
        nonlocal carry
        order = random.permutation(len(x))[:used].astype(np.int32).reshape(-1, work.batch)
        carry = jax.block_until_ready(compiled(carry, order, x, y))

    return Trainer(timed(used, epoch), lambda rows: np.asarray(forward(carry[0], as_floats(rows))))


TRAINERS: dict[str, Callable[[Workload, int], Trainer]] = {
    "libmlp": with_libmlp,
    "libmlp blas": lambda work, threads: with_libmlp(work, threads, "blas"),
    "JAX": with_jax,
    "PyTorch": with_torch,
    "scikit-learn": with_sklearn,
    "NumPy": with_numpy,
}
