"""Find repeated points, so that no search has to visit every copy."""

import math

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.jit import inlined, kernel
from coverhart.sims.pointers import Pointer, Rows, at
from coverhart.sims.threads import spans


def has_many_copies(X: Floats) -> bool:
    """Whether a sample of about 2 sqrt(n) rows shows enough repeats to be worth merging."""
    n = len(X)
    if n < 256:
        return False
    # Squares modulo n fall irregularly, so both runs and cycles of equal rows show up.
    size = 2 * math.isqrt(n)
    sample = np.unique(np.arange(size) ** 2 * 40503 % 2147483647 % n)
    return len(sample) - len(group(X[sample])[1]) > 8


def group(X: Floats) -> tuple[Integers, Integers, Integers]:
    """Group equal rows. Return each row's group, each group's first row, and each row's rank."""
    n = len(X)
    table = np.zeros(1 << (2 * n).bit_length(), np.int32)
    groups, firsts, sizes, ranks = (np.empty(n, np.int64) for _ in range(4))
    count = 0
    for first, last in spans(n, 1 + 2**23 // X.shape[1]):
        count = _group(X, first, last, count, table, groups, firsts, sizes, ranks)
    return groups, firsts[:count], ranks


@inlined
def mix(word: int) -> int:
    """Scramble 64 bits, one to one: the finalizer of SplitMix64."""
    z = np.uint64(word)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(z ^ (z >> np.uint64(31))))


@inlined
def fingerprint(point: Pointer, d: int) -> int:
    """A hash of a point's coordinates, the same for 0.0 and -0.0."""
    word = d
    for j in range(d):
        word += mix(int(np.float64(point[j] + 0.0).view(np.int64)) + (j + 1) * 0x1E3779B97F4A7C15)
    return mix(word)


@kernel
def _group(
    X: Floats,
    first: int,
    last: int,
    count: int,
    table: Rows,
    groups: Integers,
    firsts: Integers,
    sizes: Integers,
    ranks: Integers,
) -> int:
    """Enter rows into an open-addressed table of group numbers plus one; return the group count."""
    d, mask = X.shape[1], table.size - 1
    for i in range(first, last):
        point = at(X, i * d)
        slot = fingerprint(point, d) & mask
        while table[slot]:
            other, j = at(X, firsts[table[slot] - 1] * d), 0
            while j < d and other[j] == point[j]:
                j += 1
            if j == d:
                break
            slot = (slot + 1) & mask
        if not table[slot]:
            firsts[count], sizes[count] = i, 0
            count += 1
            table[slot] = count
        groups[i] = g = table[slot] - 1
        ranks[i] = sizes[g]
        sizes[g] += 1
    return count
