"""Random streams: sixteen SFC64 generators side by side, one in each lane of a vector.

Each lane equals `numpy.random.SFC64` bit for bit. A job is cut into chunks whose size depends on
its parameters alone, and each chunk gets a stream of its own from (seed, chunk), so the numbers
never depend on the workers.

Between calls a stream is a (4, LANES) array. A kernel lifts it into registers with `resume`,
passes it along as in `rng, u = next_uniforms(rng)`, and puts it back with `suspend`.
"""

import hashlib
import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from coverhart.sims.inputs import Floats, Seed, require_memory, whole
from coverhart.sims.native.elementary import cosine_and_sine, log
from coverhart.sims.native.jit import borrowing, inlined, kernel
from coverhart.sims.native.simd import Vector, convert, lane, load, reinterpret, sqrt, store, where
from coverhart.sims.threads import map_chunks

Stream: TypeAlias = NDArray[np.uint64]
Registers: TypeAlias = tuple[Vector, Vector, Vector, Vector]

LANES = 16
_CHUNKS_AT_ONCE = 4096  # keeps the bookkeeping small, however long the job


def stream_key(seed: Seed) -> bytes:
    """The 32 bytes that stand for `seed`. A Generator is advanced, so each call gets a new key."""
    if isinstance(seed, np.random.Generator):
        return seed.bit_generator.random_raw(4).astype("<u8").tobytes()
    if not isinstance(seed, numbers.Integral) or isinstance(seed, bool) or seed < 0:
        raise ValueError(f"seed must be an int of at least 0 or a NumPy Generator, not {seed!r}")
    return hashlib.sha256(b"%x" % int(seed)).digest()


def open_stream(key: bytes, chunk: int) -> Stream:
    """The stream of one chunk. Its state is a hash, so it needs no rounds of warming up."""
    state = hashlib.shake_128(key + chunk.to_bytes(8, "little")).digest(4 * LANES * 8)
    return np.frombuffer(state, "<u8").astype(np.uint64).reshape(4, LANES)


def run_chunks(
    work: Callable[[Stream, int, int], int | None],
    size: int,
    step: float,
    seed: Seed,
    workers: int | None,
) -> int:
    """Call `work(stream, start, stop)` on pieces of range(size), and add up any counts returned."""
    key, length = stream_key(seed), max(1, int(step))

    def run(start: int) -> int:
        return work(open_stream(key, start // length), start, min(start + length, size)) or 0

    count, wave = 0, length * _CHUNKS_AT_ONCE
    for first in range(0, max(size, 1), wave):
        count += sum(map_chunks(run, range(first, min(first + wave, size), length), workers))
    return count


@inlined
def resume(stream: Stream) -> Registers:
    return (
        load(stream, 0, LANES),
        load(stream, LANES, LANES),
        load(stream, 2 * LANES, LANES),
        load(stream, 3 * LANES, LANES),
    )


@inlined
def suspend(rng: Registers, stream: Stream) -> None:
    for i in range(4):
        store(stream, i * LANES, rng[i])


@inlined
def next_words(rng: Registers) -> tuple[Registers, Vector]:
    """One step of SFC64: 64 random bits in each lane."""
    a, b, c, counter = rng
    words = a + counter + b
    return (b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + words, counter + 1), words


@inlined
def as_uniforms(words: Vector) -> Vector:
    """The top 53 bits as a number in [0, 1), as `Generator.random` takes them."""
    # Masking, unlike a shift, leaves an unsigned conversion, which AVX2 can do in vectors.
    return convert(words & ~0x7FF, np.float64) * 2.0**-64


@inlined
def next_uniforms(rng: Registers) -> tuple[Registers, Vector]:
    rng, words = next_words(rng)
    return rng, as_uniforms(words)


@inlined
def next_positive_uniforms(rng: Registers) -> tuple[Registers, Vector]:
    """Uniforms in [2^-64, 1], whose logarithms are finite and have fine steps far into the tail."""
    rng, words = next_words(rng)
    return rng, convert(words | 1, np.float64) * 2.0**-64


@inlined
def next_normals(rng: Registers) -> tuple[Registers, Vector, Vector]:
    """Two vectors of standard normals, by the Box–Muller transform."""
    rng, u = next_positive_uniforms(rng)
    rng, words = next_words(rng)
    # The top bits give an angle within a quarter turn, and the lowest two choose the quarter.
    cosine, sine = cosine_and_sine((as_uniforms(words) - 0.5) * (math.pi / 2))
    radius = reinterpret(reinterpret(sqrt(-2.0 * log(u)), np.uint64) ^ (words << 63), np.float64)
    swap = (words & 2) == 0
    return rng, radius * where(swap, sine, cosine), radius * where(swap, cosine, sine)


@borrowing
def store_clipped(out: NDArray[Any], offset: int, values: Vector) -> None:
    """Store those of LANES values that fall inside a flat array."""
    if offset + LANES <= len(out):
        store(out, offset, values)
    else:
        for i in range(offset, len(out)):
            out[i] = lane(values, i - offset)


@kernel
def fill_words(stream: Stream, out: NDArray[np.uint64]) -> None:
    """Fill a flat array with raw output, the lanes interleaved."""
    rng = resume(stream)
    for i in range(0, len(out), LANES):
        rng, words = next_words(rng)
        store_clipped(out, i, words)
    suspend(rng, stream)


@kernel
def fill_uniforms(stream: Stream, out: Floats) -> None:
    """Fill a flat array with uniforms in [0, 1)."""
    rng = resume(stream)
    for i in range(0, len(out), LANES):
        rng, u = next_uniforms(rng)
        store_clipped(out, i, u)
    suspend(rng, stream)


@kernel
def fill_normals(stream: Stream, out: Floats) -> None:
    """Fill a flat array with standard normals."""
    rng = resume(stream)
    for i in range(0, len(out), 2 * LANES):
        rng, first, second = next_normals(rng)
        store_clipped(out, i, first)
        store_clipped(out, i + LANES, second)
    suspend(rng, stream)


def allocate(job: str, *shape: int) -> Floats:
    """An empty output array, or a refusal if it would not fit in memory."""
    require_memory(job, 8 * math.prod(shape))
    return np.empty(shape)


def normals(shape: int | Sequence[int], *, seed: Seed = 0, workers: int | None = None) -> Floats:
    """An array of independent standard normals.

    They are accurate to about 1e-15, and reach ±9.4, beyond which lies a chance below 1e-20.
    """
    sizes = shape if isinstance(shape, Sequence | np.ndarray) else [shape]
    out = allocate("this many normals", *(whole("shape", size, low=0) for size in sizes))
    flat = out.reshape(-1)
    run_chunks(lambda s, a, b: fill_normals(s, flat[a:b]), flat.size, 2**19, seed, workers)
    return out


def draw_uniforms(stream: Stream, *shape: int) -> Floats:
    out = np.empty(math.prod(shape))
    fill_uniforms(stream, out)
    return out.reshape(shape)


def draw_normals(stream: Stream, *shape: int) -> Floats:
    out = np.empty(math.prod(shape))
    fill_normals(stream, out)
    return out.reshape(shape)
