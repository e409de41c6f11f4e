import math
from collections import Counter, deque

import numpy as np
from week04 import entropy, information_gain

from autograder import alternative


@alternative("entropy")
def entropy_in_loops(labels):
    total = 0.0
    for count in Counter(labels).values():
        total -= count / len(labels) * math.log(count / len(labels), 2)
    return total


@alternative("entropy")
def float32_with_an_epsilon(labels):
    shares = np.array([np.mean(labels == c) for c in set(labels)], dtype=np.float32)
    return -(shares * np.log2(shares + 1e-9)).sum()


@alternative("information_gain")
def gain_in_loops(feature, labels):
    branches = {}
    for value, label in zip(feature, labels, strict=True):
        branches.setdefault(value, []).append(label)
    gain = entropy(labels)
    for branch in branches.values():
        gain -= len(branch) / len(labels) * entropy(np.array(branch))
    return gain


@alternative("information_gain")
def mutual_information(feature, labels):
    pairs = np.array([f"{value}|{label}" for value, label in zip(feature, labels, strict=True)])
    return np.float32(entropy(feature) + entropy(labels) - entropy(pairs))


@alternative("id3")
def last_tied_feature_in_loops(X, y):
    def build(rows, used):
        counts = Counter(y[i] for i in rows)
        label = min(counts, key=lambda c: (-counts[c], c))
        best, best_gain = None, -1.0
        for j in range(X.shape[1]):
            if j not in used and len(counts) > 1:
                gain = information_gain(X[rows, j], y[rows])
                if gain > best_gain - 1e-10:
                    best, best_gain = j, gain
        if best is None:
            return label
        groups = {}
        for i in rows:
            groups.setdefault(X[i, best], []).append(i)
        children = {value: build(group, [*used, best]) for value, group in groups.items()}
        return {"default": label, "children": children, "feature": best}

    return build(list(range(len(y))), [])


@alternative("id3")
def breadth_first_on_varying_features(X, y):
    top = {}
    queue = deque([(top, "root", X, y)])
    while queue:
        parent, key, table, labels = queue.popleft()
        parent[key] = max(sorted(set(labels)), key=list(labels).count)
        varying = np.flatnonzero((table != table[0]).any(axis=0))
        if len(varying) and len(set(labels)) > 1:
            j = varying[np.argmax([information_gain(table[:, k], labels) for k in varying])]
            parent[key] = {"feature": j, "children": {}, "default": parent[key]}
            for value in set(table[:, j]):
                keep = table[:, j] == value
                queue.append((parent[key]["children"], value, table[keep], labels[keep]))
    return top["root"]


@alternative("tree_predict")
def predict_in_loops(tree, X):
    def label_of(node, row):
        if type(node) is not dict:
            return node
        for value, child in node["children"].items():
            if value == row[node["feature"]]:
                return label_of(child, row)
        return node["default"]

    return [label_of(tree, row) for row in X.tolist()]


@alternative("tree_predict")
def whole_columns_at_once(tree, X):
    if not isinstance(tree, dict):
        return np.full(len(X), tree, dtype=object)
    labels = np.full(len(X), tree["default"], dtype=object)
    for value, child in tree["children"].items():
        rows = X[:, tree["feature"]] == value
        labels[rows] = whole_columns_at_once(child, X[rows])
    return labels


@alternative("gain_ratio")
def ratio_in_loops(feature, labels):
    split_information = 0.0
    for value in set(feature):
        share = list(feature).count(value) / len(feature)
        split_information += share * math.log2(1 / share)
    return information_gain(feature, labels) / split_information if split_information else 0


@alternative("gain_ratio")
def epsilon_in_the_divisor(feature, labels):
    return information_gain(feature, labels) / (entropy(feature) + 1e-9)


@alternative("limit_depth")
def in_place_in_loops(tree, max_depth):
    top = {"root": tree}
    stack = [(top, "root", 0)]
    while stack:
        parent, key, depth = stack.pop()
        node = parent[key]
        if isinstance(node, dict) and depth == max_depth:
            parent[key] = node["default"]
        elif isinstance(node, dict):
            for value in node["children"]:
                stack.append((node["children"], value, depth + 1))
    return top["root"]


@alternative("limit_depth")
def counting_upwards(tree, max_depth, depth=0):
    if isinstance(tree, dict) and depth < max_depth:
        pairs = reversed(tree["children"].items())
        return tree | {"children": {v: counting_upwards(t, max_depth, depth + 1) for v, t in pairs}}
    return tree["default"] if isinstance(tree, dict) else tree
