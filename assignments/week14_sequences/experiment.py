"""Cleans up a noisy signal with Viterbi, then learns to walk round a cliff."""

import matplotlib.pyplot as plt
import numpy as np

from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week14 import crf_log_partition, crf_score, fit_markov, q_learning, viterbi

NOISE = 0.5
EPSILON = 0.1

rng = np.random.default_rng(1)
figure, (signal, cliff) = plt.subplots(2, 1, figsize=(9, 6.5), layout="constrained")

*examples, truth = np.cumsum(rng.random((21, 120)) < 0.08, axis=1) % 3
readings = truth + rng.normal(0, NOISE, len(truth))
transitions = np.log(fit_markov(examples, 3, 1.0)[1])
emissions = -0.5 * ((readings[:, None] - np.arange(3)) / NOISE) ** 2
labels = np.asarray(viterbi(emissions, transitions), dtype=int)
chance = np.exp(
    crf_score(emissions, transitions, labels) - crf_log_partition(emissions, transitions)
)
print(f"Right by the nearest level: {np.mean(emissions.argmax(axis=1) == truth):.0%}")
print(f"Right by Viterbi: {np.mean(labels == truth):.0%}")
print(f"Probability of that whole labelling: {chance:.2g}")
signal.plot(readings, ".", color="0.5", label="readings")
signal.plot(truth, drawstyle="steps-mid", linewidth=6, alpha=0.35, label="truth")
signal.plot(labels, drawstyle="steps-mid", label="Viterbi")
signal.set(xlabel="position", ylabel="level")
signal.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)

HEIGHT, WIDTH = 3, 8
MOVES = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


def step(state, action):
    """The bottom row holds the start, then the cliff, then the goal."""
    x = int(np.clip(state % WIDTH + MOVES[action, 0], 0, WIDTH - 1))
    y = int(np.clip(state // WIDTH + MOVES[action, 1], 0, HEIGHT - 1))
    fell = y == 0 and 0 < x < WIDTH - 1
    return y * WIDTH + x, -50.0 if fell else -1.0, y == 0 and x > 0


Q = np.asarray(q_learning(step, HEIGHT * WIDTH, 4, 400, 100, 0.5, 0.95, EPSILON, rng))
print(f"Value of the start: {Q[0].max():.2f}")
values = Q.max(axis=1)
values[1:WIDTH] = np.nan
figure.colorbar(cliff.imshow(values.reshape(HEIGHT, WIDTH), origin="lower", cmap="summer"))
for state in np.flatnonzero(~np.isnan(values)):
    cliff.text(state % WIDTH, state // WIDTH, "↑→↓←"[Q[state].argmax()], ha="center", size=18)
cliff.text((WIDTH - 1) / 2, 0, "the cliff", ha="center")
cliff.text(WIDTH - 1, 0, "goal", ha="center")
cliff.set(title="The best action in each state, and its value", xticks=[], yticks=[])

show(figure)
