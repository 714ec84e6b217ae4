"""Building the explorer, and dragging a point in it in headless Chromium."""

import itertools
import shutil
import tempfile
from functools import partial
from pathlib import Path

from harness import Case
from playwright.sync_api import sync_playwright

from coverhart.reports.explorer.page import explorer_page

# What each case waits for: the first frame, or the whole map and both errors.
ANSWERED = "body[aria-busy=true]"
FINISHED = "body[aria-busy=true], #scores[aria-busy=true]"
DRAGS = [
    ("n=200", FINISHED, "map and errors"),
    ("n=200&k=1&classes=5", FINISHED, "map and errors"),
    ("n=200&k=31&metric=l1&vote=distance", ANSWERED, "first frame"),
    ("n=200&k=31&metric=l1&vote=distance", FINISHED, "map and errors"),
    ("n=200&k=101&noise=20", ANSWERED, "first frame"),
    ("n=200&k=101&noise=20", FINISHED, "map and errors"),
    ("n=2000", ANSWERED, "first frame"),
    ("n=2000", FINISHED, "map and errors"),
    ("n=2000&k=199&noise=20", ANSWERED, "first frame"),
    ("n=2000&k=199&noise=20", FINISHED, "map and errors"),
]
# The move is sent from inside the page, since the driver's own mouse takes two frames to arrive.
MOVE = """async ([clientX, clientY, busy]) => {
  const move = new PointerEvent("pointermove", { clientX, clientY, isPrimary: true });
  document.getElementById("board").dispatchEvent(move);
  await new Promise(requestAnimationFrame);
  do await new Promise(soon); // the first message arrives after the frame is painted
  while (document.querySelector(busy));
}"""


def grab(page):
    """Press the mouse on a point. Returns places near it to move through, without end."""
    x, y = page.evaluate("() => [trainingSet().x[0] / BOARD, trainingSet().y[0] / BOARD]")
    box = page.locator("#board").bounding_box()
    x, y = box["x"] + x * box["width"], box["y"] + y * box["height"]
    page.mouse.move(x, y)
    page.mouse.down()
    return itertools.cycle([(x + step, y + step) for step in (4, 8, 12, 16)])


def drag(page, places, busy):
    """One move. Its time includes the wait for a frame and a round trip to the browser."""
    page.evaluate(MOVE, [*next(places), busy])


def cases(threads, rng):
    seed = int(rng.integers(2**32))
    yield Case("explorer", "build the page", partial(explorer_page, seed, threads))
    if threads > 1:  # the page has one thread
        return
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        print("explorer: no Chromium or Chrome is on PATH, so dragging is not timed")
        return
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "explorer.html")
        path.write_bytes(explorer_page(seed, threads))
        browser = playwright.chromium.launch(executable_path=chromium)
        for settings, busy, what in DRAGS:
            with browser.new_page(viewport={"width": 1366, "height": 820}) as page:
                page.goto(f"{path.as_uri()}#{settings}")
                move = partial(drag, page, grab(page), busy)
                for _ in range(3):  # as in any real drag, the browser compiles the hot loops
                    move()
                assert page.evaluate("settings.edits"), "the mouse holds no point"
                yield Case("explorer drag", f"{settings}: {what}", move)
