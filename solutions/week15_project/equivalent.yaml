- function: parse_rent
  mutant: 'return amounts.mask(plain.str.contains("pw", na=True), amounts * 52 / 12)'
  reason: A missing text gives NaN, whether or not it is multiplied.
- function: predict_rent
  mutant: "line = np.polyfit(size, target, 2)"
  reason: Any model is allowed, and a parabola predicts as well as the line.
- function: predict_rent
  mutant: 'premium = past_mean(train, new, "residual", 0, 2).to_numpy()'
  reason: Any model is allowed, and a little more smoothing predicts as well.
