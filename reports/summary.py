"""Results counted and formatted, for the documents and the terminal alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from coverhart.checks.results import Params, Result

Key = TypeVar("Key")

SIGNS = {"==": "", "<=": "≤ ", ">=": "≥ "}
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
    """The tightest absolute tolerance and the tightest relative one, if the rows have them."""
    return " and ".join(kind[0] for kind in _by_kind(rows)) or "none"


def tolerances(rows: Sequence[Result]) -> str:
    """The range of the rows' tolerances."""
    return " and ".join("–".join(dict.fromkeys([kind[0], kind[-1]])) for kind in _by_kind(rows))


def _by_kind(rows: Sequence[Result]) -> list[list[str]]:
    absolute = sorted(row.tolerance for row in rows if not row.relative_tolerance)
    relative = sorted(row.relative_tolerance for row in rows if row.relative_tolerance)
    kinds = [typeset(f"{t:.2g}") for t in absolute], [f"{100 * t:.3g}%" for t in relative]
    return [kind for kind in kinds if kind]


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


def grouped(rows: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, list[Result]]:
    groups: dict[Key, list[Result]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def varying(rows: Sequence[Result]) -> list[str]:
    """The names of the parameters that differ among the rows."""
    names = dict.fromkeys(name for row in rows for name in row.params)
    return [name for name in names if len({row.params.get(name) for row in rows}) > 1]


def cases(rows: Sequence[Result]) -> tuple[str, list[str]]:
    """The parameters that the rows share, and those that set each row apart."""
    names = varying(rows)
    shared = case_name({k: v for k, v in rows[0].params.items() if k not in names})
    return shared, [case_name({k: v for k, v in r.params.items() if k in names}) for r in rows]


def case_name(params: Params) -> str:
    return ", ".join(f"{name} = {value(each)}" for name, each in params.items())


def value(parameter: float | str) -> str:
    if isinstance(parameter, float):
        return typeset(f"{parameter:.6g}")
    return "∞" if parameter == "inf" else str(parameter)
