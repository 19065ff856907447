"""libmlp beside its peers, as Markdown tables on stdout and a chart.

usage: compare.py [training] [prediction] [rows] [--only WORKLOAD,..] [--chart FILE]
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from arena import best_peer, contest, print_table, share_of_peak, worker
from predictors import PREDICTORS
from trainers import TRAINERS
from workloads import Workload, headline_workloads

THREADS = (1, 2)
Speedups = dict[str, dict[int, float]]


def training(workloads: dict[str, Workload], rounds: int) -> Speedups:
    speedups: Speedups = {}

    def rows() -> Iterator[list[str]]:
        for name, work in workloads.items():
            results = contest("train", work, [(c, t) for t in THREADS for c in TRAINERS], rounds)
            for threads in THREADS:
                speedup = results["libmlp", threads].rate / best_peer(results, threads)[0]
                speedups.setdefault(name, {})[threads] = speedup
                rates = [results.get((contestant, threads)) for contestant in TRAINERS]
                shares = [share_of_peak(results, (c, threads), work) for c in list(TRAINERS)[:2]]
                yield [
                    name,
                    str(threads),
                    *(f"{r.rate / 1e3:,.{0 if r.rate > 1e5 else 1}f}" if r else "" for r in rates),
                    f"**{speedup:.2f}x**",
                    " / ".join(f"{share:.0%}" for share in shares),
                ]

    ratios = ["libmlp / best peer", "FMA peak: auto / blas"]
    print_table(["Training, 1,000 samples/s", "Threads", *TRAINERS, *ratios], rows())
    return speedups


def prediction(workloads: dict[str, Workload], rounds: int) -> None:
    def rows() -> Iterator[list[str]]:
        for name, count in (("surrogate", 4096), ("mnist", 10000)):
            if name not in workloads:
                continue
            work = replace(workloads[name], rows=count)
            entrants = [(c, t) for t in THREADS for c in PREDICTORS]
            results = contest("predict", work, entrants, 2 * rounds)
            for threads in THREADS:
                rates = [results[contestant, threads].rate for contestant in PREDICTORS]
                speedup = rates[0] / best_peer(results, threads)[0]
                cells = [f"{rate / 1e6:.2f}" for rate in rates]
                yield [f"{name}, {count:,} rows", str(threads), *cells, f"**{speedup:.2f}x**"]

    print_table(["Prediction, million rows/s", "Threads", *PREDICTORS, "libmlp / peer"], rows())


def single_rows(rounds: int) -> None:
    """These take nanoseconds, so the Google Benchmark suite times them, FANN included."""
    command = [
        str(Path(__file__).parents[2] / "build/bin/mlp_benchmarks"),
        "--benchmark_filter=_row/",
        f"--benchmark_repetitions={rounds}",
        "--benchmark_min_time=0.1",
        "--benchmark_enable_random_interleaving=true",
        "--benchmark_format=json",
    ]
    times: dict[str, dict[str, list[float]]] = {}
    for run in json.loads(subprocess.check_output(command))["benchmarks"]:
        if run["run_type"] == "iteration":
            job, network, contestant = run["run_name"].split("/")[:3]
            case = times.setdefault(f"{job.removesuffix('_row')} {network}", {})
            case.setdefault(contestant, []).append(1e9 / run["samples"])

    def row(case: str) -> list[str]:
        took = {contestant: median(values) for contestant, values in times[case].items()}
        cells = [f"{took[c]:,.0f}" if c in took else "" for c in ("libmlp", "libmlp_step", "fann")]
        return [case, *cells, f"**{took['fann'] / took['libmlp']:.2f}x**"]

    header = ["One row, ns", "libmlp", "libmlp, a call a step", "FANN", "FANN / libmlp"]
    print_table(header, map(row, sorted(times)))


def draw(speedups: Speedups, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3), dpi=110, layout="constrained")
    axes = figure.subplots()
    for index, (threads, colour) in enumerate(zip(THREADS, ("#9ecae1", "#2171b5"), strict=True)):
        places = [place + 0.4 * index - 0.2 for place in range(len(speedups))]
        heights = [speedup[threads] for speedup in speedups.values()]
        label = "1 thread" if threads == 1 else f"{threads} threads"
        axes.bar_label(axes.bar(places, heights, 0.38, color=colour, label=label), fmt="%.1fx")
    axes.axhline(1, color="0.3", linewidth=1, linestyle="--", label="best peer")
    axes.set_xticks(range(len(speedups)), list(speedups))
    axes.set_title("Training speed, as a multiple of the best peer's")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, ncols=3, loc="outside lower center")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["training", "prediction", "rows"])
    parser.add_argument("--only", default=",".join(headline_workloads()))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--chart")
    given = parser.parse_args()
    workloads = {name: headline_workloads()[name] for name in given.only.split(",")}
    for name, work in list(workloads.items()):
        if not work.available:
            print(f"Leaving out {name}: set {workloads.pop(name).images} to its folder.\n")
    print("libmlp:", *(worker(("libmlp", 1)).ask(fact) for fact in ("simd", "blas")), "\n")
    if "training" in given.parts:
        speedups = training(workloads, given.rounds)
        if given.chart:
            draw(speedups, given.chart)
    if "prediction" in given.parts:
        prediction(workloads, given.rounds)
    if "rows" in given.parts:
        single_rows(given.rounds)


if __name__ == "__main__":
    main()
