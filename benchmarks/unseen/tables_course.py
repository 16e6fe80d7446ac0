"""Reference solutions for the pandas labs: transport, music, libraries and farming."""

import numpy as np
import pandas as pd

_STOPS = ["Mill Road", "Harbour", "Old Town", "North Gate", "Airport"]
_CROPS = ["barley", "maize", "oats", "wheat"]


def _pick(rng: np.random.Generator, pool: list[str], n: int) -> list[str]:
    return [pool[i] for i in rng.integers(0, len(pool), n)]


def _ids(rng: np.random.Generator, prefix: str, n: int) -> list[str]:
    return [f"{prefix}{i:02d}" for i in rng.permutation(40)[:n]]


def _days(rng: np.random.Generator, n: int, span: int) -> pd.DatetimeIndex:
    return pd.Timestamp("2023-09-01") + pd.to_timedelta(rng.integers(0, span, n), unit="D")


def clean_stops(names: pd.Series) -> pd.Series:
    """Tidy a Series of stop names.

    Remove leading and trailing spaces and convert to title case. Drop entries that are
    missing or blank. The remaining entries keep their order and their index labels.
    """
    tidy = names.dropna().str.strip().str.title()
    return tidy[tidy != ""]


def inputs_for_clean_stops(rng: np.random.Generator) -> tuple[object, ...]:
    pool = [*_STOPS, " mill road", "HARBOUR ", " old TOWN ", "", "  "]
    names = pd.Series(_pick(rng, pool, 10))
    return (names.mask(rng.random(10) < 0.15),)


def late_trips(trips: pd.DataFrame, route: str, minutes: int) -> pd.DataFrame:
    """Return the trips on `route` that were more than `minutes` late.

    `trips` has columns trip, route and delay (in minutes). Return only the columns trip
    and delay, keeping the original row order and index.
    """
    return trips.loc[(trips["route"] == route) & (trips["delay"] > minutes), ["trip", "delay"]]


def inputs_for_late_trips(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(10, 20))
    data = {
        "trip": _ids(rng, "T", n),
        "route": _pick(rng, ["A", "B", "C"], n),
        "delay": rng.integers(-2, 13, n),
    }
    return pd.DataFrame(data), _pick(rng, ["A", "B", "C"], 1)[0], int(rng.integers(2, 7))


def crop_yield(fields: pd.DataFrame) -> pd.Series:
    """Compute each crop's yield: its total tonnes divided by its total hectares.

    `fields` has columns crop, hectares and tonnes. Ignore fields whose tonnes is missing.
    Return a Series indexed by crop, in alphabetical order. Do not round.
    """
    totals = fields.dropna(subset=["tonnes"]).groupby("crop").sum()
    return totals["tonnes"] / totals["hectares"]


def inputs_for_crop_yield(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(8, 16))
    tonnes = rng.uniform(10, 150, n).round(1)
    tonnes[rng.random(n) < 0.12] = np.nan
    data = {"crop": _pick(rng, _CROPS, n), "hectares": rng.integers(2, 25, n), "tonnes": tonnes}
    return (pd.DataFrame(data),)


def top_artists(tracks: pd.DataFrame, k: int) -> list[str]:
    """List the `k` artists with the most plays in total, most played first.

    `tracks` has one row per track, with columns artist and plays. Break ties
    alphabetically. If there are fewer than `k` artists, list them all.
    """
    totals = tracks.groupby("artist", as_index=False)["plays"].sum()
    ranked = totals.sort_values(["plays", "artist"], ascending=[False, True])
    return list(ranked["artist"].head(k))


def inputs_for_top_artists(rng: np.random.Generator) -> tuple[object, ...]:
    artists = _pick(rng, ["Alba", "Brume", "Cinder", "Dune", "Echo", "Fern"], 12)
    tracks = pd.DataFrame({"artist": artists, "plays": rng.integers(1, 7, 12) * 100})
    return tracks, int(rng.integers(2, 7))


def loans_per_member(members: pd.DataFrame, loans: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of `members` with an extra column n_loans, each member's number of loans.

    `members` has columns member_id and branch; `loans` has one row per loan, with columns
    member_id and book. Members without loans get 0. Keep the row order of `members`.
    """
    counts = members["member_id"].map(loans["member_id"].value_counts())
    return members.assign(n_loans=counts.fillna(0).astype(int))


def inputs_for_loans_per_member(rng: np.random.Generator) -> tuple[object, ...]:
    ids = _ids(rng, "M", int(rng.integers(4, 8)))
    members = pd.DataFrame({"member_id": ids, "branch": _pick(rng, _STOPS, len(ids))})
    books = _pick(rng, ["Emma", "Dracula", "Ulysses", "Kim"], 10)
    return members, pd.DataFrame({"member_id": _pick(rng, ids, 10), "book": books})


def journey_matrix(journeys: pd.DataFrame) -> pd.DataFrame:
    """Build a table of total passengers with origins as rows and destinations as columns.

    `journeys` has columns origin, destination and passengers; a pair may occur many times.
    Sort rows and columns alphabetically, and use 0 for pairs with no journeys.
    """
    return journeys.pivot_table(
        index="origin", columns="destination", values="passengers", aggfunc="sum", fill_value=0
    )


def inputs_for_journey_matrix(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(7, 15))
    data = {
        "origin": _pick(rng, _STOPS[:3], n),
        "destination": _pick(rng, _STOPS[2:], n),
        "passengers": rng.integers(1, 60, n),
    }
    return (pd.DataFrame(data),)


def harvest_long(wide: pd.DataFrame) -> pd.DataFrame:
    """Reshape a table with a farm column and one column per crop into long form.

    The result has columns farm, crop and tonnes. Leave out missing harvests, sort by farm
    and then crop, and reset the index.
    """
    long = wide.melt(id_vars="farm", var_name="crop", value_name="tonnes").dropna()
    return long.sort_values(["farm", "crop"]).reset_index(drop=True)


def inputs_for_harvest_long(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(3, 6))
    wide = pd.DataFrame({"farm": _ids(rng, "F", n)})
    for i in rng.permutation(4)[:3]:
        wide[_CROPS[i]] = np.where(rng.random(n) < 0.2, np.nan, rng.uniform(5, 90, n).round(1))
    return (wide,)


def genre_rank(songs: pd.DataFrame) -> pd.Series:
    """Rank each song within its genre by streams, 1 being the most streamed.

    `songs` has columns genre and streams. Tied songs share the best rank and the following
    ranks are skipped (1, 2, 2, 4). Return a Series with the same index as `songs`.
    """
    return songs.groupby("genre")["streams"].rank(method="min", ascending=False).astype(int)


def inputs_for_genre_rank(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(8, 15))
    data = {"genre": _pick(rng, ["folk", "jazz", "pop"], n), "streams": rng.integers(1, 9, n) * 50}
    return (pd.DataFrame(data, index=_ids(rng, "S", n)),)


def total_fines(loans: pd.DataFrame, today: pd.Timestamp, rate: float) -> float:
    """Return the total of all library fines, at `rate` for each day a book is late.

    `loans` has datetime columns due and returned. A missing return date means the book is
    still out: count its days up to `today`. Books that are not late cost nothing.
    """
    days = (loans["returned"].fillna(today) - loans["due"]).dt.days
    return float(days.clip(lower=0).sum() * rate)


def inputs_for_total_fines(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(5, 12))
    loans = pd.DataFrame({"due": _days(rng, n, 45), "returned": _days(rng, n, 40)})
    loans["returned"] = loans["returned"].mask(rng.random(n) < 0.25)
    today = pd.Timestamp(2023, 10, int(rng.integers(11, 25)))
    return loans, today, float(rng.choice([0.1, 0.25, 0.5]))


def monthly_riders(counts: pd.DataFrame) -> dict[str, int]:
    """Total the riders by month, as a dict with keys such as "2024-03".

    `counts` has columns date (text in the form DD/MM/YYYY) and riders. Include only months
    that appear in the data.
    """
    months = pd.to_datetime(counts["date"], format="%d/%m/%Y").dt.strftime("%Y-%m")
    return {str(m): int(v) for m, v in counts.groupby(months)["riders"].sum().items()}


def inputs_for_monthly_riders(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(6, 15))
    dates = _days(rng, n, 210).strftime("%d/%m/%Y")
    return (pd.DataFrame({"date": dates, "riders": rng.integers(20, 500, n)}),)


def fill_milk(herd: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of `herd` with each missing litres value set to that breed's median.

    `herd` has columns breed and litres. If a breed has no readings at all, use the median
    of all the readings in the original table. Do not modify `herd`.
    """
    medians = herd.groupby("breed")["litres"].transform("median")
    return herd.assign(litres=herd["litres"].fillna(medians).fillna(herd["litres"].median()))


def inputs_for_fill_milk(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(8, 15))
    breeds = _pick(rng, ["Ayrshire", "Holstein", "Jersey", "Kerry"], n)
    litres = rng.uniform(12, 35, n).round(1)
    litres[rng.permutation(n)[:3]] = np.nan
    return (pd.DataFrame({"breed": breeds, "litres": litres}),)


def branch_summary(loans: pd.DataFrame) -> pd.DataFrame:
    """Summarise `loans` (columns branch, member and days), one row per branch.

    Index the result by branch, alphabetically, with columns n_loans (number of loans),
    n_members (number of different members) and mean_days (mean of days, not rounded).
    """
    return loans.groupby("branch").agg(
        n_loans=("member", "size"), n_members=("member", "nunique"), mean_days=("days", "mean")
    )


def inputs_for_branch_summary(rng: np.random.Generator) -> tuple[object, ...]:
    n = int(rng.integers(9, 18))
    data = {
        "branch": _pick(rng, _STOPS[:3], n),
        "member": _pick(rng, _ids(rng, "M", 6), n),
        "days": rng.integers(1, 29, n),
    }
    return (pd.DataFrame(data),)
