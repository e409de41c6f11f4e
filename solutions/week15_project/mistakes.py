import numpy as np
import pandas as pd
from week15 import clean_listings, fill_area, latest_listings, parse_rent, past_mean

from autograder import mistake


def amounts(texts, pattern=r"(\d+\.?\d*)"):
    return texts.str.replace(",", "").str.extract(pattern, expand=False).astype(float)


def monthly(texts, numbers, factor=52 / 12, case=False):
    return numbers.mask(texts.str.contains("pw", case=case, na=False), numbers * factor)


@mistake("parse_rent", "A month is longer than four weeks. Multiply a weekly rent by 52 / 12.")
def four_weeks(texts):
    return monthly(texts, amounts(texts), factor=4)


@mistake("parse_rent", "Your number stops at the comma, so £1,250 is 1. Remove the commas first.")
def stops_at_the_comma(texts):
    return monthly(texts, texts.str.extract(r"(\d+\.?\d*)", expand=False).astype(float))


@mistake("parse_rent", "You lose the pence. Let the number go on past a decimal point.")
def whole_pounds(texts):
    return monthly(texts, amounts(texts, r"(\d+)"))


@mistake("parse_rent", 'You find "pw" but not "PW". Put the text in lower case first.')
def lower_case_only(texts):
    return monthly(texts, amounts(texts), case=True)


@mistake("parse_rent", "A rent that is not known is NaN. A 0 would count as a free flat.")
def gaps_are_zero(texts):
    return monthly(texts, amounts(texts)).fillna(0)


@mistake(
    "parse_rent",
    "Your values are right, but numbered from 0. Give your Series the index of `texts`.",
)
def index_lost(texts):
    return monthly(texts, amounts(texts)).reset_index(drop=True)


@mistake(
    "parse_rent", 'You convert every rent with a "p" in it, "pcm" too. Only "pw" is for a week.'
)
def everything_is_weekly(texts):
    return monthly(texts.str.replace("pcm", "pw", case=False), amounts(texts))


def tidy(names):
    return names.str.lower().str.replace(r"\s+", " ", regex=True).str.strip()


def cleaned(listings, names, measured, gaps=("", "unknown")):
    table = listings.assign(
        district=names.mask(names.isin(gaps)), area=listings["area"].where(measured)
    )
    return table.assign(rent=parse_rent(table["rent"])) if "rent" in table else table


@mistake("clean_listings", "An area of exactly 0 is a code for a gap too.")
def keeps_zero_areas(listings):
    return cleaned(listings, tidy(listings["district"]), listings["area"] >= 0)


@mistake("clean_listings", "`strip` trims only the ends. Leave one space between words as well.")
def inner_spaces(listings):
    return cleaned(listings, listings["district"].str.lower().str.strip(), listings["area"] > 0)


@mistake("clean_listings", 'A name of nothing but spaces is left as "". That is a gap: use NaN.')
def keeps_empty_names(listings):
    return cleaned(listings, tidy(listings["district"]), listings["area"] > 0, ["unknown"])


@mistake("clean_listings", "You drop the rows that have no area. Keep them, with NaN there.")
def drops_rows(listings):
    return cleaned(listings, tidy(listings["district"]), listings["area"] > 0).dropna(subset="area")


@mistake("clean_listings", 'You keep "unknown" as a name. Once it is in lower case, make it NaN.')
def unknown_kept(listings):
    return cleaned(listings, tidy(listings["district"]), listings["area"] > 0, [""])


@mistake(
    "clean_listings",
    'A missing district comes out as the text "nan", as astype(str) can make it. Leave it missing.',
)
def gaps_become_text(listings):
    return cleaned(listings, tidy(listings["district"]).fillna("nan"), listings["area"] > 0)


@mistake(
    "clean_listings",
    'You look for "unknown" and "" before you tidy the names, so " UNKNOWN" stays. Tidy first.',
)
def gaps_found_too_early(listings):
    names = listings["district"].mask(listings["district"].isin(["", "unknown"]))
    return cleaned(listings, tidy(names), listings["area"] > 0, [])


@mistake(
    "clean_listings",
    "Only an area of exactly 0 becomes NaN. A negative one is a code for a gap too.",
)
def negative_areas_kept(listings):
    return cleaned(listings, tidy(listings["district"]), listings["area"] != 0)


@mistake("latest_listings", "You keep the row that is last in the table. Sort by day first.")
def last_in_the_table(listings):
    return listings.drop_duplicates("flat", keep="last")


@mistake("latest_listings", "You keep each flat's earliest advert. Keep the latest.")
def earliest(listings):
    return listings.sort_values("day").drop_duplicates("flat")


@mistake("latest_listings", "The rows are right, but you renumber them. Keep their labels.")
def renumbered(listings):
    return listings.sort_values("day").drop_duplicates("flat", keep="last").reset_index(drop=True)


@mistake(
    "latest_listings",
    "`groupby(...).last()` takes each column's last known value, so it mixes adverts, and it "
    "loses their labels. Select whole rows.",
)
def last_known_values(listings):
    return listings.sort_values("day").groupby("flat", as_index=False).last()


@mistake(
    "latest_listings",
    "You keep a row whose day is the latest of any flat. Compare it with its own flat's latest.",
)
def any_flats_latest_day(listings):
    return listings[listings["day"].isin(listings.groupby("flat")["day"].max())]


@mistake(
    "latest_listings", "You drop rows that share a day. It is rows that share a flat which repeat."
)
def one_row_for_each_day(listings):
    return listings.sort_values("day").drop_duplicates("day", keep="last")


@mistake(
    "latest_listings",
    "The latest advert's gaps are filled from older ones, as `groupby(...).last()` does. Select "
    "whole rows.",
)
def gaps_filled_from_older(listings):
    ordered = listings.sort_values("day")
    return ordered.fillna(ordered.groupby("flat").ffill()).drop_duplicates("flat", keep="last")


def summary(listings, count="size", middle="median"):
    groups = listings.assign(ratio=listings["rent"] / listings["area"]).groupby("district")
    return groups.agg(adverts=("rent", count), rent=("rent", middle), rent_per_m2=("ratio", middle))


@mistake("summarise_districts", "`count` skips the rows with no rent. `size` counts them all.")
def counts_rents(listings):
    return summary(listings, count="count")


@mistake("summarise_districts", "These are means. Take medians, which one mansion cannot move.")
def means(listings):
    return summary(listings, middle="mean")


@mistake(
    "summarise_districts",
    "You divide the median rent by the median area. Divide in each row, then take the median.",
)
def ratio_of_medians(listings):
    table = summary(listings)
    return table.assign(rent_per_m2=table["rent"] / listings.groupby("district")["area"].median())


@mistake(
    "summarise_districts",
    "You drop every row that has a gap, before you count or take medians. Each column should use "
    "all the rows that it can.",
)
def complete_rows_only(listings):
    return summary(listings.dropna(subset=["rent", "area"]))


@mistake("summarise_districts", "You have a row for the adverts with no district. Leave them out.")
def no_district_kept(listings):
    groups = listings.assign(ratio=listings["rent"] / listings["area"]).groupby(
        "district", dropna=False
    )
    return groups.agg(
        adverts=("rent", "size"), rent=("rent", "median"), rent_per_m2=("ratio", "median")
    )


def filled(source, listings, middle="median"):
    typical = listings["rooms"].map(source.groupby("rooms")["area"].agg(middle))
    return listings["area"].fillna(typical).fillna(source["area"].agg(middle))


@mistake("fill_area", "You fill with means. Use medians.")
def fills_with_means(train, listings):
    return filled(train, listings, "mean")


@mistake("fill_area", "Your medians come from `listings`. Learn them from `train` alone.")
def learns_from_new_rows(train, listings):
    return filled(listings, listings)


@mistake("fill_area", "Your medians come from both tables, so new rows leak in. Use `train` alone.")
def learns_from_both(train, listings):
    return filled(pd.concat([train, listings]), listings)


@mistake("fill_area", "Where `train` has no area for that many rooms, use the median of them all.")
def no_fallback(train, listings):
    return listings["area"].fillna(listings["rooms"].map(train.groupby("rooms")["area"].median()))


@mistake(
    "fill_area",
    "You fill every gap with the median of all the areas. Try those with the same number of rooms "
    "first.",
)
def one_median_for_all(train, listings):
    return listings["area"].fillna(train["area"].median())


@mistake(
    "fill_area",
    "Your fallback is the median of the rooms' medians. It should be that of all the known areas.",
)
def median_of_medians(train, listings):
    medians = train.groupby("rooms")["area"].median()
    return listings["area"].fillna(listings["rooms"].map(medians)).fillna(medians.median())


@mistake("fill_area", "You replace the areas that are known, too. Fill only the gaps.")
def known_areas_replaced(train, listings):
    return filled(train, listings.assign(area=np.nan))


@mistake("fill_area", "You fill with the mean area for that many rooms. Use the median.")
def room_means(train, listings):
    typical = listings["rooms"].map(train.groupby("rooms")["area"].mean())
    return listings["area"].fillna(typical).fillna(train["area"].median())


@mistake(
    "fill_area",
    "Your medians for each number of rooms come from `listings`. Learn them from `train` alone.",
)
def rooms_learnt_from_new_rows(train, listings):
    typical = listings.groupby("rooms")["area"].transform("median")
    return listings["area"].fillna(typical).fillna(train["area"].median())


def smoothed(train, listings, column, prior, weight, before=np.less, count=pd.Series.count):
    def one(district, day):
        past = train[column][(train["district"] == district) & before(train["day"], day)]
        return (past.sum() + weight * prior) / (count(past) + weight)

    return pd.Series(map(one, listings["district"], listings["day"]), listings.index)


@mistake("past_mean", "Rows of the same day leak in, the row's own too. Take smaller days only.")
def same_day(train, listings, column, prior, weight):
    return smoothed(train, listings, column, prior, weight, before=np.less_equal)


@mistake("past_mean", "You average the whole district, so the future leaks in. Compare the days.")
def all_days(train, listings, column, prior, weight):
    return smoothed(train, listings, column, prior, weight, before=lambda days, day: True)


@mistake("past_mean", "Your count includes rows whose value is missing. Count the known ones.")
def counts_gaps(train, listings, column, prior, weight):
    return smoothed(train, listings, column, prior, weight, count=len)


@mistake("past_mean", "Your past has the rows of every district. Take those of the row's own.")
def every_district(train, listings, column, prior, weight):
    return smoothed(
        train.assign(district=""),
        listings.assign(district=listings["district"].str[:0]),
        column,
        prior,
        weight,
    )


@mistake("past_mean", "You average the later days. The past is the rows with a smaller day.")
def later_days(train, listings, column, prior, weight):
    return smoothed(train, listings, column, prior, weight, before=np.greater)


def log_rents(train, new):
    """What the size alone predicts, and what the district adds."""
    train = latest_listings(clean_listings(train)).dropna(subset="rent")
    new = clean_listings(new)
    size, target = np.log(fill_area(train, train)), np.log(train["rent"])
    line = np.polyfit(size, target, 1)
    train = train.assign(residual=target - np.polyval(line, size))
    premium = past_mean(train, new, "residual", 0, 1).to_numpy()
    return np.polyval(line, np.log(fill_area(train, new))), premium


@mistake("predict_rent", "These are the logarithms of rents. Undo them with np.exp.")
def logarithms(train, new):
    return np.add(*log_rents(train, new))


@mistake("predict_rent", "You use the size alone. Add what the district does to the rent.")
def size_alone(train, new):
    return np.exp(log_rents(train, new)[0])


@mistake("predict_rent", "Your predictions are in order of day. Keep the order of `new`.")
def sorted_by_day(train, new):
    return np.exp(np.add(*log_rents(train, latest_listings(new))))


@mistake("predict_rent", "One rent for every flat is a baseline. Now use its area and district.")
def one_rent(train, new):
    return np.full(len(new), parse_rent(train["rent"]).median())
