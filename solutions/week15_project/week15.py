import numpy as np
import pandas as pd


def parse_rent(texts: pd.Series) -> pd.Series:
    plain = texts.str.lower().str.replace(",", "")
    amounts = plain.str.extract(r"(\d+\.?\d*)", expand=False).astype(float)
    return amounts.mask(plain.str.contains("pw", na=False), amounts * 52 / 12)


def clean_listings(listings: pd.DataFrame) -> pd.DataFrame:
    names = listings["district"].str.lower().str.replace(r"\s+", " ", regex=True).str.strip()
    clean = listings.assign(
        district=names.mask(names.isin(["", "unknown"])),
        area=listings["area"].where(listings["area"] > 0),
    )
    if "rent" in clean:
        clean["rent"] = parse_rent(clean["rent"])
    return clean


def latest_listings(listings: pd.DataFrame) -> pd.DataFrame:
    return listings.sort_values("day").drop_duplicates("flat", keep="last")


def summarise_districts(listings: pd.DataFrame) -> pd.DataFrame:
    groups = listings.assign(ratio=listings["rent"] / listings["area"]).groupby("district")
    return groups.agg(
        adverts=("rent", "size"), rent=("rent", "median"), rent_per_m2=("ratio", "median")
    )


def fill_area(train: pd.DataFrame, listings: pd.DataFrame) -> pd.Series:
    typical = listings["rooms"].map(train.groupby("rooms")["area"].median())
    return listings["area"].fillna(typical).fillna(train["area"].median())


def past_mean(
    train: pd.DataFrame, listings: pd.DataFrame, column: str, prior: float, weight: float
) -> pd.Series:
    means = np.full(len(listings), float(prior))
    places, days = listings.groupby("district").indices, listings["day"].to_numpy()
    for district, known in train.dropna(subset=column).sort_values("day").groupby("district"):
        rows = places.get(district, [])
        counts = np.searchsorted(known["day"], days[rows])
        sums = np.append(0, known[column].cumsum())[counts]
        means[rows] = (sums + weight * prior) / (counts + weight)
    return pd.Series(means, listings.index)


def predict_rent(train: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    train = latest_listings(clean_listings(train)).dropna(subset="rent")
    new = clean_listings(new)
    size, target = np.log(fill_area(train, train)), np.log(train["rent"])
    line = np.polyfit(size, target, 1)
    train = train.assign(residual=target - np.polyval(line, size))
    premium = past_mean(train, new, "residual", 0, 1).to_numpy()
    return np.exp(np.polyval(line, np.log(fill_area(train, new))) + premium)
