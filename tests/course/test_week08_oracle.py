import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from sklearn.feature_selection import r_regression
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import PolynomialFeatures, StandardScaler


@pytest.fixture
def week(reference_of):
    return reference_of(8)


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


def test_standardise_is_the_standard_scaler(week, random):
    X_train, X = random.normal(3, 5, (2, 30, 4))
    X_train[:, 2] = 0.1  # Constant, though its computed standard deviation is not quite 0.
    assert_allclose(week.standardise(X_train, X), StandardScaler().fit(X_train).transform(X))


def test_fill_missing_is_the_median_imputer(week, random):
    X_train, X = np.where(random.random((2, 20, 5)) < 0.3, np.nan, random.normal(size=(2, 20, 5)))
    X_train[:, 1] = np.nan
    imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(X_train)
    assert_allclose(week.fill_missing(X_train, X), imputer.transform(X))


def test_select_features_ranks_by_pearson_correlation(week, random):
    X, y = random.normal(size=(40, 8)), random.normal(size=40)
    X[:, 3] = 0
    assert_array_equal(week.select_features(X, y, 8), np.argsort(-np.abs(r_regression(X, y))))


@pytest.mark.parametrize("d", [1, 2, 5])
def test_add_products_gives_the_interaction_features(week, random, d):
    X = random.normal(size=(6, d))
    interactions = PolynomialFeatures(interaction_only=True, include_bias=False)
    assert_allclose(week.add_products(X), interactions.fit_transform(X))


def test_augment_images_shifts_as_scipy_does(week, random):
    images, labels = random.normal(size=(3, 4, 6)), np.array(["a", "bb", "c"])
    moves = [(0, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)]
    new_images, new_labels = week.augment_images(images, labels)
    assert_allclose(new_images, np.vstack([ndimage.shift(images, by, order=0) for by in moves]))
    assert list(new_labels) == ["a", "bb", "c"] * 5


@pytest.mark.parametrize("k", [1, 4, 40])
def test_neighbours_and_votes_are_those_of_scikit_learn(week, random, k):
    X_train, X = random.normal(size=(2, 40, 3))
    y_train = random.choice(["oak", "ash", "yew"], 40)
    model = KNeighborsClassifier(k).fit(X_train, y_train)
    assert_array_equal(week.nearest_neighbours(X_train, X, k), model.kneighbors(X)[1])
    assert_array_equal(week.knn_predict(X_train, y_train, X, k), model.predict(X))
