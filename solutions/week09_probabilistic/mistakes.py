import numpy as np
from week09 import log_loss_gradient

from autograder import mistake


def sigmoid(scores):
    return (1 + np.tanh(scores / 2)) / 2


def shares(values):
    return values / values.sum(axis=-1, keepdims=True)


@mistake(
    "bayes_rule",
    "Your values are the joint probabilities, which do not sum to 1. Bayes' rule goes on to "
    "divide by the total probability of the observation.",
)
def not_normalised(prior, likelihood):
    return prior * likelihood


@mistake(
    "bayes_rule",
    "You left out the prior, as if every hypothesis had been equally likely to start with.",
)
def ignores_the_base_rate(prior, likelihood):
    return shares(likelihood)


@mistake(
    "bayes_rule",
    "You divided by the sum of the likelihoods. In the probability of the observation, each "
    "likelihood is weighted by its prior.",
)
def unweighted_evidence(prior, likelihood):
    return prior * likelihood / likelihood.sum()


@mistake(
    "bayes_rule",
    "With tiny likelihoods your values no longer sum to 1. A small constant in the denominator "
    "swamps them, and the denominator is never 0 here.",
)
def constant_in_the_denominator(prior, likelihood):
    return prior * likelihood / (prior @ likelihood + 1e-12)


@mistake("bayes_rule", "You add the prior and the likelihood. Bayes' rule multiplies them.")
def adds_prior_and_likelihood(prior, likelihood):
    return shares(prior + likelihood)


def by_class(table, y):
    return np.array([table[y == 0].sum(axis=0), table[y == 1].sum(axis=0)])


@mistake(
    "fit_naive_bayes",
    "You did not smooth the counts, so a word that a class never used gets probability 0. "
    "Where does alpha come in?",
)
def no_smoothing(counts, y, alpha):
    return shares(np.bincount(y)), shares(by_class(counts, y))


@mistake(
    "fit_naive_bayes",
    "Your rows sum to more than 1. You added alpha to the denominator once, but it was added "
    "to the count of every word.",
)
def alpha_once_in_the_denominator(counts, y, alpha):
    totals = by_class(counts, y)
    return shares(np.bincount(y)), (totals + alpha) / (totals.sum(axis=1, keepdims=True) + alpha)


@mistake("fit_naive_bayes", "You always add 1 to the counts. The amount to add is alpha.")
def always_adds_one(counts, y, alpha):
    return shares(np.bincount(y)), shares(by_class(counts, y) + 1)


@mistake(
    "fit_naive_bayes",
    "Your prior is each class's share of the words. It should be its share of the messages.",
)
def prior_from_words(counts, y, alpha):
    totals = by_class(counts, y)
    return shares(totals.sum(axis=1)), shares(totals + alpha)


@mistake(
    "fit_naive_bayes",
    "You counted the messages that contain each word. A word used three times in one message "
    "counts three times.",
)
def counts_messages(counts, y, alpha):
    return shares(np.bincount(y)), shares(by_class(counts > 0, y) + alpha)


@mistake("fit_naive_bayes", "You smooth the prior too. alpha is only for the words.")
def prior_smoothed(counts, y, alpha):
    return shares(np.bincount(y) + alpha), shares(by_class(counts, y) + alpha)


@mistake(
    "fit_naive_bayes",
    "Your denominator adds alpha once for each class. It was added once for each word.",
)
def alpha_for_each_class(counts, y, alpha):
    totals = by_class(counts, y)
    return shares(np.bincount(y)), (totals + alpha) / (
        totals.sum(axis=1, keepdims=True) + 2 * alpha
    )


@mistake(
    "fit_naive_bayes",
    "You add alpha to every message's counts. Add it once, to each class's totals.",
)
def alpha_for_each_message(counts, y, alpha):
    return shares(np.bincount(y)), shares(by_class(counts + alpha, y))


@mistake(
    "fit_naive_bayes",
    "Your columns sum to 1, which gives P(class | word). It is each class's row that should.",
)
def columns_sum_to_one(counts, y, alpha):
    return shares(np.bincount(y)), shares((by_class(counts, y) + alpha).T).T


def log_ratio(pair):
    return np.log(pair[1] / pair[0])


@mistake(
    "spam_probability",
    "For a long message both products underflow to 0, and 0/0 is NaN. Add logarithms, and do not "
    "take exp until you have compared the two classes.",
)
def multiplies_probabilities(counts, prior, word_probabilities):
    return shares(prior * (word_probabilities ** counts[:, None]).prod(axis=2))[:, 1]


@mistake(
    "spam_probability",
    "You left out the prior. A message with no words should get the prior probability of spam.",
)
def forgets_the_prior(counts, prior, word_probabilities):
    return sigmoid(counts @ log_ratio(word_probabilities))


@mistake("spam_probability", "This is the probability of ham. Spam is class 1, the second row.")
def probability_of_ham(counts, prior, word_probabilities):
    return sigmoid(-log_ratio(prior) - counts @ log_ratio(word_probabilities))


@mistake(
    "spam_probability",
    "You used each word at most once. Every occurrence of a word is another factor in the "
    "likelihood.",
)
def ignores_repeats(counts, prior, word_probabilities):
    return sigmoid(log_ratio(prior) + (counts > 0) @ log_ratio(word_probabilities))


@mistake(
    "spam_probability",
    "When a message is clearly spam, the odds of spam overflow, and infinity over infinity is "
    "NaN. Write the sigmoid in a form that has exp only once.",
)
def odds_overflow(counts, prior, word_probabilities):
    odds = np.exp(log_ratio(prior) + counts @ log_ratio(word_probabilities))
    return odds / (1 + odds)


@mistake(
    "spam_probability", "You add the prior itself to the logs of the likelihoods. Take its log too."
)
def prior_not_logged(counts, prior, word_probabilities):
    return sigmoid(prior[1] - prior[0] + counts @ log_ratio(word_probabilities))


@mistake(
    "spam_probability", "You add up the words' probabilities, times their counts. Add their logs."
)
def words_not_logged(counts, prior, word_probabilities):
    return sigmoid(log_ratio(prior) + counts @ (word_probabilities[1] - word_probabilities[0]))


@mistake(
    "spam_probability",
    "You divide one log by the sum of the two. They must go back through exp first.",
)
def ratio_of_logs(counts, prior, word_probabilities):
    return shares(np.log(prior) + counts @ np.log(word_probabilities).T)[:, 1]


@mistake(
    "spam_probability",
    "You are right for one message, but give NaN when a long one comes with a short one. Shift "
    "each row by its own largest log.",
)
def one_shift_for_all(counts, prior, word_probabilities):
    logs = np.log(prior) + counts @ np.log(word_probabilities).T
    return shares(np.exp(logs - logs.max()))[:, 1]


def row_losses(X, y, w, b):
    return np.logaddexp(0, (1 - 2 * y) * (X @ w + b))


@mistake("log_loss", "You added up the rows' losses. The exercise asks for their mean.")
def sums_the_rows(X, y, w, b, l2):
    return row_losses(X, y, w, b).sum() + l2 / 2 * (w @ w)


@mistake("log_loss", "Your penalty includes the bias. Only the weights are penalised.")
def penalises_the_bias(X, y, w, b, l2):
    return row_losses(X, y, w, b).mean() + l2 / 2 * (w @ w + b * b)


@mistake("log_loss", "Your penalty is twice the expected one. Look at the factor in front of it.")
def penalty_not_halved(X, y, w, b, l2):
    return row_losses(X, y, w, b).mean() + l2 * (w @ w)


@mistake(
    "log_loss",
    "With a large score the sigmoid rounds to exactly 0 or 1, and its logarithm is lost. Work "
    "from the score itself: see 'Log loss' in the handout.",
)
def log_of_a_rounded_sigmoid(X, y, w, b, l2):
    p = 1 / (1 + np.exp(-(X @ w + b)))
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + l2 / 2 * (w @ w)


@mistake(
    "log_loss",
    "Clipping the probabilities caps each row's loss, so a badly wrong score costs too little. "
    "Work from the score itself: see 'Log loss' in the handout.",
)
def clips_the_probabilities(X, y, w, b, l2):
    return np.minimum(row_losses(X, y, w, b), -np.log(1e-15)).mean() + l2 / 2 * (w @ w)


@mistake("log_loss", "You divide the penalty by n too. It is outside the mean.")
def penalty_divided_by_n(X, y, w, b, l2):
    return row_losses(X, y, w, b).mean() + l2 / 2 * (w @ w) / len(y)


@mistake(
    "log_loss",
    "You multiply the score by y, as if the labels were -1 and +1. Here they are 0 and 1.",
)
def labels_as_signs(X, y, w, b, l2):
    return np.logaddexp(0, -y * (X @ w + b)).mean() + l2 / 2 * (w @ w)


@mistake(
    "log_loss",
    "You charge each row for the probability of the other label. sigmoid(score) is P(y = 1).",
)
def labels_swapped(X, y, w, b, l2):
    return row_losses(X, 1 - y, w, b).mean() + l2 / 2 * (w @ w)


@mistake("log_loss", "Rows with label 0 add nothing to your loss. Theirs is -log(1 - p).")
def only_the_ones(X, y, w, b, l2):
    return (y * row_losses(X, y, w, b)).mean() + l2 / 2 * (w @ w)


@mistake("log_loss", "Your penalty has the length of w. It should have the sum of its squares.")
def length_not_squared(X, y, w, b, l2):
    return row_losses(X, y, w, b).mean() + l2 / 2 * np.linalg.norm(w)


@mistake(
    "log_loss_gradient",
    "Your gradient is that of the summed loss. The loss is a mean over the rows.",
)
def gradient_of_the_sum(X, y, w, b, l2):
    errors = sigmoid(X @ w + b) - y
    return errors @ X + l2 * w, errors.sum()


@mistake("log_loss_gradient", "grad_w leaves out the penalty, which also depends on w.")
def gradient_without_the_penalty(X, y, w, b, l2):
    errors = sigmoid(X @ w + b) - y
    return errors @ X / len(y), errors.mean()


@mistake("log_loss_gradient", "grad_b has a penalty term, but the bias is not penalised.")
def gradient_penalises_the_bias(X, y, w, b, l2):
    errors = sigmoid(X @ w + b) - y
    return errors @ X / len(y) + l2 * w, errors.mean() + l2 * b


@mistake(
    "log_loss_gradient",
    "You divided the penalty's gradient by n too. The penalty is outside the mean.",
)
def penalty_inside_the_mean(X, y, w, b, l2):
    errors = sigmoid(X @ w + b) - y
    return (errors @ X + l2 * w) / len(y), errors.mean()


@mistake(
    "log_loss_gradient",
    "For a large score your sigmoid is infinity over infinity, which is NaN. Write it in a form "
    "that has exp only once.",
)
def sigmoid_overflows(X, y, w, b, l2):
    odds = np.exp(X @ w + b)
    errors = odds / (1 + odds) - y
    return errors @ X / len(y) + l2 * w, errors.mean()


@mistake(
    "log_loss_gradient",
    "The penalty's part of grad_w is twice the expected one. The 2 from the square cancels the "
    "half in l2 / 2.",
)
def penalty_doubled(X, y, w, b, l2):
    errors = sigmoid(X @ w + b) - y
    return errors @ X / len(y) + 2 * l2 * w, errors.mean()


@mistake(
    "log_loss_gradient",
    "The data's part of your gradient has the wrong sign. Each row's error is p - y.",
)
def errors_reversed(X, y, w, b, l2):
    errors = y - sigmoid(X @ w + b)
    return errors @ X / len(y) + l2 * w, errors.mean()


@mistake(
    "log_loss_gradient",
    "You subtract y from the score itself. Turn the score into a probability first.",
)
def sigmoid_left_out(X, y, w, b, l2):
    errors = X @ w + b - y
    return errors @ X / len(y) + l2 * w, errors.mean()


@mistake(
    "log_loss_gradient",
    "You multiply each error by p * (1 - p). With the log loss, that factor cancels.",
)
def extra_slope(X, y, w, b, l2):
    p = sigmoid(X @ w + b)
    errors = (p - y) * p * (1 - p)
    return errors @ X / len(y) + l2 * w, errors.mean()


def descend(gradient, d, learning_rate, steps):
    w, b = np.zeros(d), 0.0
    for _ in range(steps):
        grad_w, grad_b = gradient(w, b)
        w, b = w - learning_rate * grad_w, b - learning_rate * grad_b
    return w, b


@mistake("train_logistic", "Your steps go uphill. The gradient points towards a higher loss.")
def climbs(X, y, l2, learning_rate, steps):
    return descend(
        lambda w, b: log_loss_gradient(X, y, w, b, l2), X.shape[1], -learning_rate, steps
    )


@mistake("train_logistic", "Your weights are those for l2 = 0. Does l2 reach the gradient?")
def trains_without_the_penalty(X, y, l2, learning_rate, steps):
    return descend(lambda w, b: log_loss_gradient(X, y, w, b, 0), X.shape[1], learning_rate, steps)


@mistake("train_logistic", "Your bias stays at 0. It takes a step whenever the weights do.")
def bias_never_moves(X, y, l2, learning_rate, steps):
    def gradient(w, b):
        return log_loss_gradient(X, y, w, b, l2)[0], 0

    return descend(gradient, X.shape[1], learning_rate, steps)


@mistake(
    "train_logistic",
    "You took a new gradient for b after moving w. Both move on the same gradient.",
)
def bias_sees_the_new_weights(X, y, l2, learning_rate, steps):
    def gradient(w, b):
        grad_w = log_loss_gradient(X, y, w, b, l2)[0]
        return grad_w, log_loss_gradient(X, y, w - learning_rate * grad_w, b, l2)[1]

    return descend(gradient, X.shape[1], learning_rate, steps)


@mistake(
    "train_logistic",
    "Your penalty is twice as strong as it should be. log_loss_gradient includes it already.",
)
def penalty_applied_twice(X, y, l2, learning_rate, steps):
    return descend(
        lambda w, b: log_loss_gradient(X, y, w, b, 2 * l2), X.shape[1], learning_rate, steps
    )


@mistake(
    "train_logistic",
    "Every step repeats the first. The gradient changes as w and b move, so take it afresh.",
)
def stale_gradient(X, y, l2, learning_rate, steps):
    first = log_loss_gradient(X, y, np.zeros(X.shape[1]), 0.0, l2)
    return descend(lambda w, b: first, X.shape[1], learning_rate, steps)


@mistake("train_logistic", "Your weights start at 1. They should start at 0, as b does.")
def starts_from_ones(X, y, l2, learning_rate, steps):
    w, b = descend(
        lambda w, b: log_loss_gradient(X, y, w + 1, b, l2), X.shape[1], learning_rate, steps
    )
    return w + 1, b


def log_likelihoods(p_train, y):
    return np.log(p_train) @ y + np.log(1 - p_train) @ (1 - y)


def from_logs(logs):
    return shares(np.exp(logs - logs.max()))


@mistake(
    "model_average",
    "You used only the most probable model. Every model contributes, in proportion to its "
    "posterior probability.",
)
def best_model_only(prior, p_train, y, p_new):
    return p_new[np.argmax(np.log(prior) + log_likelihoods(p_train, y))]


@mistake("model_average", "Your weights come from the likelihoods alone. The prior counts too.")
def average_without_the_prior(prior, p_train, y, p_new):
    return from_logs(log_likelihoods(p_train, y)) @ p_new


@mistake(
    "model_average",
    "Rows with label 0 are missing from your likelihood. What probability did a model give to "
    "the label 0?",
)
def ignores_the_zeros(prior, p_train, y, p_new):
    return from_logs(np.log(prior) + np.log(p_train) @ y) @ p_new


@mistake(
    "model_average",
    "You averaged the rows' log likelihoods, so more data never makes you more certain. "
    "The log of a product is a sum.",
)
def mean_log_likelihood(prior, p_train, y, p_new):
    return from_logs(np.log(prior) + log_likelihoods(p_train, y) / len(y)) @ p_new


@mistake(
    "model_average",
    "With many rows every likelihood underflows to 0, and 0/0 is NaN. Only their ratios matter: "
    "see 'Working in logarithms' in the handout.",
)
def likelihoods_underflow(prior, p_train, y, p_new):
    return shares(prior * np.exp(log_likelihoods(p_train, y))) @ p_new


@mistake(
    "model_average",
    "When one model is far better than another, your result is NaN, as when exp overflows. Before "
    "you take exp, subtract the largest log likelihood from them all.",
)
def ratios_overflow(prior, p_train, y, p_new):
    logs = log_likelihoods(p_train, y)
    return shares(prior * np.exp(logs - logs.min())) @ p_new


@mistake(
    "model_average",
    "Your weights are the prior alone. Multiply each by that model's likelihood, and rescale them "
    "to sum to 1.",
)
def average_by_the_prior(prior, p_train, y, p_new):
    return prior @ p_new


@mistake("model_average", "You add the prior itself to the log likelihoods. Take its log too.")
def weights_without_the_log_prior(prior, p_train, y, p_new):
    return from_logs(prior + log_likelihoods(p_train, y)) @ p_new


@mistake(
    "model_average",
    "Your likelihood takes every label for 1. Where y is 0, a model gave the true label 1 - p.",
)
def every_label_is_one(prior, p_train, y, p_new):
    return from_logs(np.log(prior) + np.log(p_train).sum(axis=1)) @ p_new


@mistake(
    "model_average",
    "You add up the rows' probabilities. A likelihood is their product, or the sum of their logs.",
)
def probabilities_added(prior, p_train, y, p_new):
    return shares(prior * np.where(y == 1, p_train, 1 - p_train).sum(axis=1)) @ p_new


@mistake(
    "model_average", "You weight the models by their logs. Those must go back through exp first."
)
def logs_as_weights(prior, p_train, y, p_new):
    return shares(np.log(prior) + log_likelihoods(p_train, y)) @ p_new
