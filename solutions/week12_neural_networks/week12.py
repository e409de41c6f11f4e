from collections.abc import Callable

import numpy as np


def logic_gate(name: str, n_inputs: int) -> list[tuple[np.ndarray, np.ndarray]]:
    if name == "xor":
        or_and = (np.ones((2, 2)), np.array([-1.0, -2.0]))
        return [or_and, (np.array([[1.0], [-1.0]]), np.array([-1.0]))]
    needed = n_inputs if name == "and" else 1
    return [(np.ones((n_inputs, 1)), np.array([-needed]))]


def numerical_gradient(f: Callable[[np.ndarray], float], at: np.ndarray, step: float) -> np.ndarray:
    gradient = np.zeros(at.shape)
    for position in np.ndindex(at.shape):
        nudge = np.zeros(at.shape)
        nudge[position] = step
        gradient[position] = (f(at + nudge) - f(at - nudge)) / (2 * step)
    return gradient


class Network:
    def __init__(
        self, weights: list[np.ndarray], biases: list[np.ndarray], tasks: list[str]
    ) -> None:
        self.weights = [np.array(W, dtype=float) for W in weights]
        self.biases = [np.array(b, dtype=float) for b in biases]
        self.tasks = list(tasks)

    def forward(self, X: np.ndarray) -> list[np.ndarray]:
        outputs = [np.asarray(X)]
        for layer, W in enumerate(self.weights):
            scores = outputs[-1] @ W + self.biases[layer]
            outputs.append(scores if layer == len(self.weights) - 1 else np.tanh(scores))
        return outputs

    def predict(self, X: np.ndarray) -> np.ndarray:
        scores = self.forward(X)[-1]
        return np.where(np.array(self.tasks) == "label", scores >= 0, scores)

    def loss(self, X: np.ndarray, Y: np.ndarray) -> float:
        scores = self.forward(X)[-1]
        log_loss = np.logaddexp(0, scores) - Y * scores
        losses = np.where(np.array(self.tasks) == "label", log_loss, (scores - Y) ** 2 / 2)
        return float(losses[~np.isnan(Y)].sum() / len(X))

    def gradients(self, X: np.ndarray, Y: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        *inputs, scores = self.forward(X)
        sigmoid = np.exp(-np.logaddexp(0, -scores))
        errors = np.where(np.array(self.tasks) == "label", sigmoid, scores) - Y
        delta = np.where(np.isnan(Y), 0, errors) / len(X)
        weight_gradients, bias_gradients = [], []
        for layer in reversed(range(len(inputs))):
            weight_gradients.append(inputs[layer].T @ delta)
            bias_gradients.append(delta.sum(axis=0))
            delta = (delta @ self.weights[layer].T) * (1 - inputs[layer] ** 2)
        return weight_gradients[::-1], bias_gradients[::-1]

    def train(
        self,
        X: np.ndarray,
        Y: np.ndarray,
        learning_rate: float,
        epochs: int,
        batch_size: int,
        rng: np.random.Generator,
    ) -> list[float]:
        losses = []
        for _ in range(epochs):
            order = rng.permutation(len(X))
            for start in range(0, len(X), batch_size):
                batch = order[start : start + batch_size]
                weight_gradients, bias_gradients = self.gradients(X[batch], Y[batch])
                for layer in range(len(self.weights)):
                    self.weights[layer] -= learning_rate * weight_gradients[layer]
                    self.biases[layer] -= learning_rate * bias_gradients[layer]
            losses.append(self.loss(X, Y))
        return losses
