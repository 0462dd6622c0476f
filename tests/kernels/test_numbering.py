import numpy as np
import pytest

from midrib.kernels.numbering import numbered, numbers_of


@pytest.mark.parametrize("count", [0, 1, 5000])
@pytest.mark.parametrize("greatest", [300, 2**63], ids=["all in one slot", "spread"])
def test_keys_are_numbered_as_a_dict_would(count, greatest):
    rng = np.random.default_rng(count)
    known = rng.integers(-greatest, greatest, 400)
    keys = rng.choice(known[:200], count)
    expected = {key: number for number, key in enumerate(dict.fromkeys(keys.tolist()))}
    numbering, numbers = numbered(keys.copy())
    assert numbers.tolist() == [expected[key] for key in keys.tolist()]
    assert numbers_of(numbering, known).tolist() == [expected.get(key, -1) for key in known.tolist()]
