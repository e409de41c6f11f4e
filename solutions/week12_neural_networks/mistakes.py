import numpy as np

from autograder import mistake


def one_unit(n_inputs, bias):
    return [(np.ones((n_inputs, 1)), np.array([bias]))]


def two_layers(second_weight):
    hidden = (np.ones((2, 2)), np.array([-0.5, -1.5]))
    return [hidden, (np.array([[1.0], [second_weight]]), np.array([-0.5]))]


@mistake("logic_gate", "Your AND fires once two inputs are on. Its bias must depend on n_inputs.")
def and_of_two(name, n_inputs):
    if name == "xor":
        return two_layers(-1.0)
    return one_unit(n_inputs, -1.5 if name == "and" else -0.5)


@mistake("logic_gate", "Your OR always fires: a score of exactly 0 outputs 1. Look at its bias.")
def or_without_bias(name, n_inputs):
    if name == "xor":
        return two_layers(-1.0)
    return one_unit(n_inputs, 0.5 - n_inputs if name == "and" else 0.0)


@mistake("logic_gate", "The bias is added to the score, so a higher threshold is a lower bias.")
def threshold_as_bias(name, n_inputs):
    if name == "xor":
        return [(W, -b) for W, b in two_layers(-1.0)]
    return one_unit(n_inputs, n_inputs - 0.5 if name == "and" else 0.5)


@mistake("logic_gate", "Your XOR acts as OR. Something must turn it off when both inputs are on.")
def xor_never_inhibited(name, n_inputs):
    if name == "xor":
        return two_layers(1.0)
    return one_unit(n_inputs, 0.5 - n_inputs if name == "and" else -0.5)


def differences(f, at, up, down):
    result = np.zeros(at.shape)
    for position in np.ndindex(at.shape):
        above, below = at.copy(), at.copy()
        above[position] += up
        below[position] -= down
        result[position] = f(above) - f(below)
    return result


@mistake("numerical_gradient", "You step to one side only. A central difference steps both ways.")
def one_sided(f, at, step):
    return differences(f, at.astype(float), step, 0) / step


@mistake("numerical_gradient", "Your values are twice too large. How far apart are the two points?")
def divided_by_one_step(f, at, step):
    return differences(f, at.astype(float), step, step) / step


@mistake(
    "numerical_gradient",
    "A copy of an integer array holds integers, so your step is rounded. Work in floats.",
)
def integer_copy(f, at, step):
    return differences(f, at, step, step) / (2 * step)


@mistake(
    "numerical_gradient",
    "Only your first entry is right. Put each entry back before you move the next one.",
)
def entry_not_restored(f, at, step):
    at, gradient = at.astype(float), np.zeros(at.shape)
    for position in np.ndindex(at.shape):
        at[position] += step
        above = f(at)
        at[position] -= 2 * step
        gradient[position] = (above - f(at)) / (2 * step)
    return gradient


@mistake(
    "numerical_gradient",
    "You move every entry at once, so all your slopes are the same. Move one at a time.",
)
def all_entries_at_once(f, at, step):
    return np.full(at.shape, (f(at + step) - f(at - step)) / (2 * step))


@mistake(
    "numerical_gradient",
    "For a matrix you move a whole row at once. Move one entry at a time: np.ndindex lists them.",
)
def whole_rows_moved(f, at, step):
    gradient = np.zeros(at.shape)
    for row in range(len(at)):
        nudge = np.zeros(at.shape)
        nudge[row] = step
        gradient[row] = (f(at + nudge) - f(at - nudge)) / (2 * step)
    return gradient


def run_layers(weights, biases, X, hidden, last):
    outputs = [X]
    for layer, W in enumerate(weights):
        activation = last if layer == len(weights) - 1 else hidden
        outputs.append(activation(outputs[-1] @ W + biases[layer]))
    return outputs


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


@mistake("Network.forward", "You squash the last layer too. It outputs its scores unchanged.")
def tanh_on_last_layer(self, X):
    return run_layers(self.weights, self.biases, X, np.tanh, np.tanh)


@mistake("Network.forward", "Your hidden layers use the sigmoid. This network uses tanh.")
def sigmoid_hidden_layers(self, X):
    return run_layers(self.weights, self.biases, X, sigmoid, np.asarray)


@mistake("Network.forward", "Your list is one short: it must start with X itself.")
def input_left_out(self, X):
    return run_layers(self.weights, self.biases, X, np.tanh, np.asarray)[1:]


@mistake("Network.forward", "Your scores leave out the biases. Add them before the tanh.")
def biases_left_out(self, X):
    return run_layers(self.weights, [0] * len(self.biases), X, np.tanh, np.asarray)


@mistake(
    "Network.forward",
    "Your hidden layers pass on their scores unchanged. They should output tanh of them.",
)
def no_activation(self, X):
    return run_layers(self.weights, self.biases, X, np.asarray, np.asarray)


@mistake("Network.forward", "Your hidden layers use max(0, score). This network uses tanh.")
def relu_hidden_layers(self, X):
    return run_layers(self.weights, self.biases, X, lambda z: np.maximum(z, 0), np.asarray)


@mistake(
    "Network.forward",
    "You turn the last layer's label columns into probabilities. It outputs its scores unchanged.",
)
def sigmoid_on_labels(self, X):
    return run_layers(
        self.weights, self.biases, X, np.tanh, lambda z: np.where(is_label(self), sigmoid(z), z)
    )


@mistake(
    "Network.forward", "You add a hidden layer's biases after tanh. They are part of its scores."
)
def bias_after_tanh(self, X):
    outputs = [X]
    for W, b in zip(self.weights[:-1], self.biases[:-1], strict=True):
        outputs.append(np.tanh(outputs[-1] @ W) + b)
    return [*outputs, outputs[-1] @ self.weights[-1] + self.biases[-1]]


@mistake(
    "Network.forward",
    "Your list holds each hidden layer's scores. It should hold its outputs, after tanh.",
)
def scores_stored(self, X):
    outputs = run_layers(self.weights, self.biases, X, np.tanh, np.asarray)
    return [X, *(a @ W + b for a, W, b in zip(outputs, self.weights, self.biases, strict=False))]


def is_label(net):
    return np.array(net.tasks) == "label"


@mistake("Network.predict", "You compare the score with 0.5. That cut-off is for probabilities.")
def score_against_half(self, X):
    scores = self.forward(X)[-1]
    return np.where(is_label(self), scores >= 0.5, scores)


@mistake("Network.predict", "A score of exactly 0 predicts 1. Look at your comparison.")
def zero_is_off(self, X):
    scores = self.forward(X)[-1]
    return np.where(is_label(self), scores > 0, scores)


@mistake("Network.predict", "You turn on one label a row. Each label is decided by its own score.")
def best_label_only(self, X):
    scores = self.forward(X)[-1]
    best = np.where(is_label(self), scores, -np.inf).max(axis=1, keepdims=True)
    return np.where(is_label(self), scores == best, scores)


@mistake("Network.predict", "You turn every column into 0 or 1. Look at self.tasks for each one.")
def numbers_thresholded(self, X):
    return self.forward(X)[-1] >= 0


@mistake(
    "Network.predict",
    "Your label columns hold probabilities. Each should be 1 if its score is 0 or more, and "
    "otherwise 0.",
)
def probabilities_for_labels(self, X):
    scores = self.forward(X)[-1]
    return np.where(is_label(self), sigmoid(scores), scores)


@mistake("Network.predict", "A label that is off gets -1 from you. It should get 0.")
def signed_labels(self, X):
    scores = self.forward(X)[-1]
    return np.where(is_label(self), np.where(scores >= 0, 1, -1), scores)


@mistake(
    "Network.predict",
    "Your number columns lose their fractions. Check the dtype of the array that you return.",
)
def whole_numbers(self, X):
    scores = self.forward(X)[-1]
    return np.where(is_label(self), scores >= 0, scores).astype(int)


@mistake(
    "Network.predict",
    "You treat every column as the first task. Each has its own entry in self.tasks.",
)
def first_task_for_all(self, X):
    scores = self.forward(X)[-1]
    return scores >= 0 if self.tasks[0] == "label" else scores


def each_loss(net, X, Y, square_factor=0.5):
    z = net.forward(X)[-1]
    return np.where(is_label(net), np.logaddexp(0, z) - Y * z, square_factor * (z - Y) ** 2)


@mistake("Network.loss", "You divide by the number of targets. Divide by the number of rows.")
def mean_over_targets(self, X, Y):
    return np.nanmean(each_loss(self, X, Y))


@mistake("Network.loss", "Your number tasks cost twice too much. This week's square is halved.")
def square_not_halved(self, X, Y):
    return np.nansum(each_loss(self, X, Y, 1.0)) / len(X)


@mistake("Network.loss", "You treat an unknown target as 0. It should add no loss at all.")
def unknown_as_zero(self, X, Y):
    return each_loss(self, X, np.nan_to_num(Y)).sum() / len(X)


@mistake("Network.loss", "An unknown target makes your sum nan, and so does 0 * nan. Leave it out.")
def unknown_spreads(self, X, Y):
    return (each_loss(self, X, Y) * ~np.isnan(Y)).sum() / len(X)


@mistake(
    "Network.loss",
    "exp overflows on a large score. The handout names a function that avoids forming it.",
)
def exp_overflows(self, X, Y):
    z = self.forward(X)[-1]
    losses = np.where(is_label(self), np.log(1 + np.exp(z)) - Y * z, (z - Y) ** 2 / 2)
    return np.nansum(losses) / len(X)


@mistake("Network.loss", "You return the total of the losses. Divide it by the number of rows.")
def total_loss(self, X, Y):
    return np.nansum(each_loss(self, X, Y))


@mistake(
    "Network.loss",
    "A row with one unknown target adds nothing to your loss. Its other targets still count.",
)
def incomplete_rows_dropped(self, X, Y):
    return each_loss(self, X, Y)[~np.isnan(Y).any(axis=1)].sum() / len(X)


@mistake(
    "Network.loss", "You use the squared error for labels too. Look at self.tasks for each column."
)
def squares_for_labels(self, X, Y):
    return np.nansum((self.forward(X)[-1] - Y) ** 2 / 2) / len(X)


@mistake(
    "Network.loss",
    "You divide each task's loss by its number of known targets. Always divide by n.",
)
def mean_over_known_rows(self, X, Y):
    return np.nansum(np.nanmean(each_loss(self, X, Y), axis=0))


@mistake(
    "Network.loss",
    "You put the predicted labels, 0 or 1, into the log loss. It takes the scores, from `forward`.",
)
def loss_of_the_predictions(self, X, Y):
    z = self.predict(X)
    return np.nansum(np.where(is_label(self), np.logaddexp(0, z) - Y * z, (z - Y) ** 2 / 2)) / len(
        X
    )


def tanh_slope(a):
    return 1 - a**2


def backpropagate(net, X, Y, slope=tanh_slope, squash=sigmoid, over_rows=np.sum):
    *inputs, z = net.forward(X)
    delta = np.where(np.isnan(Y), 0, np.where(is_label(net), squash(z), z) - Y) / len(X)
    for_weights, for_biases = [], []
    for layer in reversed(range(len(inputs))):
        for_weights.insert(0, inputs[layer].T @ delta)
        for_biases.insert(0, over_rows(delta, axis=0))
        delta = delta @ net.weights[layer].T * slope(inputs[layer])
    return for_weights, for_biases


@mistake(
    "Network.gradients",
    "The last layer is right, but the error passes back through tanh without meeting its slope.",
)
def slope_left_out(self, X, Y):
    return backpropagate(self, X, Y, slope=np.ones_like)


@mistake(
    "Network.gradients",
    "You take tanh twice in the slope. What `forward` returns has already been through it.",
)
def tanh_taken_twice(self, X, Y):
    return backpropagate(self, X, Y, slope=lambda a: 1 - np.tanh(a) ** 2)


@mistake("Network.gradients", "Your gradients are n times too large. The loss is divided by n.")
def summed_over_rows(self, X, Y):
    return [[len(X) * gradient for gradient in part] for part in backpropagate(self, X, Y)]


@mistake("Network.gradients", "Your bias gradients are divided by n twice. Delta already has it.")
def biases_averaged_twice(self, X, Y):
    return backpropagate(self, X, Y, over_rows=np.mean)


@mistake("Network.gradients", "A label's error uses its probability, and you use its raw score.")
def sigmoid_left_out(self, X, Y):
    return backpropagate(self, X, Y, squash=np.asarray)


@mistake("Network.gradients", "Your lists run from the last layer to the first. Turn them round.")
def layers_backwards(self, X, Y):
    return [part[::-1] for part in backpropagate(self, X, Y)]


@mistake("Network.gradients", "You treat an unknown target as 0. It is its error that should be 0.")
def unknown_pulled_to_zero(self, X, Y):
    return backpropagate(self, X, np.nan_to_num(Y))


@mistake(
    "Network.gradients",
    "Your slope is a * (1 - a), which is the sigmoid's. That of tanh is 1 - a**2.",
)
def slope_of_the_sigmoid(self, X, Y):
    return backpropagate(self, X, Y, slope=lambda a: a * (1 - a))


@mistake(
    "Network.gradients",
    "You put a number task's score through the sigmoid. Its error is the score minus the target.",
)
def sigmoid_for_numbers(self, X, Y):
    self.tasks = ["label"] * len(self.tasks)
    return backpropagate(self, X, Y)


@mistake("Network.gradients", "Your slope is 1 - a. That of tanh is 1 - a**2.")
def slope_not_squared(self, X, Y):
    return backpropagate(self, X, Y, slope=lambda a: 1 - a)


def run_epoch(net, X, Y, rate, batch_size, order, move_biases=True):
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        for_weights, for_biases = net.gradients(X[batch], Y[batch])
        for layer in range(len(net.weights)):
            net.weights[layer] -= rate * for_weights[layer]
            net.biases[layer] -= rate * for_biases[layer] * move_biases
    return net.loss(X, Y)


@mistake("Network.train", "You visit the rows in the order given. Shuffle them in every epoch.")
def never_shuffled(self, X, Y, learning_rate, epochs, batch_size, rng):
    order = np.arange(len(X))
    return [run_epoch(self, X, Y, learning_rate, batch_size, order) for _ in range(epochs)]


@mistake("Network.train", "You shuffle once and keep that order. Shuffle again in every epoch.")
def shuffled_once(self, X, Y, learning_rate, epochs, batch_size, rng):
    order = rng.permutation(len(X))
    return [run_epoch(self, X, Y, learning_rate, batch_size, order) for _ in range(epochs)]


@mistake("Network.train", "You skip the rows that do not fill a batch. They are the last batch.")
def short_batch_dropped(self, X, Y, learning_rate, epochs, batch_size, rng):
    used = len(X) - len(X) % batch_size
    orders = [rng.permutation(len(X))[:used] for _ in range(epochs)]
    return [run_epoch(self, X, Y, learning_rate, batch_size, order) for order in orders]


@mistake("Network.train", "You draw rows with replacement. An epoch uses each row exactly once.")
def rows_with_replacement(self, X, Y, learning_rate, epochs, batch_size, rng):
    orders = rng.integers(len(X), size=(epochs, len(X)))
    return [run_epoch(self, X, Y, learning_rate, batch_size, order) for order in orders]


@mistake("Network.train", "Your biases never move. They take a step whenever the weights do.")
def biases_never_move(self, X, Y, learning_rate, epochs, batch_size, rng):
    orders = [rng.permutation(len(X)) for _ in range(epochs)]
    return [run_epoch(self, X, Y, learning_rate, batch_size, order, False) for order in orders]


@mistake("Network.train", "You record the loss before each epoch's steps. Record it after them.")
def loss_before_epoch(self, X, Y, learning_rate, epochs, batch_size, rng):
    losses = []
    for _ in range(epochs):
        losses.append(self.loss(X, Y))
        run_epoch(self, X, Y, learning_rate, batch_size, rng.permutation(len(X)))
    return losses


@mistake(
    "Network.train",
    "You even out the batches, as np.array_split does. Each should hold batch_size rows, and only "
    "the last may hold fewer.",
)
def batches_evened_out(self, X, Y, learning_rate, epochs, batch_size, rng):
    losses = []
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(len(X)), -(-len(X) // batch_size)):
            run_epoch(self, X, Y, learning_rate, len(batch), batch)
        losses.append(self.loss(X, Y))
    return losses


@mistake("Network.train", "You record a loss after every batch. Record one for each epoch.")
def loss_for_each_batch(self, X, Y, learning_rate, epochs, batch_size, rng):
    orders = [rng.permutation(len(X)) for _ in range(epochs)]
    batches = [one[s : s + batch_size] for one in orders for s in range(0, len(X), batch_size)]
    return [run_epoch(self, X, Y, learning_rate, batch_size, batch) for batch in batches]


@mistake(
    "Network.train", "You record the loss on an epoch's last batch. It should be on all of X and Y."
)
def loss_of_the_last_batch(self, X, Y, learning_rate, epochs, batch_size, rng):
    losses = []
    for _ in range(epochs):
        order = rng.permutation(len(X))
        run_epoch(self, X, Y, learning_rate, batch_size, order)
        last = order[(len(X) - 1) // batch_size * batch_size :]
        losses.append(self.loss(X[last], Y[last]))
    return losses
