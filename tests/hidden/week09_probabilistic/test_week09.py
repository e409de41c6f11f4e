import numpy as np

from autograder import (
    Sketch,
    as_array,
    as_list,
    as_number,
    datasets,
    exercise,
    expect,
    expect_gradient,
    picture,
)


def distribution(rng, size):
    """Positive probabilities in hundredths that sum to 1."""
    return (1 + rng.multinomial(100 - size, rng.dirichlet(np.full(size, 3)))) / 100


def chances(rng, *shape):
    return datasets.numbers(rng, *shape, low=0.1, high=0.9)


@exercise("bayes_rule", points=1)
def test_posterior(compare, rng):
    """One to twelve hypotheses."""
    compare(np.array([0.9, 0.1]), np.array([0.1, 0.6]))
    for size in (2, 3, 6):
        compare(distribution(rng, size), chances(rng, size))
    compare(np.array([1.0]), np.array([0.3]))
    compare(np.full(12, 1 / 12), chances(rng, 12))


@exercise("bayes_rule", points=1)
def test_extreme_probabilities(compare, rng):
    """Impossible hypotheses, and very small likelihoods."""
    compare(np.array([0.0, 0.2, 0.3, 0.5]), np.array([0.9, 0.0, 0.5, 0.1]))
    compare(np.array([0.25, 0.75]), np.array([6e-20, 1e-20]))
    compare(distribution(rng, 4), rng.integers(1, 10, 4) / 1e18)
    compare(np.array([0.5, 0.25, 0.25]), np.array([1, 0, 1]))
    compare(np.array([0, 1]), np.array([0.5, 0.25]))
    compare(np.array([0.999, 0.001]), np.array([1e-20, 3e-17]))


def messages(rng, n, words):
    y = datasets.labels(rng, n, (0, 1))
    return rng.poisson(rng.uniform(0.3, 4, (2, words))[y]), y


def expect_part(name, student, reference, *arguments):
    """Compares one of the two results, so that a slip in the other does not cost this test too."""
    position = ("prior", "word_probabilities").index(name)
    both = as_list(student.fit_naive_bayes(*arguments), 2, what="(prior, word_probabilities)")
    expect(both[position], reference.fit_naive_bayes(*arguments)[position], what=name)


@exercise("fit_naive_bayes", points=1)
def test_prior(student, reference, rng):
    """The prior is each class's share of the messages."""
    tiny = np.array([[3, 2], [1, 0], [0, 1]]), np.array([1, 0, 0])
    for counts, y in [tiny, messages(rng, 7, 4), messages(rng, 25, 8)]:
        expect_part("prior", student, reference, counts, y, 1.0)
    # A message with no words is still a message, and alpha plays no part.
    counts, y = np.array([[0], [2], [0]]), np.array([0, 1, 1])
    expect_part("prior", student, reference, counts, y, 0.5)


@exercise("fit_naive_bayes", points=1)
def test_add_one_smoothing(student, reference, rng):
    """Word probabilities with alpha = 1, even for a word that nobody uses."""
    tiny = np.array([[3, 0], [1, 1]]), np.array([1, 0])
    unused = np.array([[0, 0], [2, 0], [1, 0]]), np.array([1, 0, 1])
    for counts, y in [tiny, unused, messages(rng, 3, 3), messages(rng, 25, 8)]:
        expect_part("word_probabilities", student, reference, counts, y, 1.0)
    for counts in ([[0, 0], [70_000, 300]], [[2], [1]], [range(12), [1] * 12]):
        expect_part("word_probabilities", student, reference, np.array(counts), tiny[1], 1.0)


@exercise("fit_naive_bayes", points=1)
def test_other_smoothing(student, reference, rng):
    """Word probabilities with other values of alpha."""
    tiny = np.array([[3, 0], [1, 1]]), np.array([0, 1])
    for data, alpha in [
        (tiny, 0.5),
        (tiny, 0.001),
        (messages(rng, 5, 2), 0.1),
        (messages(rng, 7, 4), 3),
    ]:
        expect_part("word_probabilities", student, reference, *data, alpha)


def spam_filter(rng, words):
    return distribution(rng, 2), np.array([distribution(rng, words), distribution(rng, words)])


@exercise("spam_probability", points=1)
def test_single_words(compare, rng):
    """Messages of one word, or of none."""
    compare(np.array([[1, 0]]), np.array([0.8, 0.2]), np.array([[0.1, 0.9], [0.6, 0.4]]))
    for words in (2, 4):
        compare(np.eye(words + 1, words, dtype=int), *spam_filter(rng, words))
    rare = np.array([[0.0002, 0.9998], [0.0006, 0.9994]])
    compare(np.array([[1, 0], [0, 0]]), np.array([0.999, 0.001]), rare)
    compare(np.array([[1, 0]]), np.array([0.5, 0.5]), rare)


@exercise("spam_probability", points=1)
def test_repeated_words(compare, rng):
    """Messages with several words, some of them repeated."""
    compare(np.array([[2, 1]]), np.array([0.5, 0.5]), np.array([[0.2, 0.8], [0.6, 0.4]]))
    for m, words in [(2, 2), (3, 3), (12, 12)]:
        compare(rng.integers(4, size=(m, words)), *spam_filter(rng, words))


@exercise("spam_probability", points=1)
def test_long_messages(compare, rng):
    """Thousands of words, in close calls and in clear cases."""
    # float32 keeps about three decimals of a logarithm in the thousands.
    roughly = compare.within(rtol=1e-3, atol=1e-3)
    prior, word_probabilities = np.array([0.5, 0.5]), np.array([[0.3, 0.7], [0.7, 0.3]])
    half = rng.integers(600, 900)
    roughly(np.array([[half + 1, half]]), prior, word_probabilities)
    roughly(np.array([[3000, 5], [1, 0], [5, 3000], [half, half + 2]]), prior, word_probabilities)
    # Both products underflow, though their ratio is modest.
    alike = np.array([[0.5, 0.5], [0.51, 0.49]])
    roughly(np.array([[1020, 980], [0, 0]]), np.array([0.8, 0.2]), alike)
    # Only one product underflows, so their ratio overflows.
    roughly(np.array([[200, 0], [0, 200]]), prior, np.array([[0.01, 0.99], [0.99, 0.01]]))


def model_on_data(rng, n, d):
    """`(X, y, w, b)`, with scores small enough that a plain sigmoid loses nothing."""
    w = datasets.nonzero_numbers(rng, d, low=0.3, high=0.8)
    b = float(datasets.nonzero_numbers(rng, 1, high=1)[0])
    X = datasets.nonzero_numbers(rng, n, d, low=0.2, high=1.2)
    return X, datasets.labels(rng, n, (0, 1)), w, b


def whole_numbers(rng):
    return rng.integers(-2, 3, (5, 2)), datasets.labels(rng, 5, (0, 1)), np.array([1, -1]), 1


def special_models():
    """Integer weights under a fractional penalty, a row at the origin, and weights of 0."""
    X, y = np.array([[0, 0], [1, -2], [1, -2]]), np.array([1, 0, 0])
    yield X, y, np.array([3, 1]), 0.5, 0.25
    yield X / 4, y, np.array([3, 1]), 0, 1
    yield X, y, np.zeros(2), 0.0, 2.0
    yield X / 1000, y, np.array([300.0, -200.0]), -0.5, 0.5


def huge_scores(rng):
    """Cases with one row each, right and wrong with both signs, then several together."""
    X = np.array([[1.0], [-1.0], [1.0], [-1.0]]) * rng.integers(400, 490, (4, 1))
    y, w = np.array([0, 1, 1, 0]), np.array([2.0])
    yield X[:1], y[:1], w, 0.0, 0.0
    yield X[1:2], y[1:2], w, 0.0, 0.0
    yield np.vstack([X[2:], [[0.5]]]), np.array([1, 0, 0]), w, 0.0, 0.0
    yield np.vstack([X, [[20.0]]]), np.append(y, 0), w, 0.0, 0.0
    yield np.array([[500], [-500], [0]]), np.array([0, 1, 1]), np.array([2]), 0, 0.0


@exercise("log_loss", points=1)
def test_loss_without_a_penalty(compare, rng):
    """The mean log loss, with l2 = 0."""
    for n, d in [(1, 1), (2, 1), (3, 3), (30, 4)]:
        compare(*model_on_data(rng, n, d), 0.0)
    compare(*whole_numbers(rng), 0)


@exercise("log_loss", points=1)
def test_loss_with_a_penalty(compare, rng):
    """The penalty counts the weights and not the bias."""
    for n, d, l2 in [(1, 1, 1.0), (3, 2, 0.3), (20, 4, 5.0)]:
        compare(*model_on_data(rng, n, d), l2)
    for case in special_models():
        compare(*case)


@exercise("log_loss", points=1)
def test_loss_of_huge_scores(compare, rng):
    """Scores in the hundreds, both right and wrong."""
    for case in huge_scores(rng):
        compare(*case)


def expect_slopes(student, X, y, w, b, l2):
    def loss(weights, bias):
        agreement = (2 * y - 1) * (X @ weights + bias)
        return np.log1p(np.exp(-agreement)).mean() + l2 * np.sum(weights**2) / 2

    grad_w, grad_b = as_list(student.log_loss_gradient(X, y, w, b, l2), 2, what="(grad_w, grad_b)")
    grad_w, grad_b = as_array(grad_w, w.shape, what="grad_w"), as_number(grad_b, what="grad_b")
    expect_gradient(lambda weights: loss(weights, b), w, grad_w, "w")
    expect_gradient(lambda bias: loss(w, bias), b, grad_b, "b")


@exercise("log_loss_gradient", points=1)
def test_gradient_without_a_penalty(compare, rng):
    """The gradient of the mean log loss, with l2 = 0."""
    for n, d in [(1, 1), (2, 1), (3, 3), (30, 4)]:
        compare(*model_on_data(rng, n, d), 0.0)
    compare(*whole_numbers(rng), 0)


@exercise("log_loss_gradient", points=1.5)
def test_gradient_with_a_penalty(student, rng):
    """With a penalty, the gradient matches the slope of the loss, measured numerically."""
    for n, d, l2 in [(1, 1, 1.0), (3, 2, 0.3), (20, 4, 5.0)]:
        expect_slopes(student, *model_on_data(rng, n, d), l2)
    for case in special_models():
        expect_slopes(student, *case)


@exercise("log_loss_gradient", points=0.5)
def test_gradient_of_huge_scores(compare, rng):
    """Scores in the hundreds, both right and wrong."""
    for case in huge_scores(rng):
        compare(*case)


@exercise("train_logistic", points=1)
def test_first_step(compare, rng):
    """No steps, and one step."""
    compare(np.array([[1], [3], [0]]), np.array([1, 1, 0]), 0.0, 0.5, 1)
    for n, d, steps in [(3, 2, 0), (7, 3, 1)]:
        compare(*datasets.blobs(rng, n, d, (0, 1)), 0.0, 0.3, steps)
    compare(np.array([[300.0], [-200.0]]), np.array([1, 1]), 0, 2, 1)


@exercise("train_logistic", points=1)
def test_many_steps(compare, rng):
    """Many steps, with l2 = 0."""
    for n, d, steps in [(3, 1, 2), (5, 5, 6), (21, 3, 40)]:
        compare(*datasets.blobs(rng, n, d, (0, 1), spread=1.2), 0.0, 0.2, steps)
    # The rows are separated at once, and the steps are tiny or the scores large. None is skipped.
    X, y = np.array([[2], [-1], [0]]), np.array([1, 0, 0])
    compare.within(rtol=1e-3, atol=0)(X, y, 0.0, 1e-8, 110)
    compare(np.array([[30], [-20], [10]]), y, 0.0, 1.0, 4)


@exercise("train_logistic", points=1)
def test_training_with_a_penalty(compare, rng):
    """The penalty holds the weights back."""
    for n, d, l2, steps in [(3, 1, 1.0, 2), (15, 2, 0.3, 30)]:
        compare(*datasets.blobs(rng, n, d, (0, 1)), l2, 0.2, steps)
    # These steps overshoot, so the loss rises.
    compare(np.array([[2], [-1], [0]]), np.array([1, 0, 0]), 3, 1, 4)


@picture("train_logistic", "The boundary after 60 steps")
def boundary(answer, rng):
    X, y = datasets.blobs(rng, 30, 2, (0, 1), spread=1.0)
    X += 0.6 * X[y == 1].mean(axis=0)
    w, b = as_list(answer.train_logistic(X, y, 0.1, 0.3, 60), 2)
    return Sketch().points(X, y).boundary(as_array(w, (2,)), as_number(b))


def rival_models(rng, models, n, m):
    """`(p_train, y, p_new)`."""
    return chances(rng, models, n), datasets.labels(rng, n, (0, 1)), chances(rng, models, m)


@exercise("model_average", points=1)
def test_equal_priors(compare, rng):
    """Models that were equally likely are weighted by their likelihoods."""
    compare(np.full(2, 0.5), np.array([[0.2], [0.6]]), np.array([0]), np.array([[0.1], [0.7]]))
    for models, n, m in [(1, 2, 2), (2, 2, 2), (5, 8, 3)]:
        compare(np.full(models, 1 / models), *rival_models(rng, models, n, m))
    # Both models were very sure, and wrong. They still differ by a factor of three.
    p_train, p_new = np.array([[0.0001, 0.5], [0.0003, 0.5]]), np.array([[0, 1], [1, 1]])
    compare(np.full(2, 0.5), p_train, np.array([1, 1]), p_new)
    compare(np.full(2, 0.5), np.array([[1e-7], [3e-7]]), np.array([1]), p_new)


@exercise("model_average", points=1)
def test_unequal_priors(compare, rng):
    """The prior counts too."""
    p_train, p_new = np.array([[0.2], [0.6]]), np.array([[0.1], [0.7]])
    compare(np.array([0.9, 0.1]), p_train, np.array([1]), p_new)
    for models, n, m in [(3, 3, 3), (12, 12, 12)]:
        compare(distribution(rng, models), *rival_models(rng, models, n, m))


@exercise("model_average", points=1)
def test_many_training_rows(compare, rng):
    """So many training rows that likelihoods underflow, and their ratios overflow."""
    heads = np.array([[0.02], [0.45], [0.55]])
    y = rng.permutation(np.repeat([0, 1], [600, 600 + rng.integers(2, 6)]))
    roughly = compare.within(rtol=1e-3, atol=1e-3)
    roughly(np.full(3, 1 / 3), np.tile(heads, len(y)), y, np.array([[0.5], [0.1], [0.9]]))
    # Every likelihood underflows, but their ratio is modest, and so the prior matters.
    p_new = np.array([[0.1], [0.9]])
    roughly(np.array([0.8, 0.2]), np.tile(heads[1:], len(y)), y, p_new)
    # The better likelihood does not underflow, but the ratio overflows.
    roughly(np.full(2, 0.5), np.tile([[0.01], [0.99]], 400), np.ones(400, dtype=int), p_new)


@picture("model_average", "Nine coins' weights after 7 heads and 3 tails; the prior favours coin 4")
def weights(answer, rng):
    p_train = np.tile(np.linspace(0.1, 0.9, 9)[:, None], 10)
    prior = np.array([1, 1, 1, 1, 4, 1, 1, 1, 1]) / 12
    # Each coin predicts 1 for its own new row and 0 for the rest, so the average is its weight.
    average = answer.model_average(prior, p_train, np.repeat([1, 0], [7, 3]), np.eye(9))
    return Sketch().bars(as_array(average, (9,)))
