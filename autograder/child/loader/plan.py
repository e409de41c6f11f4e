"""A submission, compiled statement by statement, and which statements each name needs."""

import marshal
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from itertools import repeat
from types import CodeType
from typing import NamedTuple

#: Provided by statements that every answer needs: star imports, and settings.
ALWAYS = "*"
DRAWING_LIBRARIES = frozenset({"matplotlib", "mpl_toolkits", "pylab"})


class Statement(NamedTuple):
    code: CodeType
    line: int
    binds: frozenset[str]
    provides: frozenset[str] = frozenset()  # the names that it binds or changes
    reads_now: frozenset[str] = frozenset()
    reads_later: frozenset[str] = frozenset()  # when a function that it defines is called
    imports: frozenset[str] = frozenset()
    declares: bool = False  # a definition or an import, as opposed to a computation
    may_hide: frozenset[str] = frozenset()  # functions in use, whose names it binds
    stores_into: str = ""  # `a`, for `a[0] = 1`
    spare: bool = False  # from a `try` block: it runs only if that left its names unbound
    dispensable: bool = False  # code that does not name it cannot tell whether it ran
    doubtful: bool = False  # Python might not have run it, or not like this


class LoadProblem(NamedTuple):
    """Why a name is not defined."""

    message: str
    place: str
    line: int


class Module(NamedTuple):
    statements: list[Statement]
    problems: dict[str, LoadProblem]
    exports: frozenset[str]  # the names that the other modules may want
    cells: tuple[str, ...] = ()  # its keys in the plan's texts
    is_notebook: bool = False
    rearranged: bool = False  # its statements are not simply those of the file
    magics: str = ""  # a note on those that are never run

    def is_all_in(self, ran: list[Statement]) -> bool:
        """Whether running just these of its statements is as good as running the file."""
        acting = (sum(not s.dispensable for s in some) for some in (ran, self.statements))
        return len(set(acting)) == 1 and not (self.rearranged or any(s.doubtful for s in ran))

    def can_follow(self, index: int, ran: list[int]) -> bool:
        """Whether a statement that runs after these still sees the values of its own time."""
        late = self.statements[index]
        if not (late.declares or late.dispensable):  # what it calls might read anything
            return not ran or index > ran[-1]
        below = (self.statements[other] for other in ran if other > index)
        touched = late.reads_now | late.provides
        return all(touched.isdisjoint(s.provides) or (s.declares and late.declares) for s in below)

    def needed_for(self, names: Iterable[str], supplied: Iterable[str] = ()) -> list[int]:
        """The statements that seem to build `names`, in order, given the names in `supplied`."""
        providers: dict[str, list[int]] = {}
        binders: dict[str, list[int]] = {}
        for index, statement in enumerate(self.statements):
            for name in statement.provides:
                providers.setdefault(name, []).append(index)
                if name in statement.binds:
                    binders.setdefault(name, []).append(index)
        end = len(self.statements)
        taken = dict.fromkeys(supplied, end)  # how many of each name's providers are needed
        pending = [(name, end) for name in (*names, ALWAYS)]
        needed: set[int] = set()
        while pending:
            name, before = pending.pop()
            if name not in providers or taken.get(name, 0) >= len(providers[name]):
                continue
            # Whatever read the name may have kept the object, and will see later changes to it.
            # If nothing comes before, a cell was moved.
            bindings, candidates = binders.get(name, []), providers[name]
            earlier = bisect_left(bindings, before)
            count = bisect_left(
                candidates, bindings[earlier] if 0 < earlier < len(bindings) else end
            )
            for index in set(candidates[taken.get(name, 0) : count]) - needed:
                needed.add(index)
                statement = self.statements[index]
                pending += zip(statement.reads_now, repeat(index))
                pending += zip(statement.reads_later, repeat(end))
            taken[name] = max(taken.get(name, 0), count)
        return sorted(needed)


class Plan(NamedTuple):
    main: str
    modules: dict[str, Module]
    texts: dict[str, tuple[str, str]]  # by the code's file name: the place to show, and the text
    exercises: list[str]
    homes: Mapping[str, str] = {}  # in a week of several files, the module that defines each name
    watched: bool = False  # its code reports to a watcher, for the sake of an exercise's rules

    def to_bytes(self) -> bytes:
        """Only ever read back by a child for the same submission."""
        modules = {
            name: (
                [tuple(statement) for statement in module.statements],
                {key: tuple(problem) for key, problem in module.problems.items()},
                *module[2:],
            )
            for name, module in self.modules.items()
        }
        return marshal.dumps(
            (self.main, modules, self.texts, self.exercises, dict(self.homes), self.watched)
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Plan":
        main, plain, *others = marshal.loads(data)
        modules = {
            name: Module(
                [Statement(*statement) for statement in statements],
                {key: LoadProblem(*problem) for key, problem in problems.items()},
                *rest,
            )
            for name, (statements, problems, *rest) in plain.items()
        }
        return cls(main, modules, *others)


class Loading(NamedTuple):
    """How to load an exercise."""

    whole: bool = False  # run the whole file, not only what the exercise seems to need
    draws: bool = True  # or else matplotlib does nothing
    too_slow: tuple[str, ...] = ()  # statements that an earlier loading gave up on
    respells: bool = True  # in the whole file, the paths that work only on the student's computer


class Loaded(NamedTuple):
    """How it went. The student's code has run by now, so none of this can be trusted."""

    notes: list[str]
    if_failed: list[str]  # notes that matter only if the exercise then fails
    too_slow: list[str]
    left_out: bool  # whether the whole file might give another result
    draws: bool  # whether the answer uses matplotlib
    respelled: bool = False  # whether a text was taken for such a path, and changed
