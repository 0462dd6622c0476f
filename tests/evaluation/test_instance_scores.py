"""Each case is worked out by hand. A letter is an instance: capitals are of class 1, and a dot is none."""

import numpy as np
import pytest

from midrib.evaluation.instances import Instances, instance_rows, match


def instances(text):
    names = sorted(set(text) - {"."})
    ids = np.array([names.index(letter) if letter != "." else -1 for letter in text], int)
    return Instances(ids, np.array([name.isupper() for name in names], int))


def scores(*clouds):
    """Earlier points are the surer."""
    matches = [match(instances(a), instances(b), -np.arange(len(a), dtype=float)) for a, b in clouds]
    return [list(row.values())[1:] for row in instance_rows(matches, ["small", "capital"])]


@pytest.mark.parametrize(
    ("truth", "predicted", "expected"),
    [
        ("aaabb", "xxxyy", [1, 1, 1]),
        ("aaaa", "xx..", [1, 1, 1]),  # an IoU of exactly a half
        ("aaaaa", "xx...", [0, 0, 0]),
        ("aaaa", "xxyy", [1 / 2, 1, 1]),  # both reach a half, and only one may count
        ("aabb", "xxxx", [1, 1 / 2, 1 / 2]),
        ("aa", "..", [0, 0, 0]),
        ("aa..", "xxxx", [1, 1, 1]),  # unlabelled points cost nothing
        ("aaa..", "xxyyy", [1, 1, 1]),  # nor does a prediction that is mostly such
        # A hit, a miss and two hits, of five: precision is 1 for a fifth of recall, and 3/4 for two more.
        ("aabbbccddee", "wwx..yyzz..", [3 / 4, 3 / 5, (1 + 3 / 4 + 3 / 4) / 5]),
    ],
)
def test_one_class(truth, predicted, expected):
    small, capital, mean = scores((truth, predicted))
    assert small == mean == pytest.approx(expected) and capital == [None] * 3


def test_the_class_must_be_right_and_classes_count_alike():
    assert scores(("aabbccDD", "xxyyZZWW")) == [
        pytest.approx([1, 2 / 3, 2 / 3]),
        pytest.approx([1 / 2, 1, 1 / 2]),
        pytest.approx([3 / 4, 5 / 6, 7 / 12]),
    ]


def test_clouds_are_pooled_and_ranked_together():
    assert scores(("..aa", "..xx"), ("aaa", "x.."), ("", ""))[0] == pytest.approx([1 / 2, 1 / 2, 1 / 4])
