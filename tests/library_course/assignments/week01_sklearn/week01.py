from sklearn.base import BaseEstimator, TransformerMixin


def build_pipeline(C):
    """A scaler, then logistic regression."""
    raise NotImplementedError


def fold_scores(model, X, y, k):
    """The score on each of k unshuffled folds. `model` itself stays unfitted."""
    raise NotImplementedError


class Clipper(TransformerMixin, BaseEstimator):
    """Clips each column to the quantiles `share` and `1 - share` of what it was fitted on."""

    def __init__(self, share=0.1):
        raise NotImplementedError

    def fit(self, X, y=None):
        raise NotImplementedError

    def transform(self, X):
        raise NotImplementedError


def tfidf(documents):
    """With scikit-learn's defaults."""
    raise NotImplementedError


def tune(X, y, values):
    """A fitted three-fold search over the pipeline's C."""
    raise NotImplementedError


def group_means(table):
    """The mean size of each kind."""
    raise NotImplementedError


def plot_residuals(model, X, y):
    """Scatter the residuals against the fitted model's predictions."""
    raise NotImplementedError
