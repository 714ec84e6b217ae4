"""Write raw stream words to standard output without end, for a battery of randomness tests.

    python benchmarks/stream_bytes.py | dieharder -g 200 -a

The output takes one word from each lane of a chunk, then of the next chunk, and so on in turn, so
a dependence between lanes or between adjacent chunks shows up between nearby words.
"""

import argparse
import contextlib
import sys

import numpy as np

from coverhart.sims.streams import LANES, fill_words, open_stream, stream_key


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chunks", type=int, default=4, help="adjacent chunks to interleave")
    options = parser.parse_args()
    streams = [open_stream(stream_key(options.seed), chunk) for chunk in range(options.chunks)]
    words = np.empty((options.chunks, 1024, LANES), np.uint64)
    with contextlib.suppress(BrokenPipeError):  # the battery has finished
        while True:
            for stream, rows in zip(streams, words, strict=True):
                fill_words(stream, rows.reshape(-1))
            sys.stdout.buffer.write(words.transpose(1, 0, 2).tobytes())


if __name__ == "__main__":
    main()
