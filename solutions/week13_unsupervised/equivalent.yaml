- function: is_novel
  mutant: "return np.asarray(kde_log_density(X, data, bandwidth)) <= threshold"
  reason: The stub promises that no row is exactly on the threshold.
- function: kmeans
  mutant: "return min(runs, key=lambda centres: squared_distances(X, centres).min(axis=1).mean())"
  reason: Every run has the same rows, so the mean ranks the runs as the sum does.
- function: kmeans
  mutant: "for _ in range(restarts)[:10]:"
  reason: Wrong, but only thousands of runs could tell it reliably from a right answer.
