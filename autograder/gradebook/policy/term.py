"""A term's total from its weeks."""

import math
from collections.abc import Mapping

from msgspec import Struct


class Total(Struct, frozen=True):
    percent: float | None  # None if no week counts
    dropped: list[str]


def term_total(weeks: Mapping[str, tuple[float, float]], drop: int) -> Total:
    """The weighted mean of each week's (fraction earned, weight), without `drop` of the weeks.

    One week always remains. With unequal weights the lowest week is not always the best to lose,
    so this finds the choice that gives the highest total (Dinkelbach's method).
    """
    weighted = {name: entry for name, entry in weeks.items() if entry[1] > 0}
    if not weighted:
        return Total(None, [])
    drop = min(drop, len(weighted) - 1)
    best, dropped = -1.0, list[str]()
    while True:
        ranked = sorted(weighted, key=lambda name: (weighted[name][0] - best) * weighted[name][1])
        kept = [weighted[name] for name in ranked[drop:]]
        mean = math.fsum(part * weight for part, weight in kept) / math.fsum(w for _, w in kept)
        if mean <= best:
            return Total(100 * best, sorted(dropped))
        best, dropped = mean, ranked[:drop]
