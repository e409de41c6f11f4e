"""The global generators of `random` and `numpy.random`, for a test that seeds them."""

import random
from typing import Any

import numpy as np

_BLOCK = 624  # a Mersenne twister's state, in words
_MOST_BLOCKS = 4_000

State = tuple[Any, int, float | None]  # the words, the position, and a spare normal deviate


def get_streams() -> list[State]:
    ours: Any = np.random.get_state()
    _, words, spare = random.getstate()
    return [
        (ours[1], ours[2], ours[4] if ours[3] else None),
        (np.array(words[:-1], np.uint32), words[-1], spare),
    ]


def set_streams(states: list[State]) -> None:
    (words, position, spare), python = states
    np.random.set_state(("MT19937", words, position, spare is not None, spare or 0.0))
    random.setstate((3, (*python[0].tolist(), python[1]), python[2]))


def advance_streams(states: list[State]) -> None:
    """Take only a state that drawing numbers leads to, or an answer could choose a test's data."""
    pairs = zip(get_streams(), states, strict=True)
    set_streams([new if _leads_to(old, new) else old for old, new in pairs])


def _leads_to(old: State, new: State) -> bool:
    words, position, spare = new
    if type(position) is not int or not 0 <= position <= _BLOCK or not abs(spare or 0.0) < 10:
        return False
    if words.tobytes() == old[0].tobytes():
        return position >= old[1]
    twister = np.random.MT19937(0)
    twister.state = {"bit_generator": "MT19937", "state": {"key": old[0], "pos": _BLOCK}}
    wanted, current = words.tobytes(), old[0]
    for _ in range(_MOST_BLOCKS):
        if current.tobytes() == wanted:
            return True
        twister.random_raw(_BLOCK)
        current = twister.state["state"]["key"]
    return False
