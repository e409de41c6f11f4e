"""Interrupt code that has used up its processor time."""

import _thread
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import NoReturn

from autograder.wire.protocol import TIME_UP_EXIT_CODE

_TICK_SECONDS = 0.02
_TICKS_OF_GRACE = 12


class TimeUp(BaseException):
    pass


class Clock:
    """With no ticker started, it only keeps count."""

    def __init__(self, own_process: bool) -> None:
        self.running = False  # whether the student's code has control
        self._own_process = own_process
        self._deadline = float("inf")
        self._late_ticks = 0
        self.stop_ticking: Callable[[], object] = lambda: None
        #: Told where the student's code is, at each tick while it still has time.
        self.on_tick: Callable[[FrameType | None], None] | None = None

    def allow(self, seconds: float) -> None:
        self._deadline = time.process_time() + seconds
        self._late_ticks = 0

    def extend(self, seconds: float) -> None:
        self._deadline += seconds

    def expire(self, why: str) -> NoReturn:
        self._deadline, self._late_ticks = 0.0, 1
        raise TimeUp(why)

    @property
    def expired(self) -> bool:
        return self._late_ticks > 0

    def prepare_timer(self) -> Callable[[], object]:
        """Returns what starts it. A fork keeps the handler, but not the timer."""
        signal.signal(signal.SIGPROF, self._tick)
        return partial(signal.setitimer, signal.ITIMER_PROF, _TICK_SECONDS, _TICK_SECONDS)

    def tick_by_thread(self) -> None:
        """For systems with no processor timer. Only the main thread can be interrupted."""
        if threading.current_thread() is not threading.main_thread():
            return
        stopped = threading.Event()
        previous = signal.signal(signal.SIGABRT, self._tick)

        def keep_ticking() -> None:
            while not stopped.wait(_TICK_SECONDS):
                _thread.interrupt_main(signal.SIGABRT)

        def stop() -> None:
            stopped.set()
            thread.join()
            signal.signal(signal.SIGABRT, previous or signal.SIG_DFL)

        thread = threading.Thread(target=keep_ticking, daemon=True)
        thread.start()
        self.stop_ticking = stop

    def _tick(self, _: int, frame: FrameType | None) -> None:
        if self.running and self.on_tick and not self.expired:
            self.on_tick(frame)
        if not self.running or time.process_time() < self._deadline:
            return
        self._late_ticks += 1
        if self._own_process and self._late_ticks > _TICKS_OF_GRACE:
            os._exit(TIME_UP_EXIT_CODE)  # a bare `except:` is swallowing the interruptions
        raise TimeUp
