"""Distances among uniform points of the cube [−½, ½]^d or of a unit l_p ball."""

import math

import numpy as np

from coverhart.sims.geometry.norms import MAX_NORM, fill_ball_powers, fill_cube_powers
from coverhart.sims.geometry.origin import fill_kth_powers, fill_least_powers
from coverhart.sims.geometry.ranks import BLOCK, PLACES
from coverhart.sims.geometry.screening import EDGE, NORMALIZED, describe
from coverhart.sims.inputs import Floats, Seed, one_of, whole
from coverhart.sims.native.jit import kernel
from coverhart.sims.native.simd import (
    fma,
    largest,
    load,
    maximum,
    minimum,
    smallest,
    splat,
    sqrt,
    where,
)
from coverhart.sims.streams import (
    LANES,
    Stream,
    allocate,
    next_uniforms,
    resume,
    run_chunks,
    store_clipped,
)

_MAX_D = 10**4
_BATCH = 2048
_ABREAST = 4096  # coordinates in a sample, below which its fixed costs outweigh its draws


def nn_distances(
    n: int,
    d: int,
    k: int = 1,
    p: float = 2,
    region: str = "cube",
    samples: int = 10_000,
    *,
    seed: Seed = 0,
    workers: int | None = None,
) -> Floats:
    """The l_p distance from the origin to the k-th nearest of n uniform points: shape (samples,).

    `region` is "cube", for [−½, ½]^d, or "ball", for the unit ball of the same l_p; p is 1, 2 or
    `math.inf`. Limits: d ≤ 1e4, n·d ≤ 1e9, k ≤ 1e6 and k·d ≤ 2e8, which keep one sample under
    a second.
    """
    n, d, norm, round_ = _checked(n, d, p, region, fewest=1)
    k = whole("k", k, high=min(n, 10**6, 2 * 10**8 // d))
    out = allocate("this many samples", whole("samples", samples))
    space = describe(d, norm, round_)
    tries = n / space.share + (64 + 4 * math.sqrt(n) if space.share < 1 else 0)
    abreast = k == 1 and n * d <= _ABREAST and space.method != NORMALIZED
    if abreast:
        batch = math.ceil(min(tries, 2**11 / (d + 2)))
    else:
        # One batch is best when k > 1, if it fits the cache. Small ones reject points sooner.
        room = min(max(_BATCH, k * max(d, 16)), (2**20 if k > 1 else 2**14) / d)
        batch = BLOCK * math.ceil(min(tries, room) / BLOCK)

    def fill(stream: Stream, start: int, stop: int) -> None:
        part = out[start:stop]
        if abreast:
            fill_least_powers(stream, part, n, space, batch)
        else:
            fill_kth_powers(stream, part, n, k, space, batch)
        if norm == 2:
            np.sqrt(part, out=part)
        part *= (0.5 if region == "cube" else 1.0) / EDGE

    step = 2**24 / ((tries + 16 * k) * (d + 1))
    run_chunks(fill, len(out), step // BLOCK * BLOCK or step, seed, workers)
    return out


def distance_contrasts(
    n: int,
    d: int,
    p: float = 2,
    region: str = "cube",
    samples: int = 10_000,
    *,
    seed: Seed = 0,
    workers: int | None = None,
) -> Floats:
    """D_max/D_min − 1 for the distances from the origin to n ≥ 2 uniform points: shape (samples,).

    `p`, `region` and the limits are those of `nn_distances`.
    """
    n, d, norm, round_ = _checked(n, d, p, region, fewest=2)
    out = allocate("this many samples", whole("samples", samples))

    def fill(stream: Stream, start: int, stop: int) -> None:
        _fill_contrasts(stream, out[start:stop], n, d, norm, round_)

    run_chunks(fill, len(out), 2**22 / ((n + LANES) * d), seed, workers)
    return out


def pair_distances(d: int, samples: int, *, seed: Seed = 0, workers: int | None = None) -> Floats:
    """The l2 distance between two uniform points of the unit cube: shape (samples,). d ≤ 1e4."""
    d = whole("d", d, high=_MAX_D)
    out = allocate("this many samples", whole("samples", samples))
    step = LANES * math.ceil(2**17 / (d + 2))
    run_chunks(lambda s, a, b: _fill_pairs(s, out[a:b], d), len(out), step, seed, workers)
    return out


def _checked(n: int, d: int, p: float, region: str, fewest: int) -> tuple[int, int, int, bool]:
    """Return n, d, the code of the norm, and whether the region is other than a cube."""
    d = whole("d", d, high=_MAX_D)
    n = whole(f"n (at d = {d})", n, low=fewest, high=10**9 // d)
    # On a line all norms agree, and the l∞ ball is a cube.
    norm = MAX_NORM if one_of("p", p, (1, 2, math.inf)) == math.inf or d == 1 else int(p)
    return n, d, norm, one_of("region", region, ("cube", "ball")) == "ball" and norm != MAX_NORM


@kernel
def _fill_contrasts(stream: Stream, out: Floats, n: int, d: int, p: int, round_: bool) -> None:
    powers = np.empty(_BATCH)
    for sample in range(len(out)):
        least, most = splat(math.inf, LANES), splat(0.0, LANES)
        for start in range(0, n, _BATCH):
            count = min(_BATCH, n - start)
            if round_:
                fill_ball_powers(stream, powers, 0, count, d, p)
            else:
                fill_cube_powers(stream, powers, count, d, p)
            for i in range(0, count, LANES):
                drawn = where(load(PLACES, 0, LANES) < count - i, load(powers, i, LANES), powers[0])
                least, most = minimum(least, drawn), maximum(most, drawn)
        ratio = largest(most) / smallest(least)
        out[sample] = (math.sqrt(ratio) if p == 2 else ratio) - 1


@kernel
def _fill_pairs(stream: Stream, out: Floats, d: int) -> None:
    rng = resume(stream)
    for i in range(0, len(out), LANES):
        square = splat(0.0, LANES)
        for _ in range(d):
            rng, x = next_uniforms(rng)
            rng, y = next_uniforms(rng)
            square = fma(x - y, x - y, square)
        store_clipped(out, i, sqrt(square))
