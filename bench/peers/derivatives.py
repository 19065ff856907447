"""Derivatives and float64 beside JAX (jit, vmap) and PyTorch, on one core.

All contestants have the same weights and rows, and must give like results. They take turns, and a
figure is the best of five rounds.
"""

import os

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # before the peers count their cores

import time  # noqa: E402
from collections.abc import Callable  # noqa: E402
from ctypes import byref, c_double  # noqa: E402
from typing import Any  # noqa: E402

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402
import torch  # noqa: E402
from arena import print_table  # noqa: E402
from capi import Network, call, element_type, peak_gflops  # noqa: E402
from workloads import Array  # noqa: E402

jax.config.update("jax_enable_x64", True)
torch.set_num_threads(1)
ROWS = 256
RATE = 1e-6
Work = Callable[[], Any]
Cases = dict[str, Work]


def forward(weights: Any, x: Any, tanh: Callable[[Any], Any]) -> Any:
    for matrix, bias in weights[:-1]:
        x = tanh(x @ matrix + bias)
    return x @ weights[-1][0] + weights[-1][1]


def with_libmlp(weights: Any, x: Array, y: Array, dy: Array) -> Cases:
    rows, inputs = x.shape
    outputs, suffix = y.shape[1], "_f64" if x.dtype == np.float64 else ""
    settings = {
        "hidden": ",".join(str(len(bias)) for _, bias in weights[:-1]),
        "activation": "tanh",
        "precision": x.dtype.name,
        "optimizer": "adam",
        "lr": RATE,
        "derivative_weight": 1,
        "threads": 1,
    }
    plain, sloped = (Network(x, y, outputs, settings) for _ in range(2))
    call("dataset_set_derivatives", sloped.dataset, element_type(dy), dy, outputs, inputs)
    for network in (plain, sloped):
        for layer, (matrix, bias) in enumerate(weights):
            given = (matrix.T.copy(), bias, *matrix.T.shape)
            call("model_set_layer" + suffix, network.model, layer, *given)
    values, jacobian = np.empty_like(y), np.empty_like(dy)
    hessian = np.empty((*dy.shape, inputs), x.dtype)

    def step(network: Network) -> float:
        loss = c_double()
        call("trainer_step", network.trainer, network.dataset, byref(loss))
        return loss.value

    def evaluate(name: str, *arrays: Any) -> Any:
        call(name + suffix, plain.model, rows, x, inputs, values, outputs, *arrays)
        return arrays[-1] if arrays else values

    return {
        "prediction": lambda: evaluate("predict"),
        "Jacobian": lambda: evaluate("jacobian", jacobian),
        "Hessian": lambda: evaluate("hessian", None, hessian),
        "step": lambda: step(plain),
        "step on derivatives": lambda: step(sloped),
    }


def with_jax(weights: Any, *arrays: Array) -> Cases:
    weights, (x, y, dy) = jax.tree.map(jnp.asarray, (weights, arrays))

    def of_row(own: Any, row: Any) -> Any:
        return forward(own, row, jnp.tanh)

    jacobian = jax.vmap(jax.jacrev(of_row, 1), (None, 0))

    def stepper(with_derivatives: bool) -> Work:
        def loss(own: Any, rows: Any) -> Any:
            value = jnp.mean((of_row(own, rows) - y) ** 2)
            return value + jnp.mean((jacobian(own, rows) - dy) ** 2) if with_derivatives else value

        def adam(state: Any, rows: Any) -> Any:
            own, means, squares = state
            value, gradient = jax.value_and_grad(loss)(own, rows)
            means = jax.tree.map(lambda m, g: m + 0.1 * (g - m), means, gradient)
            squares = jax.tree.map(lambda v, g: v + 0.001 * (g * g - v), squares, gradient)
            own = jax.tree.map(lambda w, m, v: w - RATE * m / (v**0.5 + 1e-8), own, means, squares)
            return (own, means, squares), value

        compiled = jax.jit(adam, donate_argnums=0)
        state = [tuple(jax.tree.map(lambda w, k=k: w * k, weights) for k in (1, 0, 0))]

        def step() -> float:
            state[0], value = compiled(state[0], x)
            return float(value)

        return step

    def of_rows(function: Any) -> Work:
        compiled = jax.jit(function)
        return lambda: compiled(weights, x).block_until_ready()

    return {
        "prediction": of_rows(of_row),
        "Jacobian": of_rows(jacobian),
        "Hessian": of_rows(jax.vmap(jax.hessian(of_row, 1), (None, 0))),
        "step": stepper(False),
        "step on derivatives": stepper(True),
    }


def with_torch(weights: Any, *arrays: Array) -> Cases:
    x, y, dy = map(torch.tensor, arrays)
    fixed = [[torch.tensor(part) for part in layer] for layer in weights]

    def of_row(row: Any) -> Any:
        return forward(fixed, row, torch.tanh)

    def slopes(rows: Any, values: Any, create_graph: bool) -> Any:
        by_output = (
            torch.autograd.grad(column.sum(), rows, None, True, create_graph)[0]
            for column in values.T
        )
        return torch.stack(list(by_output), 1)

    def jacobian() -> Any:
        rows = x.detach().requires_grad_()
        return slopes(rows, of_row(rows), False)

    def stepper(with_derivatives: bool) -> Work:
        own = [[part.clone().requires_grad_() for part in layer] for layer in fixed]
        adam = torch.optim.Adam([part for layer in own for part in layer], RATE, fused=True)

        def step() -> float:
            rows = x.detach().requires_grad_(with_derivatives)
            values = forward(own, rows, torch.tanh)
            loss = (values - y).square().mean()
            if with_derivatives:
                loss = loss + (slopes(rows, values, True) - dy).square().mean()
            adam.zero_grad()
            loss.backward()
            adam.step()
            return float(loss.detach())

        return step

    return {
        "prediction": lambda: of_row(x),
        "Jacobian": jacobian,
        "Hessian": lambda: torch.vmap(torch.func.hessian(of_row))(x),
        "step": stepper(False),
        "step on derivatives": stepper(True),
    }


def seconds_of(work: Work) -> float:
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < 0.03:
        work()
        calls += 1
    return (time.perf_counter() - start) / calls


def compare(widths: list[int], precision: str, names: list[str]) -> list[list[str]]:
    random = np.random.default_rng(0)

    def normal(*shape: int) -> Array:
        return random.normal(size=shape).astype(precision)

    pairs = list(zip(widths, widths[1:], strict=False))
    weights = [(normal(a, b) / a**0.5, normal(b) / 10) for a, b in pairs]
    arrays = normal(ROWS, widths[0]), normal(ROWS, widths[-1]), normal(ROWS, widths[-1], widths[0])
    contestants = [make(weights, *arrays) for make in (with_libmlp, with_jax, with_torch)]
    # The products that the method needs, for one output; a Hessian's depend on the method.
    every, first = sum(a * b for a, b in pairs), pairs[0][0] * pairs[0][1]
    products = {"prediction": every, "Jacobian": 2 * every, "step": 3 * every - first}
    products["step on derivatives"] = 6 * every - first
    peak = peak_gflops(1) * 4 / np.dtype(precision).itemsize
    table = []
    for name in names:
        own, *others = (np.array(cases[name]()) for cases in contestants)
        for other in others:
            np.testing.assert_allclose(other, own, rtol=0, atol=1e-3 * np.abs(own).max())
        times = np.min([[seconds_of(cases[name]) for cases in contestants] for _ in range(5)], 0)
        fraction = 2e-9 * ROWS * products.get(name, np.nan) / times[0] / peak
        figures = [f"{1e6 * each:,.0f}" for each in times] + [f"{min(times[1:]) / times[0]:.2f}x"]
        network = "-".join(map(str, widths))
        table.append(
            [network, precision, name, *figures, f"{fraction:.0%}" if name in products else ""]
        )
    return table


def main() -> None:
    rows = []
    for widths in ([2, 32, 32, 1], [30, 25, 25, 1], [100, 240, 240, 240, 1]):
        rows += compare(widths, "float32", ["step", "step on derivatives", "Jacobian", "Hessian"])
    for widths in ([16, 64, 64, 64, 4], [512, 512, 512, 10]):
        for precision in ("float32", "float64"):
            rows += compare(widths, precision, ["prediction", "step"])
    header = ["Network", "Precision", f"{ROWS} rows, µs", "libmlp", "JAX", "PyTorch"]
    print_table([*header, "Faster by", "FMA peak"], rows)


if __name__ == "__main__":
    main()
