"""A student's modules in memory: only the statements that the wanted names need are run."""

import builtins
import difflib
import importlib.util
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

from autograder.child.clock import Clock, TimeUp
from autograder.child.loader.plan import ALWAYS, LoadProblem, Plan, Statement

_LEAST_SECONDS_PER_STATEMENT = 0.1


class Missing(AttributeError):
    """The student's module has no such name."""


class NotLoaded(Exception):
    """A name that the student wrote, but that could not be loaded."""

    def __init__(self, problem: LoadProblem) -> None:
        self.problem = problem


class Builtins(dict[str, object]):
    """Overrides, with one program's built-ins made from them ahead of time: before a fork."""

    def __init__(self, overrides: Mapping[str, object]) -> None:
        super().__init__(overrides)
        self.names = {**vars(builtins), **overrides}


class Program:
    def __init__(
        self,
        plan: Plan,
        libraries: Sequence[str],
        substitutes: Mapping[str, Callable[..., Any]],
        clock: Clock,
        overrides: Mapping[str, object],
    ) -> None:
        """`substitutes` replace the student's functions or methods, and `overrides` built-ins."""
        self.plan = plan
        self.notes: list[str] = []
        self._libraries = libraries
        self._substitutes = substitutes
        self._clock = clock
        self._builtins = (overrides if type(overrides) is Builtins else Builtins(overrides)).names
        self._builtins["__import__"] = self._import
        self._modules: dict[str, ModuleType] = {}
        self._problems = {k: v for m in plan.modules.values() for k, v in m.problems.items()}
        self._wanted: set[str] = set()
        self._loaded: list[int] = []
        self._loading_ends: float | None = None
        self.namespace = vars(self._new_module(plan.main))

    def load(self, name: str, seconds: float) -> None:
        """Load a name ahead of its tests. A statement that is too slow is left out."""
        self._loading_ends = time.process_time() + seconds
        self._want(name.partition(".")[0])
        self._loading_ends = None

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
        found, entry = None, error.__traceback__
        while entry:
            if text := self.plan.texts.get(entry.tb_frame.f_code.co_filename):
                found = text[0], entry.tb_lineno or 1
            entry = entry.tb_next
        return found

    def source_line(self, place: str, line: int) -> str:
        text = next((text for shown, text in self.plan.texts.values() if shown == place), "")
        return "".join(text.split("\n")[line - 1 : line]).strip()

    def close(self) -> None:
        for name, module in self._modules.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]

    def _missing(self, name: str) -> Missing:
        defined = {n for s in self.plan.modules[self.plan.main].statements for n in s.binds}
        others = {other.lower(): other for other in sorted(defined - set(self.plan.exercises))}
        near = difflib.get_close_matches(name.lower(), others, n=1, cutoff=0.75)
        advice = f" There is a {others[near[0]]}: check the spelling." if near else ""
        return Missing(f"Your file does not define {name}.{advice}")

    def _want(self, name: str) -> None:
        if name in self._wanted:
            return
        self._wanted.add(name)
        module = self.plan.modules[self.plan.main]
        needed = module.needed_for(self._wanted, self._substitutes)
        new = sorted(set(needed) - set(self._loaded))
        # A computation must see the values of its own time, so it is replayed with the rest.
        replay = not all(module.statements[index].declares for index in new)
        self._loaded = needed
        self._run(self.plan.main, needed if replay else new)

    def _new_module(self, name: str) -> ModuleType:
        module = self._modules[name] = ModuleType(name)
        is_package = any(other.startswith(f"{name}.") for other in self.plan.modules)
        module.__package__ = name if is_package else name.rpartition(".")[0]
        vars(module).update(__builtins__=self._builtins, __file__=f"{name}.py")
        sys.modules.setdefault(name, module)  # dataclasses and pickle look there
        return module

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
                    if callable(value := namespace.get(hidden, self._builtins.get(hidden))):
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
        if self._loading_ends:
            left = self._loading_ends - time.process_time()
            self._clock.allow(max(left, _LEAST_SECONDS_PER_STATEMENT))
        try:
            exec(statement.code, namespace)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if isinstance(error, TimeUp) and not self._loading_ends:
                raise
            # A sweep that stops half way must not leave its variable in place of a constant.
            namespace.update({k: v for k, v in before.items() if not callable(namespace.get(k))})
            return error
        finally:
            self._substitute(namespace)
        return None

    def _substitute(self, namespace: dict[str, Any]) -> None:
        for name, substitute in self._substitutes.items():
            owner, _, method = name.rpartition(".")
            if not owner:
                namespace[name] = substitute
            elif isinstance(namespace.get(owner), type):
                setattr(namespace[owner], method, _as_method(substitute))

    def _record_failure(self, statement: Statement, error: BaseException) -> None:
        place = self.plan.texts[statement.code.co_filename][0]
        cause = self.why_undefined(getattr(error, "name", None) or "")
        if cause and isinstance(error, NameError | ImportError):
            problem = cause.problem
        else:
            message = "It took too long" if isinstance(error, TimeUp) else explain(error)
            problem = LoadProblem(message, *(self.locate(error) or (place, statement.line)))
        for name in statement.binds or statement.provides:
            self._problems.setdefault(name, problem)
        self.notes.append(f"Left out: {place}, line {statement.line}. {problem.message}.")

    def _import(
        self, name: str, scope: Any = None, _: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if isinstance(fromlist, list):  # a library's C code, called from the student's frame
            return builtins.__import__(name, scope, None, fromlist, level)
        if level and (package := scope.get("__package__")):
            name = importlib.util.resolve_name("." * level + name, package)
        top = name.partition(".")[0]
        if not name or (top not in self._libraries and self._has_module(name)):
            module = self._helper(name) if name else ModuleType("")
            for item in fromlist or ():
                if self._has_module(inner := f"{name}.{item}".lstrip(".")):
                    setattr(module, item, self._helper(inner))
            return module if fromlist else self._helper(top)
        allowed = [*self._libraries, "mpl_toolkits", "pylab"]
        if top not in sys.stdlib_module_names and top not in (
            allowed if "matplotlib" in allowed else self._libraries
        ):
            raise ModuleNotFoundError(
                f"{top} is not among your files, nor a library that this course allows. "
                f"Answers may use: {', '.join(['the standard library', *self._libraries])}"
            )
        return builtins.__import__(name, None, None, fromlist)

    def _has_module(self, name: str) -> bool:
        return any(f"{other}.".startswith(f"{name}.") for other in self.plan.modules)

    def _helper(self, name: str) -> ModuleType:
        parent, _, last = name.rpartition(".")
        owner = self._helper(parent) if parent else None
        if name not in self._modules:
            module = self._new_module(name)
            if owner:
                setattr(owner, last, module)
            if source := self.plan.modules.get(name):
                self._run(name, source.needed_for(source.exports, self._substitutes))
        return self._modules[name]


def explain(error: BaseException) -> str:
    """`ValueError: the message`."""
    try:
        message = str(error)[:1000].rstrip(".")
    except Exception:
        message = ""
    return type(error).__name__ + (f": {message}" if message else "")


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
