import numpy as np
from week05 import cross_validate, error_rate, select_model

from autograder import mistake


def require(condition):
    if not condition:
        raise ValueError("these folds do not fit")


def with_the_rest(n, folds):
    return [(np.setdiff1d(np.arange(n), fold), fold) for fold in folds]


@mistake("holdout_split", "Your test rows are always the same ones. Shuffle before you cut.")
def last_rows(n, n_test, rng):
    return np.arange(n - n_test), np.arange(n - n_test, n)


@mistake("holdout_split", "A row can be drawn twice. Draw without replacement.")
def with_replacement(n, n_test, rng):
    return with_the_rest(n, [rng.choice(n, n_test)])[0]


@mistake("holdout_split", "Your parts are the wrong way round: train comes first.")
def parts_swapped(n, n_test, rng):
    return np.split(rng.permutation(n), [n_test])


@mistake(
    "holdout_split", "Your test rows are always neighbours. Any set of rows should be possible."
)
def random_block(n, n_test, rng):
    rows = np.roll(np.arange(n), rng.integers(n))
    return rows[n_test:], rows[:n_test]


@mistake("holdout_split", "The same seed gives different splits. Draw from rng, not np.random.")
def global_generator(n, n_test, rng):
    rows = np.random.permutation(n)
    return rows[n_test:], rows[:n_test]


@mistake("kfold_split", "When k does not divide n, the rows left over are never validated.")
def remainder_dropped(n, k, rng):
    require(2 <= k <= n)
    return with_the_rest(n, rng.permutation(n)[: n // k * k].reshape(k, -1))


@mistake("kfold_split", "All the rows left over go into one fold. Spread them out.")
def remainder_in_the_last_fold(n, k, rng):
    require(2 <= k <= n)
    return with_the_rest(n, np.split(rng.permutation(n), n // k * np.arange(1, k)))


@mistake("kfold_split", "You shuffle again for each fold, so the folds overlap. Shuffle once.")
def reshuffles(n, k, rng):
    require(2 <= k <= n)
    return with_the_rest(n, [rng.permutation(n)[fold::k] for fold in range(k)])


@mistake("kfold_split", "Your folds are always the same. Shuffle the rows before you cut them.")
def never_shuffles(n, k, rng):
    require(2 <= k <= n)
    return with_the_rest(n, np.array_split(np.arange(n), k))


@mistake("kfold_split", "You accept any k. Raise ValueError unless 2 <= k <= n.")
def accepts_any_k(n, k, rng):
    return with_the_rest(n, np.array_split(rng.permutation(n), k))


@mistake(
    "cross_validate",
    "You fit on every row, so the model has already seen its validation rows. Fit on `train`.",
)
def fits_on_everything(fit, loss, X, y, folds):
    return np.mean([loss(y[held], fit(X, y)(X[held])) for _, held in folds])


@mistake("cross_validate", "You score each model on its training rows. Score it on `validation`.")
def training_loss(fit, loss, X, y, folds):
    return np.mean([loss(y[train], fit(X[train], y[train])(X[train])) for train, _ in folds])


@mistake(
    "cross_validate",
    "Your larger folds count for more. Take one loss for each fold, then their plain mean.",
)
def weighted_by_size(fit, loss, X, y, folds):
    losses = [loss(y[held], fit(X[train], y[train])(X[held])) for train, held in folds]
    return np.average(losses, weights=[len(held) for _, held in folds])


@mistake("cross_validate", "You give `loss` its arguments the wrong way round: y_true comes first.")
def arguments_swapped(fit, loss, X, y, folds):
    return np.mean([loss(fit(X[train], y[train])(X[held]), y[held]) for train, held in folds])


@mistake(
    "cross_validate",
    "You fit on every row outside the validation fold, but `train` may be fewer. Use it as given.",
)
def trains_on_the_rest(fit, loss, X, y, folds):
    folds = with_the_rest(len(y), [held for _, held in folds])
    return np.mean([loss(y[held], fit(X[train], y[train])(X[held])) for train, held in folds])


@mistake("cross_validate", "You return the sum of the folds' losses. Return their mean.")
def sum_of_losses(fit, loss, X, y, folds):
    return sum(loss(y[held], fit(X[train], y[train])(X[held])) for train, held in folds)


@mistake(
    "cross_validate",
    "You return the last fold's loss alone. Keep the loss of every fold, and return their mean.",
)
def last_fold_only(fit, loss, X, y, folds):
    train, held = folds[-1]
    return loss(y[held], fit(X[train], y[train])(X[held]))


@mistake(
    "cross_validate",
    "You take one loss over all the folds' rows together. Take a loss for each fold, then their "
    "plain mean.",
)
def one_pooled_loss(fit, loss, X, y, folds):
    predictions = [fit(X[train], y[train])(X[held]) for train, held in folds]
    return loss(np.concatenate([y[held] for _, held in folds]), np.concatenate(predictions))


@mistake("cross_validate", "You return the median of the folds' losses. Return their mean.")
def median_of_losses(fit, loss, X, y, folds):
    return np.median([loss(y[held], fit(X[train], y[train])(X[held])) for train, held in folds])


@mistake(
    "cross_validate",
    "You fit on `validation` and score on `train`. Each pair is (train, validation).",
)
def roles_swapped(fit, loss, X, y, folds):
    return np.mean([loss(y[held], fit(X[train], y[train])(X[held])) for held, train in folds])


@mistake(
    "cross_validate",
    "You score every fold with the first fold's model. Call `fit` afresh for each.",
)
def one_model_for_all(fit, loss, X, y, folds):
    model = fit(X[folds[0][0]], y[folds[0][0]])
    return np.mean([loss(y[held], model(X[held])) for _, held in folds])


@mistake(
    "leave_one_out_split", "Each validation is a bare number. It should be an array of one row."
)
def bare_number(n):
    return [(np.delete(np.arange(n), row), row) for row in range(n)]


@mistake("leave_one_out_split", "The last row is never validated. Check where your loop ends.")
def last_row_missed(n):
    return with_the_rest(n, np.arange(n - 1)[:, None])


@mistake(
    "leave_one_out_split", "The row that you leave out is still in `train`. Check your slices."
)
def row_left_in(n):
    return [(np.arange(n), np.array([row])) for row in range(n)]


@mistake("leave_one_out_split", "Your pairs are the wrong way round: train comes first.")
def pairs_swapped(n):
    return [pair[::-1] for pair in with_the_rest(n, np.arange(n)[:, None])]


@mistake(
    "leave_one_out_split",
    "Each `train` has only the rows before the one left out. It needs those after it too.",
)
def earlier_rows_only(n):
    return [(np.arange(row), np.array([row])) for row in range(n)]


@mistake("leave_one_out_split", "You return masks of True and False. A split holds row numbers.")
def masks(n):
    return [(np.arange(n) != row, np.arange(n) == row) for row in range(n)]


@mistake(
    "time_split", "You also train on the rows after a block. Those are its future: leave them out."
)
def trains_on_the_future(n, k, size):
    require(k * size < n)
    return with_the_rest(n, np.arange(n - k * size, n).reshape(k, size))


@mistake(
    "time_split",
    "You count your blocks from the start of the data. The last one should end at the last row.",
)
def blocks_from_the_start(n, k, size):
    require(k * size < n)
    return [(np.arange(i * size), i * size + np.arange(size)) for i in range(1, k + 1)]


@mistake("time_split", "Your pairs are right, but in reverse. The earliest block comes first.")
def latest_first(n, k, size):
    require(k * size < n)
    return [(np.arange(n - i * size), n - i * size + np.arange(size)) for i in range(1, k + 1)]


@mistake(
    "time_split",
    "When k * size is n, you return pairs whose first `train` is empty. Raise ValueError unless "
    "a row comes before the first block.",
)
def allows_an_empty_train(n, k, size):
    require(k * size <= n)
    return [(np.arange(start), start + np.arange(size)) for start in range(n - k * size, n, size)]


@mistake(
    "time_split",
    "Each `train` is only the rows before the first block. It should grow to hold every row "
    "before its own block.",
)
def train_never_grows(n, k, size):
    require(k * size < n)
    first = n - k * size
    return [(np.arange(first), start + np.arange(size)) for start in range(first, n, size)]


@mistake(
    "time_split", "Your `train` keeps its length and slides along. It should always start at row 0."
)
def sliding_window(n, k, size):
    require(k * size < n)
    first = n - k * size
    return [(np.arange(s - first, s), s + np.arange(size)) for s in range(first, n, size)]


@mistake(
    "time_split",
    "Your `train` runs on to the end of its own block. It should stop just before the block.",
)
def trains_on_its_block(n, k, size):
    require(k * size < n)
    return [(np.arange(s + size), s + np.arange(size)) for s in range(n - k * size, n, size)]


@mistake(
    "time_split", "You refuse unless a whole block's worth of rows comes first. One row is enough."
)
def needs_a_whole_block(n, k, size):
    require((k + 1) * size <= n)
    return [(np.arange(s), s + np.arange(size)) for s in range(n - k * size, n, size)]


@mistake("select_model", "You choose the highest loss. Lower is better.")
def highest_loss(fits, loss, X, y, folds):
    return np.argmax([cross_validate(fit, loss, X, y, folds) for fit in fits])


@mistake(
    "select_model",
    "You choose by the loss on the training rows, which rewards memorising. Cross-validate.",
)
def lowest_training_loss(fits, loss, X, y, folds):
    return np.argmin([loss(y, fit(X, y)(X)) for fit in fits])


@mistake("select_model", "On a tie you choose the last candidate. Choose the first.")
def last_of_a_tie(fits, loss, X, y, folds):
    losses = [cross_validate(fit, loss, X, y, folds) for fit in fits]
    return len(fits) - 1 - np.argmin(losses[::-1])


@mistake("select_model", "You return the lowest loss itself. Return that candidate's position.")
def the_loss_itself(fits, loss, X, y, folds):
    return min(cross_validate(fit, loss, X, y, folds) for fit in fits)


@mistake("select_model", "When every loss is huge, none beats your starting value. Start from inf.")
def starts_from_a_large_number(fits, loss, X, y, folds):
    return int(np.argmin([min(cross_validate(fit, loss, X, y, folds), 1e9) for fit in fits]))


@mistake(
    "select_model",
    "You choose the loss that is nearest to 0. A loss may be negative, and lower is still better.",
)
def nearest_to_zero(fits, loss, X, y, folds):
    return np.argmin([abs(cross_validate(fit, loss, X, y, folds)) for fit in fits])


@mistake("select_model", "You choose by the first fold alone. Use the mean over all of them.")
def first_fold_only(fits, loss, X, y, folds):
    return np.argmin([cross_validate(fit, loss, X, y, folds[:1]) for fit in fits])


@mistake(
    "select_model",
    "You choose the candidate with the best single fold. Use the mean over all of them.",
)
def best_single_fold(fits, loss, X, y, folds):
    return np.argmin([min(cross_validate(f, loss, X, y, [one]) for one in folds) for f in fits])


@mistake("select_model", "Only a negative loss can beat your starting value. Start from inf.")
def starts_from_zero(fits, loss, X, y, folds):
    return np.argmin([min(cross_validate(fit, loss, X, y, folds), 0) for fit in fits])


@mistake("select_model", "You return the candidate itself. Return its position in `fits`.")
def returns_the_candidate(fits, loss, X, y, folds):
    return min(fits, key=lambda fit: cross_validate(fit, loss, X, y, folds))


@mistake(
    "select_and_test",
    "You choose the candidate that does best on the test set, so its score flatters it. Choose by "
    "cross-validation alone.",
)
def chooses_on_the_test_set(fits, X, y, folds, X_test, y_test):
    scores = [1 - error_rate(y_test, fit(X, y)(X_test)) for fit in fits]
    return np.argmax(scores), max(scores)


@mistake(
    "select_and_test",
    "You report the winner's cross-validation accuracy, which helped to choose it. Measure it on "
    "the test set.",
)
def reports_the_validation_score(fits, X, y, folds, X_test, y_test):
    winner = select_model(fits, error_rate, X, y, folds)
    return winner, 1 - cross_validate(fits[winner], error_rate, X, y, folds)


@mistake(
    "select_and_test", "You report the share of wrong predictions. Accuracy is the right ones."
)
def reports_the_error_rate(fits, X, y, folds, X_test, y_test):
    winner = select_model(fits, error_rate, X, y, folds)
    return winner, error_rate(y_test, fits[winner](X, y)(X_test))


@mistake(
    "select_and_test", "You test the last fold's model. Fit the winner afresh on all of X and y."
)
def never_refits(fits, X, y, folds, X_test, y_test):
    winner, (train, _) = select_model(fits, error_rate, X, y, folds), folds[-1]
    return winner, 1 - error_rate(y_test, fits[winner](X[train], y[train])(X_test))


@mistake("select_and_test", "You fit the winner on the test set. Those rows must stay unseen.")
def fits_on_the_test_set(fits, X, y, folds, X_test, y_test):
    winner = select_model(fits, error_rate, X, y, folds)
    return winner, 1 - error_rate(y_test, fits[winner](X_test, y_test)(X_test))


@mistake(
    "select_and_test",
    "You choose the least accurate candidate. select_model minimises, so give it the error rate.",
)
def minimises_accuracy(fits, X, y, folds, X_test, y_test):
    winner = select_model(fits, lambda y_true, y_pred: 1 - error_rate(y_true, y_pred), X, y, folds)
    return winner, 1 - error_rate(y_test, fits[winner](X, y)(X_test))


def tested(fits, winner, X, y, X_test, y_test):
    return winner, 1 - error_rate(y_test, fits[winner](X, y)(X_test))


@mistake(
    "select_and_test",
    "You choose by the number of errors, so a larger fold counts for more. Use each fold's share "
    "of them.",
)
def counts_the_errors(fits, X, y, folds, X_test, y_test):
    winner = select_model(fits, lambda true, predicted: np.sum(true != predicted), X, y, folds)
    return tested(fits, winner, X, y, X_test, y_test)


@mistake(
    "select_and_test",
    "You report the accuracy on X and y, which the model has seen. Measure it on the test set.",
)
def reports_the_training_score(fits, X, y, folds, X_test, y_test):
    return tested(fits, select_model(fits, error_rate, X, y, folds), X, y, X, y)


@mistake("select_and_test", "You fit the winner on the test rows as well. Those must stay unseen.")
def refits_with_the_test_rows(fits, X, y, folds, X_test, y_test):
    winner = select_model(fits, error_rate, X, y, folds)
    return tested(fits, winner, np.vstack([X, X_test]), np.append(y, y_test), X_test, y_test)
