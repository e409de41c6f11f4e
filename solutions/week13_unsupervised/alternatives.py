import math
import random

import numpy as np
from week13 import assign_clusters, kde_log_density, update_centres

from autograder import alternative


@alternative("assign_clusters")
def assign_in_loops(X, centres):
    result = []
    for row in X:
        best = 0
        for j in range(1, len(centres)):
            if math.dist(row, centres[j]) < math.dist(row, centres[best]):
                best = j
        result.append(best)
    return result


@alternative("assign_clusters")
def assign_by_dot_products(X, centres):
    X, centres = np.float32(X), np.float32(centres)
    return np.argmax(2 * X @ centres.T - (centres * centres).sum(axis=1), axis=1).astype(np.int32)


@alternative("update_centres")
def update_in_loops(X, assignments, centres):
    result = []
    for j, centre in enumerate(centres):
        rows = [X[i] for i in range(len(X)) if assignments[i] == j] or [centre]
        result.append([sum(row[f] for row in rows) / len(rows) for f in range(len(centre))])
    return result


@alternative("update_centres")
def update_by_membership(X, assignments, centres):
    member = np.eye(len(centres))[assignments]
    counts = member.sum(axis=0)[:, None]
    return np.where(counts > 0, member.T @ X / np.maximum(counts, 1), centres).astype(np.float32)


@alternative("kmeans")
def kmeans_in_loops(X, k, restarts, rng):
    rows, best, lowest = X.tolist(), None, math.inf
    chooser = random.Random(int(rng.integers(2**32)))
    for _ in range(restarts):
        centres, previous = chooser.sample(rows, k), None
        while True:
            nearest = [min((math.dist(r, c), j) for j, c in enumerate(centres))[1] for r in rows]
            if nearest == previous:
                break
            previous = nearest
            for j in set(nearest):
                members = [row for i, row in enumerate(rows) if nearest[i] == j]
                centres[j] = [sum(values) / len(members) for values in zip(*members, strict=True)]
        inertia = sum(math.dist(row, centres[nearest[i]]) ** 2 for i, row in enumerate(rows))
        if inertia <= lowest:
            best, lowest = centres, inertia
    return sorted(best)


@alternative("kmeans")
def kmeans_until_centres_rest(X, k, restarts, rng):
    X = X.astype(np.float32)
    runs = [X[rng.choice(len(X), k, replace=False)] for _ in range(restarts)]
    for centres in runs:
        for _ in range(300):
            moved = update_centres(X, assign_clusters(X, centres), centres)
            if np.allclose(moved, centres):
                break
            centres[:] = moved
    return runs[np.argmin([np.mean((X - c[assign_clusters(X, c)]) ** 2) for c in runs])]


@alternative("kde_log_density")
def density_in_loops(X, data, bandwidth):
    result = []
    for x in X:
        powers = [-0.5 * (math.dist(x, row) / bandwidth) ** 2 for row in data]
        top = max(powers)
        mean = sum(math.exp(power - top) for power in powers) / len(data)
        result.append(top + math.log(mean) - len(x) * math.log(bandwidth * math.sqrt(math.tau)))
    return result


@alternative("kde_log_density")
def density_by_feature(X, data, bandwidth):
    z = ((X[:, None] - data) / bandwidth).astype(np.float32)
    logs = (-z * z / 2 - np.float32(np.log(bandwidth * np.sqrt(2 * np.pi)))).sum(axis=2)
    top = logs.max(axis=1)
    return top + np.log(np.exp(logs - top[:, None]).mean(axis=1) + 1e-12)


@alternative("kde_sample")
def sample_in_loops(data, bandwidth, n_samples, rng):
    draws = []
    for _ in range(n_samples):
        row = data[rng.choice(len(data))]
        draws.append([value + bandwidth * rng.normal() for value in row])
    return draws


@alternative("kde_sample")
def sample_noise_first(data, bandwidth, n_samples, rng):
    d = data.shape[1]
    noise = rng.multivariate_normal(np.zeros(d), bandwidth**2 * np.eye(d), n_samples)
    return np.float32(noise + data[(rng.random(n_samples) * len(data)).astype(int)])


@alternative("is_novel")
def novelty_in_loops(X, data, held_out, bandwidth, false_alarm_rate):
    ordinary = sorted(kde_log_density(held_out, data, bandwidth))
    place = false_alarm_rate * (len(ordinary) - 1)
    low, high = ordinary[math.floor(place)], ordinary[math.ceil(place)]
    threshold = low + (high - low) * (place % 1)
    flags = []
    for row in X:
        flags.append(bool(kde_log_density(row[None], data, bandwidth)[0] < threshold))
    return flags


@alternative("is_novel")
def novelty_by_surprise(X, data, held_out, bandwidth, false_alarm_rate):
    surprise = -np.float32(kde_log_density(np.vstack([X, held_out]), data, bandwidth))
    limit = np.percentile(surprise[len(X) :], 100 * (1 - false_alarm_rate))
    return (surprise[: len(X)] >= limit).astype(int)


@alternative("self_train")
def self_train_in_loops(fit, X, y, unlabelled, confidence, max_rounds):
    rows, labels, given = X.tolist(), y.tolist(), {}
    classes = sorted(set(labels))
    for _ in range(max_rounds):
        model, before = fit(rows, labels), len(given)
        for i, row in enumerate(unlabelled.tolist()):
            if i in given:
                continue
            probabilities = list(model([row])[0])
            if max(probabilities) >= confidence:
                given[i] = classes[probabilities.index(max(probabilities))]
                rows.insert(0, row)
                labels.insert(0, given[i])
        if len(given) == before:
            break
    return given


@alternative("self_train")
def self_train_with_a_mask(fit, X, y, unlabelled, confidence, max_rounds):
    classes, columns = np.unique(y, return_inverse=True)
    guesses = np.full(len(unlabelled), -1)
    for _ in range(max_rounds):
        known = guesses >= 0
        model = fit(np.float32([*X, *unlabelled[known]]), classes[[*columns, *guesses[known]]])
        probabilities = model(unlabelled[~known])
        sure = (probabilities >= confidence).any(axis=1)
        guesses[~known] = np.where(sure, probabilities.argmax(axis=1), -1)
        if not sure.any():
            break
    return {i: classes[guesses[i]] for i in np.flatnonzero(guesses >= 0)[::-1]}
