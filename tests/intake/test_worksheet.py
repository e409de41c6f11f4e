"""A Moodle download with its worksheet: whose each entry is, and when it was handed in."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lms_downloads import (
    DUE,
    ON_TIME,
    ZONE,
    Student,
    Upload,
    make_class,
    moodle_download,
    save,
    worksheet,
)

from autograder.course import Week
from autograder.errors import InputError
from autograder.formats.rosters import read_roster
from autograder.intake import collect

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
WORK = {"week01.py": b"#"}
PROFILES = ["Europe/London", "Asia/Shanghai", "Asia/Kathmandu", "Europe/Oslo", "America/St_Johns"]


@pytest.fixture
def week():
    return Week("", "week01_mse", "Mean squared error", [], due=DUE)


@pytest.fixture
def take(take):
    """The worksheet is the roster too, unless it hides the names."""

    def with_sheet(source, sheet=None):
        return take(
            source,
            None if not sheet or sheet.anonymous else sheet,
            worksheets=filter(None, [sheet]),
        )

    return with_sheet


@pytest.fixture
def both(take, tmp_path):
    def both(students, uploads, in_zip=None, server=ZONE, **options):
        sheet = read_roster(worksheet(students, uploads, tmp_path / "sheet.csv", **options))
        return take(moodle_download(in_zip or uploads, tmp_path / "in.zip", server=server), sheet)

    return both


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    minutes=st.lists(st.integers(-6000, 6000), min_size=2, max_size=4),
    profile=st.sampled_from(PROFILES).map(ZoneInfo),
    override=st.booleans(),
)
def test_times_do_not_depend_on_the_downloaders_profile(both, minutes, profile, override):
    *students, extended, other = make_class(len(minutes) + 2)
    uploads = [Upload(s, WORK, DUE + timedelta(minutes=minutes[s.number])) for s in students]
    intake = both(
        [*students, extended, other],
        uploads,
        profile=profile,
        extensions={extended.login: DUE + 7 * DAY},
        overrides={other.login: DUE + 36 * HOUR} if override else None,
    )
    assert [s.submitted_at for s in intake.submissions] == [upload.at for upload in uploads]
    expected = {extended.email: DUE + 7 * DAY}
    expected |= {other.email: DUE + 36 * HOUR} if override else {}
    assert intake.deadlines == expected


@pytest.mark.parametrize("shown_by", ["due date", "status"])
def test_the_deadline_shows_the_zone_where_the_files_do_not(both, shown_by):
    ada, bo, cy = students = make_class(3)
    uploads = [Upload(ada, WORK, DUE - HOUR), Upload(bo, WORK, DUE + 132 * HOUR + HOUR / 4)]
    unpacked_later = [Upload(upload.student, WORK, DUE + 30 * DAY) for upload in uploads]
    overrides = {cy.login: DUE + DAY} if shown_by == "due date" else None
    profile = ZoneInfo("Asia/Shanghai")
    intake = both(students, uploads, unpacked_later, profile=profile, overrides=overrides)
    assert [s.submitted_at for s in intake.submissions] == [upload.at for upload in uploads]
    assert "8 h ahead of Europe/London" in intake.notices[0]


def test_work_that_moodle_calls_punctual_is_never_late(both):
    ada, _ = students = make_class(2)
    uploads, unpacked_later = [Upload(ada, WORK, DUE - HOUR)], [Upload(ada, WORK, DUE + 30 * DAY)]
    intake = both(students, uploads, unpacked_later, profile=ZoneInfo("Asia/Shanghai"))
    assert intake.submissions[0].submitted_at <= intake.deadlines[ada.email]


@pytest.mark.parametrize("hours", [-12, 3, 48])
def test_another_deadline_in_moodle_is_not_another_zone(both, hours):
    *students, last = make_class(4)
    due = DUE + hours * HOUR
    uploads = [Upload(s, WORK, due + (s.number - 1) * HOUR / 2) for s in students]
    intake = both([*students, last], uploads, due=due)
    assert [s.submitted_at for s in intake.submissions] == [upload.at for upload in uploads]
    assert list(intake.deadlines.values()) == [due] * 3 * (hours > 0)


def test_a_server_that_keeps_utc(tmp_path):
    summer = timedelta(weeks=25)
    students = make_class(3)
    uploads = [Upload(s, WORK, DUE + summer + (s.number - 1) * HOUR / 2) for s in students]
    utc = ZoneInfo("UTC")
    sheet = worksheet(students, uploads, tmp_path / "sheet.csv", due=DUE + summer, profile=utc)
    source = moodle_download(uploads, tmp_path / "in.zip", server=utc)
    july = Week("", "week01_mse", "Errors", [], due=DUE + summer)
    with collect(source, july, ZONE, worksheets=[read_roster(sheet)]) as intake:
        assert [s.submitted_at for s in intake.submissions] == [upload.at for upload in uploads]


def test_an_older_worksheet_does_not_date_newer_work(both):
    ada, *_ = students = make_class(3)
    uploads = [Upload(student, WORK) for student in students]
    intake = both(students, uploads, [*uploads, Upload(ada, WORK, DUE + DAY)])
    assert [s.submitted_at for s in intake.submissions] == [None, ON_TIME, ON_TIME]
    assert intake.of[ada.email].saved_at == DUE + DAY


@pytest.mark.parametrize("name", ["in.zip", "unpacked"])
@pytest.mark.parametrize("flat", [False, True])
def test_a_file_is_dated_when_it_was_saved(take, tmp_path, name, flat):
    uploads = [Upload(s, WORK, DUE + s.number * DAY) for s in make_class(2)]
    intake = take(moodle_download(uploads, tmp_path / name, flat=flat, text=True))
    assert [(s.saved_at, s.submitted_at) for s in intake.submissions] == [
        (upload.at, None) for upload in uploads
    ]


@pytest.mark.parametrize("blind", [False, True])
def test_groups_go_by_name_and_get_feedback_by_their_own_id(take, tmp_path, blind):
    names = ["R&D team", "Équipe_3", "Team 1.1", "Team 11", "Salt; l'eau", ""]
    students = [Student(n, "Sam", "Lee", names[n // 2]) for n in range(12)]
    uploads = [
        Upload(s, {"a.py": s.group.encode()}, team=students[s.number :][:2]) for s in students[::2]
    ]
    clashing = {name: students[-1 - n].participant(1) for n, name in enumerate(names)}
    source = moodle_download(uploads, tmp_path / "in.zip", group_ids=clashing)
    intake = take(
        source, read_roster(worksheet(students, uploads, tmp_path / "s.csv", blind=blind))
    )
    ids = [f"Participant {s.participant(1)}" if blind else s.email for s in students]
    assert [intake.work[key]["a.py"].decode() for key in ids] == [s.group for s in students]
    assert len(intake.work) == 12
    for name, key in zip(names, ids[::2], strict=True):
        assert intake.of[key].feedback_name.split("_")[1:2] == (
            [str(clashing[name])] if name else []
        )


def test_an_older_moodle_gives_each_member_a_folder(take, tmp_path):
    team = [Student(0, "Ada", "Quill", "Heron"), Student(1, "Bo", "Tam", "Heron")]
    files = {f"Heron-{s.name}_{s.participant(1)}_assignsubmission_file_/a.py": b"a" for s in team}
    sheet = worksheet(team, [Upload(team[0], WORK, team=team)], tmp_path / "sheet.csv")
    assert list(take(save(files, tmp_path / "in.zip"), read_roster(sheet)).work) == [
        s.email for s in team
    ]


@pytest.mark.parametrize("grouped", [False, True])
def test_another_weeks_worksheet_is_only_a_class_list(take, tmp_path, grouped):
    team = [Student(0, "Ada", "Quill", "Heron"), Student(1, "Bo", "Tam", "Heron")]

    def uploads(at):
        return [Upload(team[0], WORK, at, team)] if grouped else [Upload(s, WORK, at) for s in team]

    sheet = worksheet(
        team, uploads(ON_TIME + 7 * DAY), tmp_path / "sheet.csv", 2, due=DUE + 7 * DAY
    )
    intake = take(moodle_download(uploads(ON_TIME), tmp_path / "in.zip"), read_roster(sheet))
    assert list(intake.work) == [s.email for s in team]
    assert {s.submitted_at for s in intake.submissions} == {None}
    assert intake.worksheet is None


def test_a_worksheet_without_its_column_of_names(take, tmp_path):
    uploads = [Upload(student, WORK) for student in make_class(2)]
    path = worksheet(make_class(2), uploads, tmp_path / "sheet.csv")
    path.write_bytes(path.read_bytes().replace(b"Full name", b"Notes"))
    intake = take(moodle_download(uploads, tmp_path / "in.zip"), read_roster(path))
    assert {key: s.submitted_at for key, s in intake.of.items()} == {
        u.student.email: ON_TIME for u in uploads
    }


def test_a_date_that_reads_two_ways_is_refused(tmp_path):
    [ada] = make_class(1)
    path = worksheet([ada], [Upload(ada, WORK)], tmp_path / "sheet.csv")
    path.write_bytes(path.read_bytes().replace(b"Monday, 18 January 2027", b"02/03/2027"))
    with pytest.raises(InputError, match=r"row 2, column 'Last modified.*more than one day"):
        read_roster(path)
