import numpy as np
import pytest
from sklearn import metrics

from midrib.evaluation.metrics import confusion_matrix, metrics_rows

ORACLES = {
    "iou": metrics.jaccard_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
}


@pytest.mark.parametrize("seed", range(5))
def test_scores_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    # Class 3 is never predicted, 4 is never true, and 5 is neither.
    truth = rng.choice([-1, 0, 1, 2, 3], 500, p=[0.1, 0.6, 0.2, 0.05, 0.05])
    predicted = np.where(
        np.isin(truth, [0, 1, 2]) & (rng.random(500) < 0.7), truth, rng.choice([0, 1, 2, 4], 500)
    )
    confusion = confusion_matrix(truth, predicted, 6)
    *rows, absent, overall = metrics_rows(confusion, list("abcdef"))

    truth, predicted = truth[truth >= 0], predicted[truth >= 0]
    assert (confusion == metrics.confusion_matrix(truth, predicted, labels=range(6))).all()
    for name, oracle in ORACLES.items():
        assert [row[name] for row in rows] == pytest.approx(
            oracle(truth, predicted, average=None, zero_division=0)
        )
        assert overall[name] == pytest.approx(oracle(truth, predicted, average="macro", zero_division=0))
    assert overall["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert [row["support"] for row in [*rows, overall]] == [*np.bincount(truth, minlength=5), len(truth)]
    assert absent == {"class": "f", "support": 0} | dict.fromkeys([*ORACLES, "accuracy"])
