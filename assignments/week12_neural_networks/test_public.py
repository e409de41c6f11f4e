import numpy as np

from autograder import as_array, as_list, exercise, expect

WEIGHTS = [np.array([[0.5, -1.0]]), np.array([[2.0, 1.0], [0.5, -1.0]])]
BIASES = [np.array([0.0, 0.5]), np.array([1.0, -0.5])]
TASKS = ["label", "number"]
X = np.array([[1.0], [-2.0]])
Y = np.array([[0.0, 2.0], [1.0, -1.0]])
PARTLY_KNOWN = np.array([[np.nan, 2.0], [1.0, np.nan]])


def gate_output(layers, bits):
    signal = np.array(bits)
    for layer in as_list(layers, what="your list of layers"):
        W, b = as_list(layer, 2, what="a layer's (W, b) pair")
        W = as_array(W, (len(signal), None), what="W")
        signal = 1 * (signal @ W + as_array(b, (W.shape[1],), what="b") >= -1e-9)
    return signal


@exercise("logic_gate")
def test_truth_tables(student):
    """Some rows of each gate's truth table."""
    for name, table in (
        ("and", {(0, 0, 0): 0, (1, 0, 1): 0, (1, 1, 1): 1}),
        ("or", {(0, 0, 0): 0, (0, 1, 0): 1, (1, 1, 1): 1}),
        ("xor", {(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 0}),
    ):
        layers = student.logic_gate(name, 2 if name == "xor" else 3)
        for bits, wanted in table.items():
            output = as_array(gate_output(layers, bits), (1,), "the last layer's output", int)
            expect(output[0], wanted, what=f"your gate's output on {bits}")


def cube_of_sum(v):
    """np.sum(v) ** 3"""
    return float(np.sum(v) ** 3)


@exercise("numerical_gradient")
def test_central_differences(compare):
    """A vector of floats, and a matrix of integers."""
    compare(cube_of_sum, np.array([1.0, 2.0]), 0.5)
    compare(cube_of_sum, np.array([[1, 2], [3, -1]]), 0.25)


@exercise("Network.forward")
def test_forward(student):
    """Two rows through one hidden layer."""
    hidden = [[0.462117, -0.462117], [-0.761594, 0.986614]]
    scores = [[1.693176, 0.424234], [-0.029881, -2.248208]]
    expect(student.Network(WEIGHTS, BIASES, TASKS).forward(X), [X, hidden, scores])


@exercise("Network.predict")
def test_predict(student):
    """Two labels and a number."""
    net = student.Network([[[1.0, 0.5, 2.0]]], [[0.0, -1.0, 0.5]], ["label", "label", "number"])
    expected = [[1.0, 1.0, 8.5], [1.0, 0.0, 1.0], [1.0, 0.0, 0.5], [0.0, 0.0, -1.5]]
    expect(net.predict(np.array([[4.0], [0.25], [0.0], [-1.0]])), expected)


@exercise("Network.loss")
def test_loss(student):
    """A label and a number, with all targets known and then with two unknown."""
    net = student.Network(WEIGHTS, BIASES, TASKS)
    expect(net.loss(X, Y), 2.295375)
    expect(net.loss(X, PARTLY_KNOWN), 0.974859)


@exercise("Network.loss")
def test_large_score(student):
    """A confident wrong answer."""
    net = student.Network([[[900.0]]], [[0.0]], ["label"])
    expect(net.loss(np.array([[1.0]]), np.array([[0.0]])), 900.0)


@exercise("Network.gradients")
def test_gradients(student):
    """Two rows through one hidden layer."""
    for_weights = [[[0.995102, 0.75925]], [[0.388405, 0.11122], [-0.4455, -0.251656]]]
    for_biases = [[-0.430594, 0.798918], [0.168586, -1.411987]]
    expect(student.Network(WEIGHTS, BIASES, TASKS).gradients(X, Y), (for_weights, for_biases))


@exercise("Network.gradients")
def test_unknown_target(student):
    """An unknown target sends back no error."""
    net = student.Network([[[1.0, 2.0]]], [[0.0, 0.0]], ["number", "number"])
    result = net.gradients(np.array([[2.0]]), np.array([[np.nan, 1.0]]))
    expect(result, ([[[0.0, 6.0]]], [[0.0, 3.0]]))


@exercise("Network.train")
def test_equal_rows(student, rng):
    """Three equal rows in batches of two make two steps an epoch."""
    net = student.Network([[[0.0]]], [[0.0]], ["number"])
    expect(net.train(np.ones((3, 1)), np.full((3, 1), 4.0), 0.25, 2, 2, rng), [0.5, 0.03125])
    expect(net.weights, [[[1.875]]], what="self.weights")
    expect(net.biases, [[1.875]], what="self.biases")


@exercise("Network.train")
def test_orders(student, rng):
    """Two rows and two epochs can be taken in four orders."""
    endings = set()
    for _ in range(60):
        net = student.Network([[[0.0]]], [[0.0]], ["number"])
        net.train(np.zeros((2, 1)), np.array([[0.0], [16.0]]), 0.5, 2, 1, rng)
        endings.add(round(as_array(net.biases, (1, 1), what="self.biases").item(), 2))
    assert endings == {5, 6, 9, 10}, (
        f"Over 60 runs the bias ended at {sorted(endings)}; the four orders give 5, 6, 9 and 10. "
        "Shuffle in every epoch, use each row once, and move the biases with the weights."
    )
