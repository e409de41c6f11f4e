import numpy as np
import pandas as pd
from town import adverts, contest, flats, typed_rents

from autograder import as_array, exercise

GAP = np.nan


def relabelled(rng, table):
    """As a table is after filtering and sorting: its labels are not its positions."""
    return table.set_axis(rng.permutation(3 * len(table))[: len(table)] + 1)


def small(**columns):
    table = pd.DataFrame(columns)
    return table.set_axis(np.arange(len(table))[::-1] * 2 + 1)


def clean_rows(rng, n):
    table = flats(rng, n).iloc[rng.permutation(n)]
    table = table.assign(district=table["district"].str.lower(), day=table["day"] // 30)
    for column in ("district", "area", "rent"):
        table[column] = table[column].mask(rng.permutation(n) < n // 5)
    return relabelled(rng, table)


@exercise("parse_rent", points=1)
def test_monthly_rents(compare, rng):
    """Rents for a month, with and without £, commas and pence."""
    compare(pd.Series(["£950 pcm"]))
    compare(pd.Series(["£1,250", " 875.50 PCM ", "£ 12,400.75pcm", "9", "1,000,000"]))
    compare(relabelled(rng, pd.Series([f"£{rent:,.2f}" for rent in rng.uniform(400, 3000, 12)])))


@exercise("parse_rent", points=1)
def test_weekly_rents(compare, rng):
    """Rents for a week, among those for a month."""
    compare(pd.Series(["£100 pw"]))
    compare(pd.Series(["250PW", "£1,100.50 Pw ", "700 pcm"]))
    compare(relabelled(rng, pd.Series(typed_rents(rng, rng.uniform(400, 6000, 30)))))


@exercise("parse_rent", points=0.5)
def test_unknown_rents(compare):
    """Texts with no number, and gaps."""
    compare(pd.Series(["POA", "£800"]))
    compare(pd.Series([GAP, "210 pw", "", "£ ask agent", "650", "pw"], [9, 4, 7, 1, 0, 3]))


@exercise("clean_listings", points=1)
def test_district_names(compare):
    """Letter case, spaces, and names that mean a gap."""
    compare(small(district=[" Abbey"], area=[40.5], rent=["700"]))
    names = ["OLD  TOWN ", "Kings   Cross  Road", "  ", " UNKNOWN", GAP, "", "Unknown Lane", "Nan"]
    compare(small(district=names, area=55.0, rent="£900"))


@exercise("clean_listings", points=1)
def test_areas_and_rents(compare, rng):
    """Codes for a missing area, and the other columns left alone."""
    compare(small(district="Abbey", area=[0, 52, -1, 1], rent="£1,200", floor=[0, -1, 2, 0]))
    compare(small(district="Abbey", area=[GAP, 0.5, -999, 2400], rent=["POA", "90 pw", GAP, "1"]))
    compare(relabelled(rng, adverts(rng, flats(rng, 25))))


@exercise("clean_listings", points=0.5)
def test_no_rent_column(compare, rng):
    """New adverts, which have no rent yet."""
    compare(small(district=["Mill Lane", "ABBEY"], area=[-1, 61]))
    compare(adverts(rng, flats(rng, 12)).drop(columns="rent"))


@exercise("latest_listings", points=1)
def test_repeated_adverts(compare, rng):
    """Flats that were advertised once, twice or many times, in any order."""
    compare(small(flat=[7, 7], day=[30, 12], rent=[900, 990]))
    compare(small(flat=[0, 4, 0, 2, 0, 4], day=[9, 0, 100, 9, 20, 9], rent=[5, 8, 6, 6, 7, 3]))
    table = pd.DataFrame({"flat": rng.integers(14, size=40), "day": rng.permutation(40)})
    compare(table.assign(rent=rng.integers(500, 2000, 40)))


@exercise("latest_listings", points=1)
def test_whole_rows(compare, rng):
    """The latest advert keeps its gaps, and flats that look alike both stay."""
    compare(small(flat=[3, 3, 5, 6], day=[8, 2, 8, 8], area=[GAP, 40, 60, 60]))
    compare(relabelled(rng, adverts(rng, flats(rng, 30))))


@exercise("summarise_districts", points=1)
def test_complete_districts(compare):
    """Districts of one, three and four adverts, with no gaps."""
    compare(small(district="abbey", area=[30, 90, 40], rent=[900, 1000, 2000]))
    areas, rents = [35, 50, 41, 120, 64, 33], [700, 1105, 800, 9000, 1300, 640]
    compare(small(district=["west", "abbey", *["west"] * 3, "mill"], area=areas, rent=rents))


@exercise("summarise_districts", points=1.5)
def test_districts_with_gaps(compare, rng):
    """Rows that lack a rent, an area or a district."""
    compare(small(district="abbey", area=[40, GAP, 50], rent=[800, 1500, GAP]))
    compare(small(district=["mill", GAP, "abbey"], area=[40, 50, GAP], rent=[GAP, 900, 700]))
    compare(clean_rows(rng, 60))


@exercise("fill_area", points=1.5)
def test_same_rooms(compare, rng):
    """Gaps take the training median for their number of rooms."""
    compare(small(rooms=2, area=[40, 45, 80]), small(rooms=2, area=[GAP, 90.5]))
    train = small(rooms=[1, 3, 1, 3, 3, 1], area=[30, 70, 35, GAP, 95, GAP])
    compare(train, train)
    compare(train, small(rooms=[3, 1], area=[64, 28]))
    compare(clean_rows(rng, 60), clean_rows(rng, 20))


@exercise("fill_area", points=1)
def test_other_rooms(compare):
    """A number of rooms for which no training area is known."""
    train = small(rooms=[1, 1, 1, 4, 2], area=[30, 33, 38, 120, GAP])
    compare(train, small(rooms=[6, 4], area=GAP))
    compare(train, small(rooms=[2, 0, 2, 1], area=[GAP, GAP, 51, GAP]))


@exercise("past_mean", points=1.5)
def test_later_rows(compare, rng):
    """New rows that come after all of the training rows."""
    train = small(district=["abbey", "mill", "abbey"], day=[4, 2, 1], rent=[900, 500, 800])
    compare(train, small(district=["abbey"], day=[9]), "rent", 600, 1)
    compare(train, small(district=["mill", "abbey", "mill"], day=9), "rent", 601, 2)
    known = clean_rows(rng, 40).dropna()
    compare(known, known[["district"]].assign(day=20).head(8), "area", 50.5, 0.5)


@exercise("past_mean", points=1.5)
def test_own_rows(compare, rng):
    """The training rows themselves: nothing of the same day or later may count."""
    train = small(district="abbey", day=[2, 0, 2, 3], change=[-7, 4, 0, 30])
    compare(train, train, "change", -1, 2)
    known = clean_rows(rng, 30).dropna()
    compare(known, known, "rent", 1000, 3)


@exercise("past_mean", points=1)
def test_no_past(compare, rng):
    """Missing values, rows with no district, and districts that are new."""
    train = small(district=["abbey", "abbey", GAP, "mill"], day=1, rent=[900, GAP, 500, GAP])
    compare(train, small(district=["abbey", GAP, "west", "mill"], day=5), "rent", 700.5, 1)
    compare(clean_rows(rng, 80), clean_rows(rng, 15).drop(columns="rent"), "rent", 0, 0.25)


def log_errors(student, train, new, true):
    predicted = as_array(student.predict_rent(train, new), true.shape, "your predictions")
    assert predicted.min() > 0, f"You predict a rent of {predicted.min():g}. Keep them all above 0."
    return np.abs(np.log(predicted / true))


@exercise("predict_rent", points=1)
def test_awkward_rows(student, rng):
    """A sensible rent for adverts with no area, no district, or a new district."""
    train, new, true = contest(rng, 700, 300)
    kind = np.arange(len(new)) % 3
    district = new["district"].mask(kind == 1).mask(kind == 2, "New Quay")
    new = new.assign(area=new["area"].mask(kind == 0, -1), district=district)
    share = np.mean(log_errors(student, train, new, true) < np.log(2))
    assert share >= 0.9, (
        f"Only {share:.0%} of these rents are between half and twice the true ones. "
        "Fill a missing area, and treat a district that you do not know as an average one."
    )


@exercise("predict_rent", points=5)
def test_contest(student, credit, rng):
    """The contest: your error on later adverts, whose rents you have not seen."""
    error = log_errors(student, *contest(rng, 900, 950)).mean()
    credit.metric("log error", error, zero=0.2, full=0.1)
