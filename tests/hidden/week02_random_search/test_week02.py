"""A search is graded by the points that it asks `loss` about, never by the numbers that it draws.

Most losses here are scripted: each new point gets the next value on a list. That forces every right
answer through the same decisions, wherever its steps happen to land.
"""

import math
from functools import partial

import numpy as np

from autograder import (
    Sketch,
    as_array,
    datasets,
    exercise,
    expect,
    expect_frequency,
    picture,
    repeat,
)
from autograder.properties import cause, expect_repeatable

# With four or more coordinates, two proposals are never this close by chance, yet float32 copies
# of one point always are. Past six, sampling directions by rejection would be too slow.
SAME_POINT = 1e-4
RADIUS_TOLERANCE = 1e-3
HOT, COLD = 1e12, 1e-6


class Trail:
    """The distinct points that a search has asked about, in order, after its starts."""

    def __init__(self, starts, radius, losses):
        self.start_count, self.radius, self.losses = len(starts), radius, list(losses)
        self.points = np.zeros((len(losses), len(starts[0])))
        self.points[: len(starts)] = starts
        # For each point, the earlier ones that lie a radius away. Some do so by chance.
        self.origins = [set() for _ in starts]

    def distances(self, point):
        gaps = self.points[: len(self.origins)] - point
        return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))

    def visit(self, point):
        """The point's place in the trail, which it joins if it is new."""
        point = as_array(point, self.points.shape[1:], "the point that you gave to loss")
        distances = self.distances(point)
        if distances.min() < SAME_POINT:
            return int(distances.argmin())
        assert len(self.origins) < len(self.points), (
            f"You called loss on too many new points: the search from {self.starts()} should "
            f"propose {len(self.points) - self.start_count}. Count your proposals."
        )
        self.points[len(self.origins)] = point
        near = np.abs(distances - self.radius) < RADIUS_TOLERANCE * self.radius
        self.origins.append(set(near.nonzero()[0].tolist()))
        return len(self.origins) - 1

    def scripted_loss(self):
        def loss(point):
            return float(self.losses[self.visit(point)])

        first, rest = self.losses[: self.start_count], self.losses[self.start_count :]
        loss.__doc__ = (
            f"Gives {listed(first)} at the start, then to each new point: {listed(rest)}."
        )
        return loss

    def starts(self):
        return " and ".join(map(str, self.points[: self.start_count].tolist()))

    def name(self, index):
        if index >= self.start_count:
            label = f"proposal {index - self.start_count + 1}"
        else:
            label = "the start" if self.start_count == 1 else f"starting point {index}"
        return f"{label} (loss {self.losses[index]:.10g})"

    def expect_complete(self):
        made, due = len(self.origins) - self.start_count, len(self.points) - self.start_count
        assert made == due, (
            f"You called loss on too few new points: the search from {self.starts()} should "
            f"propose {due}, not {made}. Draw each proposal afresh, and never stop early."
        )

    def expect_step(self, index, allowed, rule, why=lambda taken, due: ""):
        """Point `index` must be a step from one of `allowed`. Returns those that it is."""
        origins = self.origins[index]
        assert origins, (
            f"Your {self.name(index)} is not {self.radius:g} away from any earlier point. Make "
            "each proposal with random_step, keep its fractions, and leave the current point as it "
            "is until you decide to move."
        )
        assert origins & allowed, (
            f"Your {self.name(index)} is a step from {self.name(max(origins))}, but should be from "
            f"{' or '.join(map(self.name, sorted(allowed)))}. {rule}"
            + why(max(origins), min(allowed))
        )
        return origins & allowed

    def find(self, point):
        distances = self.distances(as_array(point, self.points.shape[1:]))
        assert distances.min() < SAME_POINT, (
            "You returned a point that is neither a start nor a proposal. Did a later step change "
            "it in place, or did an integer array drop its fractions?"
        )
        return int(distances.argmin())

    def expect_result(self, result, allowed, rule, why=lambda taken, due: ""):
        index = self.find(result)
        assert index in allowed, (
            f"You returned {self.name(index)}, but should return {self.name(min(allowed))}. {rule}"
            + why(index, min(allowed))
        )

    def misjudged(self, taken, due, branches=1):
        """Why a search that only improves might be at the point `taken`, and not at `due`."""
        ours, theirs = self.losses[taken], self.losses[due]
        siblings = min(taken, due) > 0 and (taken - 1) // branches == (due - 1) // branches
        return cause(
            (ours == theirs, "You move on a loss that only equals the current one: use `<`."),
            (
                siblings,
                f"Of one step's proposals you take the {'later' if taken > due else 'earlier'} "
                f"one, with loss {ours:g}, over one with {theirs:g}. Check how you pick the "
                "lowest, and that you move only once all of them are made.",
            ),
            (
                taken > due and ours < theirs,
                "You move to a better proposal before you have made the rest of that step's.",
            ),
            (
                taken > due > 0 and ours < self.losses[0],
                f"You leave loss {theirs:g} for {ours:g}, which beats only an earlier loss. Does "
                "the loss that you compare with change whenever you move?",
            ),
            (
                taken > due,
                f"You go uphill, from loss {theirs:g} to {ours:g}. Check which way round you "
                "compare, and that even the first proposal has to beat the start's own loss.",
            ),
            *passed_over(ours, theirs),
            (
                taken == 0,
                "You are still at the start after a better proposal. Check which way round you "
                "compare, and that you step from, and return, the point that you move to.",
            ),
        )

    def follow_downhill(self, branches, rule):
        """Checks a search that only ever improves, and returns where it must end."""
        self.expect_complete()
        current = 0
        for first in range(1, len(self.points), branches):
            proposals = range(first, first + branches)
            for index in proposals:
                self.expect_step(index, {current}, rule, partial(self.misjudged, branches=branches))
            current = min(current, *proposals, key=self.losses.__getitem__)
        return current


def passed_over(kept, lower):
    """Causes that show only on the special losses, which each test tries after ordinary ones."""
    lead = f"You prefer a loss of {kept:.10g} to one of {lower:.10g}."
    return (
        (
            abs(kept - lower) < 1e-6 * max(1, abs(lower)),
            f"{lead} Is there a tolerance, or rounding?",
        ),
        (lower > 1e12, f"{lead} Does your lowest-so-far start at a large number, and not at inf?"),
        (0 in (kept, lower), f"{lead} Is a loss of 0 taken for False, or for a reason to stop?"),
        (lower < 0, f"{lead} A loss may be negative: compare the losses, not their sizes."),
    )


def listed(values):
    shown = ", ".join(f"{value:.10g}" for value in values[:12])
    return shown + ", ..." * (len(values) > 12) or "(none is due)"


def somewhere(rng, d=4):
    return datasets.nonzero_numbers(rng, d)


def falling(rng, count):
    """Distinct losses that drift downwards through zero, with setbacks."""
    return (rng.permutation(count) + 0.5 - np.arange(count) * 1.013).round(3)


def stalled(proposals, then):
    """Losses for a start and many worse proposals, and `then` for those that follow."""
    return [5, *range(6, 6 + proposals), *then]


def from_a_half(point):
    """The distance from 0.5."""
    return abs(float(as_array(point, (1,), "the point that you gave to loss")[0]) - 0.5)


def expect_seeded(search, rng):
    """`search(loss, generator)` must take its steps from that generator."""

    def proposals(own):
        asked = set()

        def loss(point):
            """Gives 1 everywhere."""
            asked.add(tuple(as_array(point, (4,), "the point that you gave to loss").tolist()))
            return 1.0

        search(loss, own)
        return np.array(sorted(asked))

    seed = int(rng.integers(1000))
    first = expect_repeatable(proposals, "run", seed)
    assert not np.array_equal(first, proposals(np.random.default_rng(seed + 1))), (
        "Two seeds gave the same proposals. Pass rng itself to random_step, not a generator with "
        "a fixed seed."
    )


def balanced_directions(student, rng, d, trials):
    """The directions of many steps, once their signs have been checked."""
    point = somewhere(rng, d)
    steps = as_array(repeat(student.random_step, trials, point, 2.0, rng), (trials, d)) - point
    lengths = np.linalg.norm(steps, axis=1, keepdims=True)
    assert lengths.all(), "You returned the point itself. Take a step of length radius from it."
    expect_frequency(
        (steps > 0).sum(axis=0),
        trials,
        0.5,
        "Each coordinate should rise in half of the steps, and fall in the rest. Does every "
        "coordinate of your direction get a random number, and can that number be negative?",
    )
    if d > 1:
        expect_frequency(
            (steps[:, 1:] * steps[:, :-1] > 0).sum(axis=0),
            trials,
            0.5,
            "Two coordinates should move the same way in half of the steps. Draw a separate number "
            "for each coordinate.",
        )
    return steps / lengths


def wrong_length(point, moved, radius):
    sizes = np.abs(moved - point)
    length = np.linalg.norm(sizes)

    def is_radius(value):
        return math.isclose(value, radius, rel_tol=RADIUS_TOLERANCE)

    return cause(
        (
            point.dtype.kind == "i" and (moved == moved.round()).all(),
            "From a point of integers you return whole numbers. Check the dtype of your result.",
        ),
        (
            is_radius(np.linalg.norm(moved)),
            "Your result is one radius from the origin. Scale the direction alone, and add the "
            "point afterwards.",
        ),
        (
            is_radius(sizes.sum()) or is_radius(abs(np.sum(moved - point))),
            "It is the sum of your step's coordinates that has the size of the radius. Divide the "
            "direction by its Euclidean length: the root of the sum of the squares.",
        ),
        (
            is_radius(sizes.max()),
            "Your step's largest coordinate has the size of the radius. Divide the whole direction "
            "by one number, its Euclidean length.",
        ),
        (
            any(is_radius(value) for value in (2 * length, length / 2, length**0.5, length**2)),
            f"Your step's length is {length:.4g} for a radius of {radius:g}. A direction of length "
            "1 should be multiplied by the radius, once, and by nothing else.",
        ),
    )


@exercise("random_step", points=1.5)
def test_step_length(student, rng):
    """The new point is exactly one radius away, in one to six dimensions."""
    cases = [(np.array([3.0, 4.0]), 1.0), (np.array([3, 4]), 0.5), (np.array([-2]), 0.25)]
    cases += [(somewhere(rng, d), radius) for d, radius in [(1, 2), (3, 0.05), (4, 30.0), (6, 0.7)]]
    cases += [(np.zeros(2), 1e-6), (np.array([0, 0, 0]), 1), (np.array([-4e3, 900.0]), 5e3)]
    for point, radius in cases:
        for _ in range(3):
            moved = as_array(student.random_step(point, radius, rng), point.shape)
            distance = np.linalg.norm(moved - point)
            assert abs(distance - radius) < RADIUS_TOLERANCE * radius, (
                f"Your point is {distance:.4g} away from the given one, not {radius}. "
                "Scale the direction to length radius, then add it to the point."
                + wrong_length(point, moved, radius)
            )


@exercise("random_step", points=1.5)
def test_step_direction(student, rng):
    """Every direction is equally likely."""

    def uneven(counted):
        return (
            f"Some directions are likelier than others: this counts the steps {counted}. Uniform "
            "coordinates favour the diagonals, and uniform angles the poles. See the handout for a "
            "distribution that favours none."
        )

    balanced_directions(student, rng, 1, 80)

    sectors = np.floor(np.arctan2(*balanced_directions(student, rng, 2, 200).T) * 4 / np.pi)
    counts = np.bincount(sectors.astype(int) % 8, minlength=8)
    expect_frequency(counts, 200, 1 / 8, uneven("into one eighth of the circle"))

    # A coordinate is uniform on [-1, 1] when d = 3, and has density 3(1 - x^2)/4 when d = 5.
    sizes = np.abs(balanced_directions(student, rng, 3, 400))
    expect_frequency((sizes > 0.9).sum(axis=0), 400, 0.1, uneven("close to one of the axes"))

    sizes = np.abs(balanced_directions(student, rng, 5, 600))
    expect_frequency((sizes > 0.5).sum(axis=0), 600, 5 / 16, uneven("that lean towards one axis"))
    expect_frequency((sizes > 0.75).sum(), 600, 55 / 128, uneven("close to any axis"))


@exercise("random_step", points=0.5)
def test_step_uses_rng(student, rng):
    """The same seed gives the same step, and another seed gives another."""
    point, seed = somewhere(rng), int(rng.integers(1000))

    def step(own):
        return as_array(student.random_step(point, 1.0, own), (4,))

    first = expect_repeatable(step, "step", seed)
    assert not np.allclose(first, step(np.random.default_rng(seed + 1))), (
        "Two seeds gave the same step. Take every random number from rng, not from a fixed seed."
    )


def check_search(student, rng, start, radius, losses):
    trail = Trail([start], radius, losses)
    result = student.random_search(trail.scripted_loss(), start, radius, len(losses) - 1, rng)
    rule = (
        "Step from the current point, and move only when a proposal's loss is strictly lower than "
        "that point's."
    )
    trail.expect_result(result, {trail.follow_downhill(1, rule)}, rule, trail.misjudged)


@exercise("random_search", points=1.5)
def test_search_moves_downhill(student, rng):
    """It moves to a better proposal, and stays put after a worse one."""
    for losses in ([5, 3], [5, 7], [5, 3, 4, 2], [5, 7, 6, 4, 9, 1, 2]):
        check_search(student, rng, somewhere(rng), 1.0, losses)
    check_search(student, rng, somewhere(rng, 5), 0.6, falling(rng, 16) + 20)


@exercise("random_search", points=1)
def test_search_ties_and_sizes(student, rng):
    """Equal, zero, negative, tiny and huge losses."""
    for losses in (
        [5, 5],
        [5, 3, 3, 4],
        [-1, -2, -3, 0],
        [3e-12, 2e-12, 1e-12],
        [3e15, 2e15, 4e15],
        [0, 1, -1],
        [5, 0, 2, -1],
        [1e9 + 1, 1e9],
    ):
        check_search(student, rng, somewhere(rng), 0.5, losses)


@exercise("random_search", points=1)
def test_search_edges(student, rng):
    """No steps, a long wait, an integer start, one dimension, and the same seed twice."""
    check_search(student, rng, somewhere(rng), 1.0, [5])
    check_search(student, rng, np.array([1, 200, 0, -1]), 0.5, [5, 3, 6, 2])
    check_search(student, rng, np.zeros(4), 1.0, stalled(52, [4]))
    expect_seeded(lambda loss, own: student.random_search(loss, np.ones(4), 1.0, 2, own), rng)
    expect(student.random_search(from_a_half, np.array([0]), 0.25, 40, rng), [0.5])


@exercise("acceptance_probability", points=1)
def test_acceptance(compare, rng):
    """Worse, equal and better losses."""
    for new_loss in (2.0, 1.0, 0.5):
        compare(1.0, new_loss, 2.0)
    compare(1, 2, 4)
    for current, change in datasets.nonzero_numbers(rng, 8, 2).tolist():
        compare(current, round(current + change, 2), float(datasets.numbers(rng, low=0.3, high=4)))


@exercise("acceptance_probability", points=1)
def test_acceptance_extremes(compare):
    """Huge losses, huge changes and extreme temperatures."""
    compare(1000.0, 0.0, 1.0)
    compare(0.0, 1000.0, 1.0)
    compare(5000.0, 5001.0, 2.0)
    compare(-5001.0, -5000.0, 0.5)
    compare(0.0, 0.002, 0.001)
    compare(2.0, 1.0, COLD)
    compare(1.0, 2.0, HOT)
    compare(0.0, 2e-12, 1e-12)
    compare(3.0, 3.0, 1e-12)
    compare(-1e30, 1e30, 1e-30)
    compare.within(rtol=1e-3, atol=0)(0.0, 15.0, 1.0)


def anneal(student, rng, start, losses, temperatures):
    trail = Trail([start], 0.5, losses)
    result = student.simulated_annealing(trail.scripted_loss(), start, 0.5, temperatures, rng)
    trail.expect_complete()
    return trail, result


def climb(student, rng, start, steps):
    """Anneals where each proposal is 2 worse than its origin, so 55% should be accepted."""
    trail = Trail([start], 1.0, [0.0] + [math.nan] * steps)

    def loss(point):
        """Gives each proposal a loss 2 higher than the point that it steps from."""
        index = trail.visit(point)
        if math.isnan(trail.losses[index]):
            trail.losses[index] = trail.losses[max(trail.origins[index], default=0)] + 2
        return trail.losses[index]

    student.simulated_annealing(loss, start, 1.0, np.full(steps, 3.345), rng)
    trail.expect_complete()
    return trail


def not_the_best(losses, taken, due):
    return cause(
        (due == 0, "You return a proposal that is worse than the start. Is the start a candidate?"),
        (
            taken == len(losses) - 1,
            "You return the last point, though an earlier one was better. Return the best point, "
            "and update its loss whenever you replace it.",
        ),
    )


def misplaced(losses, temperatures, index, taken, due):
    """Why proposal `index` might be a step from `taken`, and not from `due`."""
    last = index - 1
    return cause(
        (
            taken == last,
            "You accept a worse proposal when it is very cold. Check that each step uses its own "
            "temperature, in the order given, and the loss of the point where you now are.",
        ),
        (
            due == last and temperatures[last - 1] == HOT and losses[due] > losses[taken],
            "You do not go on from a worse proposal when it is very hot. Check that you step from "
            "the current point and not the best, that each step uses its own temperature, and "
            "that you accept when the random number is below the probability.",
        ),
        (
            due == last,
            "You do not go on from a proposal that is no worse than the current point. Check "
            "which loss you compare it with, and that you step from the point that you move to.",
        ),
    )


@exercise("simulated_annealing", points=1)
def test_annealing_returns_the_best(student, rng):
    """The result is the best point visited, which may be the start."""
    scripts = [[5, 3, 4], [1, 2, 3], [5], [-1, -3, -2, -4, -4, 0], [3e-12, 1e-12, 2e-12]]
    scripts += [[5, 0, 3], [0, 2], [5, 3], stalled(22, [4, 9])]
    cases = [(somewhere(rng), losses) for losses in [*scripts, [3e15, 2e15, 4e15]]]
    for start, losses in [*cases, (np.array([1, 200, 0, -1]), [5, 6, 2, 4, 3])]:
        trail, result = anneal(student, rng, start, losses, [HOT] * (len(losses) - 1))
        lowest = {index for index, value in enumerate(losses) if value == min(losses)}
        rule = "Keep the best point apart from the current one, from the start on."
        trail.expect_result(result, lowest, rule, partial(not_the_best, losses))
    trail, result = anneal(student, rng, somewhere(rng), [5, 3], np.array([2]))
    trail.expect_result(result, {1}, "Keep the best point that you visit.")


@exercise("simulated_annealing", points=1.5)
def test_annealing_hot_and_cold(student, rng):
    """A worse move is taken when it is very hot and refused when it is very cold."""
    cases = [
        ([5, 7, 6], [HOT, HOT]),
        ([5, 3, 4, 4.5, 1, 1, 2], [COLD] * 6),
        ([5, 9, 7, 8, 10, 6, 0], [HOT, COLD, COLD, HOT, COLD, COLD]),
        (range(32), [COLD] * 31),
        ([5, 7, 3, 9, 1], [1e-14, 1e-14, HOT, 1e-14]),
        (falling(rng, 13), rng.choice([HOT, COLD], 12)),
    ]
    for losses, temperatures in cases:
        trail, _ = anneal(student, rng, somewhere(rng), losses, temperatures)
        current, rule = 0, "The first proposal is a step from the start."
        for index, temperature in enumerate(temperatures, start=1):
            why = partial(misplaced, losses, temperatures, index)
            trail.expect_step(index, {current}, rule, why)
            moves = temperature == HOT or losses[index] <= losses[current]
            rule = (
                f"At temperature {temperature:g}, a move from loss {losses[current]:g} to "
                f"{losses[index]:g} has probability {moves:d}. Use the current point's loss, and "
                "accept when a uniform number from 0 to 1 falls below the probability."
            )
            current = index if moves else current


@exercise("simulated_annealing", points=1)
def test_annealing_acceptance_rate(student, rng):
    """In between, a worse move is taken as often as its probability says."""
    trail = climb(student, rng, somewhere(rng), 161)
    possible = {0}
    for index in range(1, 162):
        rule = "Each proposal is a step from the current point."
        possible = trail.expect_step(index, possible, rule) | {index}
    expect_frequency(
        sum(index in trail.origins[index + 1] for index in range(1, 161)),
        160,
        math.exp(-2 / 3.345),
        "Each of these proposals should be accepted with probability 0.55. Compare its loss with "
        "the current point's, and draw a new uniform number for each decision.",
    )


@exercise("simulated_annealing", points=0.5)
def test_annealing_uses_rng(student, rng):
    """The same seed gives the same run."""
    start, seed = somewhere(rng), int(rng.integers(1000))
    expect_repeatable(lambda own: climb(student, own, start, 28).points, "run", seed)


def check_branching(student, rng, start, branches, losses):
    trail, steps = Trail([start], 0.8, losses), (len(losses) - 1) // branches
    result = student.branching_search(trail.scripted_loss(), start, 0.8, branches, steps, rng)
    rule = (
        f"Make all {branches} of a step's proposals from one point. Then move to the best of them, "
        "and only if its loss is strictly lower than that point's."
    )
    end = trail.follow_downhill(branches, rule)
    last = range(len(losses) - branches, len(losses))
    tied = {i for i in last if losses[i] == losses[end]} if end and end in last else {end}
    trail.expect_result(result, tied, rule, partial(trail.misjudged, branches=branches))


@exercise("branching_search", points=1.5)
def test_branching_takes_the_best(student, rng):
    """Each step moves to the best of its branches."""
    check_branching(student, rng, somewhere(rng), 2, [5, 3, 4])
    check_branching(student, rng, somewhere(rng), 3, [9, 8, 6, 7, 10, 5, 4])
    check_branching(student, rng, somewhere(rng, 5), 4, falling(rng, 13) - 4 * np.arange(13))
    check_branching(student, rng, somewhere(rng), 12, stalled(11, [4]))
    check_branching(student, rng, somewhere(rng), 3, [5, 3, 4, 3])
    for losses in ([4e15, 3e15, 2e15], [3e-12, 2e-12, 1e-12], [5, 0, 2, 1, 3]):
        check_branching(student, rng, somewhere(rng), 2, losses)


@exercise("branching_search", points=1)
def test_branching_stays_put(student, rng):
    """No better branch, one branch, no steps, an integer start, and the same seed twice."""
    check_branching(student, rng, somewhere(rng), 2, [5, 7, 6])
    check_branching(student, rng, somewhere(rng), 2, [5, 5, 6, 3, 8, 4, 3])
    check_branching(student, rng, somewhere(rng), 3, [5])
    check_branching(student, rng, np.array([1, 200, 0, -1]), 1, [-1, -2, 0, -3])
    check_branching(student, rng, np.zeros(4), 1, stalled(22, [4]))
    expect_seeded(lambda loss, own: student.branching_search(loss, np.ones(4), 1.0, 2, 1, own), rng)
    expect(student.branching_search(from_a_half, np.array([0]), 0.5, 30, 1, rng), [0.5])


def check_parallel(student, rng, scripts, dtype=float):
    """The starts are far apart, so each point clearly belongs to one search."""
    starts = np.array([somewhere(rng) for _ in scripts]).astype(dtype)
    starts[:, 0] += 20 * np.arange(len(scripts))
    trails = [Trail([start], 0.5, losses) for start, losses in zip(starts, scripts, strict=True)]

    def search_at(point, what):
        return int(np.abs(starts[:, 0] - as_array(point, (4,), what)[0]).argmin())

    def loss(point):
        trail = trails[search_at(point, "the point that you gave to loss")]
        return float(trail.losses[trail.visit(point)])

    loss.__doc__ = f"Gives each start, then its proposals: {'; '.join(map(listed, scripts))}."
    result = student.parallel_search(loss, starts, 0.5, len(scripts[0]) - 1, rng)
    rule = "Each search moves only when a proposal is strictly better than its own current point."
    ends = [trail.follow_downhill(1, rule) for trail in trails]
    chosen, finals = search_at(result, "your result"), [min(losses) for losses in scripts]
    assert finals[chosen] == min(finals), (
        f"The searches end with losses {listed(finals)}, but your point is from the one that ends "
        f"with {finals[chosen]:g}. Compare the losses of the final points, and return the lowest."
        + cause(
            *passed_over(finals[chosen], min(finals)),
            (
                scripts[chosen][0] == min(losses[0] for losses in scripts) != scripts[chosen][-1],
                "You choose the search that starts lowest, which here also ends highest. Rank the "
                "searches by the loss of their final points, lowest first.",
            ),
        )
    )
    advice = cause((True, "You pick the right search, but not the point at which it ends."))
    rule = "Return that search's final point."
    trails[chosen].expect_result(result, {ends[chosen]}, rule, lambda taken, due: advice)


@exercise("parallel_search", points=1)
def test_parallel_searches(student, rng):
    """Every start gets a full search, and the best end wins."""
    check_parallel(student, rng, [[5, 1], [3, 2]])
    check_parallel(student, rng, [[4, 3, 5], [9, 1, 2], [6, 7, 2]])
    check_parallel(student, rng, falling(rng, 20).reshape(5, 4).T.tolist())
    check_parallel(student, rng, [[value] for value in stalled(10, [4])])
    check_parallel(student, rng, [stalled(11, [4])])


@exercise("parallel_search", points=1)
def test_parallel_edges(student, rng):
    """No steps, one start, integer starts, tied or extreme losses, and the same seed twice."""
    check_parallel(student, rng, [[5], [3], [4]])
    check_parallel(student, rng, [[5, 3, 3, 4]])
    check_parallel(student, rng, [[-1, -2], [0, -3]], int)
    check_parallel(student, rng, [[4e15, 3e15], [2e15, 5e15]])
    check_parallel(student, rng, [[5, 2], [3, 2]])
    check_parallel(student, rng, [[5, 0], [3, 2]])
    check_parallel(student, rng, [[3e-12], [1e-12], [2e-12]])
    expect_seeded(lambda loss, own: student.parallel_search(loss, np.eye(2, 4), 1.0, 1, own), rng)
    expect(student.parallel_search(from_a_half, np.array([[9], [0]]), 0.5, 30, rng), [0.5])


def check_evolution(student, rng, size, losses, dtype=float):
    population = np.array([somewhere(rng) for _ in range(size)]).astype(dtype)
    population[:, 0] += 10 * np.arange(size)
    trail, generations = Trail(population, 0.7, losses), len(losses) // size - 1
    result = student.evolutionary_search(trail.scripted_loss(), population, 0.7, generations, rng)
    trail.expect_complete()
    rule = f"Rank all the parents and children together, and keep the {size} of lowest loss."
    members = set(range(size))

    def why(taken, due):
        stale = "A starting point that has lost its place still has a child. Does each generation "
        return cause((taken < size, stale + "breed from the survivors of the one before?"))

    for first in range(size, len(losses), size):
        children = range(first, first + size)
        parents = set().union(*(trail.expect_step(child, members, rule, why) for child in children))
        assert parents == members, (
            f"In generation {first // size}, {trail.name(min(members - parents))} had no child. "
            f"Every member has exactly one. {rule}"
        )
        members = set(sorted([*members, *children], key=losses.__getitem__)[:size])
    kept = [trail.find(row) for row in as_array(result, population.shape)]
    assert set(kept) == members, (
        f"Your final population has losses {listed(sorted(losses[i] for i in kept))}, but should "
        f"have {listed(sorted(losses[i] for i in members))}. {rule}"
        + cause(
            (len(set(kept)) < size, "One point has several places in your population."),
            (
                max(kept) < size,
                "No child gets a place. Do you return the population that you select?",
            ),
            (min(kept) >= size, "Only children get a place. Their parents compete with them."),
        )
    )


@exercise("evolutionary_search", points=1.5)
def test_evolution_selects(student, rng):
    """The best of the parents and children survive, and each has one child."""
    check_evolution(student, rng, 2, [1, 9, 2, 3])
    check_evolution(student, rng, 2, [6, 5, 9, 1, 4, 7])
    check_evolution(student, rng, 3, falling(rng, 12))
    check_evolution(student, rng, 5, falling(rng, 15))
    check_evolution(student, rng, 2, [3, 9, 8, 3])
    check_evolution(student, rng, 2, [4e15, 3e15, 2e15, 1e15])
    check_evolution(student, rng, 2, [4e-12, 3e-12, 2e-12, 0])


@exercise("evolutionary_search", points=1)
def test_evolution_edges(student, rng):
    """No generations, one member, integers, no good children, and the same seed twice."""
    check_evolution(student, rng, 2, [5, 3])
    check_evolution(student, rng, 1, [5, 3, 4, 2])
    check_evolution(student, rng, 2, [-1, -2, -4, -3], int)
    check_evolution(student, rng, 2, [1, 2, 3, 4, 5, 6])
    check_evolution(student, rng, 1, stalled(12, [4]))
    expect_seeded(
        lambda loss, own: student.evolutionary_search(loss, np.eye(2, 4), 1.0, 1, own), rng
    )
    expect(student.evolutionary_search(from_a_half, np.array([[0]]), 0.5, 30, rng), [[0.5]])


@picture("random_step", "80 steps of radius 1 from the cross")
def ring(answer, rng):
    centre = np.array([2.0, 1.0])
    steps = as_array(repeat(answer.random_step, 80, centre, 1.0, rng), (80, 2))
    return Sketch().points(steps).marks([centre])


@picture("random_search", "The proposals in a search of a bowl, with crosses at the start and end")
def search_path(answer, rng):
    asked, start = [], np.array([3.0, 2.0])

    def loss(point):
        asked.append(as_array(point, (2,)))
        return float(asked[-1] @ asked[-1])

    end = as_array(answer.random_search(loss, start, 0.5, 30, rng), (2,))
    return Sketch().points(np.unique(asked, axis=0)).marks([start, end])
