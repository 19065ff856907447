"""An ONNX file in libmlp and in ONNX Runtime: python beside_onnxruntime.py MODEL.onnx [BUILD/lib]

The model has one float32 input of (batch, width). Both are called from Python in their quickest
way, with arrays that are bound beforehand, and must agree. Needs NumPy and ONNX Runtime.
"""

import ctypes
import sys
import timeit
from collections.abc import Callable
from ctypes import c_int, c_int64, c_void_p
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime

MODEL = sys.argv[1]
FOLDER = Path(sys.argv[2]) if len(sys.argv) > 2 else Path(__file__).parents[2] / "build/lib"
FLOAT32 = c_int(2)


def microseconds(call: Callable[[], object], calls: int) -> float:
    return 1e6 * min(timeit.repeat(call, number=calls, repeat=40)) / calls


def compare(library: ctypes.CDLL, model: c_void_p, rows: int, threads: int) -> None:
    inputs, outputs = library.mlp_model_inputs(model), library.mlp_model_outputs(model)
    x = np.random.default_rng(0).normal(size=(rows, inputs)).astype(np.float32)
    y = np.empty((rows, outputs), np.float32)
    arguments: list[object] = [model, c_int64(rows)]
    for array in (x, y):
        width = c_int64(array.shape[1])
        arguments += [FLOAT32, c_void_p(array.ctypes.data), width, width]
    calls = 500 if rows == 1 else 5
    ours = microseconds(partial(library.mlp_predict_ex, *arguments, threads), calls)

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(MODEL, settings)
    binding = session.io_binding()
    binding.bind_cpu_input(session.get_inputs()[0].name, x)
    for output in session.get_outputs():
        binding.bind_output(output.name)
    theirs = microseconds(partial(session.run_with_iobinding, binding), calls)

    expected = np.column_stack(binding.copy_outputs_to_cpu())
    difference = np.abs(y - expected).max() / max(np.abs(expected).max(), 1e-30)
    if not difference < 1e-5:
        sys.exit(f"the predictions differ by {difference:.1e} of the largest")
    print(
        f"{rows:5} {threads:8} {ours:10.2f} {theirs:13.2f} {theirs / ours:6.2f}x {difference:11.1e}"
    )


def main() -> None:
    library = ctypes.CDLL(str(FOLDER / "libmlp_exchange.so"))
    library.mlp_last_error.restype = ctypes.c_char_p
    model = c_void_p()
    if library.mlp_import(MODEL.encode(), ctypes.byref(model)) != 0:
        sys.exit(library.mlp_last_error().decode())
    print(" rows  threads  libmlp µs  ONNX Runtime   ratio  difference")
    for rows, threads in ((1, 1), (4096, 1), (4096, 2)):
        compare(library, model, rows, threads)


main()
