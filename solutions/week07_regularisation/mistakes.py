import math

import numpy as np

from autograder import mistake


@mistake("polynomial_features", "Your powers start at 0. They should run from 1 to the degree.")
def powers_from_zero(x, degree):
    return np.vander(x.astype(float), degree, increasing=True)


@mistake(
    "polynomial_features",
    "You have an extra column of ones. Leave it out: the bias is fitted separately.",
)
def column_of_ones(x, degree):
    return np.vander(x.astype(float), degree + 1, increasing=True)


@mistake("polynomial_features", "Your highest power comes first. The first column is x itself.")
def highest_power_first(x, degree):
    return np.vander(x.astype(float), degree + 1)[:, :-1]


@mistake(
    "polynomial_features",
    "Your powers of integers wrap round, silently, above about 9e18. Convert x to floats first.",
)
def integer_powers(x, degree):
    return np.column_stack([x**power for power in range(1, degree + 1)])


@mistake(
    "polynomial_features", "Your columns are x, 2x, 3x, ... They should be powers: `**`, not `*`."
)
def multiples(x, degree):
    return np.outer(x, np.arange(1.0, degree + 1))


@mistake(
    "polynomial_features",
    "Each of your columns is the square of the one before. It should be that column times x.",
)
def squared_each_time(x, degree):
    return x.astype(float)[:, None] ** 2.0 ** np.arange(degree)


@mistake("radial_features", "Your bumps are too narrow. The divisor is twice the squared width.")
def no_factor_of_two(x, centres, width):
    return np.exp(-((np.subtract.outer(x, centres) / width) ** 2))


@mistake("radial_features", "You are right only when the width is 1. It should be squared.")
def width_not_squared(x, centres, width):
    return np.exp(-(np.subtract.outer(x, centres) ** 2) / (2 * width))


@mistake(
    "radial_features",
    "You multiply by the squared width. In Python, a / 2 * b is (a / 2) * b: add brackets.",
)
def divisor_without_brackets(x, centres, width):
    return np.exp(-(np.subtract.outer(x, centres) ** 2) / 2 * width**2)


@mistake("radial_features", "Your table is transposed. It needs a row for each x.")
def row_per_centre(x, centres, width):
    return np.exp(-(np.subtract.outer(centres, x) ** 2) / (2 * width**2))


@mistake("radial_features", "Your exponent has the size of x - centre. It should have its square.")
def gap_not_squared(x, centres, width):
    return np.exp(-abs(np.subtract.outer(x, centres)) / (2 * width**2))


@mistake("sigmoid_features", "Your steps fall from 1 to 0. They should rise: check the sign of z.")
def falling_step(x, centres, width):
    return 1 / (1 + np.exp(np.subtract.outer(x, centres) / width))


@mistake("sigmoid_features", "You multiply by the width. Divide: a wider step rises more slowly.")
def multiplies_by_width(x, centres, width):
    return 1 / (1 + np.exp(-np.subtract.outer(x, centres) * width))


@mistake(
    "sigmoid_features",
    "For a large z you divide infinity by infinity, which is nan. Use a form in which exp appears "
    "only once.",
)
def infinity_over_infinity(x, centres, width):
    growth = np.exp(np.subtract.outer(x, centres) / width)
    return growth / (1 + growth)


@mistake(
    "sigmoid_features",
    "math.exp raises an error above about 709. np.exp returns infinity, which gives the right "
    "answer here.",
)
def math_exp_overflows(x, centres, width):
    return [[1 / (1 + math.exp((centre - value) / width)) for centre in centres] for value in x]


@mistake("sigmoid_features", "The width divides only the centre. Put brackets round x - centre.")
def only_the_centre_divided(x, centres, width):
    return 1 / (1 + np.exp(centres / width - x[:, None]))


@mistake(
    "sigmoid_features",
    "Your values are 1 + exp(-z). In Python, 1 / 1 + a is (1 / 1) + a: add brackets.",
)
def one_plus_outside(x, centres, width):
    return 1 + np.exp(-np.subtract.outer(x, centres) / width)


def with_ones(Phi):
    return np.column_stack([Phi, np.ones(len(Phi))])


@mistake("least_squares", "Your bias is always 0. It has to be fitted along with the weights.")
def through_the_origin(Phi, y):
    return np.linalg.pinv(Phi) @ y, 0.0


@mistake(
    "least_squares",
    "Your weights are right, but your bias is the mean of y. That holds only for centred "
    "features: allow for the means of the columns.",
)
def bias_is_the_mean(Phi, y):
    return np.linalg.pinv(Phi - Phi.mean(axis=0)) @ y, y.mean()


@mistake(
    "least_squares",
    "You fit w with no bias, and then b to what is left. They affect each other: centre Phi "
    "first, or give it a column of ones.",
)
def bias_as_an_afterthought(Phi, y):
    w = np.linalg.pinv(Phi) @ y
    return w, np.mean(y - Phi @ w)


@mistake("least_squares", "Your w is a column, of shape (m, 1). It should have shape (m,).")
def column_of_weights(Phi, y):
    solution = np.linalg.pinv(with_ones(Phi)) @ y[:, None]
    return solution[:-1], solution[-1, 0]


@mistake(
    "least_squares",
    "You fit each column on its own, which is right only if the columns are uncorrelated. Solve "
    "for all the weights together.",
)
def each_column_alone(Phi, y):
    centred = Phi - Phi.mean(axis=0)
    w = y @ centred / np.sum(centred**2, axis=0)
    return w, np.mean(y - Phi @ w)


@mistake(
    "least_squares",
    "Your w is right, but b adds the prediction at the columns' means to the mean of y. It should "
    "subtract it.",
)
def bias_adds_the_means(Phi, y):
    w = np.linalg.pinv(Phi - Phi.mean(axis=0)) @ y
    return w, np.mean(y + Phi @ w)


def log_densities(residuals, variance):
    return -0.5 * np.log(2 * np.pi * variance) - residuals**2 / (2 * variance)


@mistake("gaussian_log_likelihood", "You average over the rows. The log likelihood is their sum.")
def mean_over_rows(y_true, y_pred, sigma):
    return log_densities(y_true - y_pred, sigma**2).mean()


@mistake(
    "gaussian_log_likelihood",
    "You use sigma as the variance. It is the standard deviation, so it needs squaring.",
)
def sigma_as_variance(y_true, y_pred, sigma):
    return log_densities(y_true - y_pred, sigma).sum()


@mistake(
    "gaussian_log_likelihood",
    "You count the constant term once. Each of the n rows has its own.",
)
def constant_counted_once(y_true, y_pred, sigma):
    return log_densities(0, sigma**2) - np.sum((y_true - y_pred) ** 2) / (2 * sigma**2)


@mistake(
    "gaussian_log_likelihood",
    "You multiply the densities and then take the log, but the product soon rounds to 0. Take "
    "the log on paper, so that your code only adds.",
)
def log_of_a_product(y_true, y_pred, sigma):
    return np.log(np.prod(np.exp(log_densities(y_true - y_pred, sigma**2))))


@mistake(
    "gaussian_log_likelihood",
    "The density of a far outlier rounds to 0 before you take its log. Cancel the log against "
    "the exp on paper.",
)
def log_of_each_density(y_true, y_pred, sigma):
    return np.log(np.exp(log_densities(y_true - y_pred, sigma**2))).sum()


@mistake(
    "gaussian_log_likelihood",
    "Your value has the wrong sign. Return the log likelihood itself, not its negative.",
)
def negative_log_likelihood(y_true, y_pred, sigma):
    return -log_densities(y_true - y_pred, sigma**2).sum()


@mistake(
    "gaussian_log_likelihood",
    "You leave out the term with log(2 * pi * sigma**2). Every constant counts here.",
)
def constant_left_out(y_true, y_pred, sigma):
    return -np.sum((y_true - y_pred) ** 2) / (2 * sigma**2)


@mistake(
    "gaussian_log_likelihood",
    "The squared residuals count twice as much as they should. Their divisor is 2 * sigma**2.",
)
def squares_not_halved(y_true, y_pred, sigma):
    return log_densities(2**0.5 * (y_true - y_pred), sigma**2).sum()


@mistake(
    "gaussian_log_likelihood",
    "You multiply the squared residuals by sigma**2. In Python, a / 2 * b is (a / 2) * b: add "
    "brackets.",
)
def divisor_without_its_brackets(y_true, y_pred, sigma):
    return log_densities((y_true - y_pred) * sigma**2, sigma**2).sum()


@mistake(
    "gaussian_log_likelihood",
    "Each row's term is 0.919 too high, which is log(2 * pi) / 2. Every constant counts here.",
)
def two_pi_left_out(y_true, y_pred, sigma):
    return np.sum(log_densities(y_true - y_pred, sigma**2) + np.log(2 * np.pi) / 2)


@mistake(
    "gaussian_log_likelihood",
    "Your constant term has log(2 * pi * sigma). The sigma in it should be squared.",
)
def sigma_not_squared_in_the_log(y_true, y_pred, sigma):
    return np.sum(log_densities(y_true - y_pred, sigma**2) + np.log(sigma) / 2)


def solve_centred(Phi, y, added):
    centred = Phi - Phi.mean(axis=0)
    w = np.linalg.pinv(centred.T @ centred + added) @ centred.T @ y
    return w, np.mean(y - Phi @ w)


@mistake(
    "ridge",
    "You penalise the bias too, which drags the predictions towards 0. Only w is penalised.",
)
def penalised_bias(Phi, y, l2):
    A = with_ones(Phi)
    solution = np.linalg.solve(A.T @ A + l2 * np.eye(A.shape[1]), A.T @ y)
    return solution[:-1], solution[-1]


@mistake(
    "ridge",
    "You add l2 to every entry of the matrix. It belongs on the diagonal alone.",
)
def penalty_on_every_entry(Phi, y, l2):
    return solve_centred(Phi, y, l2)


@mistake(
    "ridge",
    "Your penalty is n times too strong. The objective has the sum of the squared residuals, "
    "not their mean.",
)
def mean_of_squares(Phi, y, l2):
    return solve_centred(Phi, y, len(y) * l2 * np.eye(Phi.shape[1]))


@mistake(
    "ridge",
    "Your penalty is half as strong as it should be. Both terms have a 0.5, and both lose it "
    "when you differentiate.",
)
def half_the_penalty(Phi, y, l2):
    return solve_centred(Phi, y, 0.5 * l2 * np.eye(Phi.shape[1]))


@mistake(
    "ridge",
    "Your penalty is twice as strong as it should be. Both terms have a 0.5, and both lose it "
    "when you differentiate.",
)
def twice_the_penalty(Phi, y, l2):
    return solve_centred(Phi, y, 2 * l2 * np.eye(Phi.shape[1]))


@mistake("ridge", "Your bias is always 0. It is not penalised, but it has to be fitted.")
def fitted_without_a_bias(Phi, y, l2):
    return np.linalg.pinv(Phi.T @ Phi + l2 * np.eye(Phi.shape[1])) @ Phi.T @ y, 0.0


@mistake(
    "ridge",
    "Your weights are right, but your bias is the mean of y. Allow for the means of the columns.",
)
def ridge_bias_is_the_mean(Phi, y, l2):
    return solve_centred(Phi, y, l2 * np.eye(Phi.shape[1]))[0], y.mean()


@mistake(
    "ridge",
    "You solve for w on columns that are not centred, and fit b afterwards. Centre them first.",
)
def not_centred(Phi, y, l2):
    w = np.linalg.pinv(Phi.T @ Phi + l2 * np.eye(Phi.shape[1])) @ Phi.T @ y
    return w, np.mean(y - Phi @ w)


@mistake(
    "ridge",
    "You penalise the bias, and leave a weight free. Put the 0 on the diagonal where your column "
    "of ones is.",
)
def a_weight_goes_free(Phi, y, l2):
    A = with_ones(Phi)
    solution = np.linalg.pinv(A.T @ A + l2 * np.diag([0] + [1] * Phi.shape[1])) @ A.T @ y
    return solution[:-1], solution[-1]


def shrink(pull, l1):
    return np.sign(pull) * np.maximum(abs(pull) - l1, 0)


def descend(Phi, y, sweeps, update):
    """Coordinate descent on centred data, where update(pull, size) gives the new weight."""
    w = np.zeros(Phi.shape[1])
    residuals = y - y.mean()
    columns = (Phi - Phi.mean(axis=0)).T
    for _ in range(sweeps):
        for j, column in enumerate(columns):
            residuals += w[j] * column
            w[j] = update(column @ residuals, column @ column)
            residuals -= w[j] * column
    return w, np.mean(y - Phi @ w)


@mistake(
    "elastic_net",
    "Weights that should be negative come out as 0. The soft threshold shrinks the size of rho "
    "and keeps its sign.",
)
def no_negative_weights(Phi, y, l1, l2, sweeps):
    return descend(Phi, y, sweeps, lambda pull, size: max(pull - l1, 0) / (size + l2))


@mistake(
    "elastic_net",
    "You zero the small weights but leave the others unshrunk. The soft threshold also moves "
    "every surviving rho towards 0, by l1.",
)
def hard_threshold(Phi, y, l1, l2, sweeps):
    return descend(Phi, y, sweeps, lambda pull, size: pull * (abs(pull) > l1) / (size + l2))


@mistake("elastic_net", "Your answer is the lasso's, whatever l2 is. l2 belongs in the divisor.")
def ignores_l2(Phi, y, l1, l2, sweeps):
    return descend(Phi, y, sweeps, lambda pull, size: shrink(pull, l1) / size)


@mistake(
    "elastic_net",
    "You divide first and threshold afterwards, which shrinks by the wrong amount. Threshold "
    "rho, and then divide.",
)
def thresholds_after_dividing(Phi, y, l1, l2, sweeps):
    return descend(Phi, y, sweeps, lambda pull, size: shrink(pull / (size + l2), l1))


@mistake(
    "elastic_net",
    "You update all the weights from the same residuals, which overshoots when features are "
    "correlated. Each update must see the ones before it.",
)
def stale_residuals(Phi, y, l1, l2, sweeps):
    centred = Phi - Phi.mean(axis=0)
    sizes = np.sum(centred**2, axis=0)
    w = np.zeros(len(sizes))
    for _ in range(sweeps):
        w = shrink(centred.T @ (y - centred @ w) + sizes * w, l1) / (sizes + l2)
    return w, np.mean(y - Phi @ w)


@mistake(
    "elastic_net",
    "A weight that has moved never goes back to 0. When the size of rho is l1 or less, set the "
    "weight to 0: do not leave it as it was.",
)
def never_back_to_zero(Phi, y, l1, l2, sweeps):
    centred, w = Phi - Phi.mean(axis=0), np.zeros(Phi.shape[1])
    for _ in range(sweeps):
        for j, column in enumerate(centred.T):
            pull = column @ (y - centred @ w + column * w[j])
            if abs(pull) > l1:
                w[j] = shrink(pull, l1) / (column @ column + l2)
    return w, np.mean(y - Phi @ w)


@mistake(
    "elastic_net",
    "Weights that should be negative come out positive. The soft threshold keeps the sign of rho.",
)
def threshold_loses_the_sign(Phi, y, l1, l2, sweeps):
    return descend(Phi, y, sweeps, lambda pull, size: abs(shrink(pull, l1)) / (size + l2))


@mistake(
    "elastic_net",
    "A weak weight should be 0, but yours crosses to the other sign. Shrink the size of rho no "
    "further than 0.",
)
def threshold_without_a_floor(Phi, y, l1, l2, sweeps):
    return descend(Phi, y, sweeps, lambda pull, size: (pull - np.sign(pull) * l1) / (size + l2))


@mistake(
    "elastic_net", "You add l2 after dividing. It belongs in the divisor: check your brackets."
)
def l2_outside_the_divisor(Phi, y, l1, l2, sweeps):
    return descend(Phi, y, sweeps, lambda pull, size: shrink(pull, l1) / size + l2)
