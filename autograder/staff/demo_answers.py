"""Invented written answers about overfitting, of every quality."""

import random

_BLANK, _SHORT = 0.06, 0.2  # shares of the class; the short answers are all the same
_OPENINGS = (
    "The **training error** keeps falling, but the error on new points falls and then rises.",
    r"Training error, $\frac{1}{n}\sum_i (y_i - \hat{y}_i)^2$, can only go down as we fit harder.",
    "Both errors should go down, because a better fit is a better model.",
    "In my runs the two errors fell together at first, and then parted.",
)
_REASONS = (
    "The model starts to follow the noise in the training points, which new points do not share.",
    "We keep whatever *looks* best on one sample, so some of its gain is luck:\n\n"
    r"$$\mathbb{E}\big[(y - \hat{f}(x))^2\big] = \text{bias}^2 + \text{variance} + \sigma^2$$",
    "This is what I measured:\n\n| Fit | Training | New points |\n| --- | --- | --- |\n"
    "| loose | 0.91 | 0.95 |\n| medium | 0.24 | 0.31 |\n| close | 0.02 | 1.87 |",
    "I am not sure why, but it may be the random seed.",
)
_ENDINGS = (
    "",
    "I would hold some points back, and choose with those:\n\n"
    "```python\nerrors = [mse(y_held, model(X_held)) for model in models]\n"
    "best = models[np.argmin(errors)]  # not by training error\n```",
    "Two things would help:\n\n- more data\n- a penalty such as $\\lambda \\|w\\|^2$",
)


def made_up_answer(rng: random.Random) -> str:
    if (luck := rng.random()) < _SHORT:
        return "" if luck < _BLANK else "It overfits."
    return "\n\n".join(map(rng.choice, (_OPENINGS, _REASONS, _ENDINGS))).strip()
