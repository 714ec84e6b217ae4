"""Results and figures as CSV."""

import csv
import io
import itertools
import json
from collections.abc import Iterable, Sequence

from coverhart.checks.results import Results
from coverhart.reports.charts import Chart

_BEFORE = ("claim", "experiment", "label")
_AFTER = ("statistic", "relation", "nature", "predicted", "estimate")
_LAST = ("tolerance", "samples", "verdict", "expected", "replay")


def results_csv(results: Results) -> bytes:
    rows = (
        [
            *(getattr(row, name) for name in _BEFORE),
            json.dumps(row.params, ensure_ascii=False),
            *(_RELATIONS.get(value, value) for value in (getattr(row, name) for name in _AFTER)),
            *row.interval,
            *(getattr(row, name) for name in _LAST),
        ]
        for row in results.checks
    )
    return _csv([*_BEFORE, "params", *_AFTER, "low", "high", *_LAST], rows)


_RELATIONS = {"==": "equals", "<=": "at most", ">=": "at least"}


def chart_csv(chart: Chart) -> bytes:
    """Every mark of a figure's panels. A row with no x is a break in a line."""
    rows = (
        [panel.title or place, layer.label, layer.style, *values]
        for place, panel in enumerate(chart.panels, 1)
        for layer in panel.layers
        for values in itertools.zip_longest(
            [panel.xnames[round(x)] if panel.xnames and x is not None else x for x in layer.x],
            *(layer.y, layer.low, layer.high, layer.value),
        )
    )
    return _csv(["panel", "series", "style", "x", "y", "low", "high", "value"], rows)


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([header, *([*map(_inert, row)] for row in rows)])
    return buffer.getvalue().encode()


def _inert(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell
