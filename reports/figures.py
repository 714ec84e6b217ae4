"""A chart laid out as a figure, and saved as SVG, PDF or PNG.

Margins are fixed, in inches, and legends stand outside the axes. So nothing can cover the data,
and each figure is drawn only once.
"""

import functools
import io
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import matplotlib.style
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from coverhart.checks.drawing import Panel
from coverhart.reports.charts import Chart
from coverhart.reports.marks import draw_panel

ImageFormat: TypeAlias = Literal["svg", "pdf", "png"]
Legend: TypeAlias = dict[str, list[Artist]]

FONTS = Path(__file__).with_name("fonts")
_WIDTH, _RESIDUAL_HEIGHT, _LEGEND_ROW, _LETTER = 6.6, 0.36, 0.155, 0.06
_LARGEST_MAP = 2.35
_STYLE = {
    "font.family": ["Inter", "DejaVu Sans"],
    "font.size": 8,
    "text.parse_math": False,
    "text.color": "#22262b",
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlepad": 5,
    "axes.labelcolor": "#22262b",
    "axes.edgecolor": "#858b94",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "grid.linewidth": 0.6,
    **{f"{axis}tick.color": "#858b94" for axis in "xy"},
    **{f"{axis}tick.labelcolor": "#4a5059" for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 2.2,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.4,
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "svg.hashsalt": "coverhart",
}
_UNDATED: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def render(chart: Chart, formats: Iterable[ImageFormat]) -> dict[ImageFormat, bytes]:
    _add_fonts()
    images = {}
    with matplotlib.style.context(["default", _STYLE]):
        figure = _lay_out(chart)
        for kind in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=kind, metadata=_UNDATED[kind])
            images[kind] = _compact(buffer.getvalue()) if kind == "svg" else buffer.getvalue()
    return images


@functools.cache
def _add_fonts() -> None:
    for path in sorted(FONTS.glob("Inter-*.ttf")):
        font_manager.fontManager.addfont(path)


def _compact(svg: bytes) -> bytes:
    """Drop indentation, and coordinates' digits below a hundredth of a point: half the size."""
    svg = re.sub(rb"(?<=[\d ]\d\.\d\d)\d+|(?<=\"\d\.\d\d)\d+", b"", svg)
    return re.sub(rb" ?\n *", b" ", svg)


def _lay_out(chart: Chart) -> Figure:
    panels = chart.panels
    columns = chart.columns or min(len(panels), 4 if panels[0].square else 3)
    rows = -(-len(panels) // columns)
    maps = all(panel.square and not (panel.xlabel or panel.ylabel) for panel in panels)
    labels = [[*dict.fromkeys(m.label for m in panel.layers if m.label)] for panel in panels]
    every = [*dict.fromkeys(label for own in labels for label in own)]
    beside = len(panels) == 1 and 0 < _text_width(every) < 2.7 and len(every) < 14
    shared = rows > 1 or maps or _can_share_legend(panels)
    slot = (_WIDTH - (_text_width(every) + 0.1) * beside) / columns
    if maps:
        slot = min(slot, _LARGEST_MAP + 0.08)
    indent = 0 if beside else (_WIDTH - columns * slot) / 2
    left, right, foot = (0.04, 0.04, 0.08) if maps else (0.58, 0.1, 0.42)
    foot += 0.13 * any(" " in name for panel in panels for name in panel.xnames)
    width = slot - left - right
    height = min(width, _LARGEST_MAP) if panels[0].square else {1: 1.55, 2: 1.4}.get(columns, 1.25)
    top = 0.24 if any(panel.title for panel in panels) else 0.08
    strip = _RESIDUAL_HEIGHT + 0.1 if any(panel.layers for panel in chart.residuals) else 0
    band = top + height + strip + foot
    room = _WIDTH - left if shared else slot - 0.15
    legend_rows = max(
        -(-len(s) // _legend_columns(s, room)) for s in ([every] if shared else labels)
    )
    total = rows * band + (0 if beside else _LEGEND_ROW * legend_rows + 0.04)
    figure = Figure((_WIDTH, total), dpi=72)

    def add_axes(x: float, down: float, tall: float) -> Axes:
        return figure.add_axes(
            (x / _WIDTH, 1 - (down + tall) / total, width / _WIDTH, tall / total)
        )

    def add_legend(legend: Legend, x: float, down: float, ncols: int, loc: Any) -> None:
        if legend:
            handles: Any = [tuple(artists) for artists in legend.values()]
            anchor = (x / _WIDTH, 1 - down / total)
            figure.legend(handles, [*legend], loc=loc, bbox_to_anchor=anchor, ncols=ncols)

    combined: Legend = {}
    for place, panel in enumerate(panels):
        x, down = indent + place % columns * slot + left, place // columns * band + top
        has_strip = bool(strip and chart.residuals[place].layers)
        axes = add_axes(x, down, height if has_strip else height + strip)
        legend = draw_panel(axes, panel, panels)
        if has_strip:
            _draw_residuals(add_axes(x, down + height + 0.1, _RESIDUAL_HEIGHT), axes, chart, place)
        if not maps:
            axes.xaxis.labelpad = 2
            axes.yaxis.set_label_coords(-0.44 / width, 0.5)
        combined = combined | legend | combined
        if not (shared or beside):
            add_legend(
                legend, x - left + 0.12, band, _legend_columns([*legend], room), "upper left"
            )
    if beside:
        add_legend(combined, slot + 0.08, top + 0.04, 1, "upper left")
    elif shared:
        add_legend(combined, _WIDTH / 2, rows * band, _legend_columns(every, room), "upper center")
    return figure


def _draw_residuals(axes: Axes, above: Axes, chart: Chart, place: int) -> None:
    panel = replace(chart.residuals[place], xlim=above.get_xlim())
    misses = (abs(y) for layer in panel.layers for y in layer.y if y is not None)
    reach = max(1.25, 1.25 * max(misses, default=0))
    axes.axhspan(-1, 1, color="#eef1f5", lw=0, zorder=0)
    axes.axhline(0, color="#858b94", lw=0.6)
    draw_panel(axes, replace(panel, ylim=(-reach, reach)))
    # Series that share their x are nudged apart, each with its error bars.
    series = axes.lines[1:]
    for place, line in enumerate(series):
        nudge = (place // 2 - (len(series) // 2 - 1) / 2) * 2.6 / 72
        line.set_transform(offset_copy(axes.transData, axes.figure, x=nudge))  # type: ignore[arg-type]
        line.set(markersize=3.6)
    axes.grid(False)
    axes.xaxis.labelpad = 2
    axes.yaxis.set_label_coords(-0.44 * axes.figure.dpi / axes.bbox.width, 0.5)
    above.set_xlabel("")
    above.tick_params(labelbottom=False)


def _can_share_legend(panels: Iterable[Panel]) -> bool:
    """Whether each label has one color, and no two labels look the same."""
    marks = {(m.label, m.color, m.style) for panel in panels for m in panel.layers if m.label}
    solid = [mark[1:] for mark in marks if mark[2] not in ("dashed", "dotted")]
    one_color = len({mark[:2] for mark in marks}) == len({mark[0] for mark in marks})
    return one_color and len(solid) == len(set(solid))


def _text_width(labels: list[str]) -> float:
    return 0.42 + _LETTER * max(map(len, labels)) if labels else 0


def _legend_columns(labels: list[str], room: float) -> int:
    """The most columns that fit in `room` inches."""
    for columns in range(len(labels), 1, -1):
        size, longer = divmod(len(labels), columns)
        starts = [i * size + min(i, longer) for i in range(columns + 1)]
        if sum(_text_width(labels[starts[i] : starts[i + 1]]) for i in range(columns)) <= room:
            return columns
    return 1
