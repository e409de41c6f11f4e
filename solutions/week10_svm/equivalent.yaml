- function: svm_subgradient
  mutant: "pulls = (C / y) * (y * (X @ w + b) < 1)"
  reason: Dividing by -1 or +1 is the same as multiplying by it.
- function: train_kernel_svm
  mutant: "shortfall = 1 - y[i] * (row @ ((alpha / y)))"
  reason: Dividing by -1 or +1 is the same as multiplying by it.
- function: train_svm
  mutant: "w, b = np.ones(X.shape[1]), 0.0"
  reason: The objective is convex, and the stub allows any start that gets within 5% of its minimum.
- function: train_svm
  mutant: "w, b = np.zeros(X.shape[1]), 1.0"
  reason: The objective is convex, and the stub allows any start that gets within 5% of its minimum.
- function: train_svm
  mutant: "for step in range(400 - 1):"
  reason: The stub fixes no number of steps, and the last one is only 0.0003 long.
- function: train_svm
  mutant: "for step in range(401):"
  reason: The stub fixes no number of steps, and the extra one is only 0.0003 long.
- function: train_svm
  mutant: "rate = 0.98 ** step"
  reason: The stub allows any method. These steps shrink too, and also end within 5% of the minimum.
