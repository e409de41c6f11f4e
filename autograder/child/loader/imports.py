"""What a student's `import` finds: their own modules, the course's libraries, or a stand-in."""

import ast
import builtins
import functools
import importlib.util
import posixpath
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from autograder.child.loader import own_builtins
from autograder.child.loader.magics import as_python
from autograder.child.loader.parsing import parse
from autograder.child.loader.plan import DRAWING_LIBRARIES, Plan
from autograder.child.loader.progress_bars import tqdm_module
from autograder.child.loader.stand_ins import Inert, absent, inert_module
from autograder.child.rules.watcher import RuleWatcher

#: They show things, check answers, or let a notebook import another.
_INERT = ("IPython", "ipywidgets", "import_ipynb", "nbimporter", "autograder")
_CATCH_AN_IMPORT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


class Builtins(dict[str, object]):
    """Overrides, with one program's built-ins made from them ahead of time: before a fork."""

    def __init__(self, overrides: Mapping[str, object]) -> None:
        super().__init__(overrides)
        self.names = {**vars(builtins), "exit": sys.exit, "quit": sys.exit, **overrides}


class Importer:
    """Holds a submission's modules. A subclass says how one of them is run."""

    def __init__(
        self, plan: Plan, libraries: Sequence[str], overrides: Mapping[str, object], draws: bool
    ) -> None:
        self.plan = plan
        self.notes: list[str] = []
        self._libraries = libraries
        self._draws = draws
        self._builtins = (overrides if type(overrides) is Builtins else Builtins(overrides)).names
        naming_them = [text for _, text in plan.texts.values() if "builtin" in text]
        if any(way in text for text in naming_them for way in own_builtins.AS_A_WHOLE):
            self._builtins = own_builtins.LikeTheModule(self._builtins)
        self._builtins["__import__"] = self._import
        if plan.modules[plan.main].is_notebook:
            self._builtins["get_ipython"] = Inert
        self.watcher = RuleWatcher(plan.texts) if plan.watched else None
        self._builtins.update(self.watcher.hooks if self.watcher else ())
        if naming_them:
            own_builtins.follow(self._builtins)
        self._modules: dict[str, ModuleType] = {}
        self._loading_ends: float | None = None
        self.namespace = vars(self._new_module(plan.main))

    def close(self) -> None:
        own_builtins.stop_following(self._builtins)
        for name, module in self._modules.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]

    def offers(self, top: str) -> bool:
        """Whether importing it would give the real thing."""
        library = "matplotlib" if top in DRAWING_LIBRARIES else top
        return top in sys.stdlib_module_names or library in self._libraries or self._has_module(top)

    def _run_module(self, name: str) -> None:
        raise NotImplementedError

    def _new_module(self, name: str) -> ModuleType:
        module = self._modules[name] = ModuleType(name)
        module.__package__ = name.rpartition(".")[0]
        if any(other.startswith(f"{name}.") for other in self.plan.modules):
            module.__package__, module.__path__ = name, []
        # With a folder in front, for the sake of `os.path.dirname(__file__) + "/data.csv"`.
        file = f"./{name.replace('.', '/')}{'/__init__' * (module.__package__ == name)}.py"
        if not self.plan.homes and (place := self._place_of(name)).endswith(file[1:]):
            file = f"./{place}"  # it was found through `sys.path`
        vars(module).update(__builtins__=self._builtins, __file__=file)
        sys.modules.setdefault(name, module)  # dataclasses and pickle look there
        return module

    def _place_of(self, name: str) -> str:
        """The path of a module's file, from the folder of the one that is graded."""
        main, own = (self.plan.modules.get(one) for one in (self.plan.main, name))
        if not (main and own and main.cells and own.cells) or own is main:
            return ""
        beside = posixpath.join(posixpath.dirname(self.plan.texts[main.cells[0]][0]), "")
        place = self.plan.texts[own.cells[0]][0].removeprefix(beside)
        return "" if "%%writefile/" in place else place

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if isinstance(fromlist, list) and globals:  # a library's C code, in the student's frame
            return builtins.__import__(name, globals, None, fromlist, level)
        if level and (package := globals.get("__package__")):
            name = importlib.util.resolve_name("." * level + name, package)
        top = name.partition(".")[0]
        if not name or (top not in self._libraries and self._has_module(name)):
            module = self._helper(name) if name else ModuleType("")
            for item in vars(module).get("__all__", ()) if fromlist == ("*",) else fromlist or ():
                inner = f"{name}.{item}".lstrip(".")
                if item not in vars(module) and self._has_module(inner):
                    setattr(module, item, self._helper(inner))
            return module if fromlist else self._helper(top)
        if top == "__main__":
            return self._modules[self.plan.main]
        brings_numpy = name.endswith("pylab") and fromlist
        own_code = sys._getframe(1).f_code.co_filename in self.plan.texts  # not a test's scenario
        if top in DRAWING_LIBRARIES and own_code and not self._draws and not brings_numpy:
            return inert_module(name)
        library = "matplotlib" if top in DRAWING_LIBRARIES else top
        if top in sys.stdlib_module_names or library in self._libraries:
            return builtins.__import__(name, None, None, fromlist)
        if top in _INERT:
            return inert_module(name)
        return tqdm_module() if top == "tqdm" else self._refused(top, "*" in (fromlist or ()))

    def _refused(self, library: str, everything: bool) -> Any:
        """A `try` is told at once, since it may have another way. Other code is told on use."""
        message = refusal(library, self._libraries)
        if everything or self._is_in_a_try(sys._getframe()):
            raise ModuleNotFoundError(message)
        self._note_refusal(message)
        return absent(message, lambda: self._loading_ends is not None)

    def _note_refusal(self, message: str) -> None:
        self.notes.append(f"{message}.")

    def _is_in_a_try(self, frame: FrameType | None) -> bool:
        """Up to the top level of the module that is running."""
        while frame:
            if text := self.plan.texts.get(frame.f_code.co_filename):
                if any(frame.f_lineno in lines for lines in _lines_in_a_try(text[1])):
                    return True
                if frame.f_code.co_name == "<module>":
                    break
            frame = frame.f_back
        return False

    def _has_module(self, name: str) -> bool:
        return any(f"{other}.".startswith(f"{name}.") for other in self.plan.modules)

    def _helper(self, name: str) -> ModuleType:
        parent, _, last = name.rpartition(".")
        owner = self._helper(parent) if parent else None
        if name not in self._modules:
            module = self._new_module(name)
            if owner:
                setattr(owner, last, module)
            try:
                self._run_module(name)
            except BaseException:  # as in Python, the next import tries again
                if sys.modules.get(name) is self._modules.pop(name):
                    del sys.modules[name]
                raise
        return self._modules[name]


class Finder:
    """For `sys.meta_path`: lets importlib import and reload modules that are not on disk."""

    def __init__(self, importer: Importer) -> None:
        self._importer = importer

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        importer = self._importer
        loader: Any = self
        top = name.partition(".")[0]
        others = not target and (top in sys.stdlib_module_names or top in importer._libraries)
        return ModuleSpec(name, loader) if importer._has_module(name) and not others else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return self._importer._modules.get(spec.name) or self._importer._new_module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        self._importer._run_module(module.__name__)


def refusal(library: str, libraries: Sequence[str]) -> str:
    return (
        f"{library} is not among your files, nor a library that this course allows. "
        f"Answers may use: {', '.join(['the standard library', *libraries])}"
    )


@functools.lru_cache(256)
def _lines_in_a_try(text: str) -> list[range]:
    """The blocks that would catch a failed import."""
    if "try" not in text and "suppress" not in text:
        return []
    blocks = []
    for node in (n for top in parse(as_python(text, False)).statements for n in ast.walk(top)):
        if isinstance(node, ast.Try | ast.With):
            heads = node.items if isinstance(node, ast.With) else [h.type for h in node.handlers]
            names = {getattr(n, "id", "") for head in heads if head for n in ast.walk(head)}
            if None in heads or names & _CATCH_AN_IMPORT:
                blocks.append(range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1))
    return blocks
