"""A student's modules in memory: only the statements that the wanted names need are run."""

import difflib
import linecache
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from autograder.child.clock import Clock, TimeUp
from autograder.child.loader.errors import Missing, NotLoaded, calls_to_blame, explain
from autograder.child.loader.imports import Importer
from autograder.child.loader.plan import (
    ALWAYS,
    DRAWING_LIBRARIES,
    Loaded,
    Loading,
    LoadProblem,
    Plan,
    Statement,
)
from autograder.child.loader.sources import PROJECT_MAIN
from autograder.child.loader.stand_ins import AbsentPart

_LEAST_SECONDS_PER_STATEMENT = 0.1
_PLAINLY = Loading()


class Program(Importer):
    def __init__(
        self,
        plan: Plan,
        libraries: Sequence[str],
        substitutes: Mapping[str, Callable[..., Any]],
        clock: Clock,
        overrides: Mapping[str, object],
        how: Loading = _PLAINLY,
    ) -> None:
        """`substitutes` replace the student's functions or methods, and `overrides` built-ins."""
        super().__init__(plan, libraries, overrides, how.draws)
        self._substitutes = substitutes
        self._clock = clock
        self._too_slow = list(how.too_slow)
        self._respells = how.respells
        self._problems = {k: v for m in plan.modules.values() for k, v in m.problems.items()}
        self._wanted: set[str] = set()
        self._loaded: list[int] = []
        self._answer = ""
        self._watched: set[str] = set()  # the names that the answer reads when it is called
        self._changed_late: dict[str, Statement] = {}
        self.executed: list[Statement] = []

    def load(self, name: str, seconds: float) -> Loaded:
        """Load a name ahead of its tests. A statement that is too slow is left out."""
        self._answer = root = name.partition(".")[0]
        main = self.plan.modules[self.plan.main]
        indices = main.needed_for([root], self._substitutes)
        needed = [main.statements[index] for index in indices]
        self._watched = {n for s in needed if s.declares or root in s.binds for n in s.reads_later}
        self._loading_ends = time.process_time() + seconds
        self._want(root, indices)
        self._loading_ends = None
        changes = [
            f"{self._where(statement)} changes {changed} after {root} is defined, and {root} "
            f"uses it: {self.source_line(self._place(statement), statement.line)[:100]}"
            for changed, statement in self._changed_late.items()
        ]
        as_written = not self.notes
        imports: set[str] = set()
        for other, module in self.plan.modules.items():
            ran = needed if module is main else []
            if module is not main and other in self._modules:
                ran = [module.statements[index] for index in module.needed_for(module.exports)]
            as_written &= module.is_all_in(ran)
            imports.update(name.partition(".")[0] for s in ran for name in s.imports)
        draws = not imports.isdisjoint(DRAWING_LIBRARIES)
        if_failed = [*changes, *filter(None, [main.magics])]
        return Loaded(self.notes, if_failed, self._too_slow, not as_written, draws)

    def get(self, name: str) -> Any:
        root, _, attribute = name.partition(".")
        self._want(root)
        if root not in self.namespace:
            raise self.why_undefined(root) or self._missing(root)
        return getattr(self.namespace[root], attribute) if attribute else self.namespace[root]

    def why_undefined(self, name: str) -> NotLoaded | None:
        """The statement that should have made this name or method, if it failed."""
        methods = (p for key, p in self._problems.items() if key.endswith(f".{name}"))
        problem = self._problems.get(name) or next(methods, None) or self._problems.get(ALWAYS)
        return NotLoaded(problem) if problem else None

    def locate(self, error: BaseException) -> tuple[str, int] | None:
        """The innermost line of the student's own in a traceback."""
        for frame, line in calls_to_blame(error):
            if text := self.plan.texts.get(frame.f_code.co_filename):
                return text[0], line or 1
        return None

    def source_line(self, place: str, line: int) -> str:
        text = next((text for shown, text in self.plan.texts.values() if shown == place), "")
        return "".join(text.split("\n")[line - 1 : line]).strip()

    def _show_source(self, file: str) -> None:
        """To `inspect.getsource`."""
        text = self.plan.texts[file][1]
        linecache.cache[file] = len(text), None, f"{text}\n".splitlines(True), file

    def _place(self, statement: Statement) -> str:
        return self.plan.texts[statement.code.co_filename][0]

    def _where(self, statement: Statement) -> str:
        return f"{self._place(statement)}, line {statement.line}"

    def _missing(self, name: str) -> Missing:
        defined = {n for s in self.plan.modules[self.plan.main].statements for n in s.binds}
        others = {other.lower(): other for other in sorted(defined - set(self.plan.exercises))}
        near = difflib.get_close_matches(name.lower(), others, n=1, cutoff=0.75)
        advice = f" There is a {others[near[0]]}: check the spelling." if near else ""
        return Missing(f"Your file does not define {name}.{advice}")

    def _want(self, name: str, needed: list[int] | None = None) -> None:
        if name in self._wanted:
            return
        self._wanted.add(name)
        module = self.plan.modules[self.plan.main]
        needed = needed or module.needed_for(self._wanted, self._substitutes)
        new = sorted(set(needed) - set(self._loaded))
        # Running the rest again renews its classes and objects, of which a test may hold some.
        replay = not all(module.can_follow(index, self._loaded) for index in new)
        self._loaded = needed
        self._run(self.plan.main, needed if replay else new)

    def _run_module(self, name: str) -> None:
        if module := self.plan.modules.get(name):  # or else it is only a folder
            self._run(name, module.needed_for(module.exports, self._substitutes_in(name)))

    def _run(self, name: str, indices: list[int]) -> None:
        namespace = vars(self._modules[name])
        everything = self.plan.modules[name].statements
        self._substitute(namespace)
        functions: dict[str, object] = {}
        failures: dict[int, BaseException] = {}
        retried: set[tuple[int, str]] = set()
        pending = indices
        while pending:
            for index in pending:
                for hidden in everything[index].may_hide:
                    # An exercise may share a built-in's name, and must not be answered by it.
                    built_in = None if hidden in self.plan.exercises else self._builtins.get(hidden)
                    if callable(value := namespace.get(hidden, built_in)):
                        functions[hidden] = value
                failures.pop(index, None)
                if error := self._execute(everything[index], namespace):
                    failures[index] = error
            # A cell may have been moved above the one that it needs.
            lacked = {(i, e.name or "") for i, e in failures.items() if isinstance(e, NameError)}
            ready = {(i, lacking) for i, lacking in lacked - retried if lacking in namespace}
            retried |= ready
            done = [index for index in indices if index not in failures]
            pending = sorted(i for i, _ in ready if not _is_superseded(everything, i, done))
        for index in sorted(failures):
            self._record_failure(everything[index], failures[index])
        # An experiment such as `for mse in losses` must not cost the function `mse`.
        namespace.update({k: f for k, f in functions.items() if not callable(namespace.get(k))})

    def _execute(self, statement: Statement, namespace: dict[str, Any]) -> BaseException | None:
        before = {name: namespace[name] for name in statement.binds if name in namespace}
        if statement.spare and all(n in before or n in self._builtins for n in statement.binds):
            return None
        if self._too_slow and self._where(statement) in self._too_slow:
            return TimeUp()
        late = self._answer in namespace
        self.executed.append(statement)
        self._allow_a_step()
        try:
            if awaiting := eval(statement.code, namespace):
                import asyncio

                asyncio.run(awaiting)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if isinstance(error, TimeUp):
                if not self._loading_ends:
                    raise
                self._too_slow.append(self._where(statement))
            # A sweep that stops half way must not leave its variable in place of a constant.
            if self._is_undone(error):
                namespace.update(
                    {k: v for k, v in before.items() if not callable(namespace.get(k))}
                )
            return error
        finally:
            self._allow_a_step()
            self._substitute(namespace)
        for name, old in before.items():
            # Without scipy, `from scipy.stats import entropy` leaves the student's own in place.
            if callable(old) and issubclass(type(namespace.get(name)), AbsentPart):
                namespace[name] = old
        if late:
            changed = {k for k, old in before.items() if _was_changed(old, namespace.get(k))}
            for name in (changed | {statement.stores_into}) & self._watched - {self._answer}:
                self._changed_late[name] = statement
        return None

    def _allow_a_step(self) -> None:
        """What is left of the time for loading, and always a little."""
        if self._loading_ends:
            left = self._loading_ends - time.process_time()
            self._clock.allow(max(left, _LEAST_SECONDS_PER_STATEMENT))

    def _is_undone(self, error: BaseException) -> bool:
        """Whether a statement that failed like this is taken never to have begun."""
        return True

    def _substitutes_in(self, module: object) -> Mapping[str, Callable[..., Any]]:
        """In a package, another file may have a function of the same name."""
        homes = self.plan.homes
        if not homes or module == self.plan.main:
            return self._substitutes
        return {k: v for k, v in self._substitutes.items() if homes.get(k.split(".")[0]) == module}

    def _substitute(self, namespace: dict[str, Any]) -> None:
        for name, substitute in self._substitutes_in(namespace.get("__name__")).items():
            owner, _, method = name.rpartition(".")
            if not owner:
                namespace[name] = substitute
            elif isinstance(namespace.get(owner), type):
                setattr(namespace[owner], method, _as_method(substitute))

    def _record_failure(self, statement: Statement, error: BaseException) -> None:
        problem = self._blame(statement, error)
        if len(self.notes) < 20 and self._place(statement) != PROJECT_MAIN:
            self.notes.append(f"Left out: {self._where(statement)}. {problem.message}.")

    def _blame(self, statement: Statement, error: BaseException) -> LoadProblem:
        """Remember why the statement's names are missing."""
        cause = self.why_undefined(getattr(error, "name", None) or "")
        if cause and isinstance(error, NameError | ImportError):
            problem = cause.problem
        else:
            message = "It took too long" if isinstance(error, TimeUp) else explain(error)
            where = self.locate(error) or (self._place(statement), statement.line)
            problem = LoadProblem(message, *where)
        for name in (
            (statement.binds or statement.provides) if problem.place != PROJECT_MAIN else ()
        ):
            self._problems.setdefault(name, problem)
        return problem


def _was_changed(old: object, new: object) -> bool:
    """A function that a value replaced is put back, and so does not count."""
    if type(old) is type(new) and type(old) in (int, float, str):
        return old != new
    return old is not new and callable(old) <= callable(new)


def _is_superseded(statements: list[Statement], index: int, done: list[int]) -> bool:
    """Whether running it late would undo a statement below it."""
    fresh = statements[index].binds - statements[index].reads_now
    return bool(fresh) and any(fresh <= statements[i].binds for i in done if i > index)


def _as_method(substitute: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: object, *args: Any, **kwargs: Any) -> Any:
        result, attributes = substitute(vars(self), args, kwargs)
        vars(self).update(attributes)
        return result

    return method
