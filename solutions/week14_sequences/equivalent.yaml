- function: fit_markov
  mutant: "moves[~moves.any(axis=1)] = 2"
  reason: Any constant row is uniform once it is normalised.
- function: q_learning
  mutant: "if rng.random() <= epsilon:"
  reason: A draw equals epsilon with probability 2 ** -53 at most.
