import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import Lasso

from autograder import exercise

X = np.sin(np.arange(24.0)).reshape(12, 2)
Y = X[:, 0] + np.arange(12) % 2


@exercise("build_pipeline")
def test_two_steps(student):
    assert len(list(student.build_pipeline(1))) == 2


@exercise("fold_scores")
def test_lasso(compare):
    compare(Lasso(0.01), X, Y, 2)


@exercise("Clipper")
def test_clips(compare):
    compare.scenario(lambda answer, X: answer.Clipper().fit_transform(X), X)


@exercise("tfidf")
def test_two_documents(compare):
    compare(["one two", "two three"])


@exercise("tune")
def test_best(compare):
    compare.scenario(lambda answer, X, y: answer.tune(X, y, [1]).predict_proba(X), X, Y > 0.5)


@exercise("group_means")
def test_means(compare):
    compare(pd.DataFrame({"kind": ["b", "a", "b"], "size": [1, 2, 4]}))


def drawn(answer, model, X, y):
    answer.plot_residuals(model, X, y)
    return [dots.get_offsets() for dots in plt.gca().collections]


@exercise("plot_residuals")
def test_draws(compare):
    compare.scenario(drawn, Lasso(0.01).fit(X, Y), X, Y)
