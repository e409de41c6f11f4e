"""Compare a class's source code, and line up what each close pair shares."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

from msgspec import Struct

from autograder.similarity.fingerprints import Fingerprinted, defined_names, fingerprint
from autograder.similarity.ranking import Index
from autograder.similarity.statements import statements

MOST_PAIRS = 50
MAX_CHARACTERS = 300_000


class ComparedWork(Struct):
    """One student's or one group's code. It is read when needed, and not kept."""

    author: str
    read: Callable[[], str]
    team: str = ""  # two works of one team are never a pair


class CodeLine(Struct):
    number: int
    text: str
    shared: bool


class SharedCode(Struct):
    authors: tuple[str, str]
    overlap: float
    shared_lines: int
    slight: bool  # so little code that chance may explain it
    parts: list[tuple[list[CodeLine], list[CodeLine]]]  # functions that correspond, side by side
    sources: tuple[str, str]


class Findings(Struct):
    compared: int
    matches: list[SharedCode]  # the strongest first
    rings: list[list[str]]
    cut_short: list[str]  # whose code was too long to compare in full


def compare(works: Sequence[ComparedWork], handout: Sequence[str]) -> Findings:
    """`handout` is the text of each file that every student was given."""
    given_code = [statements(source)[0] for source in handout]
    given = {name for code in given_code for name in defined_names(code)}
    index = Index({n for code in given_code for s in fingerprint(code, given) for n in s.prints})
    cut_short = []
    for work in works:
        source = work.read()
        code, complete = statements(source[:MAX_CHARACTERS])
        parts = groupby(fingerprint(code, given), key=lambda printed: printed.part)
        index.add([n for printed in part for n in printed.prints] for _, part in parts)
        if not complete or len(source) > MAX_CHARACTERS:
            cut_short.append(work.author)
    ranking = index.rank(MOST_PAIRS, [work.team or n for n, work in enumerate(works)])

    given_lines = {line.strip() for source in handout for line in source.split("\n")}
    matches = []
    for pair in ranking.pairs:
        one, other = (_Side(works[n], given) for n in (pair.first, pair.second))
        weights = {
            n: ranking.weights[n] for n in one.parts.keys() & other.parts if n in ranking.weights
        }
        sides = [
            (one.lines(left, weights, given_lines), other.lines(right, weights, given_lines))
            for left, right in _line_up(one, other, weights)
        ]
        shared = min(sum(line.shared for part in sides for line in part[n]) for n in (0, 1))
        authors, sources = (one.author, other.author), (one.source, other.source)
        matches.append(SharedCode(authors, pair.overlap, shared, pair.slight, sides, sources))
    rings = [[works[member].author for member in ring] for ring in ranking.rings]
    return Findings(len(works), matches, rings, cut_short)


class _Side:
    def __init__(self, work: ComparedWork, given: set[str]) -> None:
        self.author = work.author
        self.source = work.read()[:MAX_CHARACTERS]
        self._text = self.source.split("\n")
        self._code: dict[int, list[Fingerprinted]] = defaultdict(list)
        self.parts: dict[int, list[int]] = defaultdict(list)  # where each fingerprint occurs
        for printed in fingerprint(statements(self.source)[0], given):
            self._code[printed.part].append(printed)
            for each in printed.prints:
                if len(self.parts[each]) < 4 and printed.part not in self.parts[each]:
                    self.parts[each].append(printed.part)

    def lines(self, part: int, weights: dict[int, float], given_lines: set[str]) -> list[CodeLine]:
        """A part's code and comments, without blank lines or the handout's docstrings."""
        shared: dict[int, bool] = {}
        for printed in self._code[part]:
            matched = any(each in weights for each in printed.prints)
            for number in range(printed.statement.first_line, printed.statement.last_line + 1):
                shared[number] = matched or shared.get(number, False)
        return [
            CodeLine(number + 1, self._text[number], shared.get(number, False))
            for number in range(min(shared), max(shared) + 1)
            if number in shared or self._text[number].strip() not in given_lines
        ]


def _line_up(one: _Side, other: _Side, weights: dict[int, float]) -> list[tuple[int, int]]:
    """Pair off the parts that share most, whatever their names and order."""
    strengths: dict[tuple[int, int], float] = defaultdict(float)
    for each, weight in weights.items():
        for left in one.parts[each]:
            for right in other.parts[each]:
                strengths[left, right] += weight
    partners: dict[int, int] = {}
    taken = set()
    for left, right in sorted(strengths, key=lambda parts: (-strengths[parts], parts)):
        if left not in partners and right not in taken:
            partners[left] = right
            taken.add(right)
    return sorted(partners.items())
