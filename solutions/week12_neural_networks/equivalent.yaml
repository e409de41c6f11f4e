- function: logic_gate
  mutant: "return [or_and, (np.array([[1.0], [-2.0]]), np.array([-1.0]))]"
  reason: A stronger inhibition from the AND unit still computes XOR.
- function: numerical_gradient
  mutant: "gradient = np.ones(at.shape)"
  reason: Every entry is overwritten.
