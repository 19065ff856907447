"""The package in one process with others that bring their own BLAS, OpenMP or HDF5."""

import importlib.util
import subprocess
import sys

import pytest

USES = {
    "scipy": "import scipy.linalg; assert np.allclose(scipy.linalg.blas.dgemm(1, a, a), exact)",
    "h5py": "import h5py\n"
    "with h5py.File('a.h5', 'w') as f: f['a'] = a; assert np.array_equal(f['a'], a)",
    "torch": "import torch; t = torch.tensor(a); assert np.allclose(t @ t, exact)",
    "jax": "import jax.numpy as jnp; assert np.allclose(jnp.dot(a, a), exact, rtol=1e-4)",
    "onnx": "import onnx; assert onnx.ModelProto(ir_version=8).SerializeToString()",
}
START = "import numpy as np; a = np.random.default_rng(0).random((300, 300)); exact = a @ a"
OURS = """
import libmlp
model = libmlp.Model(hidden=[256], activation="relu", epochs=3, scale="none", target_scale="none")
model.fit(a, a, effort=0).save("model.h5")
model = libmlp.load("model.h5")
(w0, b0), (w1, b1) = model.weights
assert np.allclose(model.predict(a), np.maximum(a @ w0.T + b0, 0) @ w1.T + b1, atol=1e-4)
"""


def run(folder, *parts):
    subprocess.run([sys.executable, "-c", "\n".join([START, *parts])], cwd=folder, check=True)


@pytest.mark.parametrize("first", ["libmlp", "the others"])
def test_other_packages(first, tmp_path):
    others = "\n".join(code for name, code in USES.items() if importlib.util.find_spec(name))
    run(tmp_path, *([OURS] if first == "libmlp" else []), others, OURS, others)


def test_numpy_is_all_that_it_needs(tmp_path):
    run(tmp_path, "import sys; sys.modules.update(sklearn=None, scipy=None, pandas=None)", OURS)
