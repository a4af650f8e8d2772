"""Text by its width on a terminal."""

from rich.cells import cell_len, set_cell_size


def fit(text: str, width: int) -> str:
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
