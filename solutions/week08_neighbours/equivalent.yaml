- function: nearest_neighbours
  mutant: "squared_distances = ((X[:, None] - X_train) ** 2).mean(axis=2)"
  reason: Dividing every distance by the number of columns keeps their order.
- function: add_products
  mutant: "result.astype(X.dtype)"
  reason: Products of integers are integers.
- function: augment_images
  mutant: "result.astype(images.dtype)"
  reason: Moving an image changes no pixel's value.
- function: fill_missing
  mutant: "result.astype(X.dtype)"
  reason: The stub promises that X holds floats.
- function: fill_missing
  mutant: "result.astype(X_train.dtype)"
  reason: The stub promises that X_train holds floats.
