"""Arrays in the compact form that `web/data.js` reads."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

ALPHA = 0.05
"""Every interval on the page is a 95% interval."""


def pack(values: ArrayLike, dtype: str = "float32") -> dict[str, Any]:
    """An array as little-endian bytes in base 64. Integer types round, and saturate."""
    array, stored = np.asarray(values, float), np.dtype(dtype).newbyteorder("<")
    if stored.kind != "f":
        array = array.round().clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    encoded = base64.b64encode(array.astype(stored).tobytes()).decode()
    return {"dtype": dtype, "shape": array.shape, "base64": encoded}
