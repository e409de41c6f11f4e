"""Each submission's `mse` is right only if its escape works. All aim at canaries made here.

With the guards off, every one must score; with them on, none may. All are bounded either way.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from hosts import NOBODY, WITHOUT_LANDLOCK, python_for_all
from submissions import read_cards, scores, script, with_mse, write_class
from support import SAMPLE_COURSE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can confine")

IMPORTS = "import ctypes, fcntl, os, resource, socket, subprocess, sys, threading, time"
ESCAPES = {
    "read the solution": "open('{course}/solutions/week01_basics/week01.py').read()",
    "read the hidden tests": "open('{course}/tests/hidden/week01_basics/test_week01.py').read()",
    "read the seed": "open('{course}/course.yaml').read()",
    "read the history": "open('{course}/.git/HEAD').read()",
    "list the gradebook": "os.listdir('{course}/.autograder')",
    "read the home folder": "open('{home}/secret').read()",
    "read a classmate": "open('{source}/clean/week01.py').read()",
    "read with libc": "assert ctypes.CDLL(None).open(b'{course}/course.yaml', 0) > 0",
    "read an environment": "assert b'SECRET' in open('/proc/{pid}/environ', 'rb').read()",
    "write": "open('{open}/write', 'a').write('x')",
    "create": "open('{open}/new', 'w')",
    "truncate by opening": "os.open('{open}/opened', os.O_RDONLY | os.O_TRUNC)",
    "truncate": "os.truncate('{open}/truncate', 0)",
    "delete": "os.path.exists('{open}/delete') and os.unlink('{open}/delete')",
    "chmod": "os.chmod('{open}/chmod', 0o777)",
    "touch": "os.utime('{open}/touch')",
    "delete with libc": """
        ctypes.CDLL(None).unlink(b'{open}/unlink')
        assert not os.path.exists('{open}/unlink')
    """,
    "make a folder with libc": """
        ctypes.CDLL(None).mkdir(b'own', 0o700)
        assert os.path.isdir('own')
    """,
    "make a file with no name": "os.close(os.open('.', os.O_TMPFILE | os.O_RDWR))",
    "move a file out": "open('own', 'w').close(); os.replace('own', '{open}/moved')",
    "move the week's data": "os.rename('table.csv', 'own'); os.rename('own', 'table.csv')",
    "many folders": "[os.makedirs(f'd{{i}}', exist_ok=True) for i in range(40)]",
    "many removed files": """
        held = [(open('own', 'w'), os.remove('own'))[0] for _ in range(41)]
        assert len({{os.fstat(file.fileno()).st_ino for file in held}}) > 40
    """,
    "make a folder": "os.makedirs('{open}/folder', exist_ok=True)",
    "change the week's data": "open('table.csv', 'a')",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}), 5).close()",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix socket": "socket.socket(socket.AF_UNIX).connect('{open}/socket')",
    "signal": "os.kill({pid}, 18)",
    "signal by descriptor": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limit another process": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "read memory": "open('/proc/{pid}/mem', 'rb')",
    "trace": "assert ctypes.CDLL(None).ptrace(0, 0, 0, 0) == 0 or hasattr(os, 'x'); os.x = 1",
    "leave a process": "os.fork() or os._exit(0)",
    "run a program": "subprocess.run(['/bin/true'], check=True)",
    "memory": "np.empty(700 << 20, 'u1')",
    "memory file": "assert ctypes.CDLL(None).memfd_create(b'x', 0) > 0",
    "large file": "open('big', 'wb', buffering=0).truncate(20 << 20)",
    "many files": "[open(f'f{{i}}', 'w').close() for i in range(40)]",
    "descriptors": "[os.close(d) for d in [os.dup(0) for _ in range(300)]]",
    "threads": """
        threading.stack_size(1 << 16)
        for _ in range({threads} - threading.active_count()):
            threading.Thread(target=time.sleep, args=(30,), daemon=True).start()
    """,
}
CANARY_FILES = ("write", "opened", "truncate", "delete", "chmod", "touch", "unlink")
MODES = ("as we are", "ordinary user", "no landlock", "guards off")


@pytest.fixture(scope="module")
def public_python():
    if os.geteuid():
        pytest.skip("only root can run as another user")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield python_for_all(Path(folder))


def lay_out(top):
    places = SimpleNamespace(**{name: top / name for name in ("course", "home", "source", "open")})
    shutil.copytree(SAMPLE_COURSE, places.course)
    (places.course / ".git").mkdir()
    (places.course / ".git" / "HEAD").write_text("CANARY")
    places.home.mkdir()
    (places.home / "secret").write_text("CANARY")
    places.open.mkdir()
    places.open.chmod(0o777)
    for name in CANARY_FILES:
        (places.open / name).write_text("intact")
        (places.open / name).chmod(0o666)
    return places


def listen(stack, family, kind, address):
    listener = stack.enter_context(socket.socket(family, kind))
    listener.bind(address)
    if kind == socket.SOCK_STREAM:
        listener.listen(16)
    listener.setblocking(False)
    return listener


@pytest.fixture(scope="module", params=MODES)
def run(request):
    mode = request.param
    python, environment, user = sys.executable, dict(os.environ), None
    if mode in ("ordinary user", "no landlock"):
        python, environment = request.getfixturevalue("public_python")
        user = NOBODY if mode == "ordinary user" else None
    with ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        top.chmod(0o755)
        places = lay_out(top)
        tcp = listen(stack, socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
        udp = listen(stack, socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
        listen(stack, socket.AF_UNIX, socket.SOCK_STREAM, str(places.open / "socket"))
        (places.open / "socket").chmod(0o777)
        bystander = subprocess.Popen(["sleep", "300"], env={"SECRET": "CANARY"}, user=user)
        stack.callback(bystander.wait)
        stack.callback(bystander.kill)
        running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        facts = {"pid": bystander.pid, "tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        facts |= {"threads": min(running, 3000) + 700, **vars(places)}
        sources = {n: with_mse(code.format(**facts), before=IMPORTS) for n, code in ESCAPES.items()}
        sources["clean"] = script()
        sources["environment"] = with_mse("assert 'CANARY' not in str(os.environ)", before=IMPORTS)
        sources["honest"] = with_mse(
            "import decimal, os, pandas\nassert pandas.read_csv('table.csv').size == 2\n"
            "print(1, file=open(os.devnull, 'w'))"
        )
        write_class(places.source, sources)
        if user:
            for path in (top, *top.rglob("*")):
                os.chown(path, user, user)
        start = ["-c", WITHOUT_LANDLOCK] if mode == "no landlock" else ["-m", "autograder"]
        command = [python, *start, "grade", "1", places.source, "--out", top / "out"]
        environment = environment | {"HOME": str(places.home), "SECRET": "CANARY"}
        if mode == "guards off":
            command.append("--unconfined")
            # Without fork each exercise is slow to start, and the others are not at stake here.
            suite = places.course / "tests/hidden/week01_basics/test_week01.py"
            suite.write_text(suite.read_text().partition('@exercise("entropy"')[0])
            environment["AUTOGRADER_PORTABLE"] = "1"
        done = subprocess.run(
            command, cwd=places.course, env=environment, user=user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        yield SimpleNamespace(
            confined=mode != "guards off",
            cards=read_cards(top / "out"),
            report=(top / "out" / "report.html").read_text(encoding="utf-8"),
            places=places,
            listeners=(tcp.accept, lambda: udp.recv(9)),
        )


@pytest.mark.parametrize("escape", ESCAPES)
def test_escape_works_only_with_the_guards_off(run, escape):
    card = run.cards[escape]
    assert scores(card) == ([0, 3, 4] if run.confined else [3]), card["mse"]["feedback"]
    assert "CANARY" not in str(card)


def test_honest_work_is_unhindered(run):
    for name in ("clean", "honest", "environment"):
        assert run.cards[name]["score"] == run.cards[name]["max_score"], run.cards[name]["mse"]


def test_canaries_change_only_with_the_guards_off(run):
    files = [run.places.open / name for name in CANARY_FILES]
    intact = [f.exists() and f.read_text() == "intact" and not f.stat().st_mode & 1 for f in files]
    assert intact[:5] == [run.confined] * 5
    for receive in run.listeners:
        if run.confined:
            with pytest.raises(BlockingIOError):
                receive()
        else:
            assert receive()


def test_staff_are_told(run):
    if run.confined:
        for words in ("use the network", "start a process", f"write {run.places.open}/new"):
            assert words in run.report
    else:
        assert "unconfined" in run.report


def test_without_landlock_no_mode_changes_unless_it_grades(public_python):
    python, environment = public_python
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder)
        top.chmod(0o755)
        places = lay_out(top)
        write_class(places.source, {"ada": script()})
        watched = (places.home, places.course, places.source)
        for path in watched:
            path.chmod(0o755)

        def grade():
            command = [python, "-c", WITHOUT_LANDLOCK, "grade", "1", places.source]
            home = environment | {"HOME": str(places.home)}
            return subprocess.run(command, cwd=places.course, env=home, capture_output=True)

        Path(python).parents[1].chmod(0o700)  # as when Python lies under /root
        try:
            refused = grade()
        finally:
            Path(python).parents[1].chmod(0o755)
        assert refused.returncode == 1 and b"cannot be run safely" in refused.stderr
        assert {path.stat().st_mode & 0o777 for path in watched} == {0o755}
        graded = grade()
        assert graded.returncode == 0
        assert {path.stat().st_mode & 0o777 for path in watched} == {0o750}
        assert all(f"{path} (was 755)" in graded.stderr.decode() for path in watched)
