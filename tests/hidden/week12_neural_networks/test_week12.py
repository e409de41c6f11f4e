from itertools import pairwise, permutations, product

import numpy as np

from autograder import (
    Sketch,
    as_array,
    as_list,
    as_number,
    datasets,
    exercise,
    expect,
    expect_gradient,
    picture,
)
from autograder.properties import advice, cause, expect_repeatable

MIXED = ["number", "label", "label"]
GATES = {"and": all, "or": any, "xor": lambda bits: sum(bits) == 1}


def gate_layers(answer, name, n_inputs):
    depth = 2 if name == "xor" else 1
    pairs = as_list(answer.logic_gate(name, n_inputs), depth, what="your list of layers")
    layers, width = [], n_inputs
    for index, pair in enumerate(pairs):
        W, b = as_list(pair, 2, what=f"the (W, b) pair of layer {index}")
        W = as_array(W, (width, 1 if index == depth - 1 else None), what=f"W of layer {index}")
        width = W.shape[1]
        layers.append((W, as_array(b, (width,), what=f"b of layer {index}")))
    return layers


def fire(layers, X):
    for W, b in layers:
        X = (X @ W + b >= -1e-9).astype(int)
    return X[:, 0]


def gate_fault(name, counts, outputs):
    """`counts` is how many inputs are on in each row."""
    gate, least = name.upper(), min(counts[outputs == 1], default=0)
    return cause(
        (not outputs.any(), f"Your {gate} never fires: its last score is always below 0."),
        (outputs.all(), f"Your {gate} always fires: its last score is never below 0."),
        (
            (outputs == (counts >= least)).all(),
            f"Your {gate} fires whenever {least} or more of its {counts.max()} inputs are on.",
        ),
        ((outputs == (counts != 1)).all(), f"Your {gate} gives the opposite of XOR."),
    )


def check_gate(student, name, n_inputs):
    rows = list(product((0, 1), repeat=n_inputs))
    outputs = fire(gate_layers(student, name, n_inputs), np.array(rows))
    for row, output in zip(rows, outputs, strict=True):
        assert output == GATES[name](row), (
            f"On the inputs {list(row)} your {name.upper()} outputs {output}, and should output "
            f"{1 - output}. Work out each unit's score by hand: the bias is added, and a score "
            "of 0 or more outputs 1." + gate_fault(name, np.sum(rows, axis=1), outputs)
        )


@exercise("logic_gate", points=0.5)
def test_and(student):
    """AND of two to eight inputs."""
    for n_inputs in range(2, 9):
        check_gate(student, "and", n_inputs)


@exercise("logic_gate", points=0.5)
def test_or(student):
    """OR of two to eight inputs."""
    for n_inputs in range(2, 9):
        check_gate(student, "or", n_inputs)


@exercise("logic_gate", points=1)
def test_xor(student):
    """XOR from two layers."""
    check_gate(student, "xor", 2)


@picture("logic_gate", "The output of XOR: a row for each first input, a column for each second")
def xor_outputs(answer, rng):
    # Right networks differ between the corners, so shaded regions would set them apart.
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    return Sketch().cells(fire(gate_layers(answer, "xor", 2), corners).reshape(2, 2))


def cubed_sum(v):
    """v.sum() ** 3 / 10 + v.flat[0]"""
    v = as_array(v, what="the array that you passed to f")
    return float(v.sum() ** 3 / 10 + v.flat[0])


def weighted_cubes(shape):
    def f(v):
        """The sum of the cubes of the entries, weighted 1, 2, 3, ... row by row."""
        v = as_array(v, shape, what="the array that you passed to f")
        return float(v.ravel() ** 3 @ np.arange(1, v.size + 1))

    return f


@exercise("numerical_gradient", points=1)
def test_vectors(compare, rng):
    """Central differences at a vector, with large and small steps."""
    close = compare.within(rtol=1e-3, atol=1e-3)
    for d, step in ((1, 0.5), (2, 0.5), (4, 0.01)):
        at = datasets.numbers(rng, d, low=0.5, high=2)
        close(cubed_sum, at, step)
        close(weighted_cubes((d,)), at, step)
    close(cubed_sum, np.array([0.0, -1.5, 0.5]), 0.5)
    close(weighted_cubes((1,)), np.array([300.0]), 100.0)
    compare.within(rtol=1e-3, atol=0)(weighted_cubes((2,)), np.zeros(2), 1e-6)


@exercise("numerical_gradient", points=0.5)
def test_matrices(compare, rng):
    """The gradient at a matrix has the shape of that matrix."""
    for shape in ((1, 2), (2, 2), (3, 2), (1, 12)):
        at = datasets.nonzero_numbers(rng, *shape)
        compare.within(rtol=1e-3, atol=1e-3)(weighted_cubes(shape), at, 0.25)


@exercise("numerical_gradient", points=0.5)
def test_integer_point(compare, rng):
    """A point given as integers."""
    for d in (1, 3):
        compare.within(rtol=1e-3, atol=1e-3)(weighted_cubes((d,)), rng.integers(1, 5, d), 0.25)
    compare.within(rtol=1e-3, atol=1e-3)(weighted_cubes((2, 1)), np.array([[0], [-2]]), 0.25)
    compare.within(rtol=1e-3, atol=1e-3)(cubed_sum, np.array([1, 2]), 1)


def parameters(rng, sizes, tasks):
    """Arguments for Network, small enough that tanh is rarely flat."""
    weights = [datasets.nonzero_numbers(rng, *pair, low=0.2, high=0.9) for pair in pairwise(sizes)]
    biases = [datasets.nonzero_numbers(rng, units, low=0.2, high=0.6) for units in sizes[1:]]
    return weights, biases, tasks


def inputs(rng, n, d):
    return datasets.nonzero_numbers(rng, n, d, low=0.2, high=1.5)


def problem(rng, n, sizes, tasks):
    shape = (n, len(tasks))
    labels, numbers = rng.integers(2, size=shape), datasets.nonzero_numbers(rng, *shape, low=1.5)
    Y = np.where(np.array(tasks) == "label", labels, numbers)
    return parameters(rng, sizes, tasks), inputs(rng, n, sizes[0]), Y


def with_unknowns(rng, n, sizes, tasks):
    """The first row has no known target, and the others lack one each."""
    arguments, X, Y = problem(rng, n, sizes, tasks)
    Y[0] = np.nan
    Y[np.arange(n), np.arange(n) % len(tasks)] = np.nan
    return arguments, X, Y


def never_known(rng):
    """No row has a target for the first task, and then none has any target."""
    arguments, X, Y = problem(rng, 2, [1, 2], ["label", "number"])
    return (arguments, X, Y * [np.nan, 1]), (arguments, X, Y * np.nan)


def scores_of(weights, biases, X):
    for W, b in zip(weights[:-1], biases[:-1], strict=True):
        X = np.tanh(X @ W + b)
    return X @ weights[-1] + biases[-1]


def loss_of(weights, biases, tasks, X, Y):
    z = scores_of(weights, biases, X)
    losses = np.where(np.array(tasks) == "label", np.logaddexp(0, z) - Y * z, (z - Y) ** 2 / 2)
    return losses[~np.isnan(Y)].sum() / len(X)


def check_method(student, reference, name, arguments, *data):
    expected = getattr(reference.Network(*arguments), name)(*data)
    expect(getattr(student.Network(*arguments), name)(*data), expected)


# Hidden scores reach 900, and the last layer's 1000.
STEEP = [np.array([[300.0]]), np.array([[1000.0, -0.5]])], [np.zeros(1), np.zeros(2)]
STEEP_ROWS = np.array([[3], [0], [-3]])


@exercise("Network.forward", points=1)
def test_one_hidden_layer(student, reference, rng):
    """A network with one hidden layer, on small and large scores."""
    for n, sizes, tasks in ((1, [1, 1, 1], ["label"]), (2, [2, 2, 1], ["number"])):
        arguments = parameters(rng, sizes, tasks)
        check_method(student, reference, "forward", arguments, inputs(rng, n, sizes[0]))
    check_method(student, reference, "forward", (*STEEP, ["label", "number"]), STEEP_ROWS)


@exercise("Network.forward", points=1)
def test_any_depth(student, reference, rng):
    """Networks with no hidden layer, and with several."""
    for n, sizes in ((1, [1, 3]), (3, [3, 3, 3, 3]), (6, [4, 5, 2, 4, 3]), (1, [1] * 12 + [3])):
        arguments = parameters(rng, sizes, MIXED)
        check_method(student, reference, "forward", arguments, inputs(rng, n, sizes[0]))


@exercise("Network.forward", points=0.5)
def test_called_twice(student, reference, rng):
    """One network runs on integer rows, then on other rows."""
    arguments = parameters(rng, [2, 3, 1], ["number"])
    net, right = student.Network(*arguments), reference.Network(*arguments)
    for X in (rng.integers(1, 4, (1, 2)), inputs(rng, 3, 2)):
        expected = right.forward(X)
        expect(net.forward(X), expected)


def clear_rows(rng, n, arguments):
    """Up to n rows with no score so near 0 that rounding could decide a label."""
    weights, biases, _ = arguments
    X = inputs(rng, 10 * n, len(weights[0]))
    return X[np.abs(scores_of(weights, biases, X)).min(axis=1) > 1e-3][:n]


@exercise("Network.predict", points=1)
def test_many_labels(student, reference, rng):
    """A row may have all of the labels, some or none, and a score of 0 predicts 1."""
    arguments = ([np.array([[1.0, 0.5]])], [np.array([0.0, -1.0])], ["label", "label"])
    X = np.array([[4.0], [0.25], [0.0], [-0.001], [-1.0], [900.0], [-900.0]])
    check_method(student, reference, "predict", arguments, X)
    arguments = parameters(rng, [2, 4, 3], ["label"] * 3)
    check_method(student, reference, "predict", arguments, clear_rows(rng, 12, arguments))


@exercise("Network.predict", points=1)
def test_labels_beside_numbers(student, reference, rng):
    """Number tasks keep their scores, in whichever columns they are."""
    for tasks in (["number", "label"], ["label", "number"]):
        check_method(student, reference, "predict", (*STEEP, tasks), STEEP_ROWS)
    for n, tasks in ((1, ["number"]), (2, ["label", "number"]), (8, [*MIXED, "number"])):
        arguments = parameters(rng, [2, 3, len(tasks)], tasks)
        check_method(student, reference, "predict", arguments, clear_rows(rng, n, arguments))


@exercise("Network.loss", points=1)
def test_one_kind_of_task(student, reference, rng):
    """Labels alone, and numbers alone."""
    for task in ("label", "number"):
        check_method(student, reference, "loss", *problem(rng, 1, [1, 1], [task]))
        arguments, X, Y = problem(rng, 4, [2, 3, 2], [task, task])
        check_method(student, reference, "loss", arguments, X, Y.astype(int))


@exercise("Network.loss", points=1)
def test_mixed_tasks(student, reference, rng):
    """Labels and numbers together."""
    check_method(student, reference, "loss", *problem(rng, 1, [1, 2], ["label", "number"]))
    check_method(student, reference, "loss", *problem(rng, 12, [2, 4, 3, 3], MIXED))
    # The tasks decide the loss, even where numbers look like labels.
    arguments, X, _ = problem(rng, 2, [1, 2], ["number", "label"])
    check_method(student, reference, "loss", arguments, X, np.array([[0, 1], [1, 0]]))


@exercise("Network.loss", points=0.5)
def test_unknown_targets(student, reference, rng):
    """An unknown target adds nothing, and n stays the same."""
    for n, sizes, tasks in ((2, [1, 2], ["label", "number"]), (6, [2, 3, 3], MIXED)):
        check_method(student, reference, "loss", *with_unknowns(rng, n, sizes, tasks))
    for case in never_known(rng):
        check_method(student, reference, "loss", *case)


def confident_problem(rng):
    """Scores near 1000 of both signs, each with a right target and a wrong one."""
    weight = float(rng.integers(800, 1000))
    arguments = ([np.array([[weight]])], [np.array([0.0])], ["label"])
    return arguments, np.array([[1.0], [1.0], [-1.0], [-1.0]]), np.array([[0], [1], [1], [0]])


@exercise("Network.loss", points=0.5)
def test_large_scores(student, reference, rng):
    """Scores near 1000 neither overflow nor are clipped."""
    check_method(student, reference, "loss", *confident_problem(rng))
    Y = np.array([[-3.0, 0.0], [0.0, np.nan], [np.nan, 1.0]])
    check_method(student, reference, "loss", (*STEEP, ["number", "label"]), STEEP_ROWS, Y)


def arrays_like(value, models, what):
    items = as_list(value, len(models), what=what)
    return [as_array(item, models[i].shape, what=f"{what}[{i}]") for i, item in enumerate(items)]


def check_gradients(student, arguments, X, Y):
    weights, biases, tasks = arguments
    net = student.Network(*arguments)
    pair = as_list(net.gradients(X, Y), 2, what="your (weight_gradients, bias_gradients)")
    for_weights = arrays_like(pair[0], weights, "weight_gradients")
    for_biases = arrays_like(pair[1], biases, "bias_gradients")
    # From the last layer back, so that the failure named is where the error first appears.
    for i in reversed(range(len(weights))):

        def loss_at_weights(W, i=i):
            return loss_of([*weights[:i], W, *weights[i + 1 :]], biases, tasks, X, Y)

        def loss_at_biases(b, i=i):
            return loss_of(weights, [*biases[:i], b, *biases[i + 1 :]], tasks, X, Y)

        expect_gradient(loss_at_weights, weights[i], for_weights[i], f"weights[{i}]")
        expect_gradient(loss_at_biases, biases[i], for_biases[i], f"biases[{i}]")
    with advice("`gradients` must leave the network as it was: only `train` changes it."):
        expect(net.weights, weights, what="self.weights")
        expect(net.biases, biases, what="self.biases")


@exercise("Network.gradients", points=1)
def test_last_layer(student, rng):
    """With no hidden layer, the gradients match the slope of the loss."""
    check_gradients(student, *problem(rng, 1, [1, 1], ["number"]))
    check_gradients(student, *problem(rng, 2, [1, 1], ["label"]))
    check_gradients(student, *problem(rng, 12, [2, 3], MIXED))
    arguments = parameters(rng, [1, 2], ["number", "label"])
    check_gradients(student, arguments, np.array([[0], [2]]), np.array([[0, 1], [1, 0]]))


@exercise("Network.gradients", points=1.5)
def test_through_a_hidden_layer(student, rng):
    """The error passes back through one hidden layer."""
    check_gradients(student, *problem(rng, 1, [1, 1, 1], ["number"]))
    arguments, X, Y = problem(rng, 3, [2, 2, 2], ["label", "label"])
    check_gradients(student, arguments, rng.integers(1, 3, X.shape), Y.astype(int))


@exercise("Network.gradients", points=1)
def test_through_several_layers(student, rng):
    """The error passes back through several hidden layers."""
    check_gradients(student, *problem(rng, 1, [1, 1, 1, 1], ["number"]))
    check_gradients(student, *problem(rng, 5, [2, 3, 3, 2, 3], MIXED))


@exercise("Network.gradients", points=1)
def test_awkward_targets(student, rng):
    """Unknown targets send back no error, and large scores do not overflow."""
    check_gradients(student, *with_unknowns(rng, 2, [1, 2], ["label", "number"]))
    check_gradients(student, *with_unknowns(rng, 5, [2, 2, 3], MIXED))
    check_gradients(student, *confident_problem(rng))
    for case in never_known(rng):
        check_gradients(student, *case)
    arguments = [np.array([[900.0]])], [np.zeros(1)], ["number"]
    check_gradients(student, arguments, np.array([[1.0]]), np.array([[-50.0]]))


LINE = ([np.array([[0.5]])], [np.array([1.0])], ["number"])


def check_training(student, reference, arguments, X, Y, epochs, batch_size, rng):
    """Only for rows whose order makes no difference."""
    net, right = student.Network(*arguments), reference.Network(*arguments)
    right.train(X, Y, 0.2, epochs, batch_size, rng)
    net.train(X, Y, 0.2, epochs, batch_size, rng)
    with advice("This is after training, in which each batch takes one step down its gradient."):
        expect(net.weights, right.weights, what="self.weights")
        expect(net.biases, right.biases, what="self.biases")


@exercise("Network.train", points=1)
def test_one_batch(student, reference, rng):
    """When one batch holds every row, each epoch is one step down the gradient."""
    for n, sizes, tasks, epochs, batch_size in (
        (1, [1, 1], ["number"], 1, 1),
        (2, [1, 1], ["number"], 0, 2),
        (5, [2, 3, 2, 3], MIXED, 4, 5),
        (3, [2, 2, 1], ["label"], 2, 8),
        (1, [1] * 13, ["number"], 1, 1),
    ):
        check_training(student, reference, *problem(rng, n, sizes, tasks), epochs, batch_size, rng)
    check_training(student, reference, *with_unknowns(rng, 3, [1, 3], MIXED), 2, 3, rng)
    check_training(
        student, reference, LINE, np.array([[0], [2]]), np.array([[900], [1]]), 2, 2, rng
    )


def line_after(batches, X, Y, rate):
    """The weight and bias of LINE after a step on each batch."""
    w, b = LINE[0][0].item(), LINE[1][0].item()
    x, y = X[:, 0].tolist(), Y[:, 0].tolist()
    for batch in batches:
        errors = {i: (w * x[i] + b - y[i]) / len(batch) for i in batch}
        w -= rate * sum(error * x[i] for i, error in errors.items())
        b -= rate * sum(errors.values())
    return w, b


def cut(order, size):
    return tuple(frozenset(order[start : start + size]) for start in range(0, len(order), size))


def wrong_epoch(end, X, Y, size):
    n, orders = len(X), list(permutations(range(len(X))))

    def fits(schedules, targets=(Y,)):
        ends = (line_after(one, X, Y, 0.1) for one in schedules for Y in targets)
        return any(np.allclose(one, end, atol=1e-4) for one in ends)

    return cause(
        (
            fits([[range(n)] * -(-n // size), [range(n)]]),
            "Your steps use the gradient of all the rows. Each should use its own batch's.",
        ),
        (
            fits(cut(order, size)[:1] for order in orders)
            or fits(cut(order, size)[-1:] for order in orders),
            "You take one step in an epoch, on one batch. Take a step for every batch.",
        ),
        (
            n < 5 and fits({cut(order, size) for order in orders}, [Y[list(o)] for o in orders]),
            "Your rows lose their targets. Shuffle row numbers, and use them for both X and Y.",
        ),
    )


def batches_used(student, schedules, X, Y, epochs, batch_size, rng):
    """Which of the schedules, each a list of batches, the student's training followed."""
    net = student.Network(*LINE)
    net.train(X, Y, 0.1, epochs, batch_size, rng)
    w = as_array(net.weights, (1, 1, 1), what="self.weights").item()
    b = as_array(net.biases, (1, 1), what="self.biases").item()
    gaps = [np.hypot(*np.subtract(line_after(one, X, Y, 0.1), (w, b))) for one in schedules]
    assert min(gaps) < 1e-4, (
        f"Training ended at weight {w:.4g} and bias {b:.4g}, and no order of the rows leads there. "
        f"Each epoch must use every row once, with its own target, in batches of {batch_size} and "
        "then what is left. After each batch, move both the weights and the biases."
        + wrong_epoch((w, b), X, Y, batch_size)
    )
    return int(np.argmin(gaps))


@exercise("Network.train", points=1)
def test_batches(student, reference, rng):
    """An epoch uses every row once, with a short last batch if rows are left over."""
    for n, size in ((3, 2), (4, 2), (3, 1), (4, 3), (5, 3)):
        X = np.arange(1.0, n + 1)[:, None] / 2
        Y = datasets.numbers(rng, n, 1, low=-4, high=-1)
        schedules = {cut(order, size) for order in permutations(range(n))}
        for _ in range(2):
            batches_used(student, schedules, X, Y, 1, size, rng)
    # Equal rows, so only the number of steps matters: twelve, the last on a single row.
    check_training(student, reference, LINE, np.full((23, 1), 0.5), np.full((23, 1), 9), 1, 2, rng)


@exercise("Network.train", points=1)
def test_shuffling(student, rng):
    """Every epoch has a new random order, drawn from rng."""
    X, Y = np.array([[1.0], [2.0]]), np.array([[4.0], [-3.0]])
    schedules = [first + second for first, second in product(permutations([(0,), (1,)]), repeat=2)]
    seen = set()
    # A right answer misses one of the four with probability 4 * 0.75 ** 60, about 1e-7.
    for _ in range(60):
        seen.add(batches_used(student, schedules, X, Y, 2, 1, rng))
        if len(seen) == 4:
            break
    assert len(seen) == 4, (
        f"Two rows and two epochs allow 4 orders, but 60 runs of yours used only {len(seen)}. "
        "Draw a new order from rng at the start of every epoch."
    )
    X, Y = np.array([[0.5], [1.0], [2.0]]), np.array([[9.0], [-7.0], [4.0]])
    for size in (1, 2):
        schedules = list({cut(order, size) for order in permutations(range(3))})
        seen = set()
        # A right answer misses one of six with probability 6 * (5 / 6) ** 100, under 1e-7.
        for _ in range(100):
            seen.add(batches_used(student, schedules, X, Y, 1, size, rng))
            if len(seen) == len(schedules):
                break
        assert len(seen) == len(schedules), (
            f"Three rows in batches of {size} allow {len(schedules)} different epochs, but 100 "
            f"runs of yours used only {len(seen)}. Shuffle all the rows, and then cut the batches."
        )
    arguments, X, Y = problem(rng, 8, [1, 1], ["number"])
    expect_repeatable(
        lambda own: as_array(student.Network(*arguments).train(X, Y, 0.1, 3, 1, own)), "run"
    )


@exercise("Network.train", points=1)
def test_losses(student, reference, rng):
    """The result is the loss on all rows after each epoch."""
    for n, epochs in ((1, 1), (1, 0), (4, 3)):
        arguments, X, Y = problem(rng, n, [1, 2, 1], ["number"])
        check_method(student, reference, "train", arguments, X, Y, 0.1, epochs, n, rng)
    # No epoch is skipped, whether the loss is already 0, hardly moves or rises.
    for target, rate, epochs in ((1.5, 0.1, 3), (4.0, 1e-9, 22), (4.0, 1.25, 12)):
        X, Y = np.array([[1.0]]), np.array([[target]])
        check_method(student, reference, "train", LINE, X, Y, rate, epochs, 1, rng)
    # The weights hardly move, so the order is of no account. No batch has the loss of all three.
    X, Y = np.array([[1.0], [2.0], [3.0]]), np.array([[0.0], [10.0], [40.0]])
    check_method(student, reference, "train", LINE, X, Y, 1e-9, 2, 2, rng)
    (weights, biases, tasks), X, Y = problem(rng, 7, [2, 3, 3], MIXED)
    net = student.Network(weights, biases, tasks)
    losses = as_list(net.train(X, Y, 0.1, 2, 3, rng), 2, what="your list of losses")
    weights = arrays_like(net.weights, weights, "self.weights")
    biases = arrays_like(net.biases, biases, "self.biases")
    with advice("After each epoch, take the loss of the network as it then is, on all the rows."):
        last = as_number(losses[-1], what="your last loss")
        expect(last, loss_of(weights, biases, tasks, X, Y), what="your last loss")


@picture("Network.train", "The curve fitted by 40 steps on all the rows")
def fitted_curve(answer, rng):
    x, y = datasets.wave(rng, 20)
    weights = [np.array([[3.0, 1.0, -2.0]]), np.array([[0.1], [-0.1], [0.1]])]
    biases = [np.array([0.5, -0.5, 1.0]), np.array([1.0])]
    net = answer.Network(weights, biases, ["number"])
    net.train(x[:, None], y[:, None], 0.4, 40, len(x), rng)
    weights = arrays_like(net.weights, weights, "self.weights")
    biases = arrays_like(net.biases, biases, "self.biases")
    grid = np.linspace(-1, 1, 40)[:, None]
    curve = np.hstack([grid, scores_of(weights, biases, grid)])
    return Sketch().points(np.column_stack([x, y])).line(curve)
