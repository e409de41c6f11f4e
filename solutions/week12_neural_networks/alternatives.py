import math

import numpy as np

from autograder import alternative


@alternative("logic_gate")
def gate_in_lists(name, n_inputs):
    if name == "xor":
        return [[[[1, -1], [-1, 1]], [-0.5, -0.5]], [[[1], [1]], [-0.5]]]
    column = []
    for _ in range(n_inputs):
        column.append([1 / n_inputs])
    return [[column, [-1 if name == "and" else -0.01]]]


@alternative("logic_gate")
def gate_with_large_weights(name, n_inputs):
    if name == "xor":
        or_nand = (np.float32([[20, -20, 0], [20, -20, 0]]), np.float32([-10, 30, 5]))
        return (or_nand, (np.float32([[20], [20], [0]]), np.float32([-30])))
    bias = 10 - 20 * n_inputs if name == "and" else -10
    return ((np.full((n_inputs, 1), 20), (bias,)),)


@alternative("numerical_gradient")
def nudged_in_place(f, at, step):
    point = at.astype(float)
    slopes = []
    for i in range(point.size):
        kept = point.flat[i]
        point.flat[i] = kept - step
        below = f(point)
        point.flat[i] = kept + step
        slopes.append((f(point) - below) / 2 / step)
        point.flat[i] = kept
    return np.reshape(slopes, at.shape).tolist()


@alternative("numerical_gradient")
def nudged_in_float32(f, at, step):
    point = at.astype(np.float32)
    nudges = step * np.eye(at.size, dtype=np.float32).reshape(-1, *at.shape)
    return np.float32([f(point + e) - f(point - e) for e in nudges]).reshape(at.shape) / (2 * step)


@alternative("Network.forward")
def forward_in_loops(self, X):
    outputs = [np.array(X, dtype=float)]
    for layer, W in enumerate(self.weights):
        result = np.zeros((len(X), W.shape[1]))
        for i, row in enumerate(outputs[-1]):
            for j in range(W.shape[1]):
                score = self.biases[layer][j] + sum(row[k] * W[k, j] for k in range(len(row)))
                result[i, j] = math.tanh(score) if layer + 1 < len(self.weights) else score
        outputs.append(result)
    return outputs


@alternative("Network.forward")
def forward_in_float32(self, X):
    outputs = [X.astype(np.float32)]
    for W, b in zip(self.weights[:-1], self.biases[:-1], strict=True):
        outputs.append(np.tanh(outputs[-1] @ W + b).astype(np.float32))
    return (*outputs, (outputs[-1] @ self.weights[-1] + self.biases[-1]).astype(np.float32))


@alternative("Network.predict")
def predict_in_loops(self, X):
    rows = []
    for scores in self.forward(X)[-1]:
        pairs = zip(scores, self.tasks, strict=True)
        rows.append([int(z >= 0) if task == "label" else z for z, task in pairs])
    return rows


@alternative("Network.predict")
def predict_from_probabilities(self, X):
    result = self.forward(X)[-1].astype(np.float32)
    columns = [k for k, task in enumerate(self.tasks) if task == "label"]
    result[:, columns] = 1 / (1 + np.exp(-result[:, columns])) >= 0.5
    return result


@alternative("Network.loss")
def loss_in_loops(self, X, Y):
    total = 0.0
    for scores, targets in zip(self.forward(X)[-1], Y, strict=True):
        for z, y, task in zip(scores, targets, self.tasks, strict=True):
            if math.isnan(y):
                continue
            if task == "label":
                total += max(z, 0) - y * z + math.log1p(math.exp(-abs(z)))
            else:
                total += 0.5 * (y - z) ** 2
    return total / len(X)


@alternative("Network.loss")
def loss_by_task(self, X, Y):
    scores = self.forward(X)[-1].astype(np.float32)
    total = np.float32(0)
    for z, y, task in zip(scores.T, Y.T.astype(np.float32), self.tasks, strict=True):
        losses = np.logaddexp(0, (1 - 2 * y) * z) if task == "label" else np.square(z - y) / 2
        total += np.nansum(losses)
    return total / len(X)


@alternative("Network.gradients")
def gradients_in_loops(self, X, Y):
    outputs = self.forward(X)
    for_weights = [np.zeros_like(W) for W in self.weights]
    for_biases = [np.zeros_like(b) for b in self.biases]
    for i in range(len(X)):
        delta = []
        for z, y, task in zip(outputs[-1][i], Y[i], self.tasks, strict=True):
            guess = (1 + math.tanh(z / 2)) / 2 if task == "label" else z
            delta.append(0.0 if math.isnan(y) else (guess - y) / len(X))
        for layer in range(len(self.weights) - 1, -1, -1):
            earlier = [0.0] * len(self.weights[layer])
            for j, error in enumerate(delta):
                for_biases[layer][j] += error
                for k, a in enumerate(outputs[layer][i]):
                    for_weights[layer][k, j] += a * error
                    earlier[k] += self.weights[layer][k, j] * error * (1 - a * a)
            delta = earlier
    return [for_weights, for_biases]


@alternative("Network.gradients")
def gradients_averaged_last(self, X, Y):
    outputs = list(self.forward(X))
    guesses = outputs.pop().astype(np.float32)
    labels = np.array(self.tasks) == "label"
    guesses[:, labels] = 1 / (1 + np.exp(-guesses[:, labels]))
    deltas = [np.nan_to_num(guesses - Y)]
    for W, a in zip(self.weights[:0:-1], outputs[:0:-1], strict=True):
        deltas.insert(0, np.einsum("nj,kj->nk", deltas[0], W) * (1 - a) * (1 + a))
    return (
        tuple(np.float32(a.T @ d / len(X)) for a, d in zip(outputs, deltas, strict=True)),
        tuple(np.float32(d.mean(axis=0)) for d in deltas),
    )


@alternative("Network.train")
def train_in_loops(self, X, Y, learning_rate, epochs, batch_size, rng):
    losses = []
    for _ in range(epochs):
        waiting = list(range(len(X)))
        while waiting:
            batch = []
            while waiting and len(batch) < batch_size:
                batch.append(waiting.pop(rng.integers(len(waiting))))
            for_weights, for_biases = self.gradients(X[batch], Y[batch])
            pairs = zip([*self.weights, *self.biases], [*for_weights, *for_biases], strict=True)
            for values, slopes in pairs:
                for position in np.ndindex(values.shape):
                    values[position] -= learning_rate * slopes[position]
        losses.append(self.loss(X, Y))
    return tuple(losses)


@alternative("Network.train")
def train_on_shuffled_copies(self, X, Y, learning_rate, epochs, batch_size, rng):
    own = np.random.default_rng(rng.integers(2**32))
    losses = np.zeros(epochs, dtype=np.float32)
    for epoch in range(epochs):
        order = np.argsort(own.random(len(X)))
        X, Y = X[order], Y[order]
        cuts = range(batch_size, len(X), batch_size)
        for rows, targets in zip(np.split(X, cuts), np.split(Y, cuts), strict=True):
            dW, db = self.gradients(rows, targets)
            self.weights = [W - learning_rate * g for W, g in zip(self.weights, dW, strict=True)]
            self.biases = [b - learning_rate * g for b, g in zip(self.biases, db, strict=True)]
        losses[epoch] = self.loss(X, Y)
    return losses
