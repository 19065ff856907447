"""Looks for cliffs: libmlp beside the peers on random networks and settings, with two threads.

usage: sweep.py [--seed N] [--count N]
"""

import argparse
import math
import random
from collections.abc import Iterator
from statistics import median

from arena import best_peer, contest, print_table, share_of_peak
from workloads import Workload

ACTIVATIONS = "identity relu leaky_relu elu sigmoid tanh gelu gelu_tanh silu softplus".split()
OPTIMIZERS = "sgd momentum rmsprop adam adamw".split()
ENTRANTS = [("libmlp", 2), ("libmlp blas", 2), ("JAX", 1), ("JAX", 2), ("PyTorch", 2)]


def random_workload(index: int, chance: random.Random) -> Workload:
    def log_uniform(lowest: int, highest: int) -> int:
        return round(math.exp(chance.uniform(math.log(lowest), math.log(highest))))

    work = Workload(
        layers=[log_uniform(3, 2000) for _ in range(1 + chance.randint(1, 8))],
        activation=ACTIVATIONS[index % len(ACTIVATIONS)],
        loss=chance.choice(["cross_entropy", "mse"]),
        optimizer=OPTIMIZERS[(index + index // len(ACTIVATIONS)) % len(OPTIMIZERS)],
        lr=1e-5,
        batch=log_uniform(1, 4096),
        rows=0,
        dropout=chance.choice([0, 0.2]),
    )
    # Epochs of some 20 ms, but few enough steps that PyTorch's overhead stays bearable.
    steps = 4e9 / (work.training_flops() * (work.batch + 20))
    most_rows = 2e7 / (work.layers[0] + work.layers[-1])
    work.rows = work.batch * max(2, round(min(steps, 400, most_rows / work.batch)))
    return work


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    chance = random.Random(given.seed)
    figures: list[tuple[float, float, float]] = []

    def rows() -> Iterator[list[str]]:
        for index in range(given.count):
            work = random_workload(index, chance)
            results = contest("train", work, ENTRANTS, given.rounds)
            rate = results["libmlp", 2].rate
            peer_rate, peer = best_peer(results, 2)
            share = share_of_peak(results, ("libmlp", 2), work)
            figures.append((rate / peer_rate, share, rate / results["libmlp blas", 2].rate))
            dropout = ", dropout" if work.dropout else ""
            yield [
                "-".join(map(str, work.layers)),
                f"{work.activation}, {work.loss}, {work.optimizer}, batch {work.batch}{dropout}",
                f"{figures[-1][0]:.2f}x {peer}",
                f"{share:.0%}",
                f"{figures[-1][2]:.2f}x",
            ]

    print_table(["Layers", "Settings", "Against the best peer", "FMA peak", "auto / blas"], rows())
    speedups, _, against_blas = (sorted(column) for column in zip(*figures, strict=True))
    good = sum(speedup >= 2 or share >= 0.8 for speedup, share, _ in figures)
    print(f"Against the best peer: least {speedups[0]:.2f}x, median {median(speedups):.2f}x.")
    print(f"{good} of {len(figures)} reach twice the best peer or 80% of the FMA peak.")
    print(f"Against the blas engine: least {against_blas[0]:.2f}x.")


if __name__ == "__main__":
    main()
