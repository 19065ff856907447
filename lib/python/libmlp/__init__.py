"""Multilayer perceptrons on CPUs: the models that C and Fortran solvers load.

`Model` and `load` need only NumPy. `MLPClassifier` and `MLPRegressor` need scikit-learn.
"""

from typing import TYPE_CHECKING

from . import _core
from ._model import Model, Option, load, options

__version__ = _core.version()
__all__ = ["Model", "Option", "load", "options", "system_info"]


def system_info(name: str) -> str | None:
    """A fact about this process, such as "simd", "blas" or "threads"; None for an unknown name."""
    return _core.system_info(name)


if TYPE_CHECKING:
    from .estimators import MLPClassifier as MLPClassifier
    from .estimators import MLPRegressor as MLPRegressor
else:

    def __getattr__(name: str) -> object:
        if name not in ("MLPClassifier", "MLPRegressor"):
            raise AttributeError(f"module 'libmlp' has no attribute {name!r}")
        from . import estimators

        return getattr(estimators, name)
