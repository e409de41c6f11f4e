- function: perceptron_update
  mutant: "return w + (learning_rate / y) * x, b + learning_rate * y"
  reason: y is -1 or +1, so dividing by it is multiplying by it.
- function: perceptron_update
  mutant: "return w + learning_rate * y * x, b + (learning_rate / y)"
  reason: y is -1 or +1, so dividing by it is multiplying by it.
- function: train_perceptron
  mutant: "clean = False"
  reason: Epochs after a clean one change nothing, so running them gives the same weights.
- function: train_perceptron
  mutant: "pass"
  reason: Epochs after a clean one change nothing, so running them gives the same weights.
- function: train_threshold_unit
  mutant: "clean = False"
  reason: Epochs after a clean one change nothing, so running them gives the same weights.
- function: train_threshold_unit
  mutant: "pass"
  reason: Epochs after a clean one change nothing, so running them gives the same weights.
