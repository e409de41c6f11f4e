"""An invented town's adverts for flats. Run this file to write the students' listings.csv."""

from pathlib import Path

import numpy as np
import pandas as pd

DISTRICTS = [
    *("Old Town", "Harbour", "Mill Lane", "North Park", "Abbey", "Station", "Kings Cross Road"),
    *("Riverside", "West End", "Tannery", "Beacon Hill", "The Marsh"),
]


def flats(rng, n):
    """One clean row for each flat, in order of day. Each town has prices of its own."""
    k = len(DISTRICTS)
    # Dear and cheap districts alternate, so that the district matters as much in every town.
    premium = rng.uniform(0.15, 0.4, k) * np.resize(rng.permutation([-1, 1]), k)
    growth = rng.normal(0.04, 0.04, k)
    shares = 1 / np.arange(3, k + 3)
    district = rng.choice(k, n, p=shares / shares.sum())
    day = np.sort(rng.integers(1, 366, n))
    rooms = rng.choice([1, 2, 3, 4, 5], n, p=[0.25, 0.35, 0.25, 0.1, 0.05])
    area = ((18 + 19 * rooms) * rng.lognormal(0, 0.16, n)).round()
    floor, furnished = rng.integers(0, 8, n), rng.random(n) < 0.4
    log_rent = 3.9 + 0.75 * np.log(area) + premium[district] + growth[district] * day / 365
    log_rent += 0.09 * furnished - 0.1 * (floor == 0) + rng.normal(0, 0.05, n)
    columns = {
        "flat": rng.permutation(n) + 1000,
        "day": day,
        "district": np.array(DISTRICTS)[district],
        "rooms": rooms,
        "area": area,
        "floor": floor,
        "furnished": furnished,
        "rent": np.exp(log_rent).round(),
    }
    return pd.DataFrame(columns)


def typed_rents(rng, rents):
    forms = ["£{0:,.0f} pcm", "£{0:,.0f}", "{0:.0f}", "{0:.0f} PCM", "£{1:,.2f} pw", "£{1:.0f}PW"]
    return [forms[rng.integers(len(forms))].format(rent, rent * 12 / 52) for rent in rents]


def typed_districts(rng, names):
    habits = [str, str, str.lower, str.upper, " {}".format, lambda s: s.replace(" ", "  ") + " "]
    return [habits[rng.integers(len(habits))](name) for name in names]


def as_typed(rng, table):
    """As agents enter them: spelt in many ways, with gaps and with codes for a gap."""

    def spoilt(values, share, *marks):
        return [marks[rng.integers(len(marks))] if rng.random() < share else v for v in values]

    words = np.array([["no", "No", "N"], ["yes", "Yes", "Y"]])
    return table.assign(
        district=spoilt(typed_districts(rng, table["district"]), 0.02, np.nan, "Unknown", " "),
        area=spoilt(table["area"], 0.12, np.nan, 0, -1),
        furnished=words[table["furnished"].astype(int), rng.integers(3, size=len(table))],
        rent=spoilt(typed_rents(rng, table["rent"]), 0.04, np.nan, "POA", "ask agent"),
    )


def adverts(rng, table):
    """Shuffled. One flat in six was first advertised some weeks before, at too high a rent."""
    early = table[(rng.random(len(table)) < 1 / 6) & (table["day"] > 30)]
    early = early.assign(
        day=early["day"] - rng.integers(7, 30, len(early)),
        rent=(early["rent"] * rng.uniform(1.1, 1.4, len(early))).round(),
    )
    both = pd.concat([table, early])
    return as_typed(rng, both.iloc[rng.permutation(len(both))].reset_index(drop=True))


def contest(rng, known, unknown):
    """The adverts so far, those of later days without their rents, and those rents."""
    table = flats(rng, known + unknown)
    past = table["day"] < table["day"].iloc[known]
    later = table[~past].iloc[rng.permutation((~past).sum())]
    new = as_typed(rng, later).drop(columns="rent")
    return adverts(rng, table[past]), new, later["rent"].to_numpy()


if __name__ == "__main__":
    random = np.random.default_rng(15)
    course, week = Path(__file__).resolve().parents[3], Path(__file__).resolve().parent.name
    sample = adverts(random, flats(random, 1000))
    sample.to_csv(course / "assignments" / week / "listings.csv", index=False, lineterminator="\n")
