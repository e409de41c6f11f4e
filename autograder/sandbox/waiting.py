"""Tell code that is waiting from code that a busy machine has yet to get round to."""

import contextlib
import faulthandler
import os
import signal
import sys
import threading
import time
from typing import NoReturn

from autograder.course import Limits
from autograder.wire.protocol import TIME_UP_EXIT_CODE

ASLEEP_EXIT_CODE = 125
#: Of a process that an Alarm ended for its use of the processor.
BUSY_EXIT_CODES = (TIME_UP_EXIT_CODE, -getattr(signal, "SIGVTALRM", 99))
_TICK_SECONDS = 0.1
_LEAST_BUSY_SHARE = 0.01
_AWAKE = b"RDTt"  # wanting a processor or a disk, or suspended from outside


def is_asleep(pid: int | str, but_for: int = 0) -> bool | None:
    """Whether none of its threads has work to do. None if the system does not say."""
    try:
        # Work may pass from one thread to another while they are being looked at.
        return not (_has_work(pid, but_for) or _has_work(pid, but_for))
    except OSError:
        return None


def _has_work(pid: int | str, but_for: int) -> bool:
    for thread in set(os.listdir(f"/proc/{pid}/task")) - {str(but_for)}:
        with contextlib.suppress(OSError), open(f"/proc/{pid}/task/{thread}/stat", "rb") as file:
            if file.read().rpartition(b") ")[2][:1] in _AWAKE:
                return True
    return False


class Alarm:
    """Ends this process, with a traceback, if an answer that runs in it will not finish."""

    def __init__(self, limits: Limits) -> None:
        self._seconds = limits.wall_seconds
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        # No thread can run while a loop inside C code holds the interpreter.
        if sys.platform != "win32":
            faulthandler.register(signal.SIGVTALRM, 2, chain=True)
            signal.setitimer(signal.ITIMER_VIRTUAL, self._seconds)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()
        if sys.platform == "win32":
            faulthandler.cancel_dump_traceback_later()
        else:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _watch(self) -> None:
        slept, first = 0.0, time.process_time() - time.thread_time()
        used = first
        while True:
            if sys.platform == "win32":
                faulthandler.dump_traceback_later(3 * self._seconds, file=2, exit=True)
            if self._stopped.wait(_TICK_SECONDS):
                return
            before, used = used, time.process_time() - time.thread_time()
            asleep = is_asleep("self", threading.get_native_id())
            if asleep is None:
                asleep = used - before < _LEAST_BUSY_SHARE * _TICK_SECONDS
            slept += asleep * _TICK_SECONDS
            if slept > self._seconds:
                _end(ASLEEP_EXIT_CODE)
            if used - first > self._seconds:
                _end(TIME_UP_EXIT_CODE)


def _end(code: int) -> NoReturn:
    faulthandler.dump_traceback(2)
    os._exit(code)
