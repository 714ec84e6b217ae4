"""Which panels a claim's figures have: predictions as lines, estimates as points, residuals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from coverhart.checks.drawing import GRAY, INK, Layer, Panel, layer
from coverhart.checks.results import ClaimRecord, ExperimentRecord, Plot, Result, describe

Key = TypeVar("Key")


@dataclass(frozen=True)
class Chart:
    """One figure. `residuals`, if any, go beneath the panels, one to each."""

    name: str
    panels: Sequence[Panel]
    residuals: Sequence[Panel] = ()
    columns: int = 0


def charts_of(claim: ClaimRecord, rows: Sequence[Result]) -> list[Chart]:
    pairs: dict[str, list[tuple[Panel, Panel]]] = defaultdict(list)
    for experiment in claim.experiments:
        own = [row for row in rows if row.experiment == experiment.name]
        split = experiment.plot.split
        for value, members in grouped(own, lambda row, s=split: row.params.get(s)).items():  # type: ignore[misc]
            title = experiment.plot.title if value is None else _name({split: value})
            pairs[experiment.plot.figure or experiment.name] += [
                _panels(experiment, members, title)
            ]
    charts = [Chart(name, *zip(*both, strict=True)) for name, both in pairs.items()]  # type: ignore[arg-type]
    pictures = (Chart(name, d.panels, columns=d.columns) for name, d in claim.drawings.items())
    return charts + [picture for picture in pictures if picture.panels]


def grouped(rows: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, list[Result]]:
    groups: dict[Key, list[Result]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def _name(params: dict[str, Any]) -> str:
    """Words stand for themselves in a legend; numbers need their parameter's name."""
    shown = {name: "∞" if value == "inf" else value for name, value in params.items()}
    return ", ".join(
        v if isinstance(v, str) and v != "∞" else describe({k: v}) for k, v in shown.items()
    )


def _panels(experiment: ExperimentRecord, rows: list[Result], title: str) -> tuple[Panel, Panel]:
    plot = experiment.plot
    names = list(dict.fromkeys(name for row in rows for name in row.params))
    varying = [name for name in names if len({row.params.get(name) for row in rows}) > 1]
    x = "" if rows[0].curve else plot.x or next(iter(varying or names), "")
    by = plot.by if plot.by is not None else [name for name in varying if name != x]
    values = [row.params.get(x, "") for row in rows]
    is_text = not rows[0].curve and any(isinstance(value, str | bool) for value in values)
    categories = list(dict.fromkeys(map(str, values))) if is_text else []

    def columns(members: list[Result]) -> Any:
        """x, predicted, estimate, low, high, tolerance and success, in order of x."""
        table: list[Any] = []
        for row in members:
            if curve := row.curve:
                for at, predicted, seen in zip(
                    curve.x, curve.predicted, curve.estimate, strict=False
                ):
                    ends = seen - curve.band, seen + curve.band
                    table.append((at, predicted, seen, *ends, row.tolerance, bool(row)))
            else:
                value = row.params.get(x, "")
                place = categories.index(str(value)) if categories else value
                numbers = row.predicted, row.estimate, *row.interval, row.tolerance
                table.append((place, *numbers, bool(row)))
        return np.array(sorted(table), float).T

    series = grouped(
        rows, lambda r: (r.label, _name({k: r.params[k] for k in by if k in r.params}))
    )
    main = _main_series(series)
    several = len({label for label, _ in main}) > 1
    guides = {guide.label: guide for guide in experiment.guides if guide.label}
    lines, points, residuals = [], [], []
    for (label, variant), members in series.items():
        at, predicted, estimate, low, high, tolerance, passed = columns(members)
        if (label, variant) in main:
            color = main.index((label, variant))
            name = ", ".join(filter(None, [label if several or not variant else "", variant]))
            style: Any = "line" if members[0].relation == "==" else "dotted"
            line = guides.pop(name, None) or _prediction(style, at, predicted, name, color, is_text)
            lines.append(replace(line, color=color))
            points.append(layer("points", at, estimate, name, color, low=low, high=high))
            off, under, over = (np.array([estimate, low, high]) - predicted) / tolerance
            if members[0].relation == "==":
                residuals.append(layer("points", at, off, "", color, low=under, high=over))
            if not passed.all():
                failed = estimate[passed == 0]
                points.append(layer("crosses", at[passed == 0], failed, "check failed"))
        elif members[0].expected == "confirmed":
            lines.append(
                guides.pop(label, _prediction("dotted", at, predicted, label, INK, is_text))
            )
        elif plot.rivals:
            name = f"rival: {label}"
            lines.append(
                guides.pop(name, _prediction("dashed", at, predicted, name, GRAY, is_text))
            )
    lines += [guide for guide in experiment.guides if guide.label in guides or not guide.label]
    axis = Panel([], xlabel=plot.xlabel or x, xscale=plot.xscale, xnames=categories)
    upper = replace(axis, layers=lines + points, title=title, **_vertical(plot, rows[0]))
    return upper, replace(axis, layers=residuals, ylabel="miss ÷\ntolerance")


def _main_series(series: dict[tuple[str, str], list[Result]]) -> list[tuple[str, str]]:
    """The series that get points. A bound or rival on the same samples adds only its line."""
    seen: set[tuple[str, float]] = set()
    main = []
    for key, rows in sorted(
        series.items(), key=lambda s: (s[1][0].expected == "refuted", s[1][0].relation != "==")
    ):
        estimates = {(str(row.params), 0.0 if row.curve else row.estimate) for row in rows}
        if not estimates <= seen:
            main.append(key)
            seen |= estimates
    return main


def _prediction(style: Any, x: Any, y: Any, label: str, color: int, apart: bool) -> Layer:
    """A line through the predictions, or a short level at each where a line would mean nothing."""
    if apart or len(set(x)) == 1:
        reach = 0.3 if apart else 0.05 * (abs(x[0]) or 1)
        x, y = np.add.outer(x, [-reach, reach, np.nan]).ravel(), np.repeat(y, 3)
    return layer(style, x, y, label, color)


def _vertical(plot: Plot, row: Result) -> dict[str, Any]:
    return {"ylabel": plot.ylabel or row.statistic, "yscale": plot.yscale, "ylim": plot.ylim}
