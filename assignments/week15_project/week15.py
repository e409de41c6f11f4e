"""Week 15: a messy table, and a contest.

A table is a pandas DataFrame with a row for each advert, like listings.csv. It is never empty, and
may have more columns than a docstring names. Its rows come in any order. Its index has no repeats,
but need not be 0, 1, 2, ... A missing value is NaN.

Results are matched by their labels, so keep the index that you are given. The order of the rows and
columns does not matter, except in predict_rent.
"""

import numpy as np
import pandas as pd


def parse_rent(texts: pd.Series) -> pd.Series:
    """The rent for a month, as a number, with the index of `texts`.

    texts: text or NaN, and at least one is text. A text holds at most one number, which may have
    commas between its thousands, and a decimal point between two digits. There may be a £ before
    it, and spaces.

    After the number, "pw" in any letter case means "per week": multiply by 52 and divide by 12,
    and do not round. With "pcm", or with nothing, it is for a month already. A text with no digit,
    such as "POA", gives NaN, and so does NaN.

    >>> parse_rent(pd.Series(["£1,250 pcm", "300PW", "POA", "987.50"])).tolist()
    [1250.0, 1300.0, nan, 987.5]
    """
    raise NotImplementedError


def clean_listings(listings: pd.DataFrame) -> pd.DataFrame:
    """The same rows and columns, with three of the columns cleaned.

    district: text or NaN, and at least one is text. Put it in lower case, with no space at either
        end and one space between words. If that leaves "" or "unknown", it is NaN.
    area: integers or floats. An area of 0 or less is a code for "not measured": make it NaN.
    rent: as parse_rent gives it. If the table has no such column, do not add one.

    >>> table = pd.DataFrame({"district": [" Old  TOWN", "Unknown"], "area": [-1, 48]})
    >>> clean_listings(table).to_dict("list")
    {'district': ['old town', nan], 'area': [nan, 48.0]}
    """
    raise NotImplementedError


def latest_listings(listings: pd.DataFrame) -> pd.DataFrame:
    """For each flat, its one row with the largest day: whole, gaps included, and under its label.

    flat, day: integers, never missing. No flat is advertised twice on one day.

    >>> table = pd.DataFrame({"flat": [7, 8, 7], "day": [30, 5, 12], "rent": [900, 700, 990]})
    >>> latest_listings(table)["rent"].to_dict()
    {0: 900, 1: 700}
    """
    raise NotImplementedError


def summarise_districts(listings: pd.DataFrame) -> pd.DataFrame:
    """A row for each district, labelled with its name. Rows with no district are left out.

    listings: clean, with district, area and rent. At least one row has a district.

    The result has three columns:
    adverts: how many rows the district has, whatever they lack.
    rent: the median of the rents that are known.
    rent_per_m2: the median of rent / area, over the rows that have both.
    A median of no values is NaN.

    >>> table = pd.DataFrame({"district": "abbey", "area": [40, 50, np.nan]})
    >>> summarise_districts(table.assign(rent=[800, 1200, 1300])).loc["abbey"].to_dict()
    {'adverts': 3, 'rent': 1200.0, 'rent_per_m2': 22.0}
    """
    raise NotImplementedError


def fill_area(train: pd.DataFrame, listings: pd.DataFrame) -> pd.Series:
    """The area of each row of `listings`, with its index, and with the gaps filled from `train`.

    Both are clean, with rooms (integers, never missing) and area. `train` has at least one area.

    Fill a gap with the median of the known areas in `train` that have the same number of rooms.
    If there is none, use the median of all the known areas in `train`. Do not round.

    >>> train = pd.DataFrame({"rooms": [1, 1, 3], "area": [30, 35, 80]})
    >>> fill_area(train, pd.DataFrame({"rooms": [1, 2, 3], "area": [np.nan, np.nan, 70]})).tolist()
    [32.5, 35.0, 70.0]
    """
    raise NotImplementedError


def past_mean(
    train: pd.DataFrame, listings: pd.DataFrame, column: str, prior: float, weight: float
) -> pd.Series:
    """For each row of `listings`, with its index, a smoothed mean of what was known before it.

    Both are clean, with district and day, and may be the same table. `train` also has `column`,
    which holds numbers of any sign, or NaN. weight > 0.

    A row's past is the known values of `column` in the rows of `train` that have its district and
    a strictly smaller day. Its result is (their sum + weight * prior) / (their count + weight).
    A row with no district has no past, so it gets the prior.

    >>> table = pd.DataFrame({"district": "abbey", "day": [1, 2, 2, 3], "rent": [10, 16, 22, 40]})
    >>> past_mean(table, table, "rent", 4, 1).tolist()
    [4.0, 7.0, 7.0, 13.0]
    """
    raise NotImplementedError


def predict_rent(train: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """The contest: a monthly rent for each row of `new`, as (m,) positive numbers, in its order.

    train: 700 to 1,200 adverts, as messy as listings.csv and with its columns. They come from
        another town, whose districts have other prices, so learn from `train` and not the file.
    new: up to 1,000 adverts of later days, as messy, with no rent column. Any of them may lack an
        area or a district, or name a district that `train` does not have.

    Use any method, with numpy and pandas, in at most 3 seconds a call. Your error is the mean of
    |log(predicted) - log(true)|. An error of 0.1 or less earns all of the contest's points, and
    they fall steadily to none at 0.2. One more point is for a rent between half and twice the
    true one on 90% of the rows that have such gaps.
    """
    raise NotImplementedError
