import heapq
import math
import statistics
from collections import Counter

import numpy as np
from week08 import nearest_neighbours

from autograder import alternative


@alternative("standardise")
def standardise_in_loops(X_train, X):
    rows = X.tolist()
    for j, column in enumerate(X_train.T.tolist()):
        mean = sum(column) / len(column)
        deviation = math.sqrt(sum((value - mean) ** 2 for value in column) / len(column))
        for row in rows:
            row[j] = (row[j] - mean) / (deviation or 1)
    return rows


@alternative("standardise")
def standardise_in_float32(X_train, X):
    train, result = X_train.astype(np.float32), X.astype(np.float32)
    deviation = train.std(axis=0)
    result -= train.mean(axis=0)
    return np.divide(result, deviation, out=result, where=deviation > 1e-12)


@alternative("fill_missing")
def fill_in_loops(X_train, X):
    rows = X.tolist()
    for j, column in enumerate(X_train.T.tolist()):
        present = [value for value in column if not math.isnan(value)]
        for row in rows:
            if math.isnan(row[j]):
                row[j] = statistics.median(present or [0])
    return rows


@alternative("fill_missing")
def fill_in_place(X_train, X):
    rows, columns = np.nonzero(np.isnan(X))
    X[rows, columns] = np.nan_to_num(np.nanmedian(X_train, axis=0))[columns]
    return X


@alternative("select_features")
def select_in_loops(X, y, k):
    strength = {}
    for j, column in enumerate(X.T.tolist()):
        varies = len(set(column)) > 1
        strength[j] = abs(statistics.correlation(column, y.tolist())) if varies else 0
    return tuple(sorted(strength, key=strength.get, reverse=True)[:k])


@alternative("select_features")
def select_by_squared_correlation(X, y, k):
    centred = (X - X.mean(axis=0)).astype(np.float32)
    explained = ((y - y.mean()) @ centred) ** 2 / ((centred**2).sum(axis=0) + 1e-9)
    return np.argsort(-explained)[:k]


@alternative("add_products")
def products_in_loops(X):
    rows = X.tolist()
    d = len(rows[0])
    for row in rows:
        for i in range(d):
            for j in range(i + 1, d):
                row.append(row[i] * row[j])
    return rows


@alternative("add_products")
def products_from_the_upper_triangle(X):
    i, j = np.triu_indices(X.shape[1], 1)
    return np.hstack([X, X[:, i] * X[:, j]]).astype(np.float32)


@alternative("augment_images")
def augment_in_loops(images, labels):
    _, height, width = images.shape
    new_images, new_labels = [], []
    for down, right in [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]:
        for image, label in zip(images, labels, strict=True):
            copy = [[0.0] * width for _ in range(height)]
            for row in range(height):
                for column in range(width):
                    if 0 <= row + down < height and 0 <= column + right < width:
                        copy[row + down][column + right] = image[row][column]
            new_images.append(copy)
            new_labels.append(label)
    return [new_images, new_labels]


@alternative("augment_images")
def augment_by_cropping(images, labels):
    _, height, width = images.shape
    framed = np.pad(images.astype(np.float32), ((0, 0), (1, 1), (1, 1)))
    corners = [(1, 1), (2, 1), (0, 1), (1, 2), (1, 0)]
    crops = [framed[:, top : top + height, left : left + width] for top, left in corners]
    return np.vstack(crops), list(labels) * 5


@alternative("nearest_neighbours")
def neighbours_in_loops(X_train, X, k):
    result = []
    for row in X.tolist():
        pairs = [(math.dist(row, other), i) for i, other in enumerate(X_train.tolist())]
        result.append([i for _, i in heapq.nsmallest(k, pairs)])
    return result


@alternative("nearest_neighbours")
def neighbours_by_expanding_the_square(X_train, X, k):
    train, new = X_train.astype(np.float32), X.astype(np.float32)
    squared = (new**2).sum(axis=1)[:, None] - 2 * new @ train.T + (train**2).sum(axis=1)
    return squared.argsort(kind="mergesort")[:, :k].astype(np.int32)


@alternative("knn_predict")
def vote_in_loops(X_train, y_train, X, k):
    predictions = []
    for row in X:
        order = sorted((math.dist(row, other), i) for i, other in enumerate(X_train))
        votes = Counter(y_train[i].item() for _, i in order[:k])
        most = max(votes.values())
        predictions.append(min(label for label in votes if votes[label] == most))
    return predictions


@alternative("knn_predict")
def vote_with_one_hot_labels(X_train, y_train, X, k):
    classes = np.unique(y_train)
    votes = (y_train[:, None] == classes)[nearest_neighbours(X_train, X, k)].sum(axis=1)
    return classes[votes.argmax(axis=1)].astype(object)
