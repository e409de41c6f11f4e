import numpy as np
from week10 import slacks, svm_subgradient

from autograder import mistake


def agreement(X, y, w, b):
    return y * (X @ w + b)


@mistake(
    "geometric_margin",
    "This is the smallest y * score, which doubles when w and b do. A distance also takes "
    "account of the length of w.",
)
def functional_margin(X, y, w, b):
    return agreement(X, y, w, b).min()


@mistake(
    "geometric_margin",
    "Your distances have lost their signs, so your margin is never negative. A row on the wrong "
    "side has a negative y * score: keep that sign.",
)
def unsigned_distances(X, y, w, b):
    return np.abs(X @ w + b).min() / np.linalg.norm(w)


@mistake("geometric_margin", "You divided by w.w, which is the square of the length of w.")
def squared_length(X, y, w, b):
    return agreement(X, y, w, b).min() / (w @ w)


@mistake("geometric_margin", "You counted b in the length of w. The bias is no part of it.")
def bias_in_the_length(X, y, w, b):
    return agreement(X, y, w, b).min() / np.linalg.norm(np.append(w, b))


@mistake("geometric_margin", "You return the largest signed distance. The margin is the smallest.")
def farthest_row(X, y, w, b):
    return agreement(X, y, w, b).max() / np.linalg.norm(w)


@mistake("geometric_margin", "You return the mean signed distance. The margin is the smallest.")
def mean_distance(X, y, w, b):
    return agreement(X, y, w, b).mean() / np.linalg.norm(w)


@mistake(
    "geometric_margin",
    "You take the row nearest the boundary. One far on the wrong side has a smaller signed "
    "distance.",
)
def nearest_to_the_boundary(X, y, w, b):
    return min(agreement(X, y, w, b), key=abs) / np.linalg.norm(w)


@mistake(
    "geometric_margin",
    "You divide by the sum of the sizes of w. Its length is the root of the sum of their squares.",
)
def sum_of_sizes(X, y, w, b):
    return agreement(X, y, w, b).min() / np.abs(w).sum()


@mistake("slacks", "Some of your slacks are negative. A row beyond its margin has slack 0.")
def negative_slack(X, y, w, b):
    return 1 - agreement(X, y, w, b)


@mistake(
    "slacks",
    "This is the perceptron's loss, which is content with any y * score above 0. "
    "An SVM asks for more.",
)
def perceptron_loss(X, y, w, b):
    return np.maximum(0, -agreement(X, y, w, b))


@mistake(
    "slacks",
    "You treated every row as if its label were +1. A row with label -1 wants a negative score.",
)
def ignores_the_labels(X, y, w, b):
    return np.maximum(0, 1 - (X @ w + b))


@mistake("slacks", "The label multiplies the whole score, bias included. Check your brackets.")
def bias_outside_the_brackets(X, y, w, b):
    return np.maximum(0, 1 - (y * (X @ w) + b))


@mistake(
    "slacks",
    "When the first row has no slack, the others lose their fractions. np.vectorize takes its "
    "type from the first result, and max(0, ...) can give the integer 0.",
)
def type_from_the_first_row(X, y, w, b):
    return np.vectorize(lambda value: max(0, 1 - value))(agreement(X, y, w, b))


@mistake("slacks", "You divide by the length of w. Slack is in units of score.")
def slack_as_a_distance(X, y, w, b):
    return np.maximum(0, 1 - agreement(X, y, w, b)) / np.linalg.norm(w)


@mistake("slacks", "A row beyond its margin gets a slack as large as its lead. It should get 0.")
def size_of_the_gap(X, y, w, b):
    return abs(1 - agreement(X, y, w, b))


@mistake(
    "slacks",
    "A row on the right side, but inside the margin, gets no slack from you. It falls short of 1 "
    "too.",
)
def only_the_wrong_side(X, y, w, b):
    return (1 - agreement(X, y, w, b)) * (agreement(X, y, w, b) < 0)


@mistake("svm_objective", "You averaged the slacks. This objective adds them up.")
def mean_slack(X, y, w, b, C):
    return w @ w / 2 + C * np.mean(slacks(X, y, w, b))


@mistake("svm_objective", "Your term for w is twice the expected one. Look at the factor in front.")
def penalty_not_halved(X, y, w, b, C):
    return w @ w + C * np.sum(slacks(X, y, w, b))


@mistake("svm_objective", "You penalised the bias. Only w sets the width of the margin.")
def penalises_the_bias(X, y, w, b, C):
    return (w @ w + b * b) / 2 + C * np.sum(slacks(X, y, w, b))


@mistake("svm_objective", "You multiplied the term for w by C. C is the price of the slacks.")
def price_on_the_weights(X, y, w, b, C):
    return C * (w @ w) / 2 + np.sum(slacks(X, y, w, b))


@mistake("svm_objective", "You use the length of w. The objective has its square, w.w.")
def length_not_squared(X, y, w, b, C):
    return np.linalg.norm(w) / 2 + C * np.sum(slacks(X, y, w, b))


@mistake("svm_objective", "You square the slacks. This objective adds them as they are.")
def squared_slacks(X, y, w, b, C):
    return w @ w / 2 + C * np.sum(slacks(X, y, w, b) ** 2)


@mistake("svm_objective", "You multiply both terms by C. It is the price of the slacks alone.")
def price_on_everything(X, y, w, b, C):
    return C * (w @ w / 2 + np.sum(slacks(X, y, w, b)))


@mistake("svm_objective", "You add up the weights and then square. Square each one first.")
def square_of_the_sum(X, y, w, b, C):
    return w.sum() ** 2 / 2 + C * np.sum(slacks(X, y, w, b))


def from_rows(chosen, X, y, w, C):
    return w - C * y[chosen] @ X[chosen], -C * y[chosen].sum()


@mistake(
    "svm_subgradient",
    "Only rows on the wrong side count in your sums. A row on the right side counts too, "
    "if it is inside the margin.",
)
def only_wrong_rows(X, y, w, b, C):
    return from_rows(agreement(X, y, w, b) < 0, X, y, w, C)


@mistake(
    "svm_subgradient",
    "You counted a row whose y * score is exactly 1. It has no slack, and contributes nothing.",
)
def counts_rows_on_the_margin(X, y, w, b, C):
    return from_rows(agreement(X, y, w, b) <= 1, X, y, w, C)


@mistake("svm_subgradient", "grad_w has the slacks' part, but not the part from w.w / 2.")
def forgets_the_penalty(X, y, w, b, C):
    return from_rows(agreement(X, y, w, b) < 1, X, y, 0, C)


@mistake(
    "svm_subgradient",
    "You added w once for each row. It appears once in all, outside the sum over the rows.",
)
def penalty_for_every_row(X, y, w, b, C):
    return from_rows(agreement(X, y, w, b) < 1, X, y, len(y) * w, C)


@mistake("svm_subgradient", "grad_b is missing a factor. Every slack is multiplied by C.")
def bias_without_the_price(X, y, w, b, C):
    grad_w, grad_b = from_rows(agreement(X, y, w, b) < 1, X, y, w, C)
    return grad_w, grad_b / C


@mistake(
    "svm_subgradient",
    "The slacks' part has the wrong sign. Slack falls as y * score rises, so each row's term is "
    "subtracted.",
)
def rows_push_the_wrong_way(X, y, w, b, C):
    return from_rows(agreement(X, y, w, b) < 1, X, y, w, -C)


@mistake("svm_subgradient", "You divide the slacks' part by n. The objective has their sum.")
def mean_over_rows(X, y, w, b, C):
    return from_rows(agreement(X, y, w, b) < 1, X, y, w, C / len(y))


@mistake(
    "svm_subgradient", "Rows beyond the margin count in your sums. Only those with slack should."
)
def every_row_counts(X, y, w, b, C):
    return from_rows(slice(None), X, y, w, C)


@mistake("svm_subgradient", "grad_b has b added to it, but the bias is not penalised.")
def bias_penalised(X, y, w, b, C):
    grad_w, grad_b = from_rows(agreement(X, y, w, b) < 1, X, y, w, C)
    return grad_w, grad_b + b


@mistake("svm_subgradient", "You decide which rows have slack without b. It is in the score.")
def rows_chosen_without_b(X, y, w, b, C):
    return from_rows(agreement(X, y, w, 0) < 1, X, y, w, C)


@mistake(
    "svm_subgradient",
    "Each row's score uses the sum that you have built so far, and not w. Start grad_w as a copy "
    "of w.",
)
def scores_see_the_sum(X, y, w, b, C):
    w, grad_b = w.astype(float), 0.0
    for x, label in zip(X, y, strict=True):
        pull = C * label * (label * (x @ w + b) < 1)
        w, grad_b = w - pull * x, grad_b - pull
    return w, grad_b


def descend(X, y, C, change=lambda gradient, at: gradient, decay=0.98):
    at = np.zeros(X.shape[1] + 1)
    for step in range(400):
        gradient = change(np.append(*svm_subgradient(X, y, at[:-1], at[-1], C)), at)
        at -= decay**step * gradient / (np.linalg.norm(gradient) or 1)
    return at[:-1], at[-1]


@mistake(
    "train_svm",
    "Your bias stays at 0, so the boundary has to pass through the origin. Step b along with w.",
)
def bias_never_moves(X, y, C):
    return descend(X, y, C, lambda gradient, at: np.append(gradient[:-1], 0))


@mistake(
    "train_svm",
    "You shrink b along with w, as happens when b is the weight of a column of ones. "
    "The bias is not penalised.",
)
def shrinks_the_bias(X, y, C):
    return descend(X, y, C, lambda gradient, at: np.append(gradient[:-1], gradient[-1] + at[-1]))


@mistake(
    "train_svm",
    "You minimised an objective with the mean of the slacks. Ours has their sum, so each row "
    "counts n times as much.",
)
def minimises_the_mean(X, y, C):
    return descend(X, y, C / len(y))


@mistake(
    "train_svm",
    "Your steps never get shorter, so they keep jumping over the minimum. "
    "See 'Training' in the handout.",
)
def steps_never_shrink(X, y, C):
    return descend(X, y, C, decay=1)


@mistake(
    "train_svm",
    "When the subgradient is zero you divide by its length, and get NaN. You are already at "
    "the minimum there.",
)
def divides_by_a_zero_length(X, y, C):
    return descend(X, y, C, lambda gradient, at: gradient / np.linalg.norm(gradient))


def distances(A, B):
    return np.linalg.norm(A[:, None] - B, axis=2)


@mistake("rbf_kernel", "You used the distance. The exponent has the squared distance.")
def distance_not_squared(A, B, gamma):
    return np.exp(-gamma * distances(A, B))


@mistake(
    "rbf_kernel",
    "You treated gamma as a width, and divided by 2 * gamma**2. Here it multiplies the "
    "squared distance.",
)
def gamma_as_a_width(A, B, gamma):
    return np.exp(-(distances(A, B) ** 2) / (2 * gamma**2))


@mistake("rbf_kernel", "Your matrix is transposed. It has a row for each row of A.")
def transposed(A, B, gamma):
    return np.exp(-gamma * distances(B, A) ** 2)


@mistake(
    "rbf_kernel",
    "You added up the differences and then squared, so they can cancel. Square each one first.",
)
def squares_the_sum(A, B, gamma):
    return np.exp(-gamma * (A[:, None] - B).sum(axis=2) ** 2)


@mistake("rbf_kernel", "Your squared distance has a.b once. The square of a - b has it twice.")
def cross_term_not_doubled(A, B, gamma):
    return np.exp(-gamma * (distances(A, B) ** 2 + A @ B.T))


@mistake(
    "rbf_kernel",
    "You add up the sizes of the differences. The exponent has the sum of their squares.",
)
def absolute_differences(A, B, gamma):
    return np.exp(-gamma * abs(A[:, None] - B).sum(axis=2))


def ascend(K, y, epochs, lowest, highest, divisors):
    alpha = np.zeros(len(y))
    for i in list(range(len(y))) * epochs:
        change = (1 - y[i] * K[i] @ (alpha * y)) / divisors[i]
        alpha[i] = np.clip(alpha[i] + change, lowest, highest)
    return alpha


@mistake(
    "train_kernel_svm",
    "Some of your coefficients are above C, which makes the margin hard. Clip at both ends.",
)
def no_upper_limit(K, y, C, epochs):
    return ascend(K, y, epochs, 0, np.inf, K.diagonal())


@mistake(
    "train_kernel_svm",
    "You let coefficients go below 0, so rows beyond the margin pull the boundary towards "
    "themselves. Clip at both ends.",
)
def no_lower_limit(K, y, C, epochs):
    return ascend(K, y, epochs, -np.inf, C, K.diagonal())


@mistake(
    "train_kernel_svm",
    "You did not divide the change by K[i, i]. That is 1 for the RBF kernel, but not for others.",
)
def assumes_a_unit_diagonal(K, y, C, epochs):
    return ascend(K, y, epochs, 0, C, np.ones(len(y)))


@mistake(
    "train_kernel_svm",
    "You worked out all the scores at the start of each epoch. Each row's score must use the "
    "coefficients that the rows before it have just changed.",
)
def stale_scores(K, y, C, epochs):
    alpha = np.zeros(len(y))
    for _ in range(epochs):
        alpha = np.clip(alpha + (1 - y * (K @ (alpha * y))) / K.diagonal(), 0, C)
    return alpha


@mistake(
    "train_kernel_svm",
    "You run one epoch, whatever `epochs` is above 0. Visit all the rows again in each epoch.",
)
def one_epoch(K, y, C, epochs):
    return ascend(K, y, min(epochs, 1), 0, C, K.diagonal())


@mistake(
    "train_kernel_svm",
    "You clip only after the last epoch. Clip each coefficient as soon as it changes.",
)
def clips_at_the_end(K, y, C, epochs):
    return ascend(K, y, epochs, -np.inf, np.inf, K.diagonal()).clip(0, C)


@mistake(
    "train_kernel_svm",
    "Row i's score leaves out its own coefficient. The sum is over all j, i included.",
)
def own_term_left_out(K, y, C, epochs):
    return ascend(K - np.diag(K.diagonal()), y, epochs, 0, C, K.diagonal())


@mistake(
    "train_kernel_svm",
    "You clip once an epoch is over, so later rows see coefficients out of range. Clip each as "
    "soon as it changes.",
)
def clips_after_each_epoch(K, y, C, epochs):
    alpha = np.zeros(len(y))
    for _ in range(epochs):
        for i, row in enumerate(K):
            alpha[i] += (1 - y[i] * row @ (alpha * y)) / row[i]
        alpha = alpha.clip(0, C)
    return alpha
