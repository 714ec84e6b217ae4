"""Turn a caller's points and metric into checked coordinates on which a plain norm is safe."""

import math
from typing import NamedTuple, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from coverhart.sims.inputs import Floats, Integers, finite_array, one_of, points
from coverhart.sims.native import simd
from coverhart.sims.native.jit import inlined, kernel
from coverhart.sims.native.pointers import Pointer, at, read
from coverhart.sims.search.metric import EUCLIDEAN, NO_PERIOD, norm_code
from coverhart.sims.threads import map_chunks, spans

LARGEST = 1e300
# Gaps from 2^-500 to 2^500 can be squared and summed with full precision.
SAFE_EXPONENT = 498
FAINT = 2.0**-500
_FLOAT = np.dtype(np.float64)


class Space(NamedTuple):
    """Points to search. True distances are `unit` times those between these coordinates."""

    X: Floats
    Q: Floats  # X itself when each point is left out in turn
    norm: int
    period: Floats
    unit: float
    fragile: bool  # the coordinates span so many magnitudes that a square may vanish


def prepare(
    X: ArrayLike,
    Q: ArrayLike | None,
    p: float,
    M: ArrayLike | None,
    period: ArrayLike | None,
    workers: int | None,
) -> Space:
    """Check the arguments that define the points and their distances."""
    data, least, most = _checked("X", X, None, workers)
    n, d = data.shape
    arrays = [data]
    if Q is not None:
        queries, low, high = _checked("Q", Q, d, workers)
        arrays, least, most = [data, queries], min(least, low), max(most, high)
    if max(n, len(arrays[-1])) > 2**31 - 128:
        raise ValueError("X and Q must each have fewer than 2^31 - 128 rows; search them in parts")
    norm = norm_code(one_of("p", p, (1, 2, math.inf)), d)
    lengths = NO_PERIOD
    if M is not None and (p != 2 or period is not None):
        raise ValueError("M defines a Euclidean distance, so it needs p=2 and no period")
    if M is not None:
        arrays = _whitened(arrays, _root(M, d), workers)
    elif period is not None:
        lengths = _lengths(period, d)
        arrays = [
            A % lengths if A.size and (A.min() < 0 or (lengths <= A).any()) else A for A in arrays
        ]
    if M is not None or period is not None:
        lows, highs = zip(*(_magnitudes(A, workers) for A in (*arrays, lengths)), strict=True)
        least, most = min(lows), float(np.max(highs))
    if not most * d <= LARGEST:
        raise ValueError(f"coordinates of size {most:.3g} would overflow a distance; rescale them")
    unit = 1.0
    # Two different coordinates are at least 2^-53 of the smaller nonzero one apart.
    if norm == EUCLIDEAN and (least < FAINT * 2**53 or most > 2.0**SAFE_EXPONENT / d):
        exponent = min(SAFE_EXPONENT - math.frexp(most * d)[1], 1000)
        if math.ldexp(least, exponent) < 2.0**-1022:
            raise _too_wide()
        arrays, lengths = [np.ldexp(A, exponent) for A in arrays], np.ldexp(lengths, exponent)
        unit = math.ldexp(1, -exponent)
    fragile = norm == EUCLIDEAN and least / unit < FAINT * 2**53
    return Space(arrays[0], arrays[-1], norm, lengths, unit, fragile)


def check_underflow(X: Floats, Q: Floats, distances: Floats, rows: Integers) -> None:
    """Refuse answers in which a square may have vanished, unless the points truly coincide."""
    queries, places = np.nonzero(distances < FAINT)
    if (X[rows[queries, places]] != Q[queries]).any():
        raise _too_wide()


def _too_wide() -> ValueError:
    return ValueError(
        "the coordinates span too wide a range to square; use p=1 or p=inf, or round them"
    )


def is_ready(values: object) -> TypeGuard[Floats]:
    """Whether `values` is a table of points that kernels can take as it is."""
    return (
        type(values) is np.ndarray
        and values.dtype is _FLOAT
        and values.ndim == 2
        and values.flags.carray
        and values.size > 0
    )


@inlined
def is_tame(values: Pointer, size: int) -> bool:
    """Whether `prepare` would certainly accept these coordinates and leave them unscaled."""
    least, most = _extremes(values, size)
    return least >= 1e-100 and most <= 1e100


def _checked(
    name: str, values: ArrayLike, d: int | None, workers: int | None
) -> tuple[Floats, float, float]:
    """Return checked points, with their least nonzero and greatest magnitudes."""
    # The general checks would take longer than a small search, so they run only if needed.
    if is_ready(values) and d in (None, values.shape[1]):
        least, most = _magnitudes(values, workers)
        if math.isfinite(most):
            return values, least, most
    array = points(name, values, d)
    return array, *_magnitudes(array, workers)


def _magnitudes(array: Floats, workers: int | None) -> tuple[float, float]:
    flat = array.ravel()
    if flat.size <= 2**20:
        return _magnitude_range(flat)
    parts = map_chunks(
        lambda s: _magnitude_range(flat[s[0] : s[1]]), spans(flat.size, 2**19), workers
    )
    return min(low for low, _ in parts), float(np.max([high for _, high in parts]))


@kernel
def _magnitude_range(values: Floats) -> tuple[float, float]:
    return _extremes(at(values, 0), values.size)


@inlined
def _extremes(values: Pointer, size: int) -> tuple[float, float]:
    """The least nonzero and the greatest magnitude; the greatest is NaN if any value is."""
    one, unsigned = np.uint64(1), np.uint64(2**63 - 1)
    # Magnitudes order as their bits do, with NaN on top. Subtracting 1 sends zero to the top.
    least, most = np.uint64(0x7FF0000000000000) - one, np.uint64(0)
    for i in range(size):
        word = np.float64(values[i]).view(np.uint64) & unsigned
        least, most = min(least, word - one), max(most, word)
    return np.uint64(least + one).view(np.float64), np.uint64(most).view(np.float64)


def _lengths(period: ArrayLike, d: int) -> Floats:
    lengths = finite_array("period", period)
    if lengths.shape not in ((), (1,), (d,)):
        raise ValueError(f"period must be a number or have shape ({d},), not {lengths.shape}")
    if lengths.min() < 1 / LARGEST:
        raise ValueError(f"period must be positive (at least 1e-300), not {lengths.min()}")
    return np.full(d, lengths)


def _root(M: ArrayLike, d: int) -> Floats:
    """A matrix R with R R' equal to the symmetric part of M, which alone sets the distance."""
    matrix = finite_array("M", M)
    if matrix.shape != (d, d):
        raise ValueError(f"M must have shape ({d}, {d}) to match X, not {matrix.shape}")
    matrix = matrix / 2 + matrix.T / 2
    try:
        return np.asarray(np.linalg.cholesky(matrix), np.float64)
    except np.linalg.LinAlgError:
        # With a unit diagonal, the units of one feature cannot hide a fault in another.
        sizes = np.sqrt(np.abs(matrix.diagonal()))
        divisors = np.where(sizes > 0, sizes, 1)
        values, vectors = np.linalg.eigh(matrix / divisors / divisors[:, None])
    noise = 8 * d * np.finfo(float).eps * values[-1]
    if not values[0] >= -noise or matrix[sizes == 0].any():
        raise ValueError("M must be positive semidefinite, but it has a negative eigenvalue")
    return np.asarray(sizes[:, None] * vectors * np.sqrt(np.where(values > noise, values, 0)))


def _whitened(arrays: list[Floats], root: Floats, workers: int | None) -> list[Floats]:
    """Map the points by `root`. BLAS could round equal rows differently, so a kernel does it."""
    d = len(root)
    center, padded = np.empty(d), np.zeros((d, -(-d // 16) * 16))
    padded[:, :d] = root
    _nearest_to_origin(arrays[0], center)
    mapped = [np.empty_like(A) for A in arrays]
    step = min(2**16, 4 + 2**28 // padded.size)
    jobs = [
        (A[a:b], out[a:b])
        for A, out in zip(arrays, mapped, strict=True)
        for a, b in spans(len(A), step)
    ]
    few = sum(A.size for A in arrays) * d < 2**22
    map_chunks(lambda job: _multiply(job[0], center, padded, job[1]), jobs, 1 if few else workers)
    return mapped


@kernel
def _nearest_to_origin(X: Floats, center: Floats) -> None:
    """The point of X's bounding box nearest 0: it removes an offset, and enlarges no coordinate."""
    for j in range(center.size):
        center[j] = X[0, j]
    for i in range(len(X)):
        for j in range(center.size):
            center[j] = max(min(center[j], max(X[i, j], 0.0)), min(X[i, j], 0.0))


@kernel
def _multiply(X: Floats, center: Floats, root: Floats, out: Floats) -> None:
    (n, d), width = X.shape, root.shape[1]
    for i in range(0, n, 4):
        rows = i, min(i + 1, n - 1), min(i + 2, n - 1), min(i + 3, n - 1)
        w, x, y, z = at(X, i * d), at(X, rows[1] * d), at(X, rows[2] * d), at(X, rows[3] * d)
        for start in range(0, d, 16):
            a = b = c = e = simd.splat(0.0, 16)
            for j in range(d):
                line, origin = read(at(root, start), j * width, 16), at(center, 0)[j]
                a, b = simd.fma(line, w[j] - origin, a), simd.fma(line, x[j] - origin, b)
                c, e = simd.fma(line, y[j] - origin, c), simd.fma(line, z[j] - origin, e)
            for r, sums in enumerate((a, b, c, e)):
                target = at(out, rows[r] * d + start)
                for j in range(min(16, d - start)):
                    target[j] = simd.lane(sums, j)
