import matplotlib.pyplot as plt
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from autograder import exercise, expect, observe


@pytest.fixture
def rows(rng):
    X = rng.normal(size=(30, 3)) * [1, 10, 100]
    return X, X @ [1, 0.1, 0.01] + rng.normal(size=30)


@exercise("build_pipeline")
def test_pipeline(student, reference, rows):
    X, y = rows
    pipeline = student.build_pipeline(0.5)
    assert len(pipeline) == 2 and pipeline[-1].C == 0.5
    assert observe(pipeline, lambda steps: isinstance(steps[0], StandardScaler))
    expected = reference.build_pipeline(0.5).fit(X, y > 0).predict_proba(X)
    expect(pipeline.fit(X, y > 0).predict_proba(X), expected)


@exercise("fold_scores")
def test_any_estimator(compare, rows):
    compare(Ridge(alpha=2.0), *rows, 3)
    compare(make_pipeline(FunctionTransformer(lambda X: X[:, :2]), Ridge()), *rows, 2)


@exercise("fold_scores")
def test_the_model_stays_unfitted(compare, rows):
    def steps(answer, model, X, y):
        return answer.fold_scores(model, X, y, 3), hasattr(model, "coef_")

    compare.scenario(steps, Ridge(), *rows)


@exercise("Clipper")
def test_inside_a_pipeline(compare, rows):
    def steps(answer, X, y):
        return cross_val_score(make_pipeline(answer.Clipper(0.2), Ridge()), X, y, cv=3)

    compare.scenario(steps, *rows)


@exercise("tfidf")
def test_sparse(compare, rng):
    compare([" ".join(rng.choice(["cat", "dog", "eel", "fox"], 5)) for _ in range(4)])


@exercise("tune")
def test_search(student, reference, rows):
    X, y = rows
    search, wanted = (one.tune(X, y > 0, [0.001, 1]) for one in (student, reference))
    expect(search.cv_results_["mean_test_score"], wanted.cv_results_["mean_test_score"])
    expect(search.best_estimator_[-1].coef_, wanted.best_estimator_[-1].coef_)


@exercise("group_means")
def test_by_label(compare, rng):
    compare(pd.DataFrame({"kind": list("cabcab"), "size": rng.random(6)}))


@exercise("plot_residuals")
def test_points(compare, rows):
    def steps(answer, model, X, y):
        answer.plot_residuals(model, X, y)
        return plt.gca().collections[0].get_offsets()

    compare.scenario(steps, LinearRegression().fit(*rows), *rows)
