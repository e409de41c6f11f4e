"""Rank pairs of submissions by the uncommon code that they share, in time linear in the class."""

import heapq
import math
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec import Struct

# Each submission is measured against a few candidates: those that most often stand near it
# among the holders of its rarest fingerprints. These bound that work.
_PROBES = 64
_PROBES_PER_PART = 8
_NEIGHBOURS = 6
_CANDIDATES = 6

_LEAST_PRINTS = 12  # a line or two of code
_SOLID_PRINTS = 36  # fewer are often alike by chance
_LEAST_OVERLAP = 0.25
_RING_OVERLAP = 0.85
_PAIRS_PER_RING = 10


class Pair(Struct):
    """Two submissions, by the order in which they were added."""

    first: int
    second: int
    overlap: float  # the share of one's uncommon code that the other has too: the larger of the two
    mutual: float  # the smaller of the two
    evidence: float
    slight: bool


class Ranking(Struct):
    pairs: list[Pair]  # the strongest first
    rings: list[list[int]]  # three or more submissions that are nearly the same
    weights: dict[int, float]  # of each fingerprint that is shared, yet uncommon


class Profile(Struct):
    """The fingerprints that one submission has in common with a few others."""

    prints: "array[int]"
    worths: "array[float]"  # of each of those
    total: float  # with the worth of what nobody else has
    probes: list[int]


class Index:
    def __init__(self, handed_out: Collection[int]) -> None:
        """`handed_out` holds the fingerprints of the code that every student was given."""
        self._handed_out = handed_out
        self._parts: list[list[array[int]]] = []
        self._outlines: list[set[int]] = []
        self._counts: Counter[int] = Counter()

    def add(self, parts: Iterable[Iterable[int]]) -> None:
        """One submission: the fingerprints of each of its functions."""
        own = [sorted({each for each in part if each not in self._handed_out}) for part in parts]
        # A whole function can be rare though each of its lines is common, and so can a whole file.
        wholes = [hash(tuple(part)) for part in own if part]
        marked = zip(filter(None, own), wholes, strict=True)
        self._parts.append([array("q", [*part, whole]) for part, whole in marked])
        everything = sum(wholes)
        self._outlines.append({everything - left_out for left_out in (0, *wholes[:_PROBES])})
        self._counts.update(set().union(*self._parts[-1]))

    def rank(self, most: int, teams: Sequence[object]) -> Ranking:
        """The `most` strongest pairs, among submissions whose `teams` differ."""
        # A fingerprint's weight falls with its holders, to nothing at about a quarter of the class.
        common = 4 + len(self._parts) / 4
        weights = {
            each: math.log(common / count)
            for each, count in self._counts.items()
            if 1 < count < common
        }
        profiles = [self._profile(parts, weights, math.log(common / 2)) for parts in self._parts]
        pairs = [
            pair
            for first, others in self._candidates(profiles).items()
            for pair in _measure(profiles, first, others)
            if teams[first] != teams[pair.second]
        ]
        pairs.sort(key=lambda pair: (-pair.evidence, pair.first, pair.second))
        return Ranking(*_select(pairs, most), weights)

    def _profile(
        self, parts: "list[array[int]]", weights: dict[int, float], unique_weight: float
    ) -> Profile:
        """The lines of a function come and go together, so they are not separate evidence.

        A function is worth its rarest fingerprint, and a little more for its length.
        """
        worths: dict[int, float] = defaultdict(float)
        total, probes = 0.0, []
        for part in parts:
            shared = sorted(filter(weights.__contains__, part), key=weights.__getitem__)
            unique = [self._counts[each] for each in part].count(1)
            spread = [*map(weights.__getitem__, shared), *[unique_weight] * unique]
            if spread:
                worth = spread[-1] * math.log1p(len(spread) / _LEAST_PRINTS)
                scale = worth / math.fsum(spread)
                for each, weight in zip(shared, spread, strict=False):
                    worths[each] += weight * scale
                total += worth
                probes += shared[-_PROBES_PER_PART:]
        probes = heapq.nlargest(_PROBES, set(probes), key=weights.__getitem__)
        return Profile(array("q", worths), array("d", worths.values()), total, probes)

    def _candidates(self, profiles: list[Profile]) -> dict[int, set[int]]:
        holders: dict[int, list[int]] = defaultdict(list)
        for submission, profile in enumerate(profiles):
            for each in (*profile.prints, *self._outlines[submission]):
                holders[each].append(submission)
        candidates: dict[int, set[int]] = defaultdict(set)
        for submission, profile in enumerate(profiles):
            for probes in (profile.probes, self._outlines[submission]):
                near: list[int] = []
                for each in probes:
                    place = bisect_left(holders[each], submission)
                    near += holders[each][max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]
                votes = Counter(near)
                del votes[submission]
                for other, _ in votes.most_common(_CANDIDATES):
                    candidates[min(submission, other)].add(max(submission, other))
        return candidates


def _measure(profiles: list[Profile], first: int, others: Iterable[int]) -> Iterator[Pair]:
    own = dict(zip(profiles[first].prints, profiles[first].worths, strict=True))
    for second in others:
        theirs = dict(zip(profiles[second].prints, profiles[second].worths, strict=True))
        both = own.keys() & theirs.keys()
        if len(both) < _LEAST_PRINTS:
            continue
        worths = [math.fsum(map(side.__getitem__, both)) for side in (own, theirs)]
        shares = (worths[0] / profiles[first].total, worths[1] / profiles[second].total)
        mutual, overlap = sorted(round(share, 9) for share in shares)
        if overlap >= _LEAST_OVERLAP:
            evidence = min(worths) * overlap**2 * math.sqrt(mutual)
            yield Pair(first, second, overlap, mutual, evidence, len(both) < _SOLID_PRINTS)


def _select(pairs: list[Pair], most: int) -> tuple[list[Pair], list[list[int]]]:
    """The strongest pairs and their rings. One large ring cannot crowd out all the others."""
    rings: dict[int, list[int]] = {}
    for pair in pairs:
        if pair.mutual >= _RING_OVERLAP and not pair.slight:
            small, large = sorted(
                (rings.setdefault(member, [member]) for member in (pair.first, pair.second)),
                key=len,
            )
            if small is not large:
                large += small
                rings.update(dict.fromkeys(small, large))
    chosen: list[Pair] = []
    shown: Counter[tuple[int, ...]] = Counter()
    for pair in pairs:
        if len(chosen) == most:
            break
        leaders = tuple(sorted(rings.get(n, [n])[0] for n in (pair.first, pair.second)))
        shown[leaders] += 1
        # What two rings share with each other is one finding, however many members they have.
        if shown[leaders] <= (_PAIRS_PER_RING if leaders[0] == leaders[1] else 1):
            chosen.append(pair)
    found = [rings[one] for one, other in shown if one == other]
    return chosen, [sorted(ring) for ring in found if len(ring) > 2]
