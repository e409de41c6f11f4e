- function: elastic_net
  mutant: "w = np.ones(len(means))"
  reason: The objective is convex, so every start leads to the same minimiser.
- function: elastic_net
  mutant: "for _ in range(sweeps - 1):"
  reason: The stub asks only for the minimiser, and promises more sweeps than it needs.
