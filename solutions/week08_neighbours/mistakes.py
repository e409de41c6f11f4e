from collections import Counter
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np
from week08 import nearest_neighbours

from autograder import mistake


def or_one(scale):
    return np.where(scale == 0, 1, scale)


@mistake(
    "standardise",
    "You used the mean and standard deviation of X itself. Both must come from X_train, so that "
    "new rows are measured on the same scale as the training rows.",
)
def statistics_of_the_new_rows(X_train, X):
    return (X - X.mean(axis=0)) / or_one(X.std(axis=0))


@mistake(
    "standardise",
    "Your statistics come from X_train and X together, so the new rows leak into them. "
    "Measure X_train alone.",
)
def pooled_statistics(X_train, X):
    both = np.vstack([X_train, X])
    return (X - both.mean(axis=0)) / or_one(both.std(axis=0))


@mistake("standardise", "Your standard deviation divides by n - 1. This exercise divides by n.")
def sample_deviation(X_train, X):
    return (X - X_train.mean(axis=0)) / or_one(X_train.std(axis=0, ddof=1))


@mistake("standardise", "You divided by the variance. The standard deviation is its square root.")
def divides_by_variance(X_train, X):
    return (X - X_train.mean(axis=0)) / or_one(X_train.var(axis=0))


@mistake(
    "standardise",
    "You used one mean and one standard deviation for the whole table. Each column needs its "
    "own: look at the axis argument.",
)
def whole_table_statistics(X_train, X):
    return (X - X_train.mean()) / or_one(X_train.std())


@mistake(
    "standardise",
    "A constant training column has standard deviation 0, and you divided by it. "
    "Such a column is only centred.",
)
def divides_by_zero(X_train, X):
    return (X - X_train.mean(axis=0)) / X_train.std(axis=0)


@mistake(
    "standardise",
    "Your results were cut to whole numbers. A copy of an integer array can hold only integers: "
    "check the dtype of the array that you write into.",
)
def writes_into_integers(X_train, X):
    result = X.copy()
    result[:] = (X - X_train.mean(axis=0)) / or_one(X_train.std(axis=0))
    return result


@mistake(
    "standardise",
    "You add a tiny number to the standard deviation, so a constant column is divided by almost "
    "zero. Such a column is only centred.",
)
def divides_by_almost_zero(X_train, X):
    return (X - X_train.mean(axis=0)) / (X_train.std(axis=0) + 1e-8)


@mistake(
    "standardise",
    "You turn a constant training column into zeros. Subtract its mean as usual: a new row may "
    "differ from it.",
)
def constant_column_zeroed(X_train, X):
    scale = X_train.std(axis=0)
    return (X - X_train.mean(axis=0)) / or_one(scale) * (scale > 0)


@mistake(
    "standardise",
    "You subtract the mean of X itself. It must come from X_train, as your deviation does.",
)
def mean_of_the_new_rows(X_train, X):
    return (X - X.mean(axis=0)) / or_one(X_train.std(axis=0))


@mistake(
    "standardise",
    "You divide by the standard deviation of X itself. It must come from X_train, as your mean "
    "does.",
)
def deviation_of_the_new_rows(X_train, X):
    return (X - X_train.mean(axis=0)) / or_one(X.std(axis=0))


@mistake(
    "standardise", "You divide only the mean by the deviation. Put brackets round the subtraction."
)
def only_the_mean_divided(X_train, X):
    return X - X_train.mean(axis=0) / or_one(X_train.std(axis=0))


@mistake(
    "standardise",
    "You leave a constant training column as it is. It is not divided, but its mean is still "
    "subtracted.",
)
def constant_column_untouched(X_train, X):
    scale = X_train.std(axis=0)
    return (X - X_train.mean(axis=0) * (scale > 0)) / or_one(scale)


def filled(X, values):
    return np.where(np.isnan(X), np.nan_to_num(values), X)


@mistake("fill_missing", "You filled the gaps with the mean. The exercise asks for the median.")
def fills_with_the_mean(X_train, X):
    return filled(X, np.nanmean(X_train, axis=0))


@mistake("fill_missing", "Your medians come from X. They must come from X_train alone.")
def medians_of_the_new_rows(X_train, X):
    return filled(X, np.nanmedian(X, axis=0))


@mistake(
    "fill_missing",
    "Nothing was filled in. NaN is not equal to anything, even NaN, so == cannot find it: "
    "numpy has a function that can.",
)
def compares_with_nan(X_train, X):
    return np.where(np.equal(X, np.nan), np.nanmedian(X_train, axis=0), X)


@mistake(
    "fill_missing",
    "The median of a column that holds a NaN is NaN. Leave out the missing training values "
    "before you take it.",
)
def median_includes_gaps(X_train, X):
    return np.where(np.isnan(X), np.median(X_train, axis=0), X)


@mistake(
    "fill_missing",
    "A training column with no values has no median, and your result still holds NaN there. "
    "The docstring says what to use.",
)
def empty_column_stays_missing(X_train, X):
    return np.where(np.isnan(X), np.nanmedian(X_train, axis=0), X)


@mistake(
    "fill_missing",
    "With an even number of values you take the upper of the middle two. Go halfway between them.",
)
def upper_middle(X_train, X):
    columns = (np.sort(column[~np.isnan(column)]) for column in X_train.T)
    return np.where(np.isnan(X), [c[len(c) // 2] if len(c) else 0 for c in columns], X)


@mistake(
    "fill_missing",
    "You fill every column with one median of the whole table. Each column needs its own.",
)
def one_median_for_the_table(X_train, X):
    return filled(X, np.nanmedian(X_train))


@mistake("fill_missing", "You take a zero for a gap. Only NaN marks one.")
def zero_is_missing(X_train, X):
    return filled(
        np.where(X == 0, np.nan, X), np.nanmedian(np.where(X_train == 0, np.nan, X_train), axis=0)
    )


@mistake(
    "fill_missing", "Your median counts each missing training value as 0. Leave those values out."
)
def gaps_count_as_zeros(X_train, X):
    return filled(X, np.median(np.nan_to_num(X_train), axis=0))


@mistake(
    "fill_missing",
    "You fill with 0 wherever the training column has any gap. Take the median of the values that "
    "it has.",
)
def median_with_gaps_gives_zero(X_train, X):
    return filled(X, np.median(X_train, axis=0))


@mistake(
    "fill_missing",
    "You drop every training row that has a gap anywhere. Each column should keep all of its own "
    "values.",
)
def complete_rows_only(X_train, X):
    return filled(X, np.nanmedian(X_train[~np.isnan(X_train).any(axis=1)], axis=0))


@mistake(
    "fill_missing",
    "With an even number of values you take the lower of the middle two. Go halfway between them.",
)
def lower_middle(X_train, X):
    return filled(X, np.nanquantile(X_train, 0.5, axis=0, method="lower"))


def correlations(X, y):
    return np.array([np.corrcoef(column, y)[0, 1] for column in X.T])


@mistake(
    "select_features",
    "You ranked by the signed correlation. A correlation of -0.9 is as useful as one of +0.9.",
)
def signed_correlation(X, y, k):
    return np.argsort(-np.nan_to_num(correlations(X, y)))[:k]


@mistake(
    "select_features",
    "You ranked by covariance, which favours columns with large units. A correlation also "
    "divides by the column's standard deviation.",
)
def covariance(X, y, k):
    return np.argsort(-np.abs((y - y.mean()) @ X))[:k]


@mistake(
    "select_features",
    "These are the right columns, but the strongest is last. Sorting puts small values first.",
)
def strongest_last(X, y, k):
    return np.argsort(np.nan_to_num(np.abs(correlations(X, y))))[-k:]


@mistake(
    "select_features",
    "You ranked a constant column first. Its correlation is 0/0, which is NaN, and NaN sorts "
    "above every number. Give such a column strength 0.",
)
def constant_column_wins(X, y, k):
    return np.argsort(np.abs(correlations(X, y)))[::-1][:k]


@mistake(
    "select_features",
    "These are the right columns, but in the order of their indices. The strongest comes first.",
)
def in_column_order(X, y, k):
    return np.sort(np.argsort(-np.nan_to_num(np.abs(correlations(X, y))))[:k])


@mistake("select_features", "You return the weakest columns. Sorting puts small values first.")
def weakest_columns(X, y, k):
    return np.argsort(np.nan_to_num(np.abs(correlations(X, y))))[:k]


@mistake(
    "select_features",
    "You rank by the cosine of each column with y. A correlation subtracts their means first.",
)
def not_centred(X, y, k):
    return np.argsort(-np.nan_to_num(abs(y @ X) / np.linalg.norm(X, axis=0)))[:k]


@mistake("select_features", "You return the strengths. The exercise asks which columns have them.")
def strengths_for_indices(X, y, k):
    return -np.sort(-np.nan_to_num(np.abs(correlations(X, y))))[:k]


@mistake(
    "select_features",
    "You drop the constant columns, so the others change their numbers. Give such a column "
    "strength 0.",
)
def constant_columns_dropped(X, y, k):
    return np.argsort(-np.abs(correlations(X[:, np.ptp(X, axis=0) > 0], y)))[:k]


@mistake("add_products", "You also multiplied each column by itself. A pair has i < j.")
def includes_squares(X):
    return np.column_stack([X, *(a * b for a, b in combinations_with_replacement(X.T, 2))])


@mistake(
    "add_products",
    "Each product appears twice, once as (i, j) and once as (j, i). Keep only i < j.",
)
def both_orders(X):
    return np.column_stack([X, *(a * b for a, b in permutations(X.T, 2))])


@mistake("add_products", "You returned only the products. The columns of X come before them.")
def drops_the_originals(X):
    return np.array([[a * b for a, b in combinations(row, 2)] for row in X])


@mistake(
    "add_products",
    "You multiplied only columns that are side by side. Every pair counts, such as (0, 2).",
)
def adjacent_pairs_only(X):
    return np.hstack([X, X[:, :-1] * X[:, 1:]])


@mistake(
    "add_products", "Your new columns are the sums of the pairs. They should be their products."
)
def sums_of_pairs(X):
    return np.column_stack([X, *(a + b for a, b in combinations(X.T, 2))])


@mistake("add_products", "Your products come before the columns of X. They should follow them.")
def products_first(X):
    return np.column_stack([*(a * b for a, b in combinations(X.T, 2)), X])


STAY, UP, DOWN, LEFT, RIGHT = (0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)


def moved(images, moves):
    framed = np.pad(images, ((0, 0), (1, 1), (1, 1)))
    return np.concatenate([np.roll(framed, move, axis=(1, 2)) for move in moves])[:, 1:-1, 1:-1]


@mistake(
    "augment_images",
    "Pixels that leave one edge come back on the other, as they do with np.roll. "
    "The gap must be filled with zeros.",
)
def wraps_around(images, labels):
    copies = [np.roll(images, move, axis=(1, 2)) for move in (STAY, UP, DOWN, LEFT, RIGHT)]
    return np.concatenate(copies), np.tile(labels, 5)


@mistake(
    "augment_images",
    "Your labels no longer line up with your images. The images come in five blocks of n, "
    "but you gave each label five times in a row.",
)
def labels_out_of_step(images, labels):
    return moved(images, [STAY, UP, DOWN, LEFT, RIGHT]), np.repeat(labels, 5)


@mistake(
    "augment_images",
    "Each copy moved the opposite way. Row 0 is the top, so moving up takes a pixel to a "
    "lower row number; moving left takes it to a lower column number.",
)
def opposite_directions(images, labels):
    return moved(images, [STAY, DOWN, UP, RIGHT, LEFT]), np.tile(labels, 5)


@mistake("augment_images", "You returned only the moved copies. The originals come first.")
def loses_the_originals(images, labels):
    return moved(images, [UP, DOWN, LEFT, RIGHT]), np.tile(labels, 4)


@mistake(
    "augment_images",
    "You put each image's five versions together. All the originals come first, then all those "
    "moved up, and so on.",
)
def grouped_by_image(images, labels):
    copies = [moved(image[None], [STAY, UP, DOWN, LEFT, RIGHT]) for image in images]
    return np.concatenate(copies), np.repeat(labels, 5)


@mistake(
    "augment_images",
    "Your second and third blocks move sideways, and the last two up and down. The order is up, "
    "down, left, right.",
)
def axes_swapped(images, labels):
    return moved(images, [STAY, LEFT, RIGHT, UP, DOWN]), np.tile(labels, 5)


@mistake(
    "augment_images",
    "Your up and down are swapped. Row 0 is the top, so moving up takes a pixel to a lower row "
    "number.",
)
def up_and_down_swapped(images, labels):
    return moved(images, [STAY, DOWN, UP, LEFT, RIGHT]), np.tile(labels, 5)


@mistake(
    "augment_images",
    "Your left and right are swapped. Moving left takes a pixel to a lower column number.",
)
def left_and_right_swapped(images, labels):
    return moved(images, [STAY, UP, DOWN, RIGHT, LEFT]), np.tile(labels, 5)


def distances(X_train, X):
    return np.linalg.norm(X[:, None] - X_train, axis=2)


@mistake(
    "nearest_neighbours",
    "You added up absolute differences, which is the Manhattan distance. The Euclidean "
    "distance squares them.",
)
def manhattan_distance(X_train, X, k):
    return np.argsort(np.abs(X[:, None] - X_train).sum(axis=2), kind="stable")[:, :k]


@mistake(
    "nearest_neighbours",
    "You returned the farthest rows. The nearest have the smallest distances.",
)
def farthest_first(X_train, X, k):
    return np.argsort(-distances(X_train, X), kind="stable")[:, :k]


@mistake(
    "nearest_neighbours",
    "You returned the distances. The exercise asks which rows of X_train they belong to.",
)
def returns_distances(X_train, X, k):
    return np.sort(distances(X_train, X))[:, :k]


@mistake(
    "nearest_neighbours",
    "Of two rows at the same distance you put the later one first. The lower index wins, so "
    "the sort must keep equal values in their original order.",
)
def later_row_wins_ties(X_train, X, k):
    return len(X_train) - 1 - np.argsort(distances(X_train[::-1], X), kind="stable")[:, :k]


@mistake(
    "nearest_neighbours",
    "You add up the differences before you square them or take their size, so they can cancel.",
)
def squares_the_sum(X_train, X, k):
    return np.argsort((X[:, None] - X_train).sum(axis=2) ** 2, kind="stable")[:, :k]


@mistake(
    "nearest_neighbours",
    "You leave out the nearest row, as if it were the row itself. It counts like any other.",
)
def skips_the_nearest(X_train, X, k):
    return np.argsort(distances(X_train, X), kind="stable")[:, 1 : k + 1]


@mistake("nearest_neighbours", "You pass over a row at distance 0. It counts like any other.")
def skips_distance_zero(X_train, X, k):
    gaps = distances(X_train, X)
    return np.argsort(np.where(gaps == 0, np.inf, gaps), kind="stable")[:, :k]


@mistake(
    "nearest_neighbours",
    "You measure distances on standardised columns. Use the columns as they are given.",
)
def standardises_first(X_train, X, k):
    scale = or_one(X_train.std(axis=0))
    return np.argsort(distances(X_train / scale, X / scale), kind="stable")[:, :k]


def majority(votes):
    return max(sorted(votes), key=list(votes).count)


@mistake("knn_predict", "Only the single nearest row decides your answer. All k have a vote.")
def ignores_k(X_train, y_train, X, k):
    return y_train[nearest_neighbours(X_train, X, 1)[:, 0]]


@mistake(
    "knn_predict",
    "You returned the winner's position in the sorted list of classes, not its label. "
    "Labels need not be 0, 1, 2, ...",
)
def returns_class_positions(X_train, y_train, X, k):
    positions = np.unique(y_train, return_inverse=True)[1]
    return [majority(votes) for votes in positions[nearest_neighbours(X_train, X, k)]]


@mistake(
    "knn_predict",
    "When the vote is tied you take the label that you met first, as Counter.most_common does. "
    "The smallest of the tied labels wins.",
)
def first_met_wins_ties(X_train, y_train, X, k):
    ballots = y_train[nearest_neighbours(X_train, X, k)]
    return [Counter(votes).most_common(1)[0][0] for votes in ballots]


@mistake(
    "knn_predict",
    "Your labels were cut to one letter. An array made with dtype=str has room for only one: "
    "collect the labels in a list, or use the dtype of y_train.",
)
def labels_cut_short(X_train, y_train, X, k):
    result = np.empty(len(X), dtype=y_train.dtype.type)
    result[:] = [majority(votes) for votes in y_train[nearest_neighbours(X_train, X, k)]]
    return result


@mistake(
    "knn_predict",
    "When the vote is tied you take the largest of the tied labels. The smallest wins.",
)
def largest_wins_ties(X_train, y_train, X, k):
    ballots = y_train[nearest_neighbours(X_train, X, k)]
    return [max(sorted(votes, reverse=True), key=list(votes).count) for votes in ballots]


@mistake("knn_predict", "Your nearer neighbours count for more. Each of the k has one vote.")
def votes_by_distance(X_train, y_train, X, k):
    winners = []
    for gaps, rows in zip(distances(X_train, X), nearest_neighbours(X_train, X, k), strict=True):
        weights, votes = 1 / (gaps[rows] + 1e-9), y_train[rows]
        winners.append(max(sorted(votes), key=lambda label: weights @ (votes == label)))
    return winners


@mistake(
    "knn_predict",
    "You return the smallest label among the neighbours, whatever its votes. That rule is only "
    "for ties.",
)
def smallest_label_wins(X_train, y_train, X, k):
    return [min(votes) for votes in y_train[nearest_neighbours(X_train, X, k)]]


@mistake(
    "knn_predict",
    "You return the largest label among the neighbours. Compare their numbers of votes.",
)
def largest_label_wins(X_train, y_train, X, k):
    return [max(votes) for votes in y_train[nearest_neighbours(X_train, X, k)]]


@mistake(
    "knn_predict",
    "You return the winner's position among the neighbours' distinct labels. Look the label up.",
)
def position_among_the_votes(X_train, y_train, X, k):
    ballots = y_train[nearest_neighbours(X_train, X, k)]
    return [np.unique(votes, return_counts=True)[1].argmax() for votes in ballots]
