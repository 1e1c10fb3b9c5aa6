"""The standard models beside scikit-learn's, on the same features and folds and on one thread.

python benches/estimators.py FOLDER_OF_TABLES
"""

import json
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from common import CLASS_TABLES, alloymap, cargo_bench, table

FEATURES = {"ss_nss": ["delta_h", "delta_r"], "fcc_dp_bcc": ["vec", "delta_r"], "hardness": ["vec", "delta_r"]}
NETWORK_INPUTS = ["vec", "t_m", "delta_r", "delta_h", "delta_s"]
SEEDS = 5


def networks(seed: int) -> VotingClassifier:
    options = {"activation": "tanh", "solver": "lbfgs", "alpha": 0.7}
    members = [(str(at), MLPClassifier((8,), random_state=5 * seed + at, **options)) for at in range(5)]
    return VotingClassifier(members, voting="soft")


PEERS: dict[str, Callable[[int], Any]] = {
    "logistic": lambda _: LogisticRegression(C=1000),
    "tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "bayes": lambda _: GaussianNB(),
    "net": networks,
    "forest": lambda seed: RandomForestClassifier(random_state=seed),
    "svm": lambda _: SVC(),
    "gbdt": lambda seed: GradientBoostingRegressor(random_state=seed),
    "svr": lambda _: TransformedTargetRegressor(SVR(C=10), transformer=StandardScaler(), check_inverse=False),
}


def peer(model: str, x: Any, y: Any, folds: Any) -> tuple[float, float]:
    """The held-out accuracy or R², and the seconds for one fit."""
    scores, seconds = [], []
    for seed in range(SEEDS):
        predicted = y.copy()
        for test in (folds == fold for fold in np.unique(folds)):
            scaled, start = StandardScaler().fit(x[~test]).transform(x), time.perf_counter()
            fitted = PEERS[model](seed).fit(scaled[~test], y[~test])
            seconds.append(time.perf_counter() - start)
            predicted[test] = fitted.predict(scaled[test])
        scores.append(1 - ((predicted - y) ** 2).mean() / y.var() if y.dtype == float else (predicted == y).mean())
    return float(np.mean(scores)), float(np.mean(seconds))


def main() -> None:
    warnings.simplefilter("ignore")
    for name in [*CLASS_TABLES, "hardness"]:
        frame, alloys = pd.read_csv(table(name)), alloymap("inspect", table(name)).value["alloys"]
        formulas = ["".join(f"{e}{c:.6f}" for e, c in alloy["at_percent"].items()) for alloy in alloys]
        described = alloymap("describe", *formulas).value
        x = np.array([[alloy["features"][key] for key in FEATURES.get(name, NETWORK_INPUTS)] for alloy in described])
        if name in CLASS_TABLES:
            names, y = np.unique(frame["target"], return_inverse=True)
            target: dict[str, Any] = {"classes": {"names": list(names), "labels": y.tolist()}}
        else:
            y = frame["target"].to_numpy(float)
            target = {"numbers": y.tolist()}
        with tempfile.TemporaryDirectory() as folder:
            problem = Path(folder) / "problem.json"
            folds = [str(fold) for fold in frame["fold_random"]]
            problem.write_text(json.dumps({"x": x.tolist(), "target": target, "folds": folds}))
            ours = cargo_bench("estimators", problem)
        for model, (score, seconds) in ours.items():
            with threadpool_limits(1):
                theirs, their_seconds = peer(model, x, y, frame["fold_random"].to_numpy())
            print(f"{name} {model}: {score:.3f} against {theirs:.3f}, {their_seconds / seconds:.0f}× as fast")


if __name__ == "__main__":
    main()
