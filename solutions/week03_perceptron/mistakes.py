import numpy as np
from week03 import perceptron_update, threshold_update, train_perceptron

from autograder import mistake


def run_epochs(update, X, y, learning_rate, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        for x, label in zip(X, y, strict=True):
            w, b = update(w, b, x, label, learning_rate)
    return w, b


@mistake(
    "perceptron_predict",
    "A score of zero gives 0, which is not a label. That is what np.sign does; it should give +1.",
)
def sign_of_zero(X, w, b):
    return np.sign(X @ w + b)


@mistake("perceptron_predict", "A score of exactly zero gives -1, but should give +1.")
def zero_is_negative(X, w, b):
    return np.where(X @ w + b > 0, 1, -1)


@mistake("perceptron_predict", "You return 0 (or False) for the negative class. Its label is -1.")
def zeros_and_ones(X, w, b):
    return (X @ w + b >= 0).astype(int)


@mistake("perceptron_predict", "Your labels do not depend on b. The score includes the bias.")
def predict_without_bias(X, w, b):
    return np.where(X @ w >= 0, 1, -1)


@mistake(
    "perceptron_predict",
    "Your labels are 0 and 1 (or False and True), but should be -1 and +1. A score of exactly "
    "zero should also give +1.",
)
def zeros_and_ones_above_zero(X, w, b):
    return (X @ w + b > 0).astype(int)


@mistake(
    "perceptron_predict", "Scores between 0 and 0.5 give you -1. The cut-off for a score is 0."
)
def threshold_of_a_half(X, w, b):
    return np.where(X @ w + b >= 0.5, 1, -1)


@mistake(
    "perceptron_predict",
    "Your scores have the bias once for each feature. Each row should get it once.",
)
def bias_for_each_feature(X, w, b):
    return np.where(np.sum(X * w + b, axis=1) >= 0, 1, -1)


@mistake(
    "perceptron_predict",
    "A score between -1 and 0 gives you +1, as if it had been cut to a whole number.",
)
def whole_scores(X, w, b):
    return np.where((X @ w + b).astype(int) >= 0, 1, -1)


@mistake(
    "perceptron_criterion",
    "You count the mistakes. The criterion adds up how far each one's score is on the wrong side.",
)
def counts_mistakes(X, y, w, b):
    return np.sum(y * (X @ w + b) <= 0)


@mistake(
    "perceptron_criterion",
    "Rows that are right pull your total down. Only the mistakes belong in the sum.",
)
def sums_every_row(X, y, w, b):
    return np.sum(-y * (X @ w + b))


@mistake(
    "perceptron_criterion", "Your value is the expected one divided by n. Sum; do not average."
)
def averages(X, y, w, b):
    return np.mean(np.maximum(-y * (X @ w + b), 0))


@mistake(
    "perceptron_criterion",
    "Your value has the wrong sign. On a mistake y * score is negative, but a loss should not be.",
)
def negative_criterion(X, y, w, b):
    return np.sum(np.minimum(y * (X @ w + b), 0))


@mistake("perceptron_criterion", "Your scores leave out b. A row's score is w.x + b.")
def criterion_without_bias(X, y, w, b):
    return np.maximum(-y * (X @ w), 0).sum()


@mistake("perceptron_criterion", "You return the last mistake's share alone. Add them all up.")
def last_mistake_only(X, y, w, b):
    losses = -y * (X @ w + b)
    return [0.0, *losses[losses >= 0]][-1]


@mistake(
    "perceptron_criterion",
    "You also charge rows that are right by less than 1, and add 1 for each mistake. That is the "
    "hinge loss: here the margin is 0.",
)
def hinge_loss(X, y, w, b):
    return np.maximum(1 - y * (X @ w + b), 0).sum()


@mistake(
    "perceptron_criterion",
    "You add up the rows that are right. A mistake is a row whose y * score is 0 or less.",
)
def sums_the_right_rows(X, y, w, b):
    return np.maximum(y * (X @ w + b), 0).sum()


@mistake(
    "perceptron_criterion",
    "Rows that are right cancel your mistakes. Take the maximum with 0 for each row, and then add.",
)
def clips_the_total(X, y, w, b):
    return max(np.sum(-y * (X @ w + b)), 0)


@mistake(
    "perceptron_criterion",
    "You pick the right rows, but add minus the score whatever the label. Each term is -y * score.",
)
def label_left_out(X, y, w, b):
    scores = X @ w + b
    return -scores[y * scores <= 0].sum()


@mistake(
    "perceptron_update",
    "Nothing moves when the score is zero, so training could never leave its start. A zero score "
    "is a mistake for both labels.",
)
def zero_is_never_a_mistake(w, b, x, y, learning_rate):
    if y * (x @ w + b) < 0:
        return w + learning_rate * y * x, b + learning_rate * y
    return w, b


@mistake(
    "perceptron_update",
    "You skip a row with label +1 and a score of zero. It is predicted rightly, yet it counts as "
    "a mistake: test y * score, not the prediction.",
)
def compares_the_prediction(w, b, x, y, learning_rate):
    if (1 if x @ w + b >= 0 else -1) != y:
        return w + learning_rate * y * x, b + learning_rate * y
    return w, b


@mistake(
    "perceptron_update", "You update on rows that are already right. Only mistakes move w and b."
)
def always_updates(w, b, x, y, learning_rate):
    return w + learning_rate * y * x, b + learning_rate * y


@mistake("perceptron_update", "w is right, but b moves by a whole 1. The rate applies to b too.")
def bias_ignores_rate(w, b, x, y, learning_rate):
    if y * (x @ w + b) <= 0:
        return w + learning_rate * y * x, b + y
    return w, b


@mistake("perceptron_update", "w is right, but b never changes. A mistake moves the bias too.")
def bias_stays(w, b, x, y, learning_rate):
    if y * (x @ w + b) <= 0:
        return w + learning_rate * y * x, b
    return w, b


@mistake(
    "perceptron_update",
    "Your updates go the wrong way. On a mistake, add learning_rate * y * x to w.",
)
def moves_away(w, b, x, y, learning_rate):
    if y * (x @ w + b) <= 0:
        return w - learning_rate * y * x, b - learning_rate * y
    return w, b


@mistake(
    "perceptron_update", "You decide whether the row is a mistake without b. It is in the score."
)
def score_without_bias(w, b, x, y, learning_rate):
    step = learning_rate * y * (y * (w @ x) <= 0)
    return w + step * x, b + step


@mistake("perceptron_update", "You go on updating until the row is right. Update once.")
def repeats_until_right(w, b, x, y, learning_rate):
    while y * (x @ w + b) <= 0:
        w, b = w + learning_rate * y * x, b + learning_rate * y
    return w, b


@mistake(
    "perceptron_update",
    "You update whenever the score is 0 or less, whatever the label. Test y * score.",
)
def ignores_the_label_in_the_test(w, b, x, y, learning_rate):
    step = learning_rate * y * (x @ w + b <= 0)
    return w + step * x, b + step


@mistake("perceptron_update", "w is right, but b always rises. Its change has the sign of y.")
def bias_moves_up_only(w, b, x, y, learning_rate):
    step = learning_rate * (y * (x @ w + b) <= 0)
    return w + step * y * x, b + step


@mistake("train_perceptron", "You visit the rows only once. Later updates can undo earlier rows.")
def one_pass(X, y, learning_rate, max_epochs):
    return run_epochs(perceptron_update, X, y, learning_rate, min(max_epochs, 1))


@mistake(
    "train_perceptron", "You run one epoch more than max_epochs allows. Check your loop's end."
)
def one_epoch_too_many(X, y, learning_rate, max_epochs):
    return run_epochs(perceptron_update, X, y, learning_rate, max_epochs + 1)


@mistake(
    "train_perceptron",
    "You add up an epoch's updates and apply them together. Each row should be scored with the "
    "weights that the row before it left.",
)
def batch_updates(X, y, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        wrong = y * (X @ w + b) <= 0
        w, b = w + learning_rate * y[wrong] @ X[wrong], b + learning_rate * y[wrong].sum()
    return w, b


@mistake(
    "train_perceptron",
    "You stop as soon as an epoch's last row is right. Remember a mistake until the epoch ends.",
)
def remembers_only_the_last_row(X, y, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        for x, label in zip(X, y, strict=True):
            wrong = label * (x @ w + b) <= 0
            w, b = perceptron_update(w, b, x, label, learning_rate)
        if not wrong:
            break
    return w, b


@mistake(
    "train_perceptron",
    "You stop when the criterion is 0, but it is also 0 when a row scores exactly zero, which is "
    "still a mistake. Keep track of the mistakes themselves.",
)
def stops_on_zero_criterion(X, y, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        for x, label in zip(X, y, strict=True):
            w, b = perceptron_update(w, b, x, label, learning_rate)
        if np.all(y * (X @ w + b) >= 0):
            break
    return w, b


@mistake(
    "train_perceptron",
    "You train until there are no mistakes, which is for ever if no line separates the classes. "
    "Stop after max_epochs too.",
)
def no_epoch_cap(X, y, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    while np.any(y * (X @ w + b) <= 0):
        for x, label in zip(X, y, strict=True):
            w, b = perceptron_update(w, b, x, label, learning_rate)
    return w, b


@mistake(
    "train_perceptron",
    "You run one epoch fewer than max_epochs allows. Check where your loop starts and ends.",
)
def one_epoch_too_few(X, y, learning_rate, max_epochs):
    return run_epochs(perceptron_update, X, y, learning_rate, max_epochs - 1)


@mistake(
    "train_perceptron",
    "Your w and b never leave zero. Every score starts at 0, which counts as a mistake: check "
    "that test, and that you keep each update's result.",
)
def never_starts(X, y, learning_rate, max_epochs):
    return np.zeros(X.shape[1]), 0.0


def first_update_of_each_epoch(update, X, y, learning_rate, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        updates = [update(w, b, x, label, learning_rate) for x, label in zip(X, y, strict=True)]
        w, b = next((pair for pair in updates if pair[1] != b), (w, b))
    return w, b


def until_unchanged(update, X, y, learning_rate, epochs, watched):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        before = watched(w, b)
        for x, label in zip(X, y, strict=True):
            w, b = update(w, b, x, label, learning_rate)
        if np.array_equal(before, watched(w, b)):
            break
    return w, b


@mistake(
    "train_perceptron", "Your epoch ends at its first mistake. Go on through the rest of the rows."
)
def epoch_ends_at_a_mistake(X, y, learning_rate, max_epochs):
    return first_update_of_each_epoch(perceptron_update, X, y, learning_rate, max_epochs)


@mistake(
    "train_perceptron",
    "You stop when an epoch leaves w as it was, but its mistakes may cancel, or move only b. Stop "
    "only after an epoch with none.",
)
def stops_when_w_is_back(X, y, learning_rate, max_epochs):
    return until_unchanged(perceptron_update, X, y, learning_rate, max_epochs, lambda w, b: w)


@mistake(
    "train_perceptron",
    "You stop when an epoch leaves b as it was, but its mistakes may cancel. Stop only after an "
    "epoch with none.",
)
def stops_when_b_is_back(X, y, learning_rate, max_epochs):
    return until_unchanged(perceptron_update, X, y, learning_rate, max_epochs, lambda w, b: b)


@mistake(
    "train_perceptron",
    "You skip a row with label +1 and a score of zero. It counts as a mistake: test y * score, "
    "not the prediction.",
)
def mistakes_by_prediction(X, y, learning_rate, max_epochs):
    def update(w, b, x, label, rate):
        right = (x @ w + b >= 0) == (label > 0)
        return (w, b) if right else perceptron_update(w, b, x, label, rate)

    return run_epochs(update, X, y, learning_rate, max_epochs)


@mistake(
    "train_perceptron", "Your b stays at 0. Keep the new b from each update, as well as the new w."
)
def bias_never_learnt(X, y, learning_rate, max_epochs):
    def update(w, b, x, label, rate):
        return perceptron_update(w, b, x, label, rate)[0], b

    return run_epochs(update, X, y, learning_rate, max_epochs)


@mistake("threshold_update", "At a score of exactly zero your output is 0, but it should be 1.")
def silent_at_zero(w, b, x, target, learning_rate):
    change = learning_rate * (target - int(x @ w + b > 0))
    return w + change * x, b + change


@mistake("threshold_update", "Your updates go the wrong way. Which way round do you subtract?")
def output_minus_target(w, b, x, target, learning_rate):
    change = learning_rate * (int(x @ w + b >= 0) - target)
    return w + change * x, b + change


@mistake(
    "threshold_update",
    "You subtract the score itself from the target. Turn it into an output of 0 or 1 first.",
)
def score_as_output(w, b, x, target, learning_rate):
    change = learning_rate * (target - (x @ w + b))
    return w + change * x, b + change


@mistake(
    "threshold_update",
    "Your output is -1 for a negative score, as in perceptron_predict. This unit's is 0.",
)
def minus_one_as_output(w, b, x, target, learning_rate):
    change = learning_rate * (target - (1 if x @ w + b >= 0 else -1))
    return w + change * x, b + change


@mistake(
    "threshold_update",
    "You update when the score is zero and the target is 1, as perceptron_update would. Here the "
    "output is then 1, so there is no error.",
)
def reuses_the_perceptron_rule(w, b, x, target, learning_rate):
    return perceptron_update(w, b, x, 2 * target - 1, learning_rate)


@mistake(
    "threshold_update", "w is right, but b never changes. It moves like a weight whose input is 1."
)
def threshold_stays(w, b, x, target, learning_rate):
    return w + learning_rate * (target - int(x @ w + b >= 0)) * x, b


@mistake(
    "threshold_update",
    "w is right, but b moves on an output taken after w has moved. Take the output once.",
)
def output_taken_again(w, b, x, target, learning_rate):
    w = w + learning_rate * (target - int(x @ w + b >= 0)) * x
    return w, b + learning_rate * (target - int(x @ w + b >= 0))


@mistake("threshold_update", "You work out the output without b. It is in the score.")
def output_without_bias(w, b, x, target, learning_rate):
    change = learning_rate * (target - int(x @ w >= 0))
    return w + change * x, b + change


@mistake(
    "threshold_update", "A score between 0 and 0.5 gives you an output of 0. The cut-off is 0."
)
def fires_from_a_half(w, b, x, target, learning_rate):
    change = learning_rate * (target - int(x @ w + b >= 0.5))
    return w + change * x, b + change


@mistake(
    "train_threshold_unit",
    "These are train_perceptron's weights. The two rules differ at a score of zero, which is "
    "where training starts.",
)
def reuses_train_perceptron(X, targets, learning_rate, max_epochs):
    return train_perceptron(X, 2 * targets - 1, learning_rate, max_epochs)


@mistake(
    "train_threshold_unit", "You visit the rows only once. Repeat until an epoch has no error."
)
def one_threshold_pass(X, targets, learning_rate, max_epochs):
    return run_epochs(threshold_update, X, targets, learning_rate, min(max_epochs, 1))


@mistake(
    "train_threshold_unit",
    "You stop when an epoch's errors add up to 0, but an error of +1 and one of -1 do that too. "
    "Stop only when there were none.",
)
def errors_cancel(X, targets, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        total = 0
        for x, target in zip(X, targets, strict=True):
            total += target - int(x @ w + b >= 0)
            w, b = threshold_update(w, b, x, target, learning_rate)
        if total == 0:
            break
    return w, b


@mistake(
    "train_threshold_unit", "You run one epoch more than max_epochs allows. Check your loop's end."
)
def one_threshold_epoch_too_many(X, targets, learning_rate, max_epochs):
    return run_epochs(threshold_update, X, targets, learning_rate, max_epochs + 1)


@mistake(
    "train_threshold_unit",
    "Your epoch ends at its first error. Go on through the rest of the rows.",
)
def threshold_epoch_ends_at_an_error(X, targets, learning_rate, max_epochs):
    return first_update_of_each_epoch(threshold_update, X, targets, learning_rate, max_epochs)


@mistake(
    "train_threshold_unit",
    "You stop when an epoch leaves w as it was, but its errors may cancel, or move only b. Stop "
    "only after an epoch with none.",
)
def threshold_stops_when_w_is_back(X, targets, learning_rate, max_epochs):
    return until_unchanged(threshold_update, X, targets, learning_rate, max_epochs, lambda w, b: w)


@mistake(
    "train_threshold_unit",
    "You apply an epoch's updates together. Each row should meet the weights that the row before "
    "it left.",
)
def threshold_batch_updates(X, targets, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        changes = learning_rate * (targets - (X @ w + b >= 0))
        w, b = w + changes @ X, b + changes.sum()
    return w, b


@mistake(
    "train_threshold_unit",
    "You stop as soon as an epoch's last row is right. Remember an error until the epoch ends.",
)
def last_row_decides(X, targets, learning_rate, max_epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(max_epochs):
        for x, target in zip(X, targets, strict=True):
            before = b
            w, b = threshold_update(w, b, x, target, learning_rate)
        if b == before:
            break
    return w, b
