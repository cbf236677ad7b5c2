"""Other libraries doing the benchmark's work.

The module `NAME.py` belongs to fngfx-bench's group NAME. Its `measure()` gives a `Peer` for each time that it takes.
Its `prepare()`, if it has one, runs before fngfx-bench.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    row: str
    """The row of fngfx-bench that does the same work."""
    who: str
    us: float
