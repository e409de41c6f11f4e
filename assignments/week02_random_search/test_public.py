"""The tests behind `autograder check 2`. They carry no points; the graded tests use other data."""

import numpy as np

from autograder import as_array, exercise, repeat

START = np.array([1.0, -2.0, 0.5, 3.0])
HOT, COLD = 1e12, 1e-6


def seeded():
    return np.random.default_rng(0)


class Script:
    """A loss that gives the starts their values, then each new point the next value."""

    def __init__(self, values, starts=(START,)):
        self.values, self.points = values, list(starts)

        def loss(point):
            return float(values[self.place(point)])

        loss.__doc__ = f"Gives the start(s), then each new point in turn: {values[:8]}."
        self.loss = loss

    def place(self, point):
        point = as_array(point, (4,), "your point")
        for index, known in enumerate(self.points):
            if np.abs(point - known).max() < 1e-4:
                return index
        assert len(self.points) < len(self.values), "You tried more points than were asked for."
        self.points.append(point)
        return len(self.points) - 1

    def expect_complete(self):
        assert len(self.points) == len(self.values), "You made fewer proposals than were asked for."

    def expect_steps(self, origins, rule):
        """`origins` maps the loss of a proposal to that of the point it must be a step from."""
        self.expect_complete()
        at = dict(zip(self.values, self.points, strict=True))
        for proposal, origin in origins.items():
            assert abs(np.linalg.norm(at[proposal] - at[origin]) - 1) < 1e-3, (
                f"The proposal with loss {proposal} should be one radius from the point with loss "
                f"{origin}. {rule}"
            )

    def expect_result(self, result, place, rule):
        found = self.place(result)
        assert found == place, (
            f"You returned point {found} (loss {self.values[found]}), not point {place} (loss "
            f"{self.values[place]}), counting from 0 at the start. {rule}"
        )


@exercise("random_step")
def test_step_length(student):
    """The step has the right length, from floats and from integers, and repeats with its seed."""
    for point in (np.array([3.0, 4.0]), np.array([2.0]), np.array([1, 2, 3])):
        moved = as_array(student.random_step(point, 0.5, seeded()), point.shape)
        distance = np.linalg.norm(moved - point)
        assert abs(distance - 0.5) < 1e-4, (
            f"Your point is {distance:.4g} away from the given one, not 0.5. Scale the direction, "
            "add it to the point, and keep the fractions."
        )
        again = as_array(student.random_step(point, 0.5, seeded()), point.shape)
        assert np.allclose(moved, again), "One seed gave two different steps. Draw only from rng."


@exercise("random_step")
def test_step_direction(student):
    """No direction is favoured."""
    steps = as_array(repeat(student.random_step, 2000, np.zeros(3), 1.0, seeded()), (2000, 3))
    assert np.abs(steps.mean(axis=0)).max() < 0.1, (
        "Your steps drift one way. Can the numbers that you draw be negative?"
    )
    share = np.mean(np.abs(steps).max(axis=1) > 0.9)
    assert 0.24 < share < 0.36, (
        f"{share:.0%} of your steps are close to an axis, but about 30% should be. See the handout "
        "for a distribution that favours no direction."
    )


@exercise("random_search")
def test_search(student):
    """Worse, better and equal proposals."""
    rule = "Move only when the loss is strictly lower than the current point's."
    script = Script([5, 7, 3, 4, -1, -2, 6])
    result = student.random_search(script.loss, START, 1.0, 6, seeded())
    script.expect_steps({7: 5, 3: 5, 4: 3, -1: 3, -2: -1, 6: -2}, rule)
    script.expect_result(result, 5, rule)
    script = Script([5, 5])
    script.expect_result(student.random_search(script.loss, START, 1.0, 1, seeded()), 0, rule)


@exercise("acceptance_probability")
def test_acceptance(compare):
    """A worse loss, an equal one, a better one and a far better one."""
    for new_loss in (4.5, 3.0, 2.0, -5000.0):
        compare(3.0, new_loss, 0.5)


@exercise("simulated_annealing")
def test_annealing(student):
    """A worse move is taken when hot and refused when cold. The best point is returned."""
    script = Script([1, 8, 6, *range(10, 30)])
    result = student.simulated_annealing(script.loss, START, 1.0, [HOT] + [COLD] * 21, seeded())
    script.expect_steps(
        {8: 1, 6: 8} | dict.fromkeys(range(10, 30), 6),
        "Accept when a uniform number falls below the probability for the current point's loss.",
    )
    script.expect_result(result, 0, "Return the best point that you visited, the start included.")


@exercise("simulated_annealing")
def test_annealing_takes_chances(student):
    """At a middling temperature, some worse moves are taken. The same seed takes the same ones."""
    runs = [Script([0] + [1] * 60), Script([0] + [1] * 60)]
    for script in runs:
        student.simulated_annealing(script.loss, START, 1.0, [0.8] * 60, seeded())
        script.expect_complete()
    assert np.linalg.norm(runs[0].points - START, axis=1).max() > 1.01, (
        "You never left the start, though each proposal had a chance of 0.29. Draw a new uniform "
        "number for each decision."
    )
    assert np.allclose(runs[0].points, runs[1].points), (
        "One seed gave two runs. Draw only from rng."
    )


@exercise("branching_search")
def test_branching(student):
    """Two steps of three branches. The second finds nothing better."""
    rule = "Make a step's proposals from one point, then move to the best if it is strictly better."
    script = Script([5, 4, 2, 3, 8, 6, 7])
    result = student.branching_search(script.loss, START, 1.0, 3, 2, seeded())
    script.expect_steps({4: 5, 2: 5, 3: 5, 8: 2, 6: 2, 7: 2}, rule)
    script.expect_result(result, 2, rule)


@exercise("parallel_search")
def test_parallel(student):
    """The worse of two starts ends lower."""
    starts = np.array([START - 50, START + 50])
    left, right = Script([9, 4, 1], starts[:1]), Script([3, 2, 5], starts[1:])

    def loss(point):
        """Gives 9, 4, 1 in turn near the first start, and 3, 2, 5 near the second."""
        return (left if as_array(point, (4,), "your point")[0] < 0 else right).loss(point)

    result = as_array(student.parallel_search(loss, starts, 1.0, 2, seeded()), (4,))
    left.expect_steps({4: 9, 1: 4}, "Run a random search from each start.")
    right.expect_steps({2: 3, 5: 2}, "Run a random search from each start.")
    assert loss(result) == 1, f"Your point has loss {loss(result):g}, but one search ended on 1."


@exercise("evolutionary_search")
def test_evolution(student):
    """Two members, for two generations."""
    population = np.array([START, START + 10])
    script = Script([1, 9, 3, 4, 0, 8], population)
    result = student.evolutionary_search(script.loss, population, 1.0, 2, seeded())
    script.expect_complete()
    kept = sorted(script.loss(row) for row in as_array(result, (2, 4)))
    assert kept == [0, 1], (
        f"Your final population has losses {kept}, not [0, 1]. Rank all the parents and children "
        "together, and keep the lowest."
    )
