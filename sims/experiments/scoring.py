"""Votes, averages and losses, for many training sets at once.

`rows` (sets, m, k) are the neighbors of m test points in each set, nearest first, and `ks` are the
numbers of neighbors to try, in rising order. Losses are summed over the test points of each set.
"""

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native.jit import kernel


@kernel
def vote(
    rows: Integers, y: Integers, ks: Integers, classes: int, coins: Floats, winners: Integers
) -> None:
    """Fill `winners` (sets, m, len(ks)) with the commonest label among each k nearest.

    A tie falls to the test point's uniform in `coins` (sets, m), equally among the tied classes.
    """
    counts = np.zeros(classes, np.int64)
    for s in range(rows.shape[0]):
        for q in range(rows.shape[1]):
            seen = ones = most = 0
            for column in range(len(ks)):
                k = ks[column]
                if classes == 2:
                    for i in range(seen, k):
                        ones += y[s, np.uint64(rows[s, q, np.uint64(i)])]
                    winner = int(2 * ones + (coins[s, q] >= 0.5) > k)
                else:
                    for i in range(seen, k):
                        label = np.uint64(y[s, np.uint64(rows[s, q, np.uint64(i)])])
                        counts[label] += 1
                        most = max(most, counts[label])
                    tied = 0
                    for c in range(classes):
                        tied += counts[c] == most
                    skip, winner = int(coins[s, q] * tied), 0
                    for c in range(classes):
                        skip -= counts[c] == most
                        winner += skip >= 0
                winners[s, q, column], seen = winner, k
            if classes > 2:
                for c in range(classes):
                    counts[c] = 0


@kernel
def count_mistakes(predictions: Integers, y: Integers, out: Floats) -> None:
    """Compare predictions (sets, m, columns) with labels (sets, m), into out (sets, columns)."""
    for s in range(out.shape[0]):
        for column in range(out.shape[1]):
            total = 0
            for q in range(y.shape[1]):
                total += predictions[s, q, column] != y[s, q]
            out[s, column] = total


@kernel
def expect_mistakes(predictions: Integers, chances: Floats, out: Floats) -> None:
    """As `count_mistakes`, given the chances (sets, m, classes − 1) of the labels from 1 up."""
    for s in range(out.shape[0]):
        for column in range(out.shape[1]):
            total = 0.0
            for q in range(chances.shape[1]):
                wrong = 1.0 * (predictions[s, q, column] > 0)
                for c in range(chances.shape[2]):
                    sign = (predictions[s, q, column] == 0) - (predictions[s, q, column] == c + 1)
                    wrong += sign * chances[s, q, c]
                total += wrong
            out[s, column] = total


@kernel
def expect_disagreements(first: Floats, second: Floats, out: Floats) -> None:
    """Sum the chance that two independent labels differ, from two arrays of such chances."""
    for s in range(out.shape[0]):
        total = 0.0
        for q in range(first.shape[1]):
            rest, other_rest, same = 1.0, 1.0, 0.0
            for c in range(first.shape[2]):
                rest -= first[s, q, c]
                other_rest -= second[s, q, c]
                same += first[s, q, c] * second[s, q, c]
            total += 1 - same - rest * other_rest
        out[s, 0] = total


@kernel
def square_errors(rows: Integers, y: Floats, ks: Integers, targets: Floats, out: Floats) -> None:
    """Sum (mean response of the k nearest − target)² into out (sets, len(ks))."""
    for s in range(rows.shape[0]):
        for column in range(len(ks)):
            out[s, column] = 0.0
        for q in range(rows.shape[1]):
            seen, total = 0, 0.0
            for column in range(len(ks)):
                for i in range(seen, ks[column]):
                    total += y[s, np.uint64(rows[s, q, np.uint64(i)])]
                seen = ks[column]
                out[s, column] += (total / seen - targets[s, q]) ** 2
