"""Markdown tables, as the docs hold them."""

from collections.abc import Iterable


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} = {part / whole:.1%}" if whole else ""


def print_table(head: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print("|", " | ".join(f"{x:.2f}" if isinstance(x, float) else str(x) for x in row), "|")
    print(flush=True)
