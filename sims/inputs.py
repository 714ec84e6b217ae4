"""Input checks. Compiled code checks nothing, so every public function starts here."""

import math
import numbers
from collections.abc import Collection
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Seed: TypeAlias = int | np.random.Generator
Option = TypeVar("Option")
_REAL = (int, float, numbers.Real)  # the abstract class alone is slow to test


class TooLargeError(ValueError, MemoryError):
    """A job that would not fit in memory, refused before anything is allocated."""


def whole(name: str, value: Any, low: int = 1, high: int = 2**62) -> int:
    """Return `value` as an int in [low, high]. A float such as 1e6 counts as whole."""
    is_number = isinstance(value, _REAL) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and value == int(value)):
        limit = "2^62" if high == 2**62 else f"{high:,}"
        raise ValueError(f"{name} must be a whole number from {low} to {limit}, not {_show(value)}")
    return int(value)


def real(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float in [low, high]."""
    if not (_is_finite(value) and low <= value <= high):
        bounded = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}"
        allowed = bounded if low > -math.inf else ""
        raise ValueError(f"{name} must be a finite number{allowed}, not {_show(value)}")
    return float(value)


def positive(name: str, value: Any) -> float:
    """Return `value` as a finite float above zero."""
    if not (_is_finite(value) and value > 0):
        raise ValueError(f"{name} must be a finite number above 0, not {_show(value)}")
    return float(value)


def one_of(name: str, value: Option, options: Collection[Option]) -> Option:
    """Return `value` if it is among `options`."""
    if isinstance(value, np.ndarray) or value not in list(options):
        allowed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {allowed}, not {_show(value)}")
    return value


def finite_array(name: str, values: ArrayLike) -> Floats:
    """Return `values` as C-contiguous float64, copied only if need be."""
    # Read-only arrays are copied too, or every kernel would be compiled again for them.
    ready = type(values) is np.ndarray and values.dtype == float and values.flags.carray
    array = cast(Floats, values) if ready else _converted(name, values)
    if np.count_nonzero(np.isfinite(array)) < array.size:
        place = tuple(np.argwhere(~np.isfinite(np.atleast_1d(array)))[0])
        value = np.atleast_1d(array)[place]
        raise ValueError(f"{name} must be finite, but row {place[0]} holds {value}")
    return array


def _converted(name: str, values: ArrayLike) -> Floats:
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; drop or fill them first")
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        return np.require(array, np.float64, ["C", "A", "W"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None


def points(name: str, values: ArrayLike, d: int | None = None) -> Floats:
    """Return `values` with shape (rows, features). A 1-D array is one feature.

    Training points (no `d`) need at least one row. Queries must have `d` features, and may be none.
    """
    given = finite_array(name, values)
    array = given.reshape(-1, 1) if given.ndim < 2 else given
    if d is None and (array.ndim != 2 or array.size == 0):
        raise ValueError(f"{name} must have shape (n, d) with n, d >= 1, not {given.shape}")
    if d is not None and (array.ndim != 2 or array.shape[1] != d):
        raise ValueError(f"{name} must have shape (rows, {d}) to match X, not {given.shape}")
    return array


def responses(values: ArrayLike, n: int) -> Floats:
    """Return `y` with shape (n,), or (n, outputs) for several responses at once."""
    y = finite_array("y", values)
    if y.ndim not in (1, 2) or len(y) != n:
        raise ValueError(f"y must have shape ({n},) or ({n}, outputs) to match X, not {y.shape}")
    return y


def require_memory(job: str, size: float) -> None:
    """Refuse a job of `size` bytes that would not fit in the memory now free."""
    if size > 2**27 and size > (free := 0.8 * psutil.virtual_memory().available):
        raise TooLargeError(
            f"{job} needs {size / 1e9:,.1f} GB of memory, and only {free / 1e9:,.1f} GB can be used"
        )


def _is_finite(value: Any) -> bool:
    return isinstance(value, _REAL) and math.isfinite(value)


def _show(value: Any) -> str:
    return repr(value.item() if isinstance(value, np.generic) else value)
