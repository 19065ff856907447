"""A saved model, with some rows and what its source predicts for them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def rows(count: int, width: int) -> NDArray[np.float32]:
    return np.random.default_rng(1).normal(size=(count, width)).astype(np.float32)


@dataclass
class Case:
    path: Path
    x: Any  # an array or a data frame
    y: Any

    def write_rows(self, path: Path) -> None:
        """Writes the inputs as a table: a frame with its header, an array with none."""
        if hasattr(self.x, "to_csv"):
            self.x.to_csv(path, index=False)
        else:
            digits = "%.9g" if self.x.dtype == np.float32 else "%.17g"
            np.savetxt(path, self.x, fmt=digits, delimiter=",")

    def expected(self) -> NDArray[np.float64]:
        return np.asarray(self.y, dtype=np.float64).reshape(len(self.x), -1)

    def write(self) -> None:
        """Writes MODEL.rows: each row's cells, a category as its index, and then its prediction."""
        cells = self.x
        if hasattr(cells, "to_csv"):
            cells = cells.apply(lambda c: c if c.dtype.kind == "f" else c.factorize(sort=True)[0])
        np.savetxt(f"{self.path}.rows", np.hstack([cells, self.expected()]), fmt="%.17g")
