"""docs/python.md as it stands: a model from Python gives the same numbers everywhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import libmlp
import numpy as np
from numpy.testing import assert_allclose

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"


def test_from_python_to_a_solver(tmp_path):
    section = (ROOT / "docs/python.md").read_text().split("\n## From Python")[1].split("\n## ")[0]
    files = {"python": "train.py", "fortran": "solver.f90", "sh": "tool.sh", "c": "main.c"}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, flags=re.S):
        (tmp_path / files[language]).write_text(code)
    link = f"-I{BUILD}/lib/fortran/modules -L{BUILD}/lib -lmlp_fortran -lmlp -Wl,-rpath,{BUILD}/lib"
    commands = [
        f"{sys.executable} train.py",
        f"gfortran solver.f90 {link} && ./a.out",
        "sh tool.sh",
        "cc main.c -lm && ./a.out",
    ]
    env = os.environ | {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    numbers = [
        float(subprocess.check_output(c, shell=True, cwd=tmp_path, env=env)) for c in commands
    ]
    assert_allclose(numbers, numbers[0], rtol=1e-13)
    assert_allclose(numbers[0], 1.5 * 1.25**1.5, rtol=0.02)


def test_onnx_round_trip(tmp_path):
    x = np.random.default_rng(0).normal(size=(20, 3))
    model = libmlp.Model(3, 4, task="multiclass", hidden=[8, 8], residual=1)
    model.export(tmp_path / "model.onnx")
    imported = libmlp.load(tmp_path / "model.onnx")
    assert imported.options["task"] == "multiclass"
    assert_allclose(imported.predict(x), model.predict(x), atol=1e-6)
