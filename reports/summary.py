"""Results counted and formatted, for the documents and the terminal alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from coverhart.checks.results import Result

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Score:
    """How a set of checks came out. `tolerance` is the tightest that a confirmed equality met."""

    verdict: str
    checks: int
    confirmed: int
    rivals: int
    refuted: int
    tolerance: str
    samples: int


def score(rows: Sequence[Result]) -> Score:
    claimed = [row for row in rows if row.expected == "confirmed"]
    rivals = [row for row in rows if row.expected == "refuted"]
    verdicts = Counter(row.verdict for row in claimed)
    # A claim whose rival survives has not been told apart from it.
    verdict = "refuted" if verdicts["refuted"] else "confirmed" if all(rows) else "inconclusive"
    met = [row for row in claimed if row and row.relation == "=="] or [*filter(None, claimed)]
    # Checks that come from one case and have one sample size share their samples.
    samples = sum(size for _, size in {(row.replay, row.samples) for row in rows})
    return Score(
        verdict,
        checks=len(claimed),
        confirmed=verdicts["confirmed"],
        rivals=len(rivals),
        refuted=sum(map(bool, rivals)),
        tolerance=tightest(met),
        samples=samples,
    )


def tightest(rows: Sequence[Result]) -> str:
    """The tightest tolerance, of the kind, relative or absolute, that most of the rows have."""
    relative = [row for row in rows if row.relative_tolerance]
    kind = relative if 2 * len(relative) >= len(rows) else [r for r in rows if r not in relative]
    if not kind:
        return "none"
    return tolerance(min(kind, key=lambda row: row.relative_tolerance or row.tolerance))


def tolerance(row: Result) -> str:
    fraction = row.relative_tolerance
    return f"{100 * fraction:.3g}%" if fraction else typeset(f"{row.tolerance:.2g}")


def typeset(number: str) -> str:
    """Turn "-1.5e-07" into "−1.5·10⁻⁷"."""
    mantissa, _, exponent = number.partition("e")
    power = f"·10{str(int(exponent)).translate(_SUPERSCRIPT)}" if exponent else ""
    return (mantissa.replace("-", "−").replace("inf", "∞") + power).removeprefix("1·")


def count(samples: int) -> str:
    """Two significant digits and a word: "3.1 million"."""
    rounded = float(f"{samples:.2g}")
    for size, word in (1e12, "trillion"), (1e9, "billion"), (1e6, "million"):
        if rounded >= size:
            return f"{rounded / size:g} {word}"
    return f"{rounded:,.0f}"
