"""Messages over a byte stream. Either end may ask, also while it is being asked."""

import os
import struct
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import msgspec

from autograder.wire import WireError

Serve = Callable[[bytes], bytes]

#: A series is a list of requests. Each gets its own reply, until one of them fails.
REQUEST, REPLY, SERIES = 1, 2, 3
_HEADER = struct.Struct("<BI")
_START = _HEADER.size
_CHUNK = 1 << 16
MAX_MESSAGE_BYTES = 256 << 20
NO_LIMIT = 1 << 32  # for when the other end is trusted


class Asker(Protocol):
    def ask(self, request: bytes, serve: Serve) -> bytes:
        """Send a request and return its reply. `serve` answers what is asked in the meantime."""


class Channel:
    def __init__(
        self, read: Callable[[int], bytes], write: Callable[[Any], int], limit: int
    ) -> None:
        self._read = read
        self._write = write
        self._limit = limit
        self._buffer = bytearray()
        self.announce([])

    def announce(self, requests: list[bytes]) -> None:
        """These will be asked next, in order, so they can all go with the first."""
        self._series, self._asked = requests, 0

    def ask(self, request: bytes, serve: Serve) -> bytes:
        if self._asked < len(self._series) and request is self._series[self._asked]:
            if not self._asked:
                self.send(SERIES, msgspec.msgpack.encode(self._series))
            self._asked += 1
        else:
            self.send(REQUEST, request)
        while True:
            kind, message = self.receive()
            if kind == REPLY:
                return message
            self.send(REPLY, serve(message))

    def send(self, kind: int, message: bytes) -> None:
        header = _HEADER.pack(kind, size := len(message))
        for part in (header, message) if size > _CHUNK else (header + message,):
            sent = self._write(part)
            while sent < len(part):
                sent += self._write(memoryview(part)[sent:])

    def receive(self) -> tuple[int, bytes]:
        """The next message. Raises EOFError once the other end has gone."""
        buffer = self._buffer
        if len(buffer) < _START:
            self._fill(_START)
        kind, size = _HEADER.unpack_from(buffer)
        if not REQUEST <= kind <= SERIES or size > self._limit:
            raise WireError(
                f"a message that is malformed or too large (over {self._limit >> 20} MB)"
            )
        if len(buffer) < (end := _START + size):
            self._fill(end)
        message = memoryview(buffer)[_START:end].tobytes()
        del buffer[:end]
        return kind, message

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            chunk = self._read(_CHUNK)
            if not chunk:
                raise EOFError
            self._buffer += chunk


def open_channel(incoming: int, outgoing: int) -> Channel:
    """Over two descriptors that lead to a trusted process."""
    return Channel(partial(os.read, incoming), partial(os.write, outgoing), NO_LIMIT)
