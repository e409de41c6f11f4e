- function: predict_one_vs_one
  mutant: "votes = np.ones((len(X), len(labels)))"
  reason: One extra vote for every label changes no winner.
