- function: perceptron_update
  mutant: "return w + (learning_rate / y) * x, b + learning_rate * y"
  reason: y is -1 or +1, so dividing by it is multiplying by it.
- function: perceptron_update
  mutant: "return w + learning_rate * y * x, b + (learning_rate / y)"
  reason: y is -1 or +1, so dividing by it is multiplying by it.
- function: apply_until_clean
  mutant: "clean = False"
  reason: Epochs after a clean one change nothing, so running them gives the same weights.
- function: apply_until_clean
  mutant: "pass"
  reason: Epochs after a clean one change nothing, so running them gives the same weights.
- function: perceptron_update
  mutant: "result.astype(w.dtype)"
  reason: The stub promises that w holds floats.
- function: threshold_update
  mutant: "result.astype(w.dtype)"
  reason: The stub promises that w holds floats.
