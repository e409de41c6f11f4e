from pathlib import Path

import numpy as np
import pandas as pd

from autograder import as_array, exercise

GAP = np.nan


def table(**columns):
    """Its labels are not 0, 1, 2, ..., as after filtering or sorting."""
    rows = pd.DataFrame(columns)
    return rows.set_axis(np.arange(len(rows))[::-1] + 10)


@exercise("parse_rent")
def test_parse_amounts(compare):
    """Commas, pence and weekly rents."""
    compare(pd.Series(["£1,250 pcm", "987.50", "£300 pw", "150PW"]))


@exercise("parse_rent")
def test_parse_gaps(compare):
    """No number, no text, and labels to keep."""
    compare(pd.Series(["POA", GAP, "£700"], index=[5, 3, 8]))


@exercise("clean_listings")
def test_clean(compare):
    """Untidy names, and codes for a missing area."""
    names = [" Old  TOWN", "Unknown", " ", GAP]
    compare(table(district=names, area=[48, 0, -1, 60], rent="£900", floor=0))


@exercise("clean_listings")
def test_clean_without_rent(compare):
    """A table with no rent column."""
    compare(table(district=["Abbey"], area=[35.5]))


@exercise("latest_listings")
def test_latest(compare):
    """One flat's latest advert comes first in the table, and has a gap."""
    compare(table(flat=[7, 8, 7], day=[30, 5, 12], area=[GAP, 40, 55]))


@exercise("summarise_districts")
def test_summary(compare):
    """Two districts, and a row that lacks each of the three values."""
    names = ["abbey", "abbey", "abbey", "abbey", "mill", GAP]
    areas, rents = [40, 50, GAP, 90, 30, 45], [800, 1200, 1900, GAP, 600, 700]
    compare(table(district=names, area=areas, rent=rents))


@exercise("fill_area")
def test_fill(compare):
    """A number of rooms that the training rows have, and one that they lack."""
    train = table(rooms=[1, 1, 1, 3], area=[30, 34, 50, 80])
    compare(train, table(rooms=[1, 2, 1], area=[GAP, GAP, 60]))


@exercise("past_mean")
def test_past_of_the_training_rows(compare):
    """Rows out of order, and two on one day."""
    train = table(district="abbey", day=[3, 1, 2, 2], rent=[40, 10, 16, 22])
    compare(train, train, "rent", 4, 1)


@exercise("past_mean")
def test_past_of_new_rows(compare):
    """Missing values, a new district and no district."""
    train = table(district=["abbey", "abbey", GAP], day=1, area=[50, GAP, 90])
    compare(train, table(district=["abbey", "mill", GAP], day=2), "area", 41, 2)


@exercise("predict_rent")
def test_last_months(student, credit):
    """Your error on the last months of listings.csv. The contest uses another town."""
    adverts = pd.read_csv(Path(__file__).with_name("listings.csv"))
    plain = adverts["rent"].str.isdigit().eq(True) & ~adverts.duplicated("flat", keep=False)
    later = adverts[plain & (adverts["day"] > 240)]
    true = later["rent"].astype(float).to_numpy()
    result = student.predict_rent(adverts[adverts["day"] <= 240], later.drop(columns="rent"))
    predicted = as_array(result, true.shape, "your predictions")
    assert predicted.min() > 0, f"You predict a rent of {predicted.min():g}. Keep them all above 0."
    credit.metric("log error", np.abs(np.log(predicted / true)).mean(), zero=0.2, full=0.1)
