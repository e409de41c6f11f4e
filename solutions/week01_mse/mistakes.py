import numpy as np
from week01 import mse_gradient, predict

from autograder import mistake


@mistake("predict", "Every prediction is off by b. Where does the bias come in?")
def no_bias(X, w, b):
    return X @ w


@mistake("predict", "The bias is added once for each feature. Each row should get it only once.")
def bias_for_each_feature(X, w, b):
    return np.sum(X * w + b, axis=1)


@mistake("predict", "Your values are right, but in a column of shape (n, 1). Keep w flat, as (d,).")
def column_of_predictions(X, w, b):
    return X @ w.reshape(-1, 1) + b


@mistake(
    "predict",
    "You return a value for each entry of X. `*` only multiplies: a dot product also adds up "
    "each row's products.",
)
def products_not_summed(X, w, b):
    return X * w + b


@mistake(
    "predict",
    "When X holds integers, your predictions lose their fractions. Look at the dtype of the array "
    "that you store them in.",
)
def integer_predictions(X, w, b):
    predictions = np.zeros_like(X[:, 0])
    predictions[:] = X @ w + b
    return predictions


@mistake("mse", "Your value is half the expected one. This course divides by n, not by 2n.")
def halved(y_true, y_pred):
    return np.sum((y_pred - y_true) ** 2) / (2 * len(y_true))


@mistake("mse", "Your value is n times the expected one: it is a sum, and should be a mean.")
def sum_of_squares(y_true, y_pred):
    return np.sum((y_pred - y_true) ** 2)


@mistake("mse", "Your value is the square root of the expected one. The MSE takes no root.")
def root_mean_square(y_true, y_pred):
    return np.sqrt(np.mean((y_pred - y_true) ** 2))


@mistake(
    "mse",
    "You square after averaging, so residuals of opposite sign cancel. Check your brackets.",
)
def square_of_mean(y_true, y_pred):
    return np.mean(y_pred - y_true) ** 2


@mistake("mse", "You average the sizes of the residuals. The MSE averages their squares.")
def absolute_error(y_true, y_pred):
    return np.mean(np.abs(y_pred - y_true))


@mistake(
    "mse",
    "Every prediction is compared with every target: (n, 1) minus (n,) broadcasts to (n, n). "
    "Print the shape of your residuals.",
)
def broadcast_residuals(y_true, y_pred):
    return np.mean((y_pred.reshape(-1, 1) - y_true) ** 2)


@mistake("mse", "You divide by n - 1, as a sample variance does. The MSE divides by n.")
def sample_variance(y_true, y_pred):
    return np.sum((y_pred - y_true) ** 2) / (len(y_true) - 1)


@mistake("mse", "You add up the residuals and then square, so they cancel. Square each one first.")
def square_of_sum(y_true, y_pred):
    return np.sum(y_true - y_pred) ** 2 / len(y_true)


@mistake(
    "mse", "Your value is twice the mean residual, sign and all. `* 2` doubles: a square is `** 2`."
)
def doubled_not_squared(y_true, y_pred):
    return np.mean((y_true - y_pred) * 2)


@mistake("mse", "You square each value and then subtract. Subtract first: check your brackets.")
def difference_of_squares(y_true, y_pred):
    return np.mean(y_true**2 - y_pred**2)


@mistake("mse", "Only the last row counts in your total. Add each row's square to it.")
def last_row_only(y_true, y_pred):
    return (y_true[-1] - y_pred[-1]) ** 2 / len(y_true)


@mistake(
    "mse_gradient",
    "Both parts are half the expected size. The loss has 1/n, not 1/(2n), so the 2 that comes "
    "from the square does not cancel.",
)
def no_factor_two(X, y, w, b):
    residuals = predict(X, w, b) - y
    return X.T @ residuals / len(y), residuals.mean()


@mistake(
    "mse_gradient",
    "Both parts have the wrong sign. The gradient points uphill: which way round do you subtract "
    "predictions and targets?",
)
def points_downhill(X, y, w, b):
    residuals = y - predict(X, w, b)
    return 2 * X.T @ residuals / len(y), 2 * residuals.mean()


@mistake(
    "mse_gradient",
    "Both parts are n times too large. The loss is a mean over the rows, and so is its gradient.",
)
def summed_over_rows(X, y, w, b):
    residuals = predict(X, w, b) - y
    return 2 * X.T @ residuals, 2 * residuals.sum()


@mistake("mse_gradient", "Your gradient is right only when b is 0. Do your residuals include b?")
def residuals_without_bias(X, y, w, b):
    residuals = X @ w - y
    return 2 * X.T @ residuals / len(y), 2 * residuals.mean()


@mistake(
    "mse_gradient",
    "grad_w is right, but grad_b is half the expected size. It comes from the same square.",
)
def bias_without_factor_two(X, y, w, b):
    residuals = predict(X, w, b) - y
    return 2 * X.T @ residuals / len(y), residuals.mean()


@mistake(
    "mse_gradient",
    "When w holds integers, grad_w loses its fractions. Look at the dtype of the array that you "
    "store it in.",
)
def integer_gradient(X, y, w, b):
    residuals = predict(X, w, b) - y
    grad_w = np.zeros_like(w)
    grad_w[:] = 2 * X.T @ residuals / len(y)
    return grad_w, 2 * residuals.mean()


@mistake(
    "mse_gradient",
    "grad_w is right, but grad_b is n times too large. It is a mean over the rows too.",
)
def bias_summed_over_rows(X, y, w, b):
    residuals = predict(X, w, b) - y
    return 2 * X.T @ residuals / len(y), 2 * residuals.sum()


@mistake(
    "mse_gradient",
    "grad_w is the same for every feature. Each row's residual is multiplied by that row's "
    "features.",
)
def weights_without_x(X, y, w, b):
    residuals = predict(X, w, b) - y
    return np.full(len(w), 2 * residuals.mean()), 2 * residuals.mean()


@mistake(
    "gradient_descent", "Your steps raise the loss. The gradient points uphill: go against it."
)
def climbs(X, y, learning_rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        grad_w, grad_b = mse_gradient(X, y, w, b)
        w, b = w + learning_rate * grad_w, b + learning_rate * grad_b
    return w, b


@mistake("gradient_descent", "You take one step too few. Count how often your loop runs.")
def one_step_short(X, y, learning_rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(1, steps):
        grad_w, grad_b = mse_gradient(X, y, w, b)
        w, b = w - learning_rate * grad_w, b - learning_rate * grad_b
    return w, b


@mistake(
    "gradient_descent",
    "b moves on a gradient that was taken after w had moved. Take one gradient a step, for both.",
)
def bias_moves_second(X, y, learning_rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        w = w - learning_rate * mse_gradient(X, y, w, b)[0]
        b = b - learning_rate * mse_gradient(X, y, w, b)[1]
    return w, b


@mistake("gradient_descent", "Your b stays at 0. The bias is learned too, just as the weights are.")
def bias_never_moves(X, y, learning_rate, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = w - learning_rate * mse_gradient(X, y, w, 0.0)[0]
    return w, 0.0


@mistake(
    "gradient_descent",
    "Every step repeats the first. The gradient changes as w and b move, so take it afresh.",
)
def stale_gradient(X, y, learning_rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    grad_w, grad_b = mse_gradient(X, y, w, b)
    for _ in range(steps):
        w, b = w - learning_rate * grad_w, b - learning_rate * grad_b
    return w, b


@mistake(
    "gradient_descent",
    "You stop once the steps become small, but small steps add up. Take exactly `steps` of them.",
)
def stops_early(X, y, learning_rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        grad_w, grad_b = mse_gradient(X, y, w, b)
        w, b = w - learning_rate * grad_w, b - learning_rate * grad_b
        if learning_rate * np.linalg.norm([*grad_w, grad_b]) < 1e-5:
            break
    return w, b


def descend(X, y, learning_rate, steps, start=0.0):
    w, b = np.full(X.shape[1], start), 0.0
    for _ in range(steps):
        grad_w, grad_b = mse_gradient(X, y, w, b)
        w, b = w - learning_rate * grad_w, b - learning_rate * grad_b
    return w, b


@mistake(
    "gradient_descent",
    "Each step is half the size that it should be. Does your gradient keep the 2 that comes from "
    "the square?",
)
def half_steps(X, y, learning_rate, steps):
    return descend(X, y, learning_rate / 2, steps)


@mistake(
    "gradient_descent",
    "Each step is n times the size that it should be. The gradient is a mean over the rows, not a "
    "sum.",
)
def steps_on_the_sum(X, y, learning_rate, steps):
    return descend(X, y, learning_rate * len(y), steps)


@mistake("gradient_descent", "You take one step too many. With `steps` at 0, nothing should move.")
def one_step_too_many(X, y, learning_rate, steps):
    return descend(X, y, learning_rate, steps + 1)


@mistake("gradient_descent", "Your weights start at 1. They should start at 0, as b does.")
def starts_from_ones(X, y, learning_rate, steps):
    return descend(X, y, learning_rate, steps, start=1.0)


@mistake(
    "gradient_descent",
    "w moves as it should at first, but b moves by its whole gradient. The learning rate applies "
    "to b too.",
)
def bias_without_the_rate(X, y, learning_rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        grad_w, grad_b = mse_gradient(X, y, w, b)
        w, b = w - learning_rate * grad_w, b - grad_b
    return w, b


@mistake(
    "gradient_descent",
    "You stop as soon as a step would raise the loss. Take exactly `steps` steps, whatever it "
    "does.",
)
def stops_when_the_loss_rises(X, y, learning_rate, steps):
    path = [descend(X, y, learning_rate, 0)]
    for taken in range(1, steps + 1):
        path.append(descend(X, y, learning_rate, taken))
        before, after = (np.sum((predict(X, *model) - y) ** 2) for model in path[-2:])
        if after > before:
            return path[-2]
    return path[-1]
