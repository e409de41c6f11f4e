"""Things that students do around their answers. Each is right in plain Python, or in Jupyter.

In all of the text, `§` becomes a number of the habit's own, and a line `---` starts a new cell.
"""

from typing import NamedTuple

from submissions import notebook


class Habit(NamedTuple):
    before: str = ""  # above the answers
    one: str = "1"  # a factor in an answer, which is 1 only if all of this ran as it should
    after: str = ""  # below the answers, or between them and `before`
    inside: str = ""  # the answer's first lines
    files: dict = {}  # noqa: RUF012
    last: str = ""  # below all else


_SETUP = "K = 0\ndef setup(k):\n    global K\n    K = k\ndef get():\n    return K\n"
_HELPER = {"tools§.py": _SETUP}

#: An answer depends on each of these.
STATE = {
    "constant": Habit("A§ = 3\n---\nB§ = A§ - 2\nA§ = 9", "B§"),
    "late constant": Habit("K§ = 0", "K§", "K§ = 1"),
    "table": Habit("T§ = {}", "T§[2]", "for i in range(3):\n    T§[i] = i - 1"),
    "alias": Habit("T§ = [[]]\nrow§ = T§[0]", "len(T§[0])", "row§.append(5)"),
    "view": Habit("T§ = np.zeros(4)\nv§ = T§.reshape(2, 2)", "T§[3]", "v§ += 1"),
    "out": Habit("T§ = np.zeros(1)", "T§[0]", "np.exp(T§, out=T§)"),
    "popped": Habit("T§ = [1, 2]", "T§[-1]", "dropped = T§.pop()"),
    "generator": Habit("g§ = iter([0, 1])", "K§", "next(g§)\nK§ = next(g§)"),
    "nested calls": Habit(
        "K§ = 0\ndef inner§():\n    global K§\n    K§ = 1\ndef outer§():\n    inner§()",
        "K§",
        "outer§()",
    ),
    "closure": Habit(
        "def cell§():\n    k = 0\n    def put(v):\n        nonlocal k\n        k = v\n"
        "    return put, lambda: k\nput§, get§ = cell§()",
        "get§()",
        "put§(1)",
    ),
    "class method": Habit(
        "class C§:\n    k = 0\n    @classmethod\n    def put(cls, k): cls.k = k\nc§ = C§()",
        "C§.k",
        "c§.put(1)",
    ),
    "instances register": Habit(
        "class C§:\n    made = []\n    def __init__(self): C§.made.append(self)",
        "len(C§.made)",
        "C§()",
    ),
    "subclasses": Habit("class C§: pass", "len(C§.__subclasses__())", "class D§(C§): pass"),
    "metaclass": Habit(
        "class Meta§(type):\n    made = []\n    def __init__(cls, *a): Meta§.made.append(cls)",
        "len(Meta§.made)",
        "class C§(metaclass=Meta§): pass",
    ),
    "registry": Habit(
        "R§ = {}\ndef named§(name):\n    return lambda f: R§.setdefault(name, f)",
        "R§['one']()",
        "@named§('one')\ndef unit§(): return 1",
    ),
    "single dispatch": Habit(
        "from functools import singledispatch\n@singledispatch\ndef f§(x): return 0",
        "f§(2)",
        "@f§.register\ndef _(x: int): return 1",
    ),
    "function attribute": Habit("def f§(): return f§.k\nf§.k = 0", "f§()", "setattr(f§, 'k', 1)"),
    "context": Habit(
        "import contextlib\nS§ = []\n@contextlib.contextmanager\ndef step§():\n"
        "    yield\n    S§.append(1)",
        "len(S§)",
        "with step§():\n    pass",
    ),
    "globals": Habit(one="K§", after="globals().update({'K' + '§': 1})"),
    "exec": Habit(one="K§", after="exec('K%d = 1' % §)"),
    "looked up": Habit(
        "import sys\ndef one§(): return 1", "getattr(sys.modules[__name__], 'one' + '§')()"
    ),
    "read from a defaultdict": Habit(
        "import collections\nV§ = collections.defaultdict(lambda: len(V§))\nUNK§ = V§['unk']",
        "V§['a']",
    ),
    "operator": Habit(
        "class C§(list):\n    __lshift__ = list.append\nc§ = C§()", "len(c§)", "c§ << 0"
    ),
    "quoted in a query": Habit(
        "import pandas as pd\nT§ = 0", "len(pd.DataFrame({'a': [0, 1]}).query('a > @T§'))"
    ),
    "quoted in an annotation": Habit(
        "import dataclasses\nfrom typing import ClassVar as Shared§",
        "P§(1).k",
        inside="@dataclasses.dataclass\nclass P§:\n    n: Shared§[int] = 0\n    k: int",
    ),
    "loaded by another import": Habit(
        "import xmlrpc\nfrom xmlrpc import client as c§", "len([xmlrpc.client])"
    ),
    "among the built-ins": Habit("import builtins\nvars(builtins)['K§'] = 1", "K§"),
    "own source": Habit(
        "import inspect\ndef f§(): pass", "len(inspect.getsource(f§).splitlines())"
    ),
    "helper's __all__": Habit(
        "J§ = 0\nfrom pack§ import *",
        "(core§.K + J§)",
        files={"pack§/__init__.py": "__all__ = ['core§']\nJ§ = 1", "pack§/core§.py": "K = 1"},
    ),
    "helper's own folder": Habit(
        "from pack§.core import K§",
        "K§",
        files={
            "pack§/core.py": "import os\nK§ = int(open(os.path.dirname(__file__) + '/k').read())",
            "pack§/k": "1",
        },
    ),
    "deleted": Habit("def abs(x): return 0\n---\ndel abs", "abs(-1)"),
    "environment": Habit("import os", "int(os.environ['K§'])", "os.environ.setdefault('K§', '1')"),
    "patched library": Habit("import math", "math.one§", "math.one§ = 1"),
    "decimal": Habit(
        "import decimal", "(decimal.getcontext().prec == 7)", "decimal.getcontext().prec = 7"
    ),
    "dataclass": Habit(
        "from dataclasses import dataclass, field\n@dataclass\nclass P§:\n"
        "    k: 'list' = field(default_factory=lambda: [1])",
        "P§().k[0]",
    ),
    "pickled": Habit("import pickle\nclass P§:\n    k = 1", "pickle.loads(pickle.dumps(P§())).k"),
    "saved and loaded": Habit(one="np.load('k§.npy')[0]", after="np.save('k§.npy', [1])"),
    "helper set up": Habit("import tools§", "tools§.get()", "tools§.setup(1)", files=_HELPER),
    "helper's variable": Habit("import tools§ as t§", "t§.get()", "t§.K = 1", files=_HELPER),
    "helper's function": Habit(
        "from tools§ import setup as setup§, get as get§", "get§()", "setup§(1)", files=_HELPER
    ),
    "helper reloaded": Habit(
        "import importlib, tools§\ntools§.setup(5)\nimportlib.reload(tools§)",
        "(tools§.get() + 1)",
        files=_HELPER,
    ),
    "helper by name": Habit(
        "import importlib\nt§ = importlib.import_module('tools§')", "(t§.K + 1)", files=_HELPER
    ),
    "helper on the path": Habit(
        "import sys\nsys.path.append('lib§')\nfrom far§ import K§",
        "K§",
        files={"lib§/far§.py": "K§ = 1"},
    ),
    "helper on the path, with its data and a rival": Habit(
        "import sys\nsys.path.append('second§')\nfrom far§ import K§",
        "K§",
        files={
            "one§/far§.py": "K§ = 0",
            "second§/far§.py": "import os\nK§ = int(open(os.path.dirname(__file__) + '/k').read())",
            "second§/k": "1",
        },
    ),
    "helper read": Habit("exec(open('more§.py').read())", "K§", files={"more§.py": "K§ = 1"}),
    "helper that tries itself": Habit(
        "from more§ import *",
        "K§",
        files={"more§.py": "K§ = 1\nif __name__ == '__main__':\n    K§ = 2\n    print(K§)"},
    ),
    "helper that fails": Habit(
        "try:\n    from fast§ import one§\nexcept ImportError:\n    one§ = lambda: 1",
        "one§()",
        files={"fast§.py": "import no_gpu\ndef one§(): return no_gpu.one()"},
    ),
    "helper in a try": Habit(
        "try:\n    import more§\nexcept ImportError:\n    print('no helper')",
        "more§.K",
        files={"more§.py": "import yaml\nglobals()['K'] = 1"},
    ),
    "package over module": Habit(
        "import more§", "more§.K", files={"more§.py": "K = 0", "more§/__init__.py": "K = 1"}
    ),
    "plug-in": Habit(
        "from pack§ import core as core§\nimport pack§.extra",
        "len(core§.ALL)",
        files={
            "pack§/__init__.py": "",
            "pack§/core.py": "ALL = []",
            "pack§/extra.py": "from .core import ALL\nALL.append(1)",
        },
    ),
}

#: yaml stands for a library that the student has and the course does not allow.
LIBRARIES = {
    "unused": Habit("import yaml, math as m§\nfrom yaml import safe_load", "m§.cos(0)"),
    "unused inside": Habit(inside="import yaml"),
    "in a try": Habit(
        "try:\n    import yaml\n    from math import cos as cos§\n    Z§ = 0\n"
        "except ImportError:\n    print('pip install pyyaml')",
        "cos§(Z§)",
    ),
    "with a fallback": Habit(
        "try:\n    import no_gpu as xp§\nexcept ImportError:\n    xp§ = np", "xp§.ones(1)[0]"
    ),
    "over a built-in": Habit(
        "try:\n    from no_gpu import pow\nexcept ImportError:\n    pass", "pow(1, 2)"
    ),
    "with a flag": Habit(
        "FAST§ = False\ntry:\n    import no_gpu\n    FAST§ = True\nexcept Exception:\n    pass",
        "(not FAST§)",
    ),
    "fallback in a function": Habit(
        "def pick§():\n    try:\n        import no_gpu\n        return 0\n"
        "    except ImportError:\n        return 1",
        "pick§()",
    ),
    "around a class": Habit(
        "import yaml\nclass M§(yaml.YAMLObject):\n    text = yaml.dump(1)\n"
        "    def save(self, how=yaml.dump): return how(self)\n    def one(self): return 1",
        "M§().one()",
    ),
    "experiment": Habit(after="import yaml\nprint(yaml.safe_load('a: 1')['a'] + 1)"),
    "tqdm": Habit("from tqdm import tqdm", "[x for x in tqdm([1], desc='x')][0]"),
    "tqdm by hand": Habit(
        "import tqdm.auto as bars§",
        inside="with bars§.tqdm(total=2) as bar:\n    bar.update(1)\n    bar.set_postfix(a=1)",
    ),
    "tqdm's total": Habit("from tqdm import tqdm", "len(tqdm([1], total=None))"),
    "all of tqdm": Habit(
        "import itertools\nfrom tqdm import *",
        "len(list(itertools.chain(trange(1))))",
        files={"tqdm.ipynb": notebook("notes = 1")},
    ),
    "tqdm's workings": Habit(
        "from tqdm import tqdm\nfrom tqdm.contrib.logging import logging_redirect_tqdm",
        "bar§.n",
        inside="tqdm._instances.clear()\nbar§ = tqdm(total=2)\nbar§.update(2)\nbar§.reset()\n"
        "bar§.update()\nprint(f'{bar§.format_dict[\"elapsed\"]:.1f}')",
    ),
    "IPython's version": Habit("import IPython", "(IPython.version_info[0] >= 3)"),
    "trange": Habit("from tqdm.auto import trange", "len(list(trange(1, leave=False)))"),
    "display": Habit(
        "from IPython.display import Markdown, clear_output, display",
        inside="clear_output(wait=True)\ndisplay(Markdown('*step*'))",
    ),
    "plot inside": Habit("import matplotlib.pyplot as plt", inside="plt.plot([1, 2], 'r--')"),
    "value from matplotlib": Habit("from matplotlib import colors", "colors.to_rgb('red')[0]"),
    "pandas": Habit("import pandas as pd", "pd.Series([1, 1]).mean()"),
}

SURROUNDINGS = {
    "find_spec": Habit("from importlib.util import find_spec", "(find_spec('no_gpu') is None)"),
    "folder": Habit(
        "import os", inside="os.makedirs('out§', exist_ok=True)\nnp.savetxt('out§/w.txt', [1])"
    ),
    "stdout": Habit(
        "import sys\nsys.stdout.reconfigure(encoding='utf-8')",
        inside="sys.stdout.buffer.write(b'.')\nprint('✓', file=sys.stderr, flush=True)",
    ),
    "spawn": Habit(one="len(np.random.default_rng(0).spawn(1))"),
    "data": Habit("D§ = np.loadtxt('mine§.csv')", "D§[0]", files={"mine§.csv": "1\n2\n"}),
    "the week's data": Habit("D§ = np.loadtxt('table.csv', delimiter=',')", "D§[0, 0]"),
    "thread": Habit(
        "import threading",
        "len(done§)",
        inside="done§ = []\nt = threading.Thread(target=done§.append, args=[1])\n"
        "t.start()\nt.join()",
    ),
    "temporary file": Habit(
        "import tempfile", inside="with tempfile.TemporaryFile() as file:\n    file.write(b'x')"
    ),
    "logging": Habit(
        "import logging\nlogging.basicConfig(filename='run.log', level=logging.INFO)",
        inside="logging.info('called')",
    ),
}

CLUTTER = {
    "tries": Habit(last="X = np.arange(4.0)\nprint(mse(X, X + 1))\nassert mse(X, X) == 0"),
    "sweep": Habit(last="for n in (2, 3):\n    print(n, entropy(np.arange(n)))"),
    "plot": Habit(
        last="import matplotlib.pyplot as plt\nline, = plt.plot([mse(np.ones(1), np.ones(1))])"
    ),
    "animation": Habit(after="import time\nfor _ in range(3):\n    time.sleep(0.001)"),
    "first draft": Habit("def mse(a, b):\n    return 0"),
    "stub": Habit("def entropy(labels):\n    raise NotImplementedError"),
    "seeded": Habit("import warnings\nwarnings.filterwarnings('ignore')\nnp.random.seed(0)"),
    "prose": Habit("'''\nNotes:\ndef is a keyword\n%run nothing\n'''\n# 平均"),
}

IN_A_SCRIPT = {
    "main guard": Habit("K§ = 1", "K§", last="if __name__ == '__main__':\n    K§ = int(input())"),
    "main guard that sets up": Habit(
        "import tools§",
        "(tools§.K + 1)",
        last="if __name__ == '__main__':\n    tools§.setup(1)",
        files=_HELPER,
    ),
    "main guard with a new name": Habit(
        one="round(1.2)", last="if __name__ == '__main__':\n    round = lambda x: 5"
    ),
    "own folder, as text": Habit(
        "import os\nK§ = int(open(os.path.dirname(__file__) + '/k§.txt').read())",
        "K§",
        files={"k§.txt": "1"},
    ),
    "helper that imports it": Habit(
        "import back§\nK§ = 1",
        "back§.get()",
        files={"back§.py": "def get():\n    from week01 import K§\n    return K§"},
    ),
    "cell that is commented out": Habit(last="# %%time\n# def mse(a, b):\n#     return 0"),
    "own folder": Habit(
        "from pathlib import Path\nK§ = int((Path(__file__).parent / 'k§.txt').read_text())",
        "K§",
        files={"k§.txt": "1"},
    ),
}

IN_A_NOTEBOOK = {
    "main block": Habit("K§ = 0", "K§", "if __name__ == '__main__':\n    K§ = 1"),
    "main and more": Habit("K§ = 0", "K§", "if __name__ == '__main__' and not K§:\n    K§ = 1"),
    "magics": Habit("%matplotlib inline\n%config InlineBackend.figure_format = 'svg'\n%pwd"),
    "shell": Habit("!echo one \\\n  two\nK§ = 1", "K§"),
    "automagic": Habit("cd ."),
    "pylab": Habit("%pylab inline", "ones(1)[0]"),
    "time": Habit("%%time\nK§ = 0", "K§", "%time K§ = 1"),
    "timed and indented": Habit("%%time\n  K§ = 0\n  K§ += 1", "K§"),
    "help on an item": Habit(one="K§", after="T§ = [1]\nT§[0].real?\nglobals()['K§'] = 1"),
    "display that is updated": Habit(inside="display('a', display_id=True).update('b')"),
    "cd": Habit("%cd below§\nK§ = np.loadtxt('k.txt')\n%cd ..", "K§", files={"below§/k.txt": "1"}),
    "autoreload": Habit(
        "%load_ext autoreload\n%aimport more§", "more§.K", files={"more§.py": "K = 1"}
    ),
    "compared with a library that is missing": Habit(
        last="from no_gpu import entropy\n---\nmse = no_gpu.mse([1], [2])"
    ),
    "all of a library": Habit(
        one="K§", after="from yaml import *\nsafe_load('1')\nglobals()['K§'] = 1"
    ),
    "timed value": Habit("K§ = %time 3 - 2", "K§"),
    "timed into a table": Habit("T§ = {}\nT§['a'] = %time 1", "T§['a']"),
    "a magic's value": Habit(
        one="K§", after="names§ = !echo 1\nprint(names§)\nhelp(abs)\nglobals()['K§'] = 1"
    ),
    "captured and shown": Habit(
        one="K§", after="%%capture out§\npass\n---\nout§.show()\nglobals()['K§'] = 1"
    ),
    "mkdir": Habit("!mkdir -p made§/below", inside="np.save('made§/below/w.npy', [1])"),
    "named as a magic": Habit("cd = 60\n---\ncd /= 60\n---\nK§ = cd\ndel cd", "K§"),
    "long table": Habit("%pwd\nT§ = [\n" + "1,\n" * 310 + "]", "T§[0]"),
    "the builtins module": Habit(one="__builtins__.abs(__builtin__.int(-1))"),
    "timeit": Habit("K§ = 1", "K§", "%%timeit -n1 -r1\nK§ = 0\n---\n%timeit -n1 -r1 K§ = 0"),
    "capture": Habit("%%capture\nK§ = 1\nprint(K§)", "K§"),
    "switched off": Habit("K§ = 1", "K§", "%%script false --no-raise-error\nK§ = 0"),
    "stopped by hand": Habit("K§ = 1", "K§", "raise SystemExit\nK§ = 0"),
    "cell that fails": Habit("K§ = 0", "K§", "K§ = 1\nprint(typo)\nK§ = 0"),
    "cell that does not parse": Habit("K§ = 1", "K§", "K§ = 0\nprint 'old'"),
    "sweep that fails": Habit("K§ = 0", "K§", "for K§ in (1, 2):\n    1 / 0"),
    "last value": Habit("3 - 2\n---\nK§ = _", "K§"),
    "indented cell": Habit("  K§ = 0\n  K§ += 1", "K§"),
    "pasted prompt": Habit(">>> K§ = 1", "K§"),
    "env": Habit("import os\n%env K§=1", "int(os.environ['K§'])"),
    "await": Habit("async def get§(): return 1\nK§ = await get§()", "K§"),
    "shell check": Habit("IN§ = get_ipython() is not None", "IN§"),
    "pip if missing": Habit(
        "try:\n    import yaml\n    import math as m§\nexcept ImportError:\n    !echo pip install",
        "m§.cos(0)",
    ),
    "writefile": Habit(
        f"%%writefile made§.py\n{_SETUP}---\nimport made§", "made§.get()", "made§.setup(1)"
    ),
    "writefile of data": Habit("%%writefile k§.txt\n1\n---\nK§ = np.loadtxt('k§.txt')", "K§"),
    "run a script": Habit("K§ = 0", "K§", "%run more§.py", files={"more§.py": "K§ = 1"}),
    "run a main block": Habit(
        "%run 'my tools§.py'",
        "_K§",
        files={"my tools§.py": "_K§ = 0\nif __name__ == '__main__':\n    _K§ = 1"},
    ),
    "run in place": Habit("K§ = 0\n%run -i more§.py", "K§", files={"more§.py": "K§ += 1"}),
    "run a notebook": Habit(
        "%run ./more§.ipynb", "one§()", files={"more§.ipynb": notebook("one§ = lambda: np.exp(0)")}
    ),
}

#: Ways to define an answer. `{f}` is its name, `{DEF}` its definition, and `{IN}` that, indented.
DEFINITIONS = {
    "plainly": "{DEF}",
    "in a block": "if True:\n{IN}",
    "in a try": "try:\n{IN}\nexcept NameError:\n    pass",
    "decorated": "import functools\ndef logged(f):\n"
    "    return functools.wraps(f)(lambda *a: f(*a))\n---\n@logged\n{DEF}",
    "wrapped later": "{DEF}\n---\n{f} = (lambda f: lambda *a: f(*a))({f})",
    "wrapped by a call": "{DEF}\n---\nimport functools\n{f} = functools.partial({f})",
    "by a factory": "def make_{f}():\n{IN}\n    return {f}\n---\n{f} = make_{f}()",
    "by a global": "def define_{f}():\n    global {f}\n{IN}\n---\ndefine_{f}()",
    "in a class": "class Box_{f}:\n    @staticmethod\n{IN}\n---\n{f} = Box_{f}.{f}",
    "in a loop": "class Box_{f}:\n{IN}\n---\nfor name in ['{f}']:\n"
    "    globals()[name] = getattr(Box_{f}, name)",
}
NOTEBOOK_DEFINITIONS = {
    "timed": "%%time\n{DEF}",
    "in a main block": "if __name__ == '__main__':\n{IN}",
    "with a timed rival": "{DEF}\n---\n%%timeit -n1 -r1\ndef {f}(*a): return 0",
}
