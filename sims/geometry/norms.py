"""The l_p norms of random points of a cube or a ball, drawn to full precision.

A norm is carried as its power: the sum of |x_j|^p, or the largest |x_j| for l∞. Signs cannot change
it and are never drawn, so "the cube" here is [0, 1)^d. Kernels take p as 1, 2 or `MAX_NORM`.
"""

from coverhart.sims.inputs import Floats
from coverhart.sims.native.elementary import log
from coverhart.sims.native.jit import inlined, kernel
from coverhart.sims.native.simd import Vector, fma, maximum, splat, store
from coverhart.sims.streams import (
    LANES,
    Registers,
    Stream,
    next_normals,
    next_positive_uniforms,
    next_uniforms,
    resume,
    suspend,
)

MAX_NORM = 0
_FACTORS = 15  # so many uniforms of at least 2^-64 have a product that cannot underflow


@inlined
def extend(power: Vector, x: Vector, p: int) -> Vector:
    """The power of a norm after one more coordinate of magnitude x."""
    if p == 2:
        return fma(x, x, power)
    return power + x if p == 1 else maximum(power, x)


@kernel
def fill_cube_powers(stream: Stream, out: Floats, count: int, d: int, p: int) -> None:
    """Draw `count` points of the cube, rounded up to a multiple of LANES."""
    rng = resume(stream)
    for i in range(0, count, LANES):
        power = splat(0.0, LANES)
        for _ in range(d):
            rng, x = next_uniforms(rng)
            power = extend(power, x, p)
        store(out, i, power)
    suspend(rng, stream)


@inlined
def _exponentials(rng: Registers, count: int) -> tuple[Registers, Vector]:
    """The sum of `count` standard exponentials −ln u, with one logarithm for several of them."""
    total = splat(0.0, LANES)
    for start in range(0, count, _FACTORS):
        product = splat(1.0, LANES)
        for _ in range(min(_FACTORS, count - start)):
            rng, u = next_positive_uniforms(rng)
            product *= u
        total -= log(product)
    return rng, total


@kernel
def fill_ball_powers(stream: Stream, out: Floats, first: int, count: int, d: int, p: int) -> None:
    """Draw `count` points of the unit l1 or l2 ball into out[first:], in whole vectors.

    If the g_j have density proportional to exp(−|g|^p) and e is a standard exponential, then
    g / (Σ|g_j|^p + e)^(1/p) is uniform in the ball. For l1 each |g_j| is an exponential. For l2 the
    g_j are Box–Muller pairs, whose squares add up to an exponential whatever their angle, so the
    angle is drawn only for an odd coordinate left over.
    """
    rng = resume(stream)
    for i in range(0, count, LANES):
        rng, power = _exponentials(rng, d // p)
        if d % p:
            rng, normal, _ = next_normals(rng)
            power = fma(0.5 * normal, normal, power)
        rng, u = next_positive_uniforms(rng)
        store(out, first + i, power / (power - log(u)))
    suspend(rng, stream)
