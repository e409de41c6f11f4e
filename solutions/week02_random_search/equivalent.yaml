- function: random_step
  mutant: "return point - radius / math.hypot(*direction) * direction"
  reason: A direction and its opposite are equally likely.
- function: simulated_annealing
  mutant: "if rng.random() <= acceptance_probability(current_loss, new_loss, temperature):"
  reason: The draw equals the probability at most once in 2^53 times.
- function: simulated_annealing
  mutant: "if current_loss <= best_loss:"
  reason: Any visited point of lowest loss is a right answer.
