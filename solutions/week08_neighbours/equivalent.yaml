- function: nearest_neighbours
  mutant: "squared_distances = ((X[:, None] - X_train) ** 2).mean(axis=2)"
  reason: Dividing every distance by the number of columns keeps their order.
