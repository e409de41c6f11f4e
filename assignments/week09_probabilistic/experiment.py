"""Three ways to avoid being too sure: smoothing, a penalty and averaging."""

import matplotlib.pyplot as plt
import numpy as np

from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week09 import fit_naive_bayes, log_loss, model_average, spam_probability, train_logistic

rng = np.random.default_rng(9)
figure, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")

# Messages of 15 words from a vocabulary of 100: 40 to learn from, and 1,000 to test on.
usage = rng.dirichlet(np.full(100, 4), size=2)
y = np.arange(1040) % 2
counts = rng.multinomial(15, usage[y])
train, test = slice(0, 40), slice(40, None)

alphas = [1e-6, 1e-4, 1e-2, 0.1, 1, 10, 100]
wrong, sure_and_wrong = [], []
for alpha in alphas:
    prior, words = fit_naive_bayes(counts[train], y[train], alpha)
    p = np.asarray(spam_probability(counts[test], np.asarray(prior), np.asarray(words)))
    wrong.append(np.mean(abs(p - y[test]) > 0.5))
    sure_and_wrong.append(np.mean(abs(p - y[test]) > 0.99))
left.semilogx(alphas, wrong, "o-", label="wrong")
left.semilogx(alphas, sure_and_wrong, "s-", label="wrong, and 99% sure")
left.set(title="Naive Bayes", xlabel="alpha", ylabel="share of test messages")
print(f"Naive Bayes with alpha = 1 gets {wrong[4]:.1%} of the test messages wrong.")

penalties = [1e-4, 1e-3, 0.01, 0.1, 1]
fits = [train_logistic(counts[train], y[train], l2, 0.5, 2000) for l2 in penalties]
for name, rows, style in [("training", train, "o-"), ("test", test, "s-")]:
    losses = [log_loss(counts[rows], y[rows], np.asarray(w), b, 0) for w, b in fits]
    middle.semilogx(penalties, losses, style, label=name)
    print(f"Logistic regression's {name} loss is lowest at l2 = {penalties[np.argmin(losses)]}.")
middle.set(title="Logistic regression", xlabel="l2", ylabel="log loss, without the penalty")

# Each model says that y is 1 with probability 0.95 above its threshold, and 0.05 below it.
thresholds = np.linspace(-3, 3, 121)[:, None]
x, labels = np.array([-2.6, -2.0, -1.4, 1.2, 1.9, 2.5]), np.array([0, 0, 0, 1, 1, 1])
grid = np.linspace(-3, 3, 200)
p_train, p_new = np.where(x > thresholds, 0.95, 0.05), np.where(grid > thresholds, 0.95, 0.05)
right.plot(grid, p_new[45], "--", label="one model that fits")
right.plot(grid, model_average(np.full(121, 1 / 121), p_train, labels, p_new), label="average")
right.plot(x, labels, "ko", label="training rows")
right.set(title="Averaging 121 thresholds", xlabel="x", ylabel="P(y = 1)")

for ax in (left, middle, right):
    ax.legend()
show(figure)
