"""The interactive page."""


def explorer_page(seed: int, workers: int | None) -> bytes:
    return b""
