from sklearn.model_selection import KFold

from autograder import mistake


@mistake("fold_scores", "Score each fold on the rows that it was not fitted on.")
def scores_on_training_rows(model, X, y, k):
    from sklearn.base import clone

    return [clone(model).fit(X[a], y[a]).score(X[a], y[a]) for a, _ in KFold(k).split(X)]


@mistake("group_means", "These are sums.")
def sums(table):
    return table.groupby("kind")["size"].sum()
