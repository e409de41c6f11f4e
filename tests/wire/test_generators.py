import copy

import numpy as np
import pytest

from autograder.wire.references import End, set_states, states_of


@pytest.mark.parametrize("seed", [5, [1, 2**70], np.random.SeedSequence(3, spawn_key=(1,))])
def test_a_generator_spawns_as_if_it_had_never_crossed(seed):
    ours = np.random.default_rng(seed)
    plain, end = copy.deepcopy(ours), End()
    for _ in range(3):
        theirs = end.decode(end.encode(ours).message)[0]
        assert theirs.spawn(2)[1].random() == plain.spawn(2)[1].random()
        set_states([ours], states_of([theirs]))
