- function: best_split
  mutant: "left = X[:, feature] < threshold"
  reason: A midpoint equals none of the column's values.
- function: best_split
  mutant: "left = X[:, feature] >= threshold"
  reason: This swaps the two sides, and the cost is their sum.
- function: best_split
  mutant: "if cost <= lowest:"
  reason: Any of several tied splits is right.
- function: grow_tree
  mutant: "left = X[:, feature] < threshold"
  reason: A midpoint equals none of the column's values.
- function: adaboost
  mutant: "weights = weights * np.exp((-alpha / y) * predictions)"
  reason: Dividing by -1 or +1 is the same as multiplying.
- function: adaboost
  mutant: "weights = weights * np.exp(-alpha * y / predictions)"
  reason: Dividing by -1 or +1 is the same as multiplying.
