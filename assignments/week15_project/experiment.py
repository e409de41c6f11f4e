"""What does leakage look like, and how good is your model on later adverts?"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder.student.experiment import show, your_answers

with your_answers(__file__):
    from week15 import clean_listings, latest_listings, past_mean, predict_rent

raw = pd.read_csv("listings.csv")
flats = latest_listings(clean_listings(raw.copy())).dropna(subset=["rent", "district"])
flats = flats.assign(log_rent=np.log(flats["rent"].astype(float)))
early = flats["day"] <= 240
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")

# Each district is cut at random into parts, which tell us nothing more about the rent.
rng = np.random.default_rng(15)
cuts = [1, 3, 10, 30, 100]
errors = {"leaky mean": [], "past mean": []}
for parts in cuts:
    part = rng.integers(parts, size=len(flats)).astype(str)
    table = flats.assign(district=flats["district"].astype(str) + part)
    train, prior = table[early], table["log_rent"][early].mean()
    features = {
        "leaky mean": table["district"].map(train.groupby("district")["log_rent"].mean()),
        "past mean": past_mean(train.copy(), table.copy(), "log_rent", prior, 1),
    }
    for name, feature in features.items():
        x = feature.loc[table.index].fillna(prior).astype(float)
        line = np.polyfit(x[early], train["log_rent"], 1)
        error = (np.polyval(line, x) - table["log_rent"]).abs()
        errors[name].append((error[early].mean(), error[~early].mean()))
for (name, pairs), colour in zip(errors.items(), ["#d55e00", "#0072b2"], strict=True):
    on_training, on_later = np.transpose(pairs)
    left.semilogx(cuts, on_training, "o--", color=colour, label=f"{name}, training rows")
    left.semilogx(cuts, on_later, "s-", color=colour, label=f"{name}, later rows")
    print(f"{name:>10}, 100 parts: {on_training[-1]:.2f} in training, {on_later[-1]:.2f} later")
left.set(title="A feature that leaks", xlabel="parts of each district", ylabel="log error")
left.set_ylim(bottom=0)
left.legend()

later = flats[~early]
new = raw.loc[later.index].drop(columns="rent")
predicted = np.asarray(predict_rent(raw[raw["day"] <= 240].copy(), new), float)
error = np.abs(np.log(predicted) - later["log_rent"]).mean()
print(f"Your log error on {len(later)} later adverts is {error:.3f}.")
measured = later["area"].notna().to_numpy()
for rows, marker, label in [(measured, ".", "area known"), (~measured, "x", "area missing")]:
    right.plot(later["rent"][rows], predicted[rows], marker, label=label)
right.axline((1000, 1000), slope=1, color="0.5", linewidth=1)
right.set(title=f"Your model: log error {error:.3f}", xlabel="true rent", ylabel="predicted rent")
right.legend()

show(figure)
