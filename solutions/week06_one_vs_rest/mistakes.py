from itertools import combinations, permutations

import numpy as np
from week06 import one_hot

from autograder import mistake


@mistake("one_hot", "Your columns are in sorted order. Keep them in the order of `classes`.")
def sorted_columns(y, classes):
    return y[:, None] == np.sort(classes)


@mistake(
    "one_hot",
    "You leave out the classes that are absent from y. Each still needs its column, of zeros.",
)
def only_classes_present(y, classes):
    return y[:, None] == classes[np.isin(classes, y)]


@mistake(
    "one_hot",
    "You use each label as a column number. Labels can be any integers or text: find each one's "
    "position in `classes`.",
)
def label_as_index(y, classes):
    return np.eye(len(classes))[y]


@mistake("one_hot", "Your table is transposed. It needs a row per label and a column per class.")
def row_per_class(y, classes):
    return classes[:, None] == y


@mistake(
    "one_hot",
    "Your columns follow the order in which the labels appear in y. They should follow `classes`.",
)
def columns_in_order_seen(y, classes):
    return y[:, None] == np.array(list(dict.fromkeys([*y, *classes])))


@mistake("fit_one_vs_rest", "You give the other classes a target of 0. fit_binary needs -1.")
def zero_one_targets(fit_binary, X, y):
    return {label: fit_binary(X, (y == label).astype(int)) for label in np.unique(y)}


@mistake("fit_one_vs_rest", "Your targets are the wrong way round. A scorer's own label is +1.")
def own_label_negative(fit_binary, X, y):
    return {label: fit_binary(X, np.where(y == label, -1, 1)) for label in np.unique(y)}


@mistake(
    "fit_one_vs_rest",
    "Your keys are the positions 0, 1, 2, ... They should be the labels themselves.",
)
def keyed_by_position(fit_binary, X, y):
    return {k: fit_binary(X, np.where(y == label, 1, -1)) for k, label in enumerate(np.unique(y))}


@mistake(
    "fit_one_vs_rest",
    "You write the targets into a copy of y, so with text labels they turn into text. Make a new "
    "array of numbers.",
)
def targets_in_a_copy_of_y(fit_binary, X, y):
    scorers = {}
    for label in np.unique(y):
        t = y.copy()
        t[y == label], t[y != label] = 1, -1
        scorers[label] = fit_binary(X, t)
    return scorers


@mistake(
    "fit_one_vs_rest",
    "Scorers from an earlier call are still in your result. Start a new dictionary in each call, "
    "not in a global or a default argument.",
)
def old_scorers_survive(fit_binary, X, y, scorers={}):  # noqa: B006
    for label in np.unique(y):
        scorers[label] = fit_binary(X, np.where(y == label, 1, -1))
    return scorers


def highest(labels, scores):
    return np.array(labels)[np.argmax(scores, axis=0)]


@mistake(
    "predict_one_vs_rest",
    "You return the position of the best scorer. Return the label that it belongs to.",
)
def position_of_the_best(scorers, X):
    return np.argmax([scorers[label](X) for label in sorted(scorers)], axis=0)


@mistake(
    "predict_one_vs_rest",
    "You reduce each score to yes or no before comparing. Compare the scores themselves: 0.9 "
    "beats 0.6, and -1 beats -3.",
)
def hard_decisions(scorers, X):
    return highest(sorted(scorers), [scorers[label](X) > 0 for label in sorted(scorers)])


@mistake(
    "predict_one_vs_rest",
    "You pick the score that is furthest from zero. A very negative score is a confident no.",
)
def largest_absolute_score(scorers, X):
    return highest(sorted(scorers), [abs(scorers[label](X)) for label in sorted(scorers)])


@mistake(
    "predict_one_vs_rest",
    "Ties go to whichever label is first in the dictionary. They should go to the smallest.",
)
def tie_goes_to_first_entry(scorers, X):
    return highest(list(scorers), [scorer(X) for scorer in scorers.values()])


@mistake(
    "predict_one_vs_rest",
    "When every score is negative you miss the highest. Does your best-so-far start at 0?",
)
def best_starts_at_zero(scorers, X):
    return highest(sorted(scorers), [scorers[label](X).clip(0) for label in sorted(scorers)])


@mistake(
    "predict_one_vs_rest",
    "You keep only the sign of each score, so all positive scores tie, and so do all negative "
    "ones. Compare the scores themselves.",
)
def signs_of_the_scores(scorers, X):
    return highest(sorted(scorers), [np.sign(scorers[label](X)) for label in sorted(scorers)])


@mistake(
    "predict_one_vs_rest",
    "Your ties go to the largest of the tied labels. They should go to the smallest.",
)
def tie_goes_to_largest(scorers, X):
    labels = sorted(scorers, reverse=True)
    return highest(labels, [scorers[label](X) for label in labels])


@mistake("predict_one_vs_rest", "You pick the lowest score. The highest wins.")
def lowest_score(scorers, X):
    return highest(sorted(scorers), [-scorers[label](X) for label in sorted(scorers)])


@mistake(
    "predict_one_vs_rest",
    "Ties go to whichever label is last in the dictionary. They should go to the smallest.",
)
def tie_goes_to_last_entry(scorers, X):
    return highest(list(scorers)[::-1], [scorer(X) for scorer in scorers.values()][::-1])


@mistake(
    "predict_one_vs_rest",
    "You sort the labels, but take the scores in the dictionary's order. Use one order for both.",
)
def labels_out_of_step(scorers, X):
    return highest(sorted(scorers), [scorer(X) for scorer in scorers.values()])


@mistake(
    "predict_one_vs_rest",
    "You break ties as if the labels were text, where 10 comes before 9. Compare them as they are.",
)
def ties_by_text(scorers, X):
    labels = sorted(scorers, key=str)
    return highest(labels, [scorers[label](X) for label in labels])


def fit_pairs(fit_binary, X, y, pairs, sign=1):
    scorers = {}
    for a, b in pairs:
        rows = np.isin(y, [a, b])
        scorers[a, b] = fit_binary(X[rows], np.where(y[rows] == a, sign, -sign))
    return scorers


@mistake(
    "fit_one_vs_one",
    "You train each pair on all the rows. Leave out those that belong to neither class.",
)
def trains_on_every_row(fit_binary, X, y):
    pairs = combinations(np.unique(y), 2)
    return {(a, b): fit_binary(X, np.where(y == a, 1, -1)) for a, b in pairs}


@mistake("fit_one_vs_one", "Your targets are the wrong way round. In the pair (a, b), a is +1.")
def second_label_positive(fit_binary, X, y):
    return fit_pairs(fit_binary, X, y, combinations(np.unique(y), 2), sign=-1)


@mistake("fit_one_vs_one", "You train both (a, b) and (b, a). Keep only the pairs with a < b.")
def both_orders(fit_binary, X, y):
    return fit_pairs(fit_binary, X, y, permutations(np.unique(y), 2))


@mistake(
    "fit_one_vs_one",
    "Your pairs follow the order in which the labels appear in y. Each key needs a < b.",
)
def pairs_in_order_seen(fit_binary, X, y):
    return fit_pairs(fit_binary, X, y, combinations(dict.fromkeys(y), 2))


def elect(scorers, X, ballots, arrange=sorted):
    votes = {label: np.zeros(len(X)) for pair in scorers for label in pair}
    for (a, b), scorer in scorers.items():
        for_a, for_b = ballots(scorer(X))
        votes[a] += for_a
        votes[b] += for_b
    return highest(arrange(votes), [votes[label] for label in arrange(votes)])


@mistake("predict_one_vs_one", "You count a score of exactly 0 for a. It is a vote for b.")
def zero_votes_for_a(scorers, X):
    return elect(scorers, X, lambda scores: (scores >= 0, scores < 0))


@mistake(
    "predict_one_vs_one",
    "You add up the scores. Each pair casts one whole vote, however large its score is.",
)
def sums_the_scores(scorers, X):
    return elect(scorers, X, lambda scores: (scores, -scores))


@mistake(
    "predict_one_vs_one",
    "Only a ever gets a vote. When the score is not above 0, the vote goes to b.",
)
def no_votes_for_b(scorers, X):
    return elect(scorers, X, lambda scores: (scores > 0, 0))


@mistake(
    "predict_one_vs_one",
    "Tied votes go to the label that you met first in the dictionary. They should go to the "
    "smallest of the tied labels.",
)
def tie_goes_to_first_met(scorers, X):
    return elect(scorers, X, lambda scores: (scores > 0, scores <= 0), arrange=list)


@mistake(
    "predict_one_vs_one",
    "Your votes go the wrong way. For the pair (a, b), a score above 0 is a vote for a.",
)
def votes_swapped(scorers, X):
    return elect(scorers, X, lambda scores: (scores <= 0, scores > 0))


@mistake("predict_one_vs_one", "A score of exactly 0 gives you no vote at all. It is a vote for b.")
def zero_is_no_vote(scorers, X):
    return elect(scorers, X, lambda scores: (scores > 0, scores < 0))


@mistake(
    "predict_one_vs_one",
    "Tied votes go to the largest of the tied labels. They should go to the smallest.",
)
def tie_goes_to_largest_label(scorers, X):
    return elect(scorers, X, lambda s: (s > 0, s <= 0), lambda votes: sorted(votes, reverse=True))


@mistake(
    "predict_one_vs_one",
    "A score between 0 and 0.5 is your vote for b. Any score above 0 is a vote for a.",
)
def votes_from_a_half(scorers, X):
    return elect(scorers, X, lambda scores: (scores > 0.5, scores <= 0.5))


@mistake(
    "predict_one_vs_one",
    "You return the winner's position among the sorted labels. Return the label.",
)
def position_of_the_winner(scorers, X):
    winners = elect(scorers, X, lambda scores: (scores > 0, scores <= 0))
    return np.searchsorted(np.unique(list(scorers)), winners)


def solve_with_bias(X, targets):
    solution = np.linalg.pinv(np.column_stack([X, np.ones(len(X))])) @ targets
    return solution[:-1], solution[-1]


@mistake("fit_least_squares", "Your b is zero. Fit it along with W: give X a column of ones.")
def no_bias(X, y, classes):
    return np.linalg.pinv(X) @ one_hot(y, classes), np.zeros(len(classes))


@mistake("fit_least_squares", "You fit targets of -1 and +1. One-hot targets are 0 and 1.")
def signed_targets(X, y, classes):
    return solve_with_bias(X, 2.0 * one_hot(y, classes) - 1)


@mistake("fit_least_squares", "Your W is transposed. It should be (d, K), a column for each class.")
def row_of_weights_per_class(X, y, classes):
    W, b = solve_with_bias(X, one_hot(y, classes))
    return W.T, b


@mistake(
    "fit_least_squares",
    "Your columns follow the sorted labels of y. They should follow the `classes` argument.",
)
def ignores_classes(X, y, classes):
    return solve_with_bias(X, one_hot(y, np.unique(y)))


@mistake(
    "fit_least_squares",
    "Your W is right, but b is the mean of the targets. That holds only for centred rows: allow "
    "for the means of the columns.",
)
def bias_is_the_mean(X, y, classes):
    return solve_with_bias(X, one_hot(y, classes))[0], one_hot(y, classes).mean(axis=0)


@mistake(
    "fit_least_squares",
    "You fit W with no bias, and then b to what is left. Fit them together: give X a column of "
    "ones.",
)
def bias_as_an_afterthought(X, y, classes):
    W = np.linalg.pinv(X) @ one_hot(y, classes)
    return W, np.mean(one_hot(y, classes) - X @ W, axis=0)


@mistake(
    "predict_least_squares",
    "You return the number of the best column. Return the label that `classes` gives it.",
)
def column_number(X, W, b, classes):
    return (X @ W + b).argmax(axis=1)


@mistake("predict_least_squares", "Your scores leave out the bias b.")
def forgets_the_bias(X, W, b, classes):
    return highest(np.sort(classes), (X @ W).T[np.argsort(classes)])


@mistake(
    "predict_least_squares",
    "Ties go to the first column, as argmax gives. `classes` need not be sorted, and ties go to "
    "the smallest label.",
)
def tie_goes_to_first_column(X, W, b, classes):
    return classes[(X @ W + b).argmax(axis=1)]


@mistake("predict_least_squares", "You pick the lowest score. The highest wins.")
def lowest_entry(X, W, b, classes):
    return highest(np.sort(classes), -(X @ W + b).T[np.argsort(classes)])


@mistake(
    "predict_least_squares",
    "You pick the score that is furthest from zero. A very negative score is a confident no.",
)
def largest_absolute_entry(X, W, b, classes):
    return highest(np.sort(classes), abs(X @ W + b).T[np.argsort(classes)])


@mistake(
    "predict_least_squares",
    "Your ties go to the largest of the tied labels. They should go to the smallest.",
)
def tie_goes_to_largest_class(X, W, b, classes):
    return highest(np.sort(classes)[::-1], (X @ W + b).T[np.argsort(classes)[::-1]])


@mistake(
    "predict_least_squares",
    "You sort the classes, but not the columns of scores. Column k belongs to classes[k].",
)
def classes_sorted_alone(X, W, b, classes):
    return highest(np.sort(classes), (X @ W + b).T)
