"""libmlp with no options beside boosted trees and a regularised linear model, on real tables.

All get the same random splits. A score is the log loss, or the RMSE over the targets' spread, on
the held-out quarter. The time to beat is that of scikit-learn's default MLP, on scaled data.
Further sets are CSV files with a header and the target last.
"""

import argparse
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from arena import print_table
from capi import Network
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from workloads import Array

Table = tuple[Array, Array]  # int32 answers are labels


def read_set(path: Path, labelled: bool) -> Table:
    table = pd.read_csv(path, na_values=["?"])
    answers = table.pop(table.columns[-1])
    x = pd.get_dummies(table.fillna(table.mean(numeric_only=True)), dtype=float).to_numpy(float)
    return x, pd.factorize(answers)[0].astype(np.int32) if labelled else answers.to_numpy(float)


def peers(labelled: bool) -> list[Any]:
    if not labelled:
        return [HistGradientBoostingRegressor(random_state=0), RidgeCV(np.logspace(-3, 3, 7))]
    strengths = {"C": np.logspace(-2, 2, 5)}
    folds = KFold(3, shuffle=True, random_state=0)
    linear = GridSearchCV(LogisticRegression(), strengths, scoring="neg_log_loss", cv=folds)
    return [HistGradientBoostingClassifier(random_state=0), linear]


def figures_of_split(x: Array, y: Array, seed: int, effort: float) -> list[float]:
    """The scores of libmlp, the trees and the linear model, then libmlp's and the MLP's seconds."""
    labelled = y.dtype == np.int32
    outputs = int(y.max()) + 1 if labelled else 1
    x, test_x, y, test_y = train_test_split(x, y, random_state=seed)

    def score(predicted: Array, classes: Any = slice(None)) -> float:
        if not labelled:
            return float(np.sqrt(np.mean((predicted.ravel() - test_y) ** 2)) / y.std())
        probabilities = np.full((len(test_y), outputs), 1e-15)
        probabilities[:, classes] += predicted
        return float(-np.log(probabilities[np.arange(len(test_y)), test_y]).mean())

    start = time.perf_counter()
    network = Network(x, y, outputs, {"effort": effort})
    network.fit()
    seconds = time.perf_counter() - start
    scores = [score(network.predict(np.ascontiguousarray(test_x)))]

    scaler = StandardScaler().fit(x)
    x, test_x = scaler.transform(x), scaler.transform(test_x)
    for peer in peers(labelled):
        peer.fit(x, y)
        scores.append(
            score(peer.predict_proba(test_x), peer.classes_)
            if labelled
            else score(peer.predict(test_x))
        )
    start = time.perf_counter()
    if labelled:
        MLPClassifier(random_state=0).fit(x, y)
    else:
        MLPRegressor(random_state=0).fit(x, (y - y.mean()) / y.std())
    return [*scores, seconds, time.perf_counter() - start]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classification", nargs="*", type=Path, default=[])
    parser.add_argument("--regression", nargs="*", type=Path, default=[])
    parser.add_argument("--effort", type=float, default=1)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    sets: dict[str, Table] = {}
    for name in ("iris", "wine", "breast_cancer", "digits", "diabetes"):
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        sets[name] = x, y if name == "diabetes" else y.astype(np.int32)
    for paths, labelled in ((given.classification, True), (given.regression, False)):
        sets |= {path.name.split(".")[0]: read_set(path, labelled) for path in paths}

    rows, ratios = [], []
    for name, (x, y) in sets.items():
        splits = 3 if len(x) < 3000 else 2  # the scores of small sets vary more
        means = np.mean([figures_of_split(x, y, seed, given.effort) for seed in range(splits)], 0)
        ratios.append(means[0] / min(means[1:3]))
        scores = [f"{each:.3g}" for each in means[:3]] + [f"{ratios[-1]:.2f}"]
        rows.append([name, f"{len(x):,}", *scores, *(f"{each:.2f}" for each in means[3:])])
    header = ["Set", "Rows", "libmlp", "Trees", "Linear", "libmlp / better peer"]
    print_table([*header, "libmlp, s", "scikit-learn's MLP, s"], rows)
    print(f"Geometric mean of the ratios: {np.exp(np.log(ratios).mean()):.2f}")


if __name__ == "__main__":
    main()
