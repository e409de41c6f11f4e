"""Week 4: entropy and ID3.

Labels and feature values are integers (of any sign) or strings. X may hold one kind and y the
other. Inputs are never empty. Where an array is asked for, a list is fine too.

A tree is either a leaf, which is just a label, or a node, which is a dictionary:

    {"feature": column of X, "children": {value: tree, ...}, "default": label}
"""

from typing import Any

import numpy as np

Tree = Any  # a label, or a dictionary as above


def entropy(labels: np.ndarray) -> float:
    """The entropy of the labels, in bits.

    labels: (n,), with any number of classes. If there is only one, the entropy is 0.

    >>> entropy(np.array(["a", "a", "b", "c"]))
    1.5
    """
    raise NotImplementedError


def information_gain(feature: np.ndarray, labels: np.ndarray) -> float:
    """The information gain, in bits, of splitting the rows on one column.

    feature: (n,), the column. Each distinct value gets a branch, and there may be just one.
    labels: (n,).

    >>> information_gain(np.array([7, 7, 7, -1]), np.array(["a", "a", "b", "b"]))
    0.3113
    """
    raise NotImplementedError


def id3(X: np.ndarray, y: np.ndarray) -> Tree:
    """Grow a decision tree for the (n, d) table X and its (n,) labels y.

    At each node, look only at the rows that reach it. A feature is unused if no node on the
    path from the root splits on it; other branches do not count.

    - Make a leaf if the labels all agree, or if no unused feature is left. You may also make
      one if no unused feature varies among these rows. The whole tree may be one leaf.
    - Otherwise split on the unused feature of highest information gain, even if that gain is
      zero. If several are highest (within 1e-9), any of them is right.
    - "feature" is a column number of the original X, however deep the node is.
    - "children" has one entry for each value of that feature among the node's rows, and no other.
    - A leaf, and a node's "default", is the most common label among the node's rows. Ties go to
      the smallest label, by Python's `<`.

    Rows may be equal and still have different labels.

    >>> id3(np.array([[0, 5], [0, 6], [1, 5], [1, 6]]), np.array(["b", "a", "b", "a"]))
    {'feature': 1, 'children': {5: 'b', 6: 'a'}, 'default': 'a'}
    """
    raise NotImplementedError


def tree_predict(tree: Tree, X: np.ndarray) -> np.ndarray:
    """The (n,) labels that the tree gives to the rows of the (n, d) table X.

    A row whose value has no child at some node gets that node's "default". The tree may be a
    single leaf. Text labels may differ in length.

    >>> tree = {"feature": 1, "children": {5: "b", 6: "a"}, "default": "a"}
    >>> tree_predict(tree, np.array([[0, 5], [0, 6], [0, 9]]))
    array(['b', 'a', 'a'])
    """
    raise NotImplementedError


def gain_ratio(feature: np.ndarray, labels: np.ndarray) -> float:
    """The information gain of a split, divided by the entropy of the feature's own values.

    feature, labels: (n,). If the feature has only one value, the ratio is 0.

    >>> gain_ratio(np.array([1, 2, 3, 4]), np.array(["a", "a", "b", "b"]))
    0.5
    """
    raise NotImplementedError


def limit_depth(tree: Tree, max_depth: int) -> Tree:
    """The tree, cut back so that no row is asked more than max_depth questions.

    The root is at depth 0. Each node at depth max_depth becomes a leaf: its own "default".
    Everything above stays as it is, even a node whose children now all agree. max_depth is 0 or
    more, and may exceed the tree's depth. The tree may be a single leaf. You may build a new
    tree or change this one; either way, return it.

    >>> inner = {"feature": 1, "children": {5: "a", 6: "b"}, "default": "b"}
    >>> limit_depth({"feature": 0, "children": {0: "a", 1: inner}, "default": "a"}, 1)
    {'feature': 0, 'children': {0: 'a', 1: 'b'}, 'default': 'a'}
    """
    raise NotImplementedError
