from autograder import alternative


@alternative("mse")
def in_a_loop(y_true, y_pred):
    return sum((a - b) ** 2 for a, b in zip(y_true, y_pred, strict=True)) / len(y_true)
