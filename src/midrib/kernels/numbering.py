"""Numbering 64-bit keys in the order in which they first appear, with a hash table.

The keys' high bits must be well mixed.
"""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.prefetch import prefetch

_AHEAD = 16  # keys; a large table is in no cache


class Numbering(NamedTuple):
    table: np.ndarray  # numbers by hash, -1 where empty
    keys: np.ndarray  # uint64, by number


def numbered(keys: np.ndarray) -> tuple[Numbering, np.ndarray]:
    """Return the distinct keys, and the int32 number of each one given. This overwrites `keys`."""
    numbering = Numbering(np.full(2 << len(keys).bit_length(), -1, np.int32), keys.view(np.uint64))
    numbers = np.empty(len(keys), np.int32)
    count = _number(numbering, numbers)
    return numbering._replace(keys=numbering.keys[:count]), numbers


def numbers_of(numbering: Numbering, keys: np.ndarray) -> np.ndarray:
    numbers = np.empty(len(keys), np.int32)
    _look_up(numbering, keys.view(np.uint64), numbers)
    return numbers


@inlined
def number_of(numbering: Numbering, key: np.uint64) -> int:
    """Return -1 for a key that was not numbered."""
    return numbering.table[_probe(numbering, key)]


@inlined
def _home(numbering: Numbering, key: np.uint64) -> np.uint64:
    return (key >> np.uint64(32)) & np.uint64(len(numbering.table) - 1)


@inlined
def _probe(numbering: Numbering, key: np.uint64) -> np.uint64:
    (table, keys), place = numbering, _home(numbering, key)
    while table[place] >= 0 and keys[np.uint32(table[place])] != key:
        place = (place + np.uint64(1)) & np.uint64(len(table) - 1)
    return place


@kernel
def _number(numbering: Numbering, numbers: np.ndarray) -> int:
    (table, keys), count = numbering, 0
    for i in range(len(keys)):
        prefetch(table, _home(numbering, keys[min(i + _AHEAD, len(keys) - 1)]))
        place = _probe(numbering, keys[i])
        if table[place] < 0:
            table[place], keys[count] = count, keys[i]
            count += 1
        numbers[i] = table[place]
    return count


@kernel
def _look_up(numbering: Numbering, keys: np.ndarray, numbers: np.ndarray) -> None:
    for i in range(len(keys)):
        prefetch(numbering.table, _home(numbering, keys[min(i + _AHEAD, len(keys) - 1)]))
        numbers[i] = number_of(numbering, keys[i])
