"""Holds `mlp convert` on NetCDF files against xarray, for its rows and for its speed.

python beside_xarray.py PATH/TO/mlp rows        compares the rows of small files of several kinds
python beside_xarray.py PATH/TO/mlp make DIR    writes 1 GB of files there
python beside_xarray.py PATH/TO/mlp time DIR    times both on a tenth of those, and on all
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import h5py
import numpy as np
import numpy.typing as npt
import xarray as xr

TOOL = Path(sys.argv[1]).resolve()
FEATURES = ["u", "v", "T", "lat"]
GRID = ("time", "level", "lat", "lon")
Rows = npt.NDArray[Any]


def write_run(path: Path, shape: tuple[int, ...], seed: int, **options: Any) -> None:
    """A packed variable, a transposed one, one with fewer dimensions, and a target with gaps."""
    random = np.random.default_rng(seed)
    u, v, tau = random.standard_normal((3, *shape), np.float32)
    tau[random.random(shape) < 0.1] = np.nan
    v[random.random(shape) < 0.01] = np.nan
    run = xr.Dataset(
        {"u": (GRID, u), "v": (GRID, v), "tau": (GRID, tau), "T": (GRID[:1] + GRID[2:], u[:, 0])},
        {
            name: np.arange(size, dtype=np.float32) / 2
            for name, size in zip(GRID, shape, strict=True)
        },
    )
    run["time"] = run.time + seed * shape[0]
    run["T"] = run["T"].transpose("time", "lon", "lat")
    scale = options.pop("scale", np.float32(0.001))
    extra = options.pop("encoding", {})
    packing = {"dtype": "int16", "scale_factor": scale, "add_offset": 3 * scale, "_FillValue": -1}
    run.to_netcdf(
        path, encoding={"v": packing | extra, "tau": {"_FillValue": -999} | extra}, **options
    )


def by_dataframe(run: xr.Dataset) -> Rows:
    frame = run[["u", "v", "T", "tau"]].to_dataframe(GRID).dropna(subset="tau")
    return np.asarray(frame.reset_index("lat")[[*FEATURES, "tau"]].to_numpy())


def by_stacking(run: xr.Dataset) -> Rows:
    columns = xr.Dataset({f"_{name}": run[name] for name in [*FEATURES, "tau"]}).to_dataarray()
    rows = columns.stack(point=GRID, create_index=False).transpose("point", "variable").values
    return np.asarray(rows[~np.isnan(rows[:, -1])])


def with_xarray(files: list[Path], output: Path, rows_of: Callable[[xr.Dataset], Rows]) -> None:
    """Takes a file at a time, which is the fastest way, and syncs as mlp does."""
    with h5py.File(output, "w") as stored:
        for number, path in enumerate(files):
            with xr.open_dataset(path, decode_times=False) as run:
                stored[str(number)] = rows_of(run)
    with output.open("rb") as written:
        os.fsync(written.fileno())


def with_xarray_joined(files: list[Path], output: Path) -> None:
    """The usual way: join the files, and then make a frame of them."""
    runs = [xr.load_dataset(path, decode_times=False) for path in files]
    with h5py.File(output, "w") as stored:
        stored["rows"] = by_dataframe(xr.concat(runs, "time"))
    with output.open("rb") as written:
        os.fsync(written.fileno())


def with_mlp(files: list[Path], output: Path) -> int:
    """Returns the peak resident memory in kB."""
    flags = ["--features", ",".join(FEATURES), "--target", "tau", "-o", str(output)]
    line = ["/usr/bin/time", "-f", "%M", str(TOOL), "convert", *map(str, files), *flags]
    return int(subprocess.run(line, check=True, capture_output=True, text=True).stderr.split()[-1])


def compare_rows(folder: Path) -> None:
    kinds: dict[str, dict[str, Any]] = {
        "NetCDF-4": {},
        "packed in double": {"scale": 0.001},
        "compressed": {"encoding": {"zlib": True, "chunksizes": (2, 2, 9, 50)}},
        "unlimited": {"unlimited_dims": ["time"]},
        "classic": {"format": "NETCDF3_64BIT", "unlimited_dims": ["time"]},
    }
    for kind, options in kinds.items():
        files = [folder / f"{seed}.nc" for seed in range(3)]
        for seed, path in enumerate(files):
            write_run(path, (2 + seed, 3, 91, 181), seed, **options)
        with_mlp(files, folder / "rows.h5")
        expected = np.vstack([by_dataframe(xr.load_dataset(path)) for path in files])
        with h5py.File(folder / "rows.h5") as stored:
            np.testing.assert_array_equal(np.c_[stored["features"], stored["targets"]], expected)
        print(f"{kind}: the same {len(expected)} rows")


def compare_times(folder: Path) -> None:
    files = sorted(folder.glob("out_*.nc"))
    output = folder / "rows.h5"

    def timed(name: str, work: Callable[..., object], some: list[Path], *more: object) -> None:
        times = []
        for _ in range(1 if work is with_xarray_joined else 3):
            output.unlink(missing_ok=True)
            start = time.perf_counter()
            peak = work(some, output, *more)
            times.append(time.perf_counter() - start)
        size = sum(path.stat().st_size for path in some) / 1e6
        print(f"{name:13}{size:6.0f} MB {median(times):6.2f} s", f"{peak} kB" if peak else "")

    timed("mlp", with_mlp, files[: len(files) // 10])
    timed("mlp", with_mlp, files)
    timed("to_dataframe", with_xarray, files, by_dataframe)
    timed("stacking", with_xarray, files, by_stacking)
    timed("joined", with_xarray_joined, files)


if sys.argv[2] == "rows":
    with tempfile.TemporaryDirectory() as scratch:
        compare_rows(Path(scratch))
elif sys.argv[2] == "make":
    for index in range(20):
        write_run(Path(sys.argv[3]) / f"out_{index:02}.nc", (4, 19, 180, 360), index)
else:
    compare_times(Path(sys.argv[3]))
