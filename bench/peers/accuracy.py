"""Error against time: libmlp's defaults beside Adam and SOAP in JAX, and `lm` beside NumPy.

A problem is an HDF5 file with the arrays x and y to train on, and xt and yt to score on. An error
is the RMSE on those rows over the targets' spread. JAX's times leave out compiling, and the short
runs that choose its learning rate.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import jax
import jax.numpy as jnp
import numpy as np
from arena import print_table
from capi import Network
from workloads import Array

BATCH, HIDDEN, ROUND = 512, (64, 64, 64), 20  # SOAP renews its bases once in a round of steps
EFFORTS = (0, 0.1, 0.3, 1)


class Problem(NamedTuple):
    x: Array
    y: Array
    test_x: Array
    test_y: Array

    def error(self, predicted: Any) -> float:
        return float(np.sqrt(np.mean(((predicted - self.test_y) / self.y.std(0)) ** 2)))

    def standardized(self) -> "Problem":
        likes = (self.x, self.y, self.x, self.y)
        return Problem(*((a - b.mean(0)) / b.std(0) for a, b in zip(self, likes, strict=True)))


class Run(NamedTuple):
    error: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.error:.1e} in {self.seconds:.1f} s"


def run_libmlp(problem: Problem, **settings: object) -> Run:
    start = time.perf_counter()
    network = Network(problem.x, problem.y, problem.y.shape[1], settings)
    network.fit()
    seconds = time.perf_counter() - start
    return Run(problem.error(network.predict(problem.test_x)), seconds)


def initial_layers(widths: list[int]) -> list[Array]:
    """Glorot's weights, with each layer's bias as its last row."""
    random = np.random.default_rng(0)
    return [
        np.vstack([random.uniform(-1, 1, (m, n)) * np.sqrt(6 / (m + n)), np.zeros(n)])
        for m, n in zip(widths, widths[1:], strict=False)
    ]


def predict(layers: Any, x: Any) -> Any:
    for layer in layers[:-1]:
        x = jax.nn.silu(x @ layer[:-1] + layer[-1])
    return x @ layers[-1][:-1] + layers[-1][-1]


def adam_direction(state: Any, gradient: Any, step: Any, rotated: bool) -> tuple[Any, Any]:
    """Adam's step for one layer; if rotated, in the bases of SOAP."""
    mean, square, factors, (left, right) = state
    mean += 0.05 * (gradient - mean)
    numerator = mean
    if rotated:
        products = (gradient @ gradient.T, gradient.T @ gradient)
        factors = jax.tree.map(lambda old, new: old + 0.01 * (new - old), factors, products)
        gradient, numerator = left.T @ gradient @ right, left.T @ mean @ right
    square += 0.01 * (gradient**2 - square)
    direction = numerator / (1 - 0.95**step) / (jnp.sqrt(square / (1 - 0.99**step)) + 1e-12)
    return left @ direction @ right.T if rotated else direction, (mean, square, factors, state[3])


def with_new_bases(state: Any) -> Any:
    mean, square, factors, old = state
    bases = []
    for side in (0, 1):
        # The identity keeps the basis of a factor that is still zero.
        image = factors[side] @ old[side] + 1e-30 * old[side]
        order = jnp.argsort(-jnp.sum(old[side] * image, 0))
        square = jnp.take(square, order, side)
        bases.append(jnp.linalg.qr(image[:, order])[0])
    return mean, square, factors, tuple(bases)


def jax_trainer(problem: Problem, soap: bool) -> Callable[[float, float], Run]:
    """Compiles the whole run. The result takes a learning rate and about how long to train."""
    problem = problem.standardized()
    x, y = jnp.float32(problem.x), jnp.float32(problem.y)
    start = [jnp.float32(w) for w in initial_layers([x.shape[1], *HIDDEN, y.shape[1]])]

    def train(rate: Any, rounds: Any) -> Any:
        def step(carried: Any, given: Any) -> Any:
            (layers, states), (count, rows) = carried, given
            gradients = jax.grad(lambda w: jnp.mean((predict(w, x[rows]) - y[rows]) ** 2))(layers)
            now = rate * jnp.minimum(count / 100, 1) * (1 - count / (rounds * ROUND)) ** 2
            moves = [
                adam_direction(*two, count, soap) for two in zip(states, gradients, strict=True)
            ]
            layers = [w - now * move[0] for w, move in zip(layers, moves, strict=True)]
            return (layers, [move[1] for move in moves]), None

        def run_round(number: Any, carried: Any) -> Any:
            rows = jax.random.randint(jax.random.key(number), (ROUND, BATCH), 0, len(x))
            counts = number * ROUND + jnp.arange(1.0, ROUND + 1)
            layers, states = jax.lax.scan(step, carried, (counts, rows))[0]
            return layers, [with_new_bases(state) for state in states] if soap else states

        def first_state(w: Any) -> Any:
            bases = tuple(jnp.eye(n) for n in w.shape)
            return 0 * w, 0 * w, tuple(0 * basis for basis in bases), bases

        return jax.lax.fori_loop(0, rounds, run_round, (start, list(map(first_state, start))))[0]

    compiled = jax.jit(train).lower(0.1, 1).compile()

    def run(rate: float, rounds: int) -> Run:
        began = time.perf_counter()
        layers = jax.block_until_ready(compiled(rate, rounds))
        seconds = time.perf_counter() - began
        return Run(problem.error(predict(layers, problem.test_x)), seconds)

    round_seconds = run(1e-3, 20).seconds / 20
    return lambda rate, seconds: run(rate, round(seconds / round_seconds))


def run_jax(problem: Problem, soap: bool, seconds: float) -> Run:
    train = jax_trainer(problem, soap)
    rate = min((3e-3, 1e-2, 3e-2), key=lambda rate: train(rate, seconds / 30).error)
    return train(rate, seconds)


def seconds_to_reach(error: float, runs: list[Run]) -> float:
    """The shortest run that is as accurate. Nothing is interpolated, so it errs long."""
    return min((run.seconds for run in runs if run.error <= error), default=np.inf)


def run_numpy_lm(problem: Problem, iterations: int) -> Run:
    """Levenberg-Marquardt on two layers of 20 tanh units, for one output."""
    problem = problem.standardized()
    layers = initial_layers([problem.x.shape[1], 20, 20, 1])
    ends = np.cumsum([w.size for w in layers])

    def forward(layers: list[Array], x: Array) -> tuple[list[Array], Array]:
        inputs: list[Array] = []
        for w in layers:
            inputs.append(np.column_stack([np.tanh(x) if inputs else x, np.ones(len(x))]))
            x = inputs[-1] @ w
        return inputs, x

    start, damping = time.perf_counter(), 1e2
    for _ in range(iterations):
        inputs, y = forward(layers, problem.x)
        residual, delta = (y - problem.y).ravel(), np.ones_like(y)
        blocks: list[Array] = []
        for w, h in zip(layers[::-1], inputs[::-1], strict=True):
            blocks.insert(0, (h[:, :, None] * delta[:, None, :]).reshape(len(h), -1))
            delta = delta @ w[:-1].T * (1 - h[:, :-1] ** 2)
        jacobian = np.hstack(blocks)
        matrix, slope = jacobian.T @ jacobian, jacobian.T @ residual
        for _ in range(12):
            steps = np.split(np.linalg.solve(matrix + damping * np.eye(ends[-1]), slope), ends[:-1])
            trial = [w - step.reshape(w.shape) for w, step in zip(layers, steps, strict=True)]
            if np.sum((forward(trial, problem.x)[1] - problem.y) ** 2) < residual @ residual:
                layers, damping = trial, damping / 3
                break
            damping *= 2
    seconds = time.perf_counter() - start
    return Run(problem.error(forward(layers, problem.test_x)[1]), seconds)


def compare_lm() -> None:
    x = np.random.default_rng(0).uniform(-1, 1, (6000, 3))
    y = np.sin(2 * x[:, :1]) * np.exp(x[:, 1:2]) + x[:, :1] * x[:, 2:] ** 2
    problem = Problem(x[:5000], y[:5000], x[5000:], y[5000:])
    rows = []
    for iterations in (100, 500):
        settings = {"optimizer": "lm", "precision": "float64", "validation": 0, "patience": 0}
        ours = run_libmlp(problem, epochs=iterations, **settings)
        rows.append([str(iterations), str(ours), str(run_numpy_lm(problem, iterations))])
    print_table(["Iterations", "libmlp's `lm`", "NumPy"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", type=Path, help="without any, compares `lm`")
    parser.add_argument("--adam-seconds", type=float, default=60)
    parser.add_argument("--soap-seconds", type=float, default=10)
    given = parser.parse_args()
    if not given.problems:
        compare_lm()
        return
    rows = []
    for path in given.problems:
        with h5py.File(path) as file:
            problem = Problem(*(file[name][:] for name in ("x", "y", "xt", "yt")))
        ours = [run_libmlp(problem, effort=effort) for effort in EFFORTS]
        row = [path.stem, *map(str, ours)]
        for soap, seconds in ((False, given.adam_seconds), (True, given.soap_seconds)):
            peer = run_jax(problem, soap, seconds)
            sooner = peer.seconds / seconds_to_reach(peer.error, ours)
            row += [str(peer), f"{sooner:.1f}x" if sooner else "not reached"]
        rows.append(row)
    header = ["Problem", *(f"`effort` {effort}" for effort in EFFORTS)]
    print_table([*header, "JAX Adam", "libmlp sooner", "JAX SOAP", "libmlp sooner"], rows)


if __name__ == "__main__":
    main()
