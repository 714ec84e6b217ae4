import csv
import html
import io
import json
import re
from pathlib import Path

import pytest
from commands import contents
from pypdf import PdfReader

import coverhart
from coverhart import Check, Claim, Experiment, Plot, Simulation, grid

HOSTILE = '=1+1 #panic("x") <script>alert(1)</script> $\\frac{ *b* & _'


def pdf_text(path):
    return " ".join(" ".join(page.extract_text().split()) for page in PdfReader(path).pages)


def uniform(shape):
    draws = Simulation(lambda rng, size: rng.random(size))
    return Check(draws, 0.5, 0.02, label=HOSTILE, rivals={"@" + HOSTILE: 0.6})


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """The report of a user's claim, whose every text looks like markup."""
    plot = Plot(title=HOSTILE, xlabel=HOSTILE, ylabel=HOSTILE)
    claim = Claim("own", HOSTILE, HOSTILE, [Experiment(uniform, grid(shape=[HOSTILE, "b"]), plot)])
    out = tmp_path_factory.mktemp("own")
    assert coverhart.reproduce(claim, out, formats=["png", "pdf"])
    return out


def test_users_text_stays_text(own, visit):
    page = visit(own / "report.html")
    assert page.locator("h1").inner_text() == page.title() == HOSTILE
    assert page.locator("script").count() == 0
    assert "".join(HOSTILE.split()) in pdf_text(own / "report.pdf").replace(" ", "")
    for name in "results.csv", "figures/own.uniform.csv":
        cells = [cell for row in csv.reader(io.StringIO((own / name).read_text())) for cell in row]
        assert f"'{HOSTILE}" in cells
        assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_every_figure_is_shown_and_has_its_data(report):
    figures = sorted((report / "figures").glob("*.svg"))
    page = (report / "report.html").read_text()
    assert page.count("<img") == len(figures) > 0
    assert all(len(path.with_suffix(".csv").read_text().splitlines()) > 2 for path in figures)
    assert len(page) < 5e6


def test_the_first_page_gives_the_answer(report):
    results = coverhart.load_results(report / "results.json")
    first = "".join(PdfReader(report / "report.pdf").pages[0].extract_text().split())
    assert "Everycheckgotitsexpectedverdict" in first
    assert first.count("✓") == len(results.claims)


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_does_not_scroll_sideways(report, visit, width):
    page = visit(report / "report.html", viewport={"width": width, "height": 800})
    page.locator("summary").first.click()
    assert page.locator("details[open] table").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    targets = page.eval_on_selector_all("a[href^='#']", "links => links.map(a => a.hash.slice(1))")
    assert page.evaluate("ids => ids.filter(id => !document.getElementById(id))", targets) == []
    assert page.locator("nav a[href='explorer.html']").count() == 1


def test_rendering_again_gives_the_same_bytes(own, tmp_path):
    coverhart.report(own / "results.json", tmp_path, formats=["png", "pdf"])
    assert contents(tmp_path) | {"results.json": (own / "results.json").read_bytes()} == contents(
        own
    )


def test_one_worker_and_two_give_the_same_bytes(tmp_path):
    for workers in 1, 2:
        coverhart.reproduce("cover-hart", tmp_path / str(workers), effort="quick", workers=workers)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_a_failed_check_reads_as_failed(report, tmp_path):
    document = json.loads((report / "results.json").read_text())
    for key, field in ("claims", "name"), ("checks", "claim"):
        document[key] = [item for item in document[key] if item[field] == "cube-coverage"]
    document["checks"][0]["verdict"] = "refuted"
    (tmp_path / "results.json").write_text(json.dumps(document))
    assert not coverhart.report(tmp_path / "results.json")
    page = html.unescape(re.sub(r"<[^>]*>", "", (tmp_path / "report.html").read_text()))
    for text in page, pdf_text(tmp_path / "report.pdf"):
        assert "1 of 1 claim did not hold up" in text
        assert "refuted in 1 and confirmed in" in text


def test_results_of_another_version_open_whole(report, tmp_path):
    document = json.loads((report / "results.json").read_text())
    document["versions"]["coverhart"] = "0.0.1"
    document["claims"] = document["claims"][:1]
    name = document["claims"][0]["name"]
    document["checks"] = [row for row in document["checks"] if row["claim"] == name]
    (tmp_path / "results.json").write_text(json.dumps(document))
    assert coverhart.report(tmp_path / "results.json")
    figures = len([*(report / "figures").glob(f"{name}.*.svg")])
    assert (tmp_path / "report.html").read_text().count("<img") == figures


def test_only_our_own_files_are_replaced(own, tmp_path):
    (tmp_path / "figures").mkdir()
    for name in "notes.txt", "figures/mine.png":
        (tmp_path / name).write_text("mine")
    coverhart.report(own / "results.json", tmp_path, formats="png")
    coverhart.report(own / "results.json", tmp_path)
    assert {name for name in contents(tmp_path) if name.endswith(("png", "txt"))} == {
        "notes.txt",
        "figures/mine.png",
    }


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[]", "no format number"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2, which is newer"),
        (lambda text: text.replace('"predicted": 0.5', '"predicted": NaN'), "NaN"),
        (
            lambda text: text.replace('"predicted": 0.5', '"predicted": "x"'),
            r"checks\[0\].predicted",
        ),
        (lambda text: text.replace('"verdict": "confirmed", ', ""), "verdict"),
        (lambda text: text.replace('"own"', '"../own"'), r"claims\[0\].name"),
        (lambda text: text.replace('"name": "own"', '"name": "other"'), "do not match"),
    ],
)
def test_damaged_results_are_refused(own, tmp_path, damage, message):
    (tmp_path / "results.json").write_text(damage((own / "results.json").read_text()))
    with pytest.raises(ValueError, match=message):
        coverhart.report(tmp_path / "results.json")
    assert [path.name for path in tmp_path.iterdir()] == ["results.json"]


def test_stored_results_of_format_1_open_whole(tmp_path):
    stored = Path(__file__).with_name("format-1.json")
    results = coverhart.report(stored, tmp_path)
    assert json.loads(results.to_json()) == json.loads(stored.read_text())
    assert len((tmp_path / "results.csv").read_text().splitlines()) == 1 + len(results.checks) == 13


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_results_saved_on_windows_are_the_same(own, tmp_path, encoding):
    (tmp_path / "r.json").write_text((own / "results.json").read_text(), encoding, newline="\r\n")
    assert coverhart.load_results(tmp_path / "r.json") == coverhart.load_results(
        own / "results.json"
    )


def test_an_unbounded_interval_is_strict_json_and_can_be_drawn(tmp_path):
    def constant():
        return Check(Simulation(lambda rng, size: [1.0] * size, max_samples=500), 1, 0.1)

    results = coverhart.reproduce(Claim("constant", "", "", [Experiment(constant)]), tmp_path)
    assert results.checks[0].interval == (-float("inf"), float("inf"))
    assert coverhart.load_results(tmp_path / "results.json").checks == results.checks
    assert "inconclusive" in pdf_text(tmp_path / "report.pdf")
