from statistics import NormalDist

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


def squares(A, B):
    return np.square(A[:, None] - B).sum(axis=2)


@exercise("assign_clusters", points=1.5)
def test_nearest_centre(compare, rng):
    """Each row goes to the nearest centre, by Euclidean distance, on any scale."""
    compare(np.array([[0.0, 0.0]]), np.array([[3.0, 0.0], [2.0, 2.0], [4.0, -4.0]]))
    for n, d, k in ((3, 1, 2), (2, 2, 1), (4, 4, 4), (40, 3, 6)):
        centres, X = datasets.numbers(rng, k, d), datasets.numbers(rng, 10 * n, d)
        gaps = np.diff(np.sort(squares(X, centres)), axis=1)[:, :1]
        if len(clear := X[(gaps > 1e-3).all(axis=1)][:n]):
            compare(clear, centres)
    for scale in (1e8, 1e-4):
        compare(np.array([[0, 0], [9, 1]]) * scale, np.array([[5, 0], [0, 3], [2, 2]]) * scale)
    compare(np.array([[0], [1]]), np.array([[0.75], [-0.25]]))
    compare(np.array([[0.75], [10.75]]), np.arange(12)[:, None])
    compare(np.array([[0, 0]]), np.array([[3, 2], [3, 1], [3, 0]]))


@exercise("assign_clusters", points=0.5)
def test_ties(compare, rng):
    """A row equally near two centres goes to the lower index."""
    compare(np.array([[1], [3]]), np.array([[2], [0], [4], [3]]))
    compare(rng.integers(-3, 4, (12, 1)), rng.permutation([[-2], [0], [0], [2]]))


@exercise("update_centres", points=1)
def test_means(compare, rng):
    """Each centre moves to the mean of its rows."""
    for n, d, k in ((2, 1, 1), (3, 2, 2), (30, 4, 5)):
        assignments = datasets.labels(rng, n, range(k))
        compare(datasets.nonzero_numbers(rng, n, d), assignments, datasets.numbers(rng, k, d))
    # Rows at the origin, and rows whose mean is the origin, are not an empty cluster.
    X = np.array([[0.0, 0.0], [-1.0, 2.0], [1.0, -2.0], [4e6, 0.0], [4e6, 0.0], [1e6, 3.0]])
    compare(X, np.array([0, 1, 1, 2, 2, 2]), np.ones((3, 2)))
    compare(np.arange(12.0)[:, None], np.arange(12)[::-1], np.ones((12, 1)))


@exercise("update_centres", points=1)
def test_empty_clusters(compare, rng):
    """A centre with no rows stays where it is."""
    for n, d, k, used in ((2, 1, 2, [0]), (3, 2, 3, [0, 2]), (12, 3, 6, [1, 2, 4])):
        centres = datasets.nonzero_numbers(rng, k, d)
        compare(datasets.numbers(rng, n, d, low=4, high=8), datasets.labels(rng, n, used), centres)


@exercise("update_centres", points=0.5)
def test_integer_rows(compare, rng):
    """The mean of integers need not be an integer."""
    compare(np.array([[1], [2]]), np.array([0, 0]), np.array([[1]]))
    X = rng.integers(-9, 10, (11, 2))
    compare(X, datasets.labels(rng, 11, range(3)), X[:3])
    compare(np.array([[0.5], [-2.0]]), np.array([1, 1]), np.array([[1], [7]]))
    compare(np.array([[1], [2]]), np.array([0, 0]), np.array([[1.0], [0.25]]))


def as_centres(result, X, k):
    return as_array(result, (k, X.shape[1]), what="centres")


def shown(point):
    return [float(f"{value:.4g}") for value in point]


def unsettled(X, centres):
    """A centre that one more update would move, and where to; None if there is none."""
    distances, size = squares(X, centres), np.ptp(X)
    near = np.sqrt(distances) <= np.sqrt(distances.min(axis=1, keepdims=True)) + 1e-5 * size
    # A row on a border may have been counted on either side of it.
    for nearest in (near.argmax(axis=1), len(centres) - 1 - near[:, ::-1].argmax(axis=1)):
        means = {j: X[nearest == j].mean(axis=0) for j in np.unique(nearest)}
        moves = [
            (centres[j], to) for j, to in means.items() if abs(centres[j] - to).max() > 2e-4 * size
        ]
        if not moves:
            return None
    return moves[0]


# From most starts with k = 2, these rows change sides one at a time, for over twenty updates.
SLOW = np.array([
    *range(30), 880, 905, 937, 969, 1003, 1036, 1071, 1107, 1145, 1184, 1226, 1269, 1316, 1366,
    1421, 1480, 1546, 1621, 1706, 1807, 1927, 2078, 2277, 2561, 3027, 9000,
])[:, None]  # fmt: skip


@exercise("kmeans", points=1.5)
def test_settles(student, rng):
    """A run goes on until every centre is the mean of the rows nearest to it."""
    cases = [(np.array([[1], [2]]), 1), (np.array([[0, 1], [1, 1], [8, 5], [9, 7]]), 2)]
    cases += [(np.array([[0, -2]]), 1)]
    cases += [(np.array([[-3e8], [0.0], [6e8]]), 1), *[(SLOW, 2), (SLOW / 1e6, 2)] * 4]
    for n, d, k in ((12, 2, 3), (60, 3, 4), (80, 2, 12)):
        cases.append((rng.permutation(np.unique(datasets.numbers(rng, n, d), axis=0)), k))
    for X, k in cases:
        centres = as_centres(student.kmeans(X, k, 1, rng), X, k)
        move = unsettled(X, centres)
        assert move is None, (
            f"You returned the centre {shown(move[0])}, but the rows nearest to it have "
            f"the mean {shown(move[1])}. Keep the centres as floats, and go on "
            "assigning and updating until no assignment changes."
            + cause(
                (
                    X.dtype.kind == "i" and len(X) < 5 and (centres == centres.round()).all(),
                    "Your centres are whole numbers. Either they are still the starting rows, or "
                    "an array of integers has dropped their fractions.",
                ),
                (
                    len(X) == len(SLOW),
                    "You stop too soon on rows that need over twenty updates, and may be tiny. Is "
                    "there a cap on the updates, a tolerance, or a test that passes once just one "
                    "thing stays the same?",
                ),
                (
                    k > 1,
                    "You stop while a centre still has to move. Stop only when all the assignments "
                    "equal a separate copy of those from the update before.",
                ),
            )
        )


# With k = 2, four of the ten starts reach the lowest inertia, and no start meets a tie. Another
# ending has the lowest sum of unsquared distances.
TRAP = np.array([[0.0], [100.0], [1000.0], [1100.0], [2300.0]])
BEST = [550.0, 2300.0]


def endings(student, X, k, restarts, times, rng):
    results = repeat(student.kmeans, times, X, k, restarts, rng)
    return np.array([np.sort(as_centres(result, X, k)[:, 0]) for result in results])


@exercise("kmeans", points=1)
def test_starts(student, rng):
    """A run starts from k different rows, drawn from rng."""
    X = 2.0 ** np.arange(7)[:, None]
    for centres in endings(student, X, 7, 1, 12, rng):
        assert np.allclose(centres, X[:, 0], atol=1e-3), (
            f"With as many centres as rows, each row should be a centre, but yours are "
            f"{centres.round(3).tolist()}. Start from k different rows: draw without replacement."
        )
    worse = np.sum(endings(student, np.array([[0], [4], [7]]), 2, 1, 260, rng)[:, 1] > 6)
    expect_frequency(
        worse,
        260,
        1 / 3,
        f"Of the three possible starts, only one ends at the centres 2 and 7, but {worse} of your "
        "260 results did. Draw the starting rows from rng, every choice equally likely, and with "
        "restarts = 1 make just one run.",
    )
    X = np.unique(datasets.numbers(rng, 20, 2), axis=0)
    expect_repeatable(lambda own: as_centres(student.kmeans(X, 8, 1, own), X, 8), "result")


@exercise("kmeans", points=1.5)
def test_restarts(student, rng):
    """The run with the lowest inertia is kept."""
    # A right answer fails with probability 14 * 0.6 ** 35, about 2e-7.
    for centres in endings(student, TRAP, 2, 35, 14, rng):
        inertia = squares(TRAP, centres[:, None]).min(axis=1).sum()
        assert np.allclose(centres, BEST, atol=1e-3), (
            f"Your centres {centres.round(3).tolist()} have inertia {inertia:,.0f}, but four "
            f"starts in ten reach {BEST}, with inertia 1,010,000. Draw a new start for every run, "
            "let it settle, and keep the run whose sum of squared distances is lowest."
        )


@picture("kmeans", "Four clusters, from the best of 20 runs")
def clusters(answer, rng):
    X = np.unique(datasets.blobs(rng, 32, 2, range(4), spread=0.5)[0], axis=0)
    centres = as_centres(answer.kmeans(X, 4, 20, rng), X, 4)
    centres = centres[np.argsort(centres[:, 0])]
    return Sketch().points(X, squares(X, centres).argmin(axis=1)).marks(centres)


@exercise("kde_log_density", points=1)
def test_one_feature(compare, rng):
    """The density along a line."""
    for m, n, bandwidth in ((1, 1, 1.0), (1, 2, 2.0), (6, 9, 0.8)):
        X, data = (datasets.numbers(rng, rows, 1, low=-1, high=1) for rows in (m, n))
        compare(X, data, bandwidth)
    # A repeated row counts twice, and a narrow kernel has a density above 1.
    compare(np.array([[0.0], [0.01]]), np.array([[0.0], [0.0], [0.02]]), 0.01)
    compare(np.array([[3000]]), np.array([[-500.5], [2000.0]]), 1000)


@exercise("kde_log_density", points=1)
def test_several_features(compare, rng):
    """The density in several dimensions, from floats and from integers."""
    for m, n, d, bandwidth in ((1, 1, 2, 1.5), (3, 3, 3, 1.2), (12, 20, 12, 0.9)):
        X, data = (datasets.numbers(rng, rows, d, low=-1, high=1) for rows in (m, n))
        compare(X, data, bandwidth)
    compare(rng.integers(3, size=(3, 2)), rng.integers(3, size=(5, 2)), 2)


@exercise("kde_log_density", points=1)
def test_far_rows(compare, rng):
    """A row far from the data has a finite log density, even beside a near one."""
    compare(np.array([[50.0]]), np.array([[0.0]]), 1.0)
    data = datasets.numbers(rng, 5, 2)
    compare(data[:3] + np.array([[0.1], [30], [-150]]), data, 0.25)
    compare(np.array([[500], [0]]), np.array([[0], [-400]]), 0.5)


@picture("kde_log_density", "The density fitted to five rows")
def density_curve(answer, rng):
    data, grid = datasets.numbers(rng, 5, 1), np.linspace(-5, 5, 60)[:, None]
    density = np.exp(as_array(answer.kde_log_density(grid, data, 0.5), (60,)).clip(max=20))
    return Sketch().points(np.hstack([data, 0 * data])).line(np.column_stack([grid, density]))


def draws(student, data, bandwidth, count, rng):
    result = student.kde_sample(data, bandwidth, count, rng)
    return as_array(result, (count, data.shape[1]), what="draws")


@exercise("kde_sample", points=1)
def test_rows_chosen(student, rng):
    """Every draw is near a whole row of the data, chosen independently of the other draws."""
    data = np.array([[10.0, 50.0], [30.0, -20.0], [-40.0, 20.0]]) + rng.integers(4, size=(3, 2))
    for count in (1, 2, 1200):
        samples = draws(student, data, 0.5, count, rng)
        distances = squares(samples, data)
        worst = distances.min(axis=1).argmax()
        assert distances[worst].min() < 5**2, (
            f"Your draw {samples[worst].round(2).tolist()} is over ten bandwidths from every row. "
            "Choose a whole row of the data, then add noise to it."
        )
    rows = distances.argmin(axis=1)
    expect_frequency(
        np.bincount(3 * rows[::2] + rows[1::2], minlength=9),
        len(rows) // 2,
        np.full(9, 1 / 9),
        "Taking your draws two at a time, one pair of rows comes up too often or too rarely. Every "
        "draw should choose among all the rows with equal chances, whatever the last one chose.",
    )
    # Dealing the rows out evenly gives the right totals, but not independent draws.
    for count, chance in ((2, 2 / 3), (3, 2 / 9), (6, 10 / 81)):
        results = repeat(student.kde_sample, 60 if count == 2 else 20, data, 0.5, count, rng)
        chosen = [squares(as_array(one, (count, 2), "draws"), data).argmin(1) for one in results]
        even = sum(np.ptp(np.bincount(rows, minlength=3)) <= 1 for rows in chosen)
        expect_frequency(
            even,
            len(results),
            chance,
            f"In {even} of {len(results)} calls, your {count} draws were spread over the 3 rows as "
            f"evenly as possible. By chance that happens in {chance:.0%} of calls. Let each draw "
            "choose its own row, with replacement.",
        )
    # A row that is there eleven times is chosen eleven times as often.
    last = np.sum(draws(student, np.array([[0]] * 11 + [[90]]), 1, 600, rng) > 45)
    expect_frequency(
        last,
        600,
        1 / 12,
        f"{last} of your 600 draws are near the last of 12 rows, and about 50 should be. Every row "
        "of the data has the same chance, even if it equals another.",
    )


ORIGIN = np.zeros((1, 2))


def wrong_noise(noise, bandwidth):
    def has_spread(value):
        return abs(noise.std() - value) < 0.1 * value

    return cause(
        (not noise.any(), "Your draws are the rows themselves, with no noise."),
        ((noise == noise.round()).all(), "Your draws are whole numbers. Check their dtype."),
        (
            (noise[2:] == noise[:-2]).all(),
            "All of your draws get the same noise. Draw it afresh for each.",
        ),
        (noise.min() >= 0, "Your noise is never negative. It should be normal, not uniform."),
        (has_spread(1), "Your noise has a standard deviation of 1, whatever the bandwidth."),
        (has_spread(bandwidth**2), "Your noise is scaled by the square of the bandwidth."),
        (has_spread(bandwidth**0.5), "Your noise is scaled by the square root of the bandwidth."),
        (abs(noise).max() <= bandwidth, "Your noise never exceeds the bandwidth. Is it uniform?"),
    )


@exercise("kde_sample", points=1)
def test_noise(student, rng):
    """The noise is normal, with the bandwidth as its standard deviation."""
    for data, bandwidth in (
        (np.array([[7, -3]]), 0.4),
        (np.array([[1.5, 2000.0]]), 30),
        (ORIGIN, 1e-4),
    ):
        noise = (draws(student, data, bandwidth, 1000, rng) - data).ravel()
        why = wrong_noise(noise, bandwidth)
        for edge in bandwidth * np.array([1, -1, 0, 2, -2]):
            expect_frequency(
                np.sum(noise < edge),
                len(noise),
                NormalDist(0, bandwidth).cdf(edge),
                f"Your noise is below {edge:.3g} too often or too rarely; its standard deviation "
                f"is {noise.std():.3g}. It should be normal, with mean 0 and standard deviation "
                f"{bandwidth}, separate for every feature, and not rounded to integers." + why,
            )


@exercise("kde_sample", points=0.5)
def test_independent_noise(student, rng):
    """Each feature has noise of its own, drawn from rng."""
    data = datasets.nonzero_numbers(rng, 1, 3)
    above = draws(student, data, 1.0, 400, rng) > data
    expect_frequency(
        np.bincount(above @ [4, 2, 1], minlength=8),
        len(above),
        np.full(8, 1 / 8),
        "One pattern of signs, such as (+, +, +), comes up too often or too rarely in your noise. "
        "Draw a separate value, with mean 0, for every feature of every draw.",
    )
    data = datasets.numbers(rng, 6, 2)
    expect_repeatable(lambda own: draws(student, data, 1.0, 12, own), "sample")


def clear_of_threshold(X, data, held_out, bandwidth, rate):
    """Arguments for is_novel, without the rows of X that rounding could decide."""
    of_new, of_held_out = (
        np.logaddexp.reduce(-squares(rows, data) / (2 * bandwidth**2), axis=1)
        for rows in (X, held_out)
    )
    clear = np.abs(of_new - np.quantile(of_held_out, rate)) > 0.01
    return X[clear], data, held_out, bandwidth, rate


@exercise("is_novel", points=1.5)
def test_threshold(compare, rng):
    """The threshold is a quantile of the held-out rows' log densities."""
    data, held_out = np.array([[0.0]]), np.array([[1.0], [2.0], [4.0]])
    compare(np.array([[0.5], [3.1], [3.3], [5.0]]), data, held_out, 1.0, 0.25)
    for d, bandwidth, rate in ((1, 0.3, 0.1), (2, 0.5, 0.2), (3, 2.0, 0.5)):
        data, held_out = rng.normal(size=(2, 12, d)).round(2)
        compare(*clear_of_threshold(datasets.numbers(rng, 30, d), data, held_out, bandwidth, rate))


@exercise("is_novel", points=0.5)
def test_all_or_none(compare, rng):
    """All of the rows may be novel, or none; the rate may be 0 or 1."""
    data, held_out = np.array([[0], [1]]), np.array([[3], [-4]])
    compare(np.array([[-1], [4]]), data, held_out, 1.0, 0.0)
    compare(np.array([[-1], [4]]), data, held_out, 1.0, 1.0)
    compare(rng.integers(7, 20, (3, 1)), data, held_out, 1.0, 0.1)
    compare(np.array([[2.5], [3.5]]), data, held_out[:1], 2, 0.5)
    compare(np.array([[0]]), data, held_out + 0.5, 1.0, 0.5)


@exercise("is_novel", points=0.5)
def test_very_low_densities(compare):
    """Rows are told apart even when their densities are too small for a float."""
    data, held_out = np.array([[0.0], [1.0]]), np.array([[6.0], [8.0]])
    compare(np.array([[6.5], [7.5], [0.5]]), data, held_out, 0.1, 0.5)
    compare(np.array([[650.0], [750.0]]), data, held_out * 100, 1.0, 0.5)


@picture("is_novel", "The region that counts as novel, and the held-out rows")
def novel_region(answer, rng):
    data, held_out = np.split(datasets.moons(rng, 60)[0], 2)

    def flags(grid):
        novel = as_array(answer.is_novel(grid, data, held_out, 0.25, 0.1), (len(grid),), dtype=int)
        return np.where(novel, "novel", "normal")

    return Sketch().regions(flags, held_out).points(held_out)


def training_set(rows, labels, d):
    rows = as_array(rows, (None, d), what="the rows that you passed to fit")
    labels = as_array(labels, (len(rows),), what="the labels that you passed to fit", dtype=object)
    return rows, labels


def nearest_label_learner(d, n_classes, fitted=None):
    def fit(rows, labels):
        """Gives a row's nearest label probability 1 within distance 1, 0.75 within 2, else 0.5."""
        rows, labels = training_set(rows, labels, d)
        assert len(set(map(str, labels))) == n_classes, (
            f"You passed fit the labels {labels.tolist()}. Pass it all of y, and for each new row "
            "a label from y, not the number of a column."
        )
        columns = np.unique(labels, return_inverse=True)[1]
        if fitted is not None:
            fitted.append(rows)

        def model(new):
            """Class probabilities, with the columns in sorted order of label."""
            if len(as_array(new, what="the rows that you passed to the model")) == 0:
                return np.zeros((0, n_classes))
            new = as_array(new, (None, d), what="the rows that you passed to the model")
            distances = squares(new, rows)
            least = distances.min(axis=1)
            top = np.select([least <= 1, least <= 4], [1.0, 0.75], 0.5)[:, None]
            chosen = columns[distances.argmin(axis=1), None] == np.arange(n_classes)
            return np.where(chosen, top, (1 - top) / (n_classes - 1))

        return model

    return fit


def chains(rng, classes, length):
    """A labelled row for each class, each with a trail of unlabelled rows 1 apart, and a stray."""
    X = np.column_stack([np.zeros(len(classes)), 10.0 * np.arange(len(classes))])
    trails = [row + np.array([step, 0]) for row in X for step in range(1, length + 1)]
    return X, rng.permutation(classes), rng.permutation([*trails, np.array([-5.0, 3.0])])


@exercise("self_train", points=1)
def test_one_round(compare, rng):
    """A round labels every row that reaches the confidence, whatever the labels are."""
    X, unlabelled = np.array([[0.0], [10.0]]), np.array([[6.0], [9.0], [2.0]])
    for confidence in (0.9, 0.75):
        compare(nearest_label_learner(1, 2), X, np.array([7, 3]), unlabelled, confidence, 1)
    for confidence in (0.751, 1):
        compare(nearest_label_learner(1, 2), X, np.array([7, 3]), unlabelled, confidence, 1)
    # Equal rows each get a label. Then comes a single row, which gets none.
    for rows in ([[9], [0], [9]], [[5]]):
        compare(nearest_label_learner(1, 2), X, np.array([7, 3]), np.array(rows), 0.9, 1)
    for classes in (datasets.NUMBER_LABELS, datasets.TEXT_LABELS):
        compare(nearest_label_learner(2, len(classes)), *chains(rng, classes, 3), 0.7, 1)


@exercise("self_train", points=1)
def test_labels_spread(compare, rng):
    """Each round learns from the earlier ones, until max_rounds or until nothing is added."""
    X, y, unlabelled = np.array([[0.0], [10.0]]), np.array([0, 1]), np.array([[1.0], [2.0], [3.0]])
    for max_rounds in (2, 0, 5):
        compare(nearest_label_learner(1, 2), X, y, unlabelled, 0.9, max_rounds)
    for max_rounds in (3, 7):
        compare(nearest_label_learner(2, 3), *chains(rng, [0, 1, 2], 4), 0.9, max_rounds)
    X, y = np.array([[0], [-30], [-40]]), np.array(["anteater", "ant", "ant"])
    compare(nearest_label_learner(1, 2), X, y, np.arange(1, 13)[:, None], 0.9, 12)
    compare(nearest_label_learner(1, 2), X, np.array([-1, 4, 4]), unlabelled, 0.9, 3)
    X, rows = np.array([[-0.75], [0.75]]), np.array([[-2.5], [-1.5], [1.5], [2.5]])
    compare(nearest_label_learner(1, 2), X, np.array([0, 1]), rows, 0.9, 2)


@exercise("self_train", points=0.5)
def test_labels_are_kept(compare):
    """A row keeps its first label, even if a later model disagrees."""

    def fit(rows, labels):
        """Fitted to two rows, it gives class 0 to values below 5. Fitted to more, 1 to all."""
        first = len(training_set(rows, labels, 1)[0]) == 2

        def model(new):
            """The probabilities of classes 0 and 1."""
            new = as_array(new, what="the rows that you passed to the model").reshape(-1, 1)
            return np.where(new < 5, [1.0, 0.0], 0.5) if first else np.tile([0.0, 1.0], new.shape)

        return model

    compare(fit, np.array([[0.0], [9.0]]), np.array([0, 1]), np.array([[1.0], [6.0]]), 0.9, 3)


@exercise("self_train", points=0.5)
def test_stops_early(student):
    """Training stops after a round that labels nothing."""
    X, y, unlabelled = np.array([[0.0], [10.0]]), np.array([0, 1]), np.array([[1.0], [5.0]])
    few, many = [], []
    for fitted, max_rounds in ((few, 4), (many, 8)):
        fit = nearest_label_learner(1, 2, fitted)
        expect(student.self_train(fit, X, y, unlabelled, 0.9, max_rounds), {0: 0})
    assert len(many) == len(few), (
        f"You called fit {len(few)} times with max_rounds 4, and {len(many)} times with 8. The "
        "second round labels nothing, so stop there."
    )


@exercise("self_train", points=0.5)
def test_training_rows(student):
    """Each model is fitted to X and the rows labelled so far, each of them once."""
    X, y = np.array([[0], [10]]), np.array([0, 1])
    unlabelled, fitted = np.array([[1.5], [0.5], [6.0], [2.5]]), []
    student.self_train(nearest_label_learner(1, 2, fitted), X, y, unlabelled, 0.9, 3)
    seen = list(dict.fromkeys(tuple(np.sort(rows[:, 0]).tolist()) for rows in fitted))
    assert len(seen) >= 3, (
        f"Three rounds should fit three different sets of rows, but you fitted {len(seen)}. Add "
        "the newly labelled rows to the training rows, and fit again in every round."
    )
    for number, rows in enumerate(([0, 10], [0, 0.5, 10], [0, 0.5, 1.5, 10])):
        assert len(seen[number]) == len(rows) and np.allclose(seen[number], rows), (
            f"In round {number + 1} you fitted the rows with the values {list(seen[number])}, but "
            f"should fit {rows}: those of X, and each row labelled so far, once and unchanged."
        )
