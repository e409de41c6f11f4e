"""A child's life: answer requests until the other end goes."""

import os
from typing import Any, NoReturn

import msgspec

from autograder.child import surroundings, traces
from autograder.child.clock import Clock
from autograder.child.endless import Lookout
from autograder.child.loader.imports import Builtins
from autograder.child.server import Server
from autograder.child.settings import ChildSettings
from autograder.wire.channel import REPLY, SERIES, Channel, open_channel

_decode_series = msgspec.msgpack.Decoder(list[bytes]).decode


class ChildServer(Server):
    """It loads one exercise after another, for as long as the process seems as good as new."""

    _lookout: Lookout | None = None

    def _load(self, *request: Any) -> object:
        self._clock.on_tick = None  # a statement that hangs is left out, and is no failure
        if used := self.program:
            self._clock.allow(self._cpu_seconds)
            used.close()
            if traces.census() != self._at_first or traces.may_leave_traces(used.executed):
                raise RuntimeError("this process is used up")
            self.recall(type(None), 0)
            surroundings.hide_warnings()
            surroundings.seed_everything()
        else:
            self._at_first: tuple[int, int] = traces.census()
        loaded = super()._load(*request)
        self._lookout = Lookout(self._program, self._clock)
        self._clock.on_tick = self._lookout.tick
        return loaded

    def attempt(self, request: bytes) -> tuple[bytes, bool]:
        outcome = super().attempt(request)
        if self._lookout:
            self._lookout.rest()
        return outcome


def new_server(channel: Channel, settings: ChildSettings, clock: Clock) -> Server:
    return ChildServer(channel, clock, settings.cpu_seconds, Builtins(surroundings.BUILTINS))


def serve(server: Server, channel: Channel) -> NoReturn:
    try:
        while True:
            answer(server, channel)
    finally:
        os._exit(0)


def answer(server: Server, channel: Channel) -> None:
    kind, message = channel.receive()
    requests = _decode_series(message)[::-1] if kind == SERIES else [message]
    del message  # it may be huge, and it counts against the answer's memory
    while requests:
        reply, returned = server.attempt(requests.pop())
        channel.send(REPLY, reply)
        if not returned:
            break


def serve_spawned() -> NoReturn:
    """The whole of a child on a system without fork."""
    channel = open_channel(os.dup(0), os.dup(1))
    surroundings.detach_standard_streams()
    settings = msgspec.json.decode(channel.receive()[1], type=ChildSettings)
    surroundings.set_up(settings.packages, settings.records, settings.preload)
    clock = Clock(own_process=True)
    clock.tick_by_thread()
    channel.send(REPLY, b"")
    serve(new_server(channel, settings, clock), channel)
