"""A real dask scheduler and workers, on loopback and behind TLS."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

from distributed import Client, Security

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def tls_environment(certificate, key):
    """As docs/cluster.md sets it, but through the environment."""
    settings = {"REQUIRE_ENCRYPTION": "True", "TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"TLS__{role}__CERT": certificate, f"TLS__{role}__KEY": key}
    return {f"DASK_DISTRIBUTED__COMM__{name}": str(value) for name, value in settings.items()}


class Cluster(ExitStack):
    """It ends every process that it started."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.security = Security.temporary()
        self.certificate, self.key = folder / "cluster.pem", folder / "cluster.key"
        self.certificate.write_text(self.security.tls_ca_file)
        self.key.write_text(self.security.tls_worker_key)
        self.env = tls_environment(self.certificate, self.key)

    def start(self):
        file = self.folder / "scheduler.json"
        options = "--protocol", "tls", "--port", "0", "--scheduler-file", file
        self.scheduler = self._start("scheduler", *options)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = self.enter_context(Client(self.address, security=self.security))

    def add_worker(self, local, threads=1, env=None):
        options = "--no-nanny", "--nthreads", threads, "--local-directory", local
        return self._start("worker", self.address, *options, env=env)

    def wait_for_workers(self, count):
        wait_for(lambda: len(self.client.nthreads()) == count)

    @contextmanager
    def grading(self, course, source):
        """The command, left running."""
        command = "grade", "1", source, "--scheduler", self.address
        with self._process("autograder", *command, cwd=course, output=subprocess.PIPE) as process:
            yield process

    def _start(self, role, *options, env=None):
        log = self.enter_context((self.folder / f"{role}.log").open("a"))
        command = f"distributed.cli.dask_{role}", *options, *_LOOPBACK
        return self.enter_context(self._process(*command, cwd=self.folder, output=log, env=env))

    @contextmanager
    def _process(self, *arguments, cwd, output, env=None):
        with subprocess.Popen(
            [sys.executable, "-m", *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, **self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as process:
            try:
                yield process
            finally:
                process.kill()
