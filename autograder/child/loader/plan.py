"""A submission, compiled statement by statement, and which statements each name needs."""

import marshal
from collections.abc import Iterable
from types import CodeType
from typing import NamedTuple

#: Code that uses one of these can reach any name in its module.
_REACH_ANY_NAME = frozenset({"globals", "eval", "exec", "vars"})
#: Provided by statements that every answer needs: star imports, and settings.
ALWAYS = "*"


class Statement(NamedTuple):
    code: CodeType
    line: int
    binds: frozenset[str]
    provides: frozenset[str]  # the names that it binds or changes
    reads_now: frozenset[str]
    reads_later: frozenset[str]  # when a function that it defines is called
    imports: frozenset[str]
    declares: bool  # a definition or an import, as opposed to a computation
    may_hide: frozenset[str] = frozenset()  # functions in use, whose names it binds


class LoadProblem(NamedTuple):
    """Why a name is not defined."""

    message: str
    place: str
    line: int


class Module(NamedTuple):
    statements: list[Statement]
    problems: dict[str, LoadProblem]
    exports: frozenset[str]  # the names that the other modules may want

    def needed_for(self, names: Iterable[str], supplied: Iterable[str] = ()) -> list[int]:
        """The statements that build `names`, in order, given the names in `supplied`."""
        providers: dict[str, list[int]] = {}
        for index, statement in enumerate(self.statements):
            for name in statement.provides:
                providers.setdefault(name, []).append(index)
        end = len(self.statements)
        covered = dict.fromkeys(supplied, end)
        pending = [(name, end) for name in (*names, ALWAYS)]
        needed: set[int] = set()
        while pending:
            name, before = pending.pop()
            if covered.get(name, -1) >= before:
                continue
            covered[name] = before
            if name in _REACH_ANY_NAME:
                pending.extend((other, end) for other in providers)
            candidates = providers.get(name, [])
            # If nothing comes before, a cell was moved.
            earlier = [i for i in candidates if i < before]
            bound = any(name in self.statements[i].binds for i in earlier)
            # Whatever read the name may have kept the object, and will see later changes to it.
            later = candidates[len(earlier) :]
            rebound = next((i for i in later if bound and name in self.statements[i].binds), end)
            for index in {i for i in candidates if i < rebound} - needed:
                needed.add(index)
                statement = self.statements[index]
                pending.extend((used, index) for used in statement.reads_now)
                pending.extend((used, end) for used in statement.reads_later)
        return sorted(needed)


class Plan(NamedTuple):
    main: str
    modules: dict[str, Module]
    texts: dict[str, tuple[str, str]]  # by the code's file name: the place to show, and the text
    exercises: list[str]

    def to_bytes(self) -> bytes:
        """Only ever read back by a child for the same submission."""
        modules = {
            name: (
                [tuple(statement) for statement in module.statements],
                {key: tuple(problem) for key, problem in module.problems.items()},
                module.exports,
            )
            for name, module in self.modules.items()
        }
        return marshal.dumps((self.main, modules, self.texts, self.exercises))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Plan":
        main, plain, texts, exercises = marshal.loads(data)
        modules = {
            name: Module(
                [Statement(*statement) for statement in statements],
                {key: LoadProblem(*problem) for key, problem in problems.items()},
                exports,
            )
            for name, (statements, problems, exports) in plain.items()
        }
        return cls(main, modules, texts, exercises)
