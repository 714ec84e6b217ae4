"""One panel on matplotlib axes: its marks, scales and ticks."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from coverhart.checks.drawing import GRAY, INK, Layer, Panel
from coverhart.reports.summary import typeset

# Okabe and Ito's colors, which color-blind readers can tell apart. Markers differ as well.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#8c6d31")
_MARKERS = "os^Dv<>p"
_DASHES = {
    "dashed": [(0, (5, 2.5)), (0, (6, 2, 1.2, 2)), (0, (2.4, 2.4)), (0, (10, 3))],
    "dotted": [(0, (1.2, 1.8)), (0, (3.5, 1.5, 1.2, 1.5, 1.2, 1.5)), (0, (3, 1.5))],
}


def draw_panel(axes: Axes, panel: Panel, beside: Sequence[Panel] = ()) -> dict[str, list[Artist]]:
    """Draw a panel among those `beside` it, and return its legend's marks for each label."""
    legend: dict[str, list[Artist]] = {}
    every = [layer for other in (*beside, panel) for layer in other.layers]
    for layer in panel.layers:
        # Broken lines of one color are told apart by their dashes, alike in all panels.
        alike = (m.label for m in every if (m.style, m.color) == (layer.style, layer.color))
        artist = _draw_layer(axes, layer, [*dict.fromkeys(alike)].index(layer.label))
        if layer.label and artist:
            legend.setdefault(layer.label, []).append(artist)
    axes.set(xscale=panel.xscale, yscale=panel.yscale)
    for set_limits, limits in (axes.set_xlim, panel.xlim), (axes.set_ylim, panel.ylim):
        if limits:
            set_limits(limits)
    axes.set_title(panel.title, loc="left", y=1)
    if panel.square:
        axes.set(xticks=[], yticks=[], aspect="equal", xlabel=panel.xlabel, ylabel=panel.ylabel)
        axes.spines[:].set(visible=True, color="#b9bec6")
    else:
        axes.set(xlabel=panel.xlabel, ylabel=panel.ylabel)
        width, height = np.divide(axes.bbox.size, axes.figure.dpi)
        _set_ticks(axes.xaxis, max(int(width / 0.4), 3))
        _set_ticks(axes.yaxis, max(int(height / 0.22), 3))
    if panel.xnames:
        axes.set_xticks(range(len(panel.xnames)), [n.replace(" ", "\n", 1) for n in panel.xnames])
        axes.set_xlim(-0.5, len(panel.xnames) - 0.5)
    if cells := next((layer for layer in panel.layers if layer.style == "cells"), None):
        _label_cells(axes, cells)
    return legend


def _draw_layer(axes: Axes, layer: Layer, variant: int) -> Artist | None:
    color = {INK: "#22262b", GRAY: "#858b94"}.get(layer.color, PALETTE[layer.color % len(PALETTE)])
    marker = _MARKERS[max(layer.color, 0) % len(_MARKERS)]
    x, y, low, high = (np.array(v, float) for v in (layer.x, layer.y, layer.low, layer.high))
    look: dict[str, Any]
    match layer.style:
        case "cells":
            return None
        case "band":
            return axes.fill_between(x, low, high, color=color, alpha=0.18, lw=0, zorder=0.8)
        case "region":
            gaps = np.isnan(x)
            codes = np.where(np.roll(gaps, 1), Path.MOVETO, Path.LINETO)
            path = Path(np.c_[x, y][~gaps], codes[~gaps])
            return axes.add_artist(PathPatch(path, color=color, alpha=0.14, lw=0, zorder=0))
        case "points":
            if len(low):
                bars = np.c_[low, high, np.full(len(x), np.nan)].ravel()
                axes.plot(np.repeat(x, 3), bars, color=color, lw=0.9, zorder=3)
            look = {"ls": "", "marker": marker, "ms": 4.6, "mec": "white", "mew": 0.4, "zorder": 4}
        case "dots":
            look = {"ls": "", "marker": marker, "ms": 2.7, "mew": 0, "alpha": 0.85, "zorder": 1.5}
        case "crosses":
            look = {"ls": "", "marker": "x", "ms": 7, "mew": 1.4, "zorder": 5}
        case "dashed" | "dotted":
            dashes = _DASHES[layer.style]
            look = {"ls": dashes[variant % len(dashes)], "lw": 1.1, "zorder": 1.8}
        case _:
            look = {"lw": 1.25 if layer.style == "line" else 0.6}
    return axes.plot(x, y, color=color, **look)[0]


def _label_cells(axes: Axes, layer: Layer) -> None:
    """Lay the cells out evenly, whatever their coordinates, with each one's value printed in it."""
    xs, ys = (sorted({v for v in values if v is not None}) for values in (layer.x, layer.y))
    for x, y, value in zip(layer.x, layer.y, layer.value, strict=True):
        if x is not None and y is not None and value is not None:
            i, j, shade = xs.index(x), ys.index(y), colormaps["Blues"](0.04 + 0.86 * value)
            axes.add_artist(Rectangle((i - 0.5, j - 0.5), 1, 1, fc=shade, ec="white"))
            ink = "white" if value > 0.6 else "#22262b"
            axes.text(i, j, f"{value:.0%}", ha="center", va="center", color=ink)
    for axis, values in (axes.xaxis, xs), (axes.yaxis, ys):
        axis.set_ticks(range(len(values)), [f"{value:,g}" for value in values])
    axes.set(xlim=(-0.5, len(xs) - 0.5), ylim=(-0.5, len(ys) - 0.5))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.grid(False)


def _set_ticks(axis: Axis, most: int) -> None:
    """Plain labels and no minor ticks: matplotlib's defaults take most of a figure's time."""
    axis.set_minor_locator(ticker.NullLocator())
    low, high = sorted(axis.get_view_interval())
    ticks: list[float] = []
    if axis.get_scale() == "log":
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for steps in (1, 2, 5), (1, 3), (1,):
            ticks = [s * 10.0**p for p, s in itertools.product(powers, steps)]
            ticks = [tick for tick in ticks if low <= tick <= high]
            if len(ticks) <= min(most + 1, 7):
                break
        ticks = ticks[:: -(-len(ticks) // (most + 1)) or 1]
    if len(ticks) < 2:
        locator = ticker.MaxNLocator(most, steps=[1, 2, 5, 10])
        ticks = [tick for tick in locator.tick_values(low, high) if low <= tick <= high]
    powers_of_ten = any(tick and not 1e-4 <= abs(tick) <= 1e4 for tick in ticks)
    axis.set_major_locator(ticker.FixedLocator(ticks))
    axis.set_major_formatter(ticker.FixedFormatter([_tick(tick, powers_of_ten) for tick in ticks]))


def _tick(value: float, powers_of_ten: bool) -> str:
    mantissa, exponent = f"{value:.9e}".split("e")
    if not powers_of_ten or value == 0 or 0 <= int(exponent) <= 1:
        return f"{value + 0.0:,.10g}".replace("-", "−")
    return typeset(f"{float(mantissa):.10g}e{exponent}")
