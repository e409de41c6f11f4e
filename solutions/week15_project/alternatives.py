import math
import statistics
from collections import defaultdict

import numpy as np
import pandas as pd
from week15 import clean_listings, fill_area, latest_listings, parse_rent

from autograder import alternative


def median(values):
    known = [value for value in values if not math.isnan(value)]
    return statistics.median(known) if known else math.nan


@alternative("parse_rent")
def parse_in_a_loop(texts):
    rents = {}
    for label, text in texts.items():
        digits = "".join(c for c in str(text) if c.isdigit() or c == ".")
        rents[label] = float(digits) if digits.strip(".") else None
        if rents[label] and "PW" in text.upper():
            rents[label] *= 52 / 12
    return pd.Series(rents)


@alternative("parse_rent")
def parse_to_nullable_numbers(texts):
    numbers = pd.to_numeric(texts.str.replace(r"[^\d.]", "", regex=True), errors="coerce")
    weekly = texts.fillna("").str.strip().str.lower().str.endswith("pw")
    return (numbers * np.where(weekly, 13 / 3, 1)).astype("Float64")


@alternative("clean_listings")
def clean_in_loops(listings):
    names = [" ".join(n.lower().split()) if pd.notna(n) else "" for n in listings["district"]]
    listings["district"] = [None if name in ("", "unknown") else name for name in names]
    listings["area"] = [area if area > 0 else math.nan for area in listings["area"]]
    if "rent" in listings.columns:
        listings["rent"] = parse_rent(listings["rent"])
    return listings


@alternative("clean_listings")
def clean_and_put_back(listings):
    names = listings.pop("district").str.casefold().str.split().str.join(" ")
    parts = [names.where(~names.isin(["unknown", ""])), listings.pop("area").mask(lambda a: a <= 0)]
    if "rent" in listings:
        parts.append(parse_rent(listings.pop("rent")).rename("rent"))
    return pd.concat([*parts, listings], axis=1)


@alternative("latest_listings")
def latest_in_a_loop(listings):
    best = {}
    for label, flat, day in zip(listings.index, listings["flat"], listings["day"], strict=True):
        if flat not in best or day > best[flat][0]:
            best[flat] = day, label
    return listings.loc[[label for _, label in best.values()]]


@alternative("latest_listings")
def latest_by_mask(listings):
    return listings[listings["day"] == listings.groupby("flat")["day"].transform("max")]


@alternative("summarise_districts")
def summarise_in_loops(listings):
    groups = defaultdict(list)
    for row in listings.itertuples():
        if pd.notna(row.district):
            groups[row.district].append(row)
    summary = {
        name: [len(rows), median(r.rent for r in rows), median(r.rent / r.area for r in rows)]
        for name, rows in groups.items()
    }
    return pd.DataFrame(summary, ["adverts", "rent", "rent_per_m2"]).T


@alternative("summarise_districts")
def summarise_by_pieces(listings):
    listings["rent_per_m2"] = listings["rent"] / listings["area"]
    medians = listings.groupby("district", sort=False)[["rent_per_m2", "rent"]].median()
    return medians.assign(adverts=listings["district"].value_counts())


@alternative("fill_area")
def fill_in_loops(train, listings):
    known = train.dropna(subset="area")
    areas = []
    for rooms, area in zip(listings["rooms"], listings["area"], strict=True):
        if math.isnan(area):
            alike = known["area"][known["rooms"] == rooms]
            area = median(alike if len(alike) else known["area"])
        areas.append(area)
    return pd.Series(areas, listings.index)


@alternative("fill_area")
def fill_by_joining(train, listings):
    joined = listings.join(train.groupby("rooms")["area"].median().rename("usual"), on="rooms")
    return joined["area"].combine_first(joined["usual"].fillna(np.nanmedian(train["area"])))


@alternative("past_mean")
def past_in_loops(train, listings, column, prior, weight):
    history = defaultdict(list)
    for district, day, value in zip(train["district"], train["day"], train[column], strict=True):
        if pd.notna(district) and pd.notna(value):
            history[district].append((day, value))
    means = []
    for district, today in zip(listings["district"], listings["day"], strict=True):
        past = [value for day, value in history[district] if day < today]
        means.append((sum(past) + weight * prior) / (len(past) + weight))
    return pd.Series(means, listings.index)


@alternative("past_mean")
def past_by_matrix(train, listings, column, prior, weight):
    known = train.dropna(subset=["district", column])
    codes = pd.factorize(np.append(known["district"], listings["district"]))[0]
    past = codes[len(known) :, None] == codes[: len(known)]
    past &= listings["day"].to_numpy()[:, None] > known["day"].to_numpy()
    sums = past @ known[column].to_numpy(float)
    return pd.Series((sums + weight * prior) / (past.sum(axis=1) + weight), listings.index)


@alternative("predict_rent")
def ridge_on_indicators(train, new):
    train = latest_listings(clean_listings(train)).dropna(subset="rent")

    def features(table):
        columns = [table["district"] == name for name in train["district"].dropna().unique()]
        columns += [np.log(fill_area(train, table) / 50), table["floor"] == 0, table["day"] / 365]
        return np.column_stack([*columns, table["furnished"].str[0].str.lower() == "y"])

    X, y = features(train), np.log(train["rent"].to_numpy())
    X, centre = X - X.mean(axis=0), X.mean(axis=0)
    w = np.linalg.solve(X.T @ X + 0.1 * np.eye(X.shape[1]), X.T @ (y - y.mean()))
    return pd.Series(np.exp((features(clean_listings(new)) - centre) @ w + y.mean()), new.index)


@alternative("predict_rent")
def medians_in_loops(train, new):
    train, new = latest_listings(clean_listings(train)), clean_listings(new)
    prices = defaultdict(list)
    for row in train.dropna(subset=["rent", "area"]).itertuples():
        prices[row.district].append(row.rent / row.area**0.75)
    usual = median(price for group in prices.values() for price in group)
    price_of = {name: median(group) for name, group in prices.items() if pd.notna(name)}
    rows = zip(new["district"], fill_area(train, new), strict=True)
    return [price_of.get(district, usual) * area**0.75 for district, area in rows]
