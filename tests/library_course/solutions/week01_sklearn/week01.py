import matplotlib.pyplot as plt
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def build_pipeline(C):
    return make_pipeline(StandardScaler(), LogisticRegression(C=C))


def fold_scores(model, X, y, k):
    folds = KFold(k).split(X)
    return [clone(model).fit(X[a], y[a]).score(X[b], y[b]) for a, b in folds]


class Clipper(TransformerMixin, BaseEstimator):
    def __init__(self, share=0.1):
        self.share = share

    def fit(self, X, y=None):
        self.bounds_ = np.quantile(X, [self.share, 1 - self.share], axis=0)
        return self

    def transform(self, X):
        return np.clip(X, *self.bounds_)


def tfidf(documents):
    return TfidfVectorizer().fit_transform(documents)


def tune(X, y, values):
    return GridSearchCV(build_pipeline(1), {"logisticregression__C": values}, cv=3).fit(X, y)


def group_means(table):
    return table.groupby("kind")["size"].mean()


def plot_residuals(model, X, y):
    predicted = model.predict(X)
    plt.scatter(predicted, y - predicted)
    plt.xlabel("predicted")
