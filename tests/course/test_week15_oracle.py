import runpy
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import TargetEncoder
from support import REPOSITORY

TOWN = runpy.run_path(REPOSITORY / "tests/hidden/week15_project/town.py")


@pytest.fixture
def week(reference_of):
    return reference_of(15)


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def table(week, random):
    return week.clean_listings(TOWN["adverts"](random, TOWN["flats"](random, 150)))


def in_sqlite(table, query):
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("adverts", database, index_label="label")
        return dict(database.execute(query))


def test_cleaning_recovers_what_the_agents_were_given(week, random):
    true = TOWN["flats"](random, 300)
    found = week.latest_listings(week.clean_listings(TOWN["adverts"](random, true)))
    found = found.set_index("flat").loc[true["flat"]].reset_index()
    true["district"] = true["district"].str.lower()
    for column in ("day", "district", "area"):
        known = found[column].notna()
        assert known.mean() > 0.8 and list(found[column][known]) == list(true[column][known])
    assert found["rent"].count() > 270
    assert (found["rent"] - true["rent"]).abs().max() <= 0.5 * 52 / 12 + 1e-9  # a week's rounding


def test_past_mean_is_a_query_in_sqlite(week, table):
    query = """SELECT a.label, (TOTAL(b.rent) + 2.5 * 900) / (COUNT(b.rent) + 2.5) FROM adverts a
        LEFT JOIN adverts b ON b.district = a.district AND b.day < a.day GROUP BY a.label"""
    assert week.past_mean(table, table, "rent", 900, 2.5).to_dict() == pytest.approx(
        in_sqlite(table, query)
    )


def test_past_mean_of_later_rows_is_the_target_encoder(week, table):
    train = table.dropna(subset=["district", "rent"])
    new = pd.DataFrame({"district": [*train["district"].unique(), "new quay"], "day": 400})
    encoder = TargetEncoder(target_type="continuous", smooth=3.0)
    expected = encoder.fit(train[["district"]], train["rent"]).transform(new[["district"]])
    assert_allclose(week.past_mean(train, new, "rent", train["rent"].mean(), 3), expected[:, 0])


def test_fill_area_is_a_median_imputer_for_each_number_of_rooms(week, table):
    train, new = table[:100], table[100:]
    filled = week.fill_area(train, new)
    for rooms in (1, 2, 3):
        imputer = SimpleImputer(strategy="median").fit(train[train["rooms"] == rooms][["area"]])
        rows = new["rooms"] == rooms
        assert_allclose(filled[rows], imputer.transform(new[rows][["area"]])[:, 0])


def test_the_summary_agrees_with_sqlite_and_numpy(week, table):
    summary = week.summarise_districts(table)
    query = "SELECT district, COUNT(*) FROM adverts WHERE district NOT NULL GROUP BY district"
    assert summary["adverts"].to_dict() == in_sqlite(table, query)
    rent, area = table[table["district"] == "old town"][["rent", "area"]].to_numpy().T
    expected = np.nanmedian([rent, rent / area], axis=1)
    assert_allclose(summary.loc["old town", ["rent", "rent_per_m2"]], expected)
