"""Every formula against values computed separately in high precision."""

import json
from pathlib import Path

import pytest

from coverhart import theory

INTERVALS = ("clopper_pearson", "median_lower_rank", "poisson_upper", "dkw_epsilon")
ROWS = json.loads((Path(__file__).parents[1] / "reference.json").read_text())
FORMULAS = [row for row in ROWS if not row["quantity"].startswith(INTERVALS)]


@pytest.mark.parametrize("row", FORMULAS, ids=lambda row: row["quantity"])
def test_reference_value(row):
    value = getattr(theory, row["quantity"])(**row["params"])
    assert type(value) is type(row["value"])
    assert value == pytest.approx(row["value"], rel=1e-9, abs=0)
