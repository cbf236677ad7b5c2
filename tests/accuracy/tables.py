"""Markdown tables, for the scoring tools."""

from collections.abc import Iterable


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(row), "|")
    print()
