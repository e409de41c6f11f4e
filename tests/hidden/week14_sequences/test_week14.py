from itertools import count

import numpy as np

from autograder import (
    Sketch,
    as_array,
    as_number,
    datasets,
    exercise,
    expect,
    expect_frequency,
    picture,
)
from autograder.properties import advice, cause, expect_repeatable


@exercise("fit_markov", points=1)
def test_counting(compare, rng):
    """Starts and moves are counted within each sequence."""
    compare([np.array([0, 1, 0, 1, 1])], 2, 0.0)
    compare([np.array([0, 0, 1]), np.array([1, 0])], 2, 0.0)
    sequences = [np.append(datasets.labels(rng, n, range(4)), 0) for n in (4, 9, 30)]
    compare([*sequences, np.array([2])], 4, 0)
    compare([np.array([0, 1, 0])] * 11 + [np.array([1, 1])], 2, 0.0)
    compare([np.repeat([0, 1, 0], [300, 2, 1])], 2, 0.0)
    compare([np.array([0, 0])], 1, 0.0)


@exercise("fit_markov", points=1)
def test_smoothing(compare, rng):
    """Smoothing is added to every count in both tables."""
    compare([np.array([0, 1])], 2, 1)
    for n_states, smoothing in ((3, 0.5), (5, 2.0)):
        compare([rng.integers(3, size=n) for n in (6, 1, 12)], n_states, smoothing)
    compare([np.array([11, 0, 11])], 12, 0.001)


@exercise("fit_markov", points=0.5)
def test_states_never_left(compare, rng):
    """Without smoothing, a state that is never left has a uniform row."""
    compare([np.array([0, 1])], 2, 0.0)
    compare([np.array([1])], 3, 0.0)
    compare([np.append(datasets.labels(rng, 8, [0, 3]), 2)], 5, 0.0)


def markov_model(rng, n_states):
    """Probabilities in hundredths, none below 0.05."""
    chances = rng.dirichlet(np.ones(n_states), n_states + 1)
    table = (5 + rng.multinomial(100 - 5 * n_states, chances)) / 100
    return table[0], table[1:]


@exercise("markov_log_probability", points=1)
def test_short_sequences(compare, rng):
    """The first state and every move contribute, however unlikely."""
    compare(np.array([1, 0]), np.array([0.4, 0.6]), np.array([[0.9, 0.1], [0.3, 0.7]]))
    for length, n_states in ((1, 2), (3, 3), (12, 5)):
        compare(datasets.labels(rng, length, range(n_states)), *markov_model(rng, n_states))
    rare = np.array([[1.0, 1e-30], [0.5, 0.5]])
    compare(np.array([1, 0, 1]), rare[0], rare)


@exercise("markov_log_probability", points=0.5)
def test_impossible_sequences(compare):
    """A zero gives -inf if the sequence needs it, and does no harm otherwise."""
    initial, transitions = np.array([0.0, 1.0]), np.array([[1.0, 0.0], [0.25, 0.75]])
    for sequence in ([0], [1, 0, 1], [1, 1, 0, 0]):
        compare(np.array(sequence), initial, transitions)
    for sequence in ([0, 1, 0], [0, 0]):
        compare(np.array(sequence), np.array([1, 0]), np.array([[0, 1], [1, 0]]))
    compare(np.array([0, 1]), np.array([1, 0]), np.array([[0.25, 0.75], [1.0, 0.0]]))


@exercise("markov_log_probability", points=0.5)
def test_long_sequence(compare, rng):
    """A sequence whose probability is too small for a float."""
    compare(rng.integers(4, size=1500), *markov_model(rng, 4))


def crf(rng, length, n_labels):
    emissions = datasets.nonzero_numbers(rng, length, n_labels)
    return emissions, datasets.nonzero_numbers(rng, n_labels, n_labels)


def mixed_types():
    """Integer emissions with fractional transitions, and the reverse. The fractions decide."""
    whole, fractions = np.array([[1, 1], [-2, -2]]), np.array([[0.25, 0.5], [0.75, 0.25]])
    return (whole, fractions), (fractions, np.ones((2, 2), dtype=int))


@exercise("crf_score", points=1.5)
def test_score(compare, rng):
    """Emissions and transitions are added along the labelling."""
    compare(np.array([[1, 2], [4, 8]]), np.array([[16, 32], [64, 128]]), np.array([0, 1]))
    for length, n_labels in ((3, 3), (2, 5), (15, 4)):
        labels = datasets.labels(rng, length, range(n_labels))
        compare.within(atol=1e-4)(*crf(rng, length, n_labels), labels)


@exercise("crf_score", points=0.5)
def test_score_edges(compare, rng):
    """One position, a repeated transition, integers beside fractions, and large scores."""
    compare(*crf(rng, 1, 3), np.array([2]))
    compare.within(atol=1e-4)(*crf(rng, 5, 2), np.array([1, 1, 1, 1, 0]))
    for case in mixed_types():
        compare(*case, np.array([0, 1]))
    compare(np.full((3, 1), -1000), np.array([[-900]]), np.array([0, 0, 0]))
    compare(np.array([[0.00125]]), np.array([[0.5]]), np.array([0]))


@exercise("crf_log_partition", points=1.5)
def test_short_partitions(compare, rng):
    """The sum covers every labelling of a short sequence."""
    compare(np.array([[1, 0], [0, 2]]), np.array([[0, 1], [-1, 0]]))
    for length, n_labels in ((1, 2), (3, 1), (3, 3), (5, 4)):
        compare(*crf(rng, length, n_labels))
    for case in (*mixed_types(), (np.zeros((2, 12)), np.eye(12))):
        compare(*case)


@exercise("crf_log_partition", points=1)
def test_large_scores(compare, rng):
    """Scores near 1000, of either sign, neither overflow nor vanish."""
    compare(np.array([[1000.0, 999.0]]), np.zeros((2, 2)))
    emissions, transitions = crf(rng, 3, 2)
    compare(emissions.round() - 900, transitions)
    compare(emissions, transitions.round() + 900)
    # The label that is far behind at the start wins in the end.
    compare(np.array([[900.0, 0.0], [-900.0, 900.0]]), np.array([[0.0, -1000.0], [0.0, 0.0]]))
    compare(np.array([[-1000, -1000]]), np.zeros((2, 2)))
    compare(np.array([[0, 0], [-1000, 1000]]), np.array([[1000, -1000], [1000, -1000]]))


@exercise("crf_log_partition", points=0.5)
def test_long_partition(compare, rng):
    """A sequence with far too many labellings to list."""
    compare(*crf(rng, 200, 4))
    compare(np.full((200, 2), -1000), np.full((2, 2), -1000))


def best_labels(answer, emissions, transitions):
    result = answer.viterbi(emissions, transitions)
    labels = as_array(result, (len(emissions),), what="labels", dtype=int)
    assert labels.min() >= 0 and labels.max() < len(transitions), (
        f"Labels run from 0 to {len(transitions) - 1}, but yours run from {labels.min()} to "
        f"{labels.max()}. Return the labels themselves, not their scores."
    )
    return labels


def wrong_path(labels, best, emissions, transitions):
    """Each test has ordinary scores first, so these special ones fail only for what they are."""
    return cause(
        (
            emissions.max() < -100,
            "You fail when all the scores are far below 0. Does a best-so-far, or your table, "
            "start at 0 or another finite number, and not at -inf?",
        ),
        (
            emissions.dtype.kind != transitions.dtype.kind,
            "You fail when one table holds integers and the other fractions. Does your table of "
            "best scores take its dtype from an argument?",
        ),
        (
            len(best) > 2 and (labels == best[::-1]).all(),
            "Your labels are the best ones, in reverse order.",
        ),
        (
            labels[-1] == best[-1],
            "You end on the best last label, and go wrong on the way back. Check the pointers: "
            "what each one stores, and which position's you read.",
        ),
    )


def check_path(student, reference, emissions, transitions):
    best = best_labels(reference, emissions, transitions)
    labels = best_labels(student, emissions, transitions)
    yours, highest = (
        emissions[np.arange(len(path)), path].sum() + transitions[path[:-1], path[1:]].sum()
        for path in (labels, best)
    )
    shown = [f" {path.tolist()}" if len(path) <= 12 else "" for path in (labels, best)]
    # Scores are whole hundredths, so any smaller gap is a tie.
    assert yours > highest - 0.005, (
        f"Your labelling{shown[0]} scores {yours:.2f}, but the best{shown[1]} scores "
        f"{highest:.2f}. For each position and label, keep the best score and the label before "
        "it, then follow those back from the best last label."
        + wrong_path(labels, best, emissions, transitions)
    )


@exercise("viterbi", points=1.5)
def test_looks_ahead(student, reference, rng):
    """The best labelling may start with a label that looks worse."""
    check_path(student, reference, np.array([[1, 0], [0, 5]]), np.array([[0, -9], [-9, 0]]))
    for length, n_labels in ((1, 3), (3, 1), (4, 2), (6, 3)):
        check_path(student, reference, *crf(rng, length, n_labels))
    for case in (*mixed_types(), (np.eye(12)[[11, 10]], np.zeros((12, 12)))):
        check_path(student, reference, *case)
    # The emissions are integers, and only the transitions' fractions decide.
    check_path(student, reference, np.ones((3, 2), int), np.array([[0.1, 0.2], [0.3, 0.4]]))


@exercise("viterbi", points=1)
def test_direction(student, reference, rng):
    """A move from i to j is not a move from j to i, and scores may all be negative."""
    check_path(student, reference, np.zeros((2, 2)), np.array([[0.0, 3.0], [-3.0, 0.0]]))
    for length, n_labels in ((3, 3), (2, 5), (6, 4)):
        emissions, transitions = crf(rng, length, n_labels)
        check_path(student, reference, (emissions - 900).round(2), (transitions - 4).round(2))


@exercise("viterbi", points=0.5)
def test_tied_paths(student, reference, rng):
    """When labellings tie, the answer is one of them and not a mixture."""
    check_path(student, reference, np.zeros((2, 2)), np.array([[0.0, 1.0], [1.0, 0.0]]))
    check_path(student, reference, rng.integers(2, size=(6, 3)), 1 - np.eye(3, dtype=int))


@exercise("viterbi", points=1)
def test_long_path(student, reference, rng):
    """A sequence with far too many labellings to list."""
    check_path(student, reference, *crf(rng, 200, 5))
    # The total falls below -300,000. Whole numbers keep it exact.
    emissions, transitions = rng.integers(-1000, -900, (200, 2)), np.array([[0, -9], [-5, 0]]) - 990
    check_path(student, reference, emissions, transitions)


@picture("viterbi", "The label at each position; dots show the best label by emission alone")
def path(answer, rng):
    emissions = datasets.numbers(rng, 9, 3)
    transitions = np.array([[2.0, 0.0, -4.0], [-4.0, 2.0, 0.0], [0.0, -4.0, 2.0]])
    positions = np.arange(len(emissions))
    labels = best_labels(answer, emissions, transitions)
    dots = np.column_stack([positions, emissions.argmax(axis=1)])
    return Sketch().points(dots).line(np.column_stack([positions, labels]))


@exercise("q_update", points=1.5)
def test_update(compare, rng):
    """One value moves towards the reward plus the discounted best value of the next state."""
    compare(np.array([[1.0, 2.0], [8.0, 4.0]]), 0, 1, 3.0, 1, False, 0.25, 0.5)
    for state, action, next_state in ((2, 0, 1), (1, 2, 3), (3, 1, 0)):
        Q, reward = datasets.nonzero_numbers(rng, 4, 3), datasets.nonzero_numbers(rng, 1).item()
        compare(Q, state, action, reward, next_state, False, 0.3, 0.9)
    compare(np.array([[1, 2], [8, 3]]), 0, 1, 3, 1, False, 0.3, 0.9)
    compare(np.array([[1.0, 2.0], [-4e6, -3e6]]), 0, 1, 5e3, 1, False, 0.25, 0.5)
    compare(np.array([[1.0, 2.0], [0.0, -4.0]]), 0, 1, 0.0, 1, False, 0.25, 0.5)
    compare(np.array([[1.0, 2.0], [8.0, 4.0]]), 0, 1, 3.0, 1, False, 0.25, 0.0)


@exercise("q_update", points=0.5)
def test_last_move(compare, rng):
    """After the last move of an episode, the target is the reward alone."""
    compare(np.array([[1.0], [8.0]]), 0, 0, 3.0, 1, True, 0.25, 0.5)
    compare(datasets.nonzero_numbers(rng, 3, 2), 1, 1, -5.0, 2, True, 1.0, 0.9)
    compare(np.array([[3], [2]]), 1, 0, 0, 0, True, 0.25, 1)


@exercise("q_update", points=0.5)
def test_staying_put(compare, rng):
    """The next state may be the same one, and all its values may be negative."""
    compare(np.array([[-2.0, -4.0]]), 0, 0, -1.0, 0, False, 0.5, 0.5)
    compare(datasets.numbers(rng, 2, 3, low=-5, high=-1), 1, 2, -7.0, 1, False, 0.4, 1.0)


RATE, DISCOUNT = 0.25, 0.75


class World:
    """Holds the learner to the rules, and keeps the table that its moves should have built."""

    def __init__(self, outcome, n_states, n_actions, episodes, max_steps):
        self.outcome, self.episodes, self.max_steps = outcome, episodes, max_steps
        self.Q = np.zeros((n_states, n_actions))
        self.state = self.moves = self.finished = 0
        self.choices = []

    def move(self, state, action):
        state = as_number(state, what="the state that you passed to step")
        action = as_number(action, what="the action that you passed to step")
        assert self.finished < self.episodes, (
            f"You called step after all {self.episodes} episodes were over. An episode ends when "
            "`done` is true or after max_steps moves, and each move is one call."
        )
        assert state == self.state, (
            f"Move {self.moves + 1} of episode {self.finished + 1} should be from state "
            f"{self.state}, but you passed {state:g}. Start each episode in state 0, go on from "
            "next_state, and end it when `done` is true or after max_steps moves."
            + cause(
                (
                    self.moves and state == self.choices[-1][0],
                    "You pass the same state twice running. Do you go on from next_state, and "
                    "call step just once for each move?",
                ),
                (state == 0, "You start a new episode too soon. Count the moves that you allow."),
                (
                    not self.moves,
                    "You go on where a new episode should start. Check that you stop on `done` "
                    "and after max_steps moves, and go back to state 0.",
                ),
            )
        )
        assert action in range(self.Q.shape[1]), (
            f"You passed step the action {action:g}. Pass an index from 0 to "
            f"{self.Q.shape[1] - 1}, not a value from the table."
        )
        state, action = int(state), int(action)
        self.choices.append((state, self.Q[state].tolist(), action))
        after, reward, done = self.outcome(state, action)
        target = reward + (0 if done else DISCOUNT * self.Q[after].max())
        self.Q[state, action] += RATE * (target - self.Q[state, action])
        self.state, self.moves = after, self.moves + 1
        if done or self.moves == self.max_steps:
            self.state, self.moves, self.finished = 0, 0, self.finished + 1
        return after, reward, done

    def run(self, student, epsilon, rng):
        def step(state, action):
            return self.move(state, action)

        step.__doc__ = self.outcome.__doc__
        result = student.q_learning(
            step, *self.Q.shape, self.episodes, self.max_steps, RATE, DISCOUNT, epsilon, rng
        )
        assert self.finished == self.episodes, (
            f"You finished {self.finished} of the {self.episodes} episodes. Each goes on until "
            "`done` is true or it has made max_steps moves."
        )
        return result


def maze(rng, n_states, n_actions):
    rewards = datasets.nonzero_numbers(rng, n_states, n_actions).tolist()
    exits = rng.integers(n_states, size=(n_states, n_actions)).tolist()

    def outcome(state, action):
        """A fixed next state and reward for each move. Action 0 in the last state ends it."""
        return exits[state][action], rewards[state][action], (state, action) == (n_states - 1, 0)

    return outcome


@exercise("q_learning", points=1.5)
def test_table(student, rng):
    """Episodes start in state 0 and stop on time, and every move updates the table."""

    def corridor(state, action):
        """Returns ((state + 1) % 3, state + 1.0, state == 2)."""
        return (state + 1) % 3, state + 1.0, state == 2

    turns = count()

    def gamble(state, action):
        """Goes to states 1, 1, 0, 1, 1, 0, ... and pays 0, -5000, 3, 0, 3, then the same again."""
        turn = next(turns)
        return (1, 1, 0)[turn % 3], (0, -5000, 3, 0, 3)[turn % 5], False

    for world in (
        World(corridor, 3, 1, 2, 2),
        World(corridor, 3, 1, 0, 2),
        World(corridor, 3, 1, 3, 5),
        World(maze(rng, 4, 3), 4, 3, 6, 7),
        World(gamble, 3, 1, 2, 6),
    ):
        result = world.run(student, 0.5, rng)
        with advice("The table should hold exactly one update for each move that you made."):
            expect(result, world.Q, what="Q")


@exercise("q_learning", points=1)
def test_greedy(student, rng):
    """With epsilon 0, each move takes an action of highest value in the latest table."""

    def costly(state, action):
        """Returns (action % 2, -1.0 - action, False)."""
        return action % 2, -1.0 - action, False

    def ruinous(state, action):
        """Returns (0, -4e6 * (3 - action), True)."""
        return 0, -4e6 * (3 - action), True

    def faint(state, action):
        """Returns (0, 0.0 if action == 2 else -2e-4, True)."""
        return 0, 0.0 if action == 2 else -2e-4, True

    # Each comes with how far below the best value rounding could put a right choice.
    worlds = (
        (World(costly, 2, 3, 2, 15), 1e-3),
        (World(ruinous, 1, 3, 6, 1), 1e-3),
        (World(maze(rng, 3, 4), 3, 4, 4, 6), 1e-3),
        (World(faint, 1, 3, 25, 1), 1e-5),
    )
    for world, rounding in worlds:
        world.run(student, 0.0, rng)
        for number, (state, values, action) in enumerate(world.choices, 1):
            assert values[action] > max(values) - rounding, (
                f"At call {number} of step, state {state} should have had the values "
                f"{[float(f'{value:.4g}') for value in values]}, and you took action {action}. "
                "With epsilon 0, always take an action of highest value, however small its lead, "
                "and update the table after every move."
                + cause(
                    (
                        max(values) - values[action] < 1e-3,
                        "You take an action that is only nearly the best. Compare without a "
                        "tolerance.",
                    ),
                )
            )


@exercise("q_learning", points=1)
def test_exploring(student, rng):
    """At each move, with probability epsilon, the action is drawn from all of them."""

    def lever(state, action):
        """Returns (0, 1.0 if action == 1 else -1.0, True)."""
        return 0, 1.0 if action == 1 else -1.0, True

    world = World(lever, 1, 2, 301, 1)
    world.run(student, 0.8, rng)
    # The first move makes action 1 the better one, whichever action it tries.
    worse = sum(action == 0 for _, _, action in world.choices[1:])
    expect_frequency(
        worse,
        300,
        0.4,
        f"You took the worse of two actions in {worse} of 300 moves. With epsilon 0.8 it should be "
        "about 120: explore with probability epsilon, and then choose among all the actions."
        + cause(
            (worse > 180, "You explore only among the worse actions. The best is a candidate too."),
            (
                worse < 80,
                "You explore too seldom. Does epsilon stay as it is, and do you explore when the "
                "random number is below it?",
            ),
        ),
    )

    def treadmill(state, action):
        """Returns (0, 1.0 if action == 1 else -1.0, False)."""
        return 0, 1.0 if action == 1 else -1.0, False

    world = World(treadmill, 1, 2, 1, 201)
    world.run(student, 0.4, rng)
    worse = sum(action == 0 for _, _, action in world.choices[1:])
    expect_frequency(
        worse,
        200,
        0.2,
        f"In one long episode you took the worse of two actions in {worse} of 200 moves. With "
        "epsilon 0.4 it should be about 40. Decide afresh at every move whether to explore, and "
        "keep epsilon as it is.",
    )


@exercise("q_learning", points=0.5)
def test_tied_actions(student, rng):
    """Ties between the best actions are broken at random, by rng."""

    def plateau(state, action):
        """Returns (0, -1.0 if action == 1 else 0.0, True)."""
        return 0, -1.0 if action == 1 else 0.0, True

    def actions(moves, epsilon, generator):
        world = World(plateau, 1, 3, moves, 1)
        world.run(student, epsilon, generator)
        return [action for _, _, action in world.choices]

    taken = actions(60, 0.0, rng)
    expect_frequency(
        taken.count(0),
        taken.count(0) + taken.count(2),
        0.5,
        f"Actions 0 and 2 always tie for best, and you took them {taken.count(0)} and "
        f"{taken.count(2)} times. argmax always gives the first: choose among the best at random.",
    )
    assert taken.count(1) <= 1, (
        f"You took action 1 {taken.count(1)} times, though one try shows that it is worse. With "
        "epsilon 0, choose only among the actions of highest value."
    )
    expect_repeatable(lambda own: actions(25, 0.5, own), "run")
