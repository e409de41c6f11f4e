import numpy as np
from week13 import assign_clusters, kde_log_density, update_centres

from autograder import mistake


def squares(A, B):
    return np.square(A[:, None] - B).sum(axis=2)


@mistake("assign_clusters", "You add absolute differences. Euclidean distance adds their squares.")
def city_block(X, centres):
    return np.abs(X[:, None] - centres).sum(axis=2).argmin(axis=1)


@mistake("assign_clusters", "Your ties go to the last centre. They should go to the first.")
def ties_to_last(X, centres):
    return len(centres) - 1 - squares(X, centres)[:, ::-1].argmin(axis=1)


@mistake("assign_clusters", "You find the nearest row to each centre. Check the axis of your min.")
def nearest_row(X, centres):
    return squares(X, centres).argmin(axis=0)


@mistake("assign_clusters", "You square after adding, so differences cancel. Square each first.")
def sum_then_square(X, centres):
    return ((X[:, None] - centres).sum(axis=2) ** 2).argmin(axis=1)


@mistake(
    "assign_clusters",
    "A row that is far from every centre gets centre 0. Does your best-so-far start at some large "
    "number? Start it at np.inf.",
)
def starts_from_a_large_number(X, centres):
    return np.minimum(squares(X, centres), 9999).argmin(axis=1)


@mistake("assign_clusters", "You pick the farthest centre. The nearest has the smallest distance.")
def farthest_centre(X, centres):
    return squares(X, centres).argmax(axis=1)


@mistake(
    "assign_clusters",
    "You return the smallest squared distance. The exercise asks which centre has it.",
)
def distances_for_indices(X, centres):
    return squares(X, centres).min(axis=1)


@mistake(
    "assign_clusters",
    "You pick the centre with the largest dot product. That is not the nearest, unless all are "
    "equally long.",
)
def largest_dot_product(X, centres):
    return (X @ centres.T).argmax(axis=1)


@mistake("update_centres", "The mean of no rows is nan. An empty cluster keeps its old centre.")
def empty_is_nan(X, assignments, centres):
    members = [X[assignments == j] for j in range(len(centres))]
    return np.array([rows.sum(axis=0) / len(rows) for rows in members])


@mistake("update_centres", "Your empty cluster jumps to the origin. It should stay where it was.")
def empty_is_zero(X, assignments, centres):
    members = [X[assignments == j] for j in range(len(centres))]
    return np.array([rows.sum(axis=0) / max(len(rows), 1) for rows in members])


@mistake("update_centres", "You lose the clusters that have no rows. Return all k centres.")
def empty_is_dropped(X, assignments, centres):
    return np.array([X[assignments == j].mean(axis=0) for j in np.unique(assignments)])


@mistake(
    "update_centres", "Your means are cut to whole numbers: a copy of integers holds integers."
)
def integer_centres(X, assignments, centres):
    moved = centres.copy()
    for j in np.unique(assignments):
        moved[j] = X[assignments == j].mean(axis=0)
    return moved


@mistake("update_centres", "You average all the features together. Average down each column.")
def mean_of_everything(X, assignments, centres):
    moved = centres.astype(float)
    for j in np.unique(assignments):
        moved[j] = X[assignments == j].mean()
    return moved


@mistake(
    "update_centres",
    "You assign the rows to their nearest centres again. Use `assignments` as it is given.",
)
def assigns_again(X, assignments, centres):
    nearest = assign_clusters(X, centres)
    return [X[nearest == j].mean(axis=0) if j in nearest else old for j, old in enumerate(centres)]


@mistake(
    "update_centres",
    "You divide each cluster's sum by the number of all the rows. Divide by its own number.",
)
def divides_by_all_rows(X, assignments, centres):
    return [
        X[assignments == j].sum(axis=0) / len(X) if j in assignments else old
        for j, old in enumerate(centres)
    ]


@mistake("update_centres", "Each of your centres is the sum of its rows. It should be their mean.")
def sums_of_rows(X, assignments, centres):
    return [
        X[assignments == j].sum(axis=0) if j in assignments else old
        for j, old in enumerate(centres)
    ]


@mistake(
    "update_centres", "Each of your centres is the median of its rows. It should be their mean."
)
def medians(X, assignments, centres):
    return [
        np.median(X[assignments == j], axis=0) if j in assignments else old
        for j, old in enumerate(centres)
    ]


@mistake(
    "update_centres",
    "The old centre counts as one of the rows in your mean. Average the rows alone.",
)
def old_centre_counted(X, assignments, centres):
    return [np.vstack([X[assignments == j], old]).mean(axis=0) for j, old in enumerate(centres)]


def settle(X, centres, limit=300):
    for _ in range(limit):
        old, centres = centres, update_centres(X, assign_clusters(X, centres), centres)
        if np.array_equal(old, centres):
            break
    return centres


def best_of(X, runs, power=1):
    return min(runs, key=lambda centres: (squares(X, centres).min(axis=1) ** power).sum())


@mistake("kmeans", "You stop after one update. Go on until the assignments stop changing.")
def one_update(X, k, restarts, rng):
    return best_of(X, [settle(X, rng.permutation(X)[:k], 1) for _ in range(restarts)])


@mistake("kmeans", "You return the last run. Keep the one with the lowest inertia.")
def last_run(X, k, restarts, rng):
    return [settle(X, rng.permutation(X)[:k]) for _ in range(restarts)][-1]


@mistake("kmeans", "You always start from the first k rows. Draw new rows for every run.")
def first_rows(X, k, restarts, rng):
    return settle(X, X[:k])


@mistake("kmeans", "Two of your centres can start on one row. Draw without replacement.")
def start_with_replacement(X, k, restarts, rng):
    return best_of(X, [settle(X, rng.choice(X, k)) for _ in range(restarts)])


@mistake("kmeans", "You rank runs by their distances. Inertia adds the squared distances.")
def inertia_not_squared(X, k, restarts, rng):
    return best_of(X, [settle(X, rng.permutation(X)[:k]) for _ in range(restarts)], 0.5)


@mistake(
    "kmeans", "You stop after a fixed number of updates. Go on until the assignments stop changing."
)
def ten_updates(X, k, restarts, rng):
    return best_of(X, [settle(X, rng.permutation(X)[:k], 10) for _ in range(restarts)])


@mistake("kmeans", "You make one run more than `restarts`, which counts the runs in all.")
def one_run_too_many(X, k, restarts, rng):
    return best_of(X, [settle(X, rng.permutation(X)[:k]) for _ in range(restarts + 1)])


def log_kernel_sum(X, data, variance):
    return np.logaddexp.reduce(-squares(X, data) / (2 * variance), axis=1)


def log_constant(d, variance):
    return d / 2 * np.log(2 * np.pi * variance)


@mistake(
    "kde_log_density",
    "Far from the data every exp rounds to 0, and its log is -inf. Add the terms as logarithms.",
)
def density_underflows(X, data, bandwidth):
    density = np.exp(-squares(X, data) / (2 * bandwidth**2)).mean(axis=1)
    return np.log(density) - log_constant(X.shape[1], bandwidth**2)


@mistake("kde_log_density", "Your values are log(n) too high. The density is a mean, not a sum.")
def kernels_summed(X, data, bandwidth):
    return log_kernel_sum(X, data, bandwidth**2) - log_constant(X.shape[1], bandwidth**2)


@mistake("kde_log_density", "Your constant is right for one feature only. It depends on d.")
def constant_for_one_feature(X, data, bandwidth):
    return log_kernel_sum(X, data, bandwidth**2) - np.log(len(data)) - log_constant(1, bandwidth**2)


@mistake("kde_log_density", "You use the bandwidth as a variance. It is a standard deviation.")
def bandwidth_as_variance(X, data, bandwidth):
    scale = np.log(len(data)) + log_constant(X.shape[1], bandwidth)
    return log_kernel_sum(X, data, bandwidth) - scale


@mistake(
    "kde_log_density",
    "You leave out the normal density's constant, which depends on the bandwidth and on d.",
)
def constant_left_out(X, data, bandwidth):
    return log_kernel_sum(X, data, bandwidth**2) - np.log(len(data))


@mistake(
    "kde_log_density",
    "You average the kernels' logs. Average the densities, and take the log of that.",
)
def mean_of_logs(X, data, bandwidth):
    return -squares(X, data).mean(axis=1) / (2 * bandwidth**2) - log_constant(
        X.shape[1], bandwidth**2
    )


@mistake("kde_log_density", "You subtract each row's largest exponent, and never add it back.")
def shift_not_added_back(X, data, bandwidth):
    shifted = log_kernel_sum(X, data, bandwidth**2) + squares(X, data).min(axis=1) / (
        2 * bandwidth**2
    )
    return shifted - np.log(len(data)) - log_constant(X.shape[1], bandwidth**2)


@mistake(
    "kde_log_density",
    "Your kernels fall off too fast. The exponent's divisor is twice the squared bandwidth.",
)
def exponent_not_halved(X, data, bandwidth):
    scale = np.log(len(data)) + log_constant(X.shape[1], bandwidth**2)
    return log_kernel_sum(X, data, bandwidth**2 / 2) - scale


@mistake("kde_sample", "Your noise is scaled by the variance. Scale it by the bandwidth itself.")
def noise_scaled_by_variance(data, bandwidth, n_samples, rng):
    return rng.normal(rng.choice(data, n_samples), bandwidth**2)


@mistake("kde_sample", "All the features of a draw share one noise value. Draw one for each.")
def noise_shared_by_features(data, bandwidth, n_samples, rng):
    return rng.choice(data, n_samples) + rng.normal(0, bandwidth, (n_samples, 1))


@mistake("kde_sample", "All your draws are around one row. Choose a row for every draw.")
def one_row_for_all(data, bandwidth, n_samples, rng):
    return rng.normal(rng.choice(data), bandwidth, (n_samples, data.shape[1]))


@mistake("kde_sample", "Your noise is uniform. It should be normal.")
def uniform_noise(data, bandwidth, n_samples, rng):
    rows = rng.choice(data, n_samples)
    return rows + rng.uniform(-bandwidth, bandwidth, rows.shape)


@mistake("kde_sample", "You take the rows in turn. Each draw chooses its row at random.")
def rows_in_turn(data, bandwidth, n_samples, rng):
    return rng.normal(data[np.arange(n_samples) % len(data)], bandwidth)


@mistake(
    "kde_sample", "You deal the rows out evenly. Each draw chooses its own row, with replacement."
)
def rows_dealt_out(data, bandwidth, n_samples, rng):
    rows = rng.permutation(max(n_samples, len(data)))[:n_samples] % len(data)
    return rng.normal(data[rows], bandwidth)


def below_quantile(X, data, setters, bandwidth, rate):
    threshold = np.quantile(kde_log_density(setters, data, bandwidth), rate)
    return kde_log_density(X, data, bandwidth) < threshold


@mistake(
    "is_novel",
    "Your threshold comes from `data`, where each row sits on its own kernel. Use `held_out`.",
)
def threshold_from_data(X, data, held_out, bandwidth, false_alarm_rate):
    return below_quantile(X, data, data, bandwidth, false_alarm_rate)


@mistake("is_novel", "Your threshold comes from X, so some rows are always novel. Use `held_out`.")
def threshold_from_new_rows(X, data, held_out, bandwidth, false_alarm_rate):
    return below_quantile(X, data, X, bandwidth, false_alarm_rate)


@mistake("is_novel", "You read the rate as a percentage. It is a fraction, from 0 to 1.")
def rate_as_percentage(X, data, held_out, bandwidth, false_alarm_rate):
    return below_quantile(X, data, held_out, bandwidth, false_alarm_rate / 100)


@mistake("is_novel", "Your answers are all the wrong way round. A novel row has a low density.")
def high_density_is_novel(X, data, held_out, bandwidth, false_alarm_rate):
    return ~below_quantile(X, data, held_out, bandwidth, false_alarm_rate)


@mistake(
    "is_novel",
    "Your threshold is the quantile at 1 - false_alarm_rate. It is the lowest densities that are "
    "novel, so use the rate itself.",
)
def upper_quantile(X, data, held_out, bandwidth, false_alarm_rate):
    return below_quantile(X, data, held_out, bandwidth, 1 - false_alarm_rate)


def is_below(logs, X, data, bandwidth):
    return kde_log_density(X, data, bandwidth) < logs


@mistake("is_novel", "The held-out rows are part of your estimate. Fit it to `data` alone.")
def fitted_to_held_out_too(X, data, held_out, bandwidth, false_alarm_rate):
    return below_quantile(X, np.vstack([data, held_out]), held_out, bandwidth, false_alarm_rate)


@mistake("is_novel", "You take the quantile of the densities. It should be of their logs.")
def quantile_of_densities(X, data, held_out, bandwidth, false_alarm_rate):
    densities = np.exp(kde_log_density(held_out, data, bandwidth))
    return np.exp(kde_log_density(X, data, bandwidth)) < np.quantile(densities, false_alarm_rate)


@mistake(
    "is_novel",
    "You measure the held-out rows under an estimate fitted to themselves. Every density is under "
    "`data`.",
)
def held_out_against_itself(X, data, held_out, bandwidth, false_alarm_rate):
    logs = kde_log_density(held_out, held_out, bandwidth)
    return is_below(np.quantile(logs, false_alarm_rate), X, data, bandwidth)


@mistake(
    "is_novel",
    "Your threshold is one of the held-out values. Interpolate between neighbours, as np.quantile "
    "does.",
)
def no_interpolation(X, data, held_out, bandwidth, false_alarm_rate):
    logs = np.sort(kde_log_density(held_out, data, bandwidth))
    return is_below(logs[min(int(false_alarm_rate * len(logs)), len(logs) - 1)], X, data, bandwidth)


def sure_labels(fit, X, y, unlabelled, given, confidence):
    """The labels that a model is sure of, after it is fitted to X and the rows in `given`."""
    model = fit(np.vstack([X, unlabelled[list(given)]]), np.array([*y, *given.values()]))
    classes = np.unique(y)
    return {
        i: classes[p.argmax()] for i, p in enumerate(model(unlabelled)) if p.max() >= confidence
    }


def spread_labels(fit, X, y, unlabelled, confidence, rounds):
    given = {}
    for _ in range(rounds):
        new = sure_labels(fit, X, y, unlabelled, given, confidence)
        if new.keys() <= given.keys():
            break
        given = new | given
    return given


@mistake("self_train", "Your model never learns from the new labels. Fit again in every round.")
def never_refitted(fit, X, y, unlabelled, confidence, max_rounds):
    return spread_labels(fit, X, y, unlabelled, confidence, min(max_rounds, 1))


@mistake("self_train", "You return column numbers. Look each one up in the sorted labels.")
def columns_as_labels(fit, X, y, unlabelled, confidence, max_rounds):
    columns = np.unique(y, return_inverse=True)[1]
    return spread_labels(fit, X, columns, unlabelled, confidence, max_rounds)


@mistake("self_train", "A probability equal to `confidence` is enough. Look at your comparison.")
def strictly_above(fit, X, y, unlabelled, confidence, max_rounds):
    return spread_labels(fit, X, y, unlabelled, np.nextafter(confidence, 2), max_rounds)


@mistake("self_train", "Later rounds change labels that you had given. A row keeps its first one.")
def labels_revised(fit, X, y, unlabelled, confidence, max_rounds):
    given = {}
    for _ in range(max_rounds):
        new = sure_labels(fit, X, y, unlabelled, given, confidence)
        if new.items() <= given.items():
            break
        given |= new
    return given


@mistake(
    "self_train",
    "Your keys are positions in a shrinking array. Keep each row's index in `unlabelled`.",
)
def indices_shift(fit, X, y, unlabelled, confidence, max_rounds):
    given = {}
    for _ in range(max_rounds):
        new = sure_labels(fit, X, y, unlabelled, {}, confidence) if len(unlabelled) else {}
        if not new:
            break
        given |= new
        X, y = np.vstack([X, unlabelled[list(new)]]), np.array([*y, *new.values()])
        unlabelled = np.delete(unlabelled, list(new), axis=0)
    return given


@mistake("self_train", "You run one round more than max_rounds allows. Check your loop's end.")
def one_round_too_many(fit, X, y, unlabelled, confidence, max_rounds):
    return spread_labels(fit, X, y, unlabelled, confidence, max_rounds + 1)


@mistake(
    "self_train", "You run one round fewer than max_rounds allows. Check where your loop starts."
)
def one_round_too_few(fit, X, y, unlabelled, confidence, max_rounds):
    return spread_labels(fit, X, y, unlabelled, confidence, max_rounds - 1)


@mistake(
    "self_train",
    "You take the columns to follow the order of the labels in y. They follow their sorted order.",
)
def classes_in_order_seen(fit, X, y, unlabelled, confidence, max_rounds):
    places = np.searchsorted(np.unique(y), list(dict.fromkeys(y)))

    def misread(rows, labels):
        model = fit(rows, labels)
        return lambda new: model(new)[:, np.argsort(places)]

    return spread_labels(misread, X, y, unlabelled, confidence, max_rounds)
