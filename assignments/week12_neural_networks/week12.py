"""Week 12: neural networks.

Arrays may hold integers or floats; results are never rounded to integers. Shapes matter: (n, 1)
is not (n,). Where you are asked to return an array, a list is fine too.
"""

from collections.abc import Callable

import numpy as np


def logic_gate(name: str, n_inputs: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Layers of threshold units that compute a logic gate. Any weights that work are right.

    name: "and" (1 when all inputs are 1), "or" (1 when at least one is) or "xor" (1 when exactly
        one is).
    n_inputs: from 2 to 8 for "and" and "or"; always 2 for "xor". Each input is 0 or 1.

    Returns a list of (W, b) pairs, one for each layer, starting at the inputs. W is
    (inputs to the layer, units) and b is (units,). Given x, unit j outputs 1 if its score
    x @ W[:, j] + b[j] is 0 or more, and otherwise 0. A score within 1e-9 of 0 counts as 0.
    "and" and "or" have one layer and "xor" has two. The last layer has one unit.

    >>> [(np.shape(W), np.shape(b)) for W, b in logic_gate("and", 3)]
    [((3, 1), (1,))]
    """
    raise NotImplementedError


def numerical_gradient(f: Callable[[np.ndarray], float], at: np.ndarray, step: float) -> np.ndarray:
    """The gradient of f by central differences, in the shape of `at`.

    f: takes an array of that shape and returns a number. Call it as often as you like.
    at: a vector or a matrix, of integers or floats.
    step: positive, and not always small.

    Each entry of the result is (f(up) - f(down)) / (2 * step), where `up` and `down` are `at`
    with that one entry raised and lowered by `step`.

    >>> numerical_gradient(lambda v: v[0] ** 3 + 5 * v[1], np.array([1, 2]), 0.5)
    array([3.25, 5.0])
    """
    raise NotImplementedError


class Network:
    """A fully connected network with tanh hidden layers and one output for each task.

    Its whole state is three attributes. Keep their names and meanings, and have methods pass
    results to each other as return values, not through further attributes: each method is
    tested on a new network. Only `train` changes the network.

    weights: a list of L float arrays, L >= 1. weights[i] is (inputs to layer i, its units).
    biases: a list of L float arrays. biases[i] is (units,).
    tasks: a list of K strings, one for each unit of the last layer, in any mixture and order:
        "label" for a target of 0 or 1, "number" for a real target.

    In every method X is (n, d), with n >= 1. Y is (n, K), with a column for each task, and holds
    nan wherever a target is unknown.
    """

    def __init__(
        self, weights: list[np.ndarray], biases: list[np.ndarray], tasks: list[str]
    ) -> None:
        """Written for you: leave it as it is."""
        self.weights = [np.array(W, dtype=float) for W in weights]
        self.biases = [np.array(b, dtype=float) for b in biases]
        self.tasks = list(tasks)

    def forward(self, X: np.ndarray) -> list[np.ndarray]:
        """A list of L + 1 arrays: X, then the (n, units) output of each layer in turn.

        A layer's scores are its input times its weights, plus its biases. A hidden layer outputs
        tanh of its scores. The last layer outputs its scores unchanged, whatever the tasks.
        A score in any layer may be as large as 1000 either way.

        >>> net = Network([[[0.5]], [[2.0]]], [[0.0], [1.0]], ["label"])
        >>> net.forward(np.array([[1.0]]))
        [array([[1.0]]), array([[0.4621]]), array([[1.924]])]
        """
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The (n, K) predictions, from the last layer's scores.

        A "label" column is 1 where its score is 0 or more, and otherwise 0, so a row may have
        any number of labels. A "number" column is the score itself.

        >>> net = Network([[[1.0, -1.0, 0.5]]], [[0.0, 0.0, 0.0]], ["label", "label", "number"])
        >>> net.predict(np.array([[3.0], [0.0]]))
        array([[1.0, 0.0, 1.5], [1.0, 1.0, 0.0]])
        """
        raise NotImplementedError

    def loss(self, X: np.ndarray, Y: np.ndarray) -> float:
        """The sum of the losses of all known targets, divided by the number of rows n.

        For a score z and a target y, the loss is
            "label":  log(1 + exp(z)) - y * z, the log loss of sigmoid(z), in natural logarithms;
            "number": (z - y) ** 2 / 2.
        An unknown target (nan) adds nothing. The rest of its row still counts, and n is unchanged.
        Scores may be as large as 1000 either way: the result must still be right, so neither
        overflow nor clip.

        >>> net = Network([[[0.0, 1.0]]], [[0.0, 0.0]], ["label", "number"])
        >>> net.loss(np.array([[1.0], [2.0]]), np.array([[1.0, 3.0], [np.nan, 2.0]]))
        1.3466
        """
        raise NotImplementedError

    def gradients(self, X: np.ndarray, Y: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """(weight_gradients, bias_gradients) of `loss(X, Y)`, by backpropagation.

        The two lists match self.weights and self.biases in order and in shapes. As in `loss`,
        targets may be unknown and scores may be as large as 1000 either way.

        >>> net = Network([[[0.5]], [[2.0]]], [[0.0], [1.0]], ["number"])
        >>> net.gradients(np.array([[1.0]]), np.array([[1.0]]))
        ([array([[1.454]]), array([[0.4271]])], [array([1.454]), array([0.9242])])
        """
        raise NotImplementedError

    def train(
        self,
        X: np.ndarray,
        Y: np.ndarray,
        learning_rate: float,
        epochs: int,
        batch_size: int,
        rng: np.random.Generator,
    ) -> list[float]:
        """Change self.weights and self.biases by stochastic gradient descent, from where they are.

        Each epoch puts the rows in a new random order, every order equally likely, and cuts that
        order into batches of `batch_size` rows. The last batch holds what is left, and is used
        however small it is. For each batch in turn, every weight and bias moves by
        -learning_rate times its entry in that batch's `gradients`.

        epochs: 0 or more.
        batch_size: 1 or more, and perhaps more than n.
        rng: the source of all randomness. Draw from it in any way you like.

        Returns one number for each epoch: the loss on all of X and Y at the end of that epoch.

        >>> net = Network([[[0.0]]], [[0.0]], ["number"])
        >>> net.train(np.array([[1.0]]), np.array([[4.0]]), 0.25, 2, 1, np.random.default_rng(0))
        [2.0, 0.5]
        >>> net.weights
        [array([[1.5]])]
        """
        raise NotImplementedError
