"""Runs contestants in turn, each in a process of its own that is held to its cores."""

import atexit
import os
import signal
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from multiprocessing import get_context
from multiprocessing.connection import Connection
from statistics import median
from typing import Any

import capi
import numpy as np
from predictors import PREDICTORS
from trainers import TRAINERS, Trainer, UnsupportedError
from workloads import Workload

Entrant = tuple[str, int]  # a contestant and its threads
PEAK = "FMA peak"


@dataclass
class Result:
    rates: list[float] = field(default_factory=list)
    loss: float = float("nan")

    @property
    def rate(self) -> float:
        """The median: on a shared machine, both the best and the worst round can be flukes."""
        return median(self.rates)


def mean_loss(work: Workload, trainer: Trainer) -> float:
    x, y = (array[:2000] for array in work.data())
    outputs = trainer.outputs(x).astype(np.float64)
    if not work.classifies:
        return float(np.mean((outputs.reshape(y.shape) - y) ** 2))
    outputs -= outputs.max(axis=1, keepdims=True)
    return float(np.mean(np.log(np.exp(outputs).sum(axis=1)) - outputs[np.arange(len(y)), y]))


def serve(name: str, threads: int, pipe: Connection) -> None:
    warnings.simplefilter("ignore")
    while True:
        request, work = pipe.recv()
        if request in ("train", "predict"):
            try:
                trainer = (TRAINERS if request == "train" else PREDICTORS)[name](work, threads)
                pipe.send(trainer.epoch())  # compiles and warms up
            except UnsupportedError:
                pipe.send(None)
        elif request == "time":
            pipe.send(trainer.epoch())
        elif request == "loss":
            pipe.send(mean_loss(work, trainer))
        elif request == "peak":
            pipe.send(capi.peak_gflops(threads))
        else:
            pipe.send(capi.system_info(request))


class Worker:
    """It is stopped between requests, so that its idle threads cannot spin on a rival's cores."""

    def __init__(self, name: str, threads: int) -> None:
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(cores)[:threads])
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
            os.environ[variable] = str(threads)
        # Loaded first, libmlp keeps the BLAS and OpenMP it was linked with, instead of NumPy's.
        os.environ["LD_PRELOAD"] = capi.PATH if name.startswith("libmlp") else ""
        context = get_context("spawn")
        self.pipe, theirs = context.Pipe()
        process = context.Process(target=serve, args=(name, threads, theirs), daemon=True)
        process.start()
        theirs.close()
        del os.environ["LD_PRELOAD"]
        os.sched_setaffinity(0, cores)
        self.pid = process.pid or 0
        atexit.register(os.kill, self.pid, signal.SIGKILL)

    def ask(self, request: str, work: Workload | None = None) -> Any:
        os.kill(self.pid, signal.SIGCONT)
        self.pipe.send((request, work))
        answer = self.pipe.recv()
        os.kill(self.pid, signal.SIGSTOP)
        time.sleep(0.002)
        return answer


@cache
def worker(entrant: Entrant) -> Worker:
    return Worker(*entrant)


def contest(
    job: str, work: Workload, entrants: Iterable[Entrant], rounds: int
) -> dict[Entrant, Result]:
    """Times `job`, train or predict, and checks that all end at a like loss.

    The results include the FMA peak in GFLOP/s for each thread count.
    """
    results = {e: Result() for e in entrants if worker(e).ask(job, work) is not None}
    peaks = {(PEAK, threads): Result() for _, threads in results}
    for _ in range(rounds):
        for entrant, result in results.items():
            result.rates.append(worker(entrant).ask("time", work))
        for (_, threads), result in peaks.items():
            result.rates.append(worker(("libmlp", threads)).ask("peak"))
    for entrant, result in results.items():
        result.loss = worker(entrant).ask("loss", work)

    # Shuffles and dropout differ between contestants; predictions have no such excuse.
    usual = median(result.loss for result in results.values())
    allowed = 0.35 * usual + 0.02 if job == "train" else 1e-4 * usual
    for (name, _), result in results.items():
        if not abs(result.loss - usual) <= allowed:
            raise RuntimeError(f"{name} ends at a loss of {result.loss}, not {usual}, on {work}")
    return results | peaks


def best_peer(results: dict[Entrant, Result], threads: int) -> tuple[float, str]:
    """A peer may use fewer threads, if that suits it."""
    return max(
        (result.rate, name)
        for (name, used), result in results.items()
        if used <= threads and name != PEAK and not name.startswith("libmlp")
    )


def share_of_peak(results: dict[Entrant, Result], entrant: Entrant, work: Workload) -> float:
    return results[entrant].rate * work.training_flops() / 1e9 / results[PEAK, entrant[1]].rate


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for cells in (header, ["---"] * len(header)):
        print("|", " | ".join(cells), "|")
    for cells in rows:
        print("|", " | ".join(cells), "|", flush=True)
    print()
