"""Which of a student's attempts counts, whatever order the downloads were graded in."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec.structs import replace

from autograder.gradebook.entries import Attempt
from autograder.gradebook.store import Gradebook


def standing_attempts(book: Gradebook, week: str, version: str | None = None) -> Iterator[Attempt]:
    for _, history in book.histories(week, version=version):
        if attempt := standing(history):
            yield attempt


def standing(history: Sequence[Attempt]) -> Attempt | None:
    """The one that counts. None if there is no attempt, or if staff removed it."""
    return latest([attempt for attempt in history if not attempt.missed] or history)


def latest(history: Sequence[Attempt]) -> Attempt | None:
    """The one that would count if there were no last date for late work."""
    if not history:
        return None
    current = history[0]
    seen = {current.work}
    for new in history[1:]:
        if new.action != "seen" or (new.upload and current.action == "removed"):
            current = new
        elif new.work and new.work == current.work:
            current = _seen_again(current, new)
        elif _displaces(new, current, seen_before=new.work in seen and not new.upload):
            current = new
        elif current.hold == "outdated" and not new.hold and saved_after(new, current):
            current = replace(current, hold="")  # the change is here now, and holds no answers
        seen.add(new.work)
    return None if current.action == "removed" else current


def replaced_by(work: str, history: Sequence[Attempt]) -> Attempt | None:
    """What counted when this work first came, with all that has been learnt of it since."""
    first = next(place for place, attempt in enumerate(history) if attempt.work == work)
    new, old = history[first], latest(history[:first])
    if not old or (new.action == "seen" and not _is_later(new, old, seen_before=False)):
        return None
    return latest([attempt for attempt in history if attempt.work == old.work])


def replaced_file(counted: Attempt, history: Sequence[Attempt]) -> Attempt | None:
    """The answers that came by hand, if downloads took their place and staff have not chosen."""
    if counted.action != "seen" or counted.upload or not any(a.by_hand for a in history):
        return None
    first = next(place for place, attempt in enumerate(history) if attempt.work == counted.work)
    if history[first].by_hand:
        return None
    before = (latest(history[:place]) for place in range(first, 0, -1))
    old = next((a for a in before if not a or a.by_hand or a.action != "seen"), None)
    old = old and latest([attempt for attempt in history if attempt.work == old.work])
    return old if old and old.by_hand and old.has_answers else None


def unreadable_last(history: Sequence[Attempt]) -> Attempt | None:
    """The student's last attempt, if it holds no answers and staff have made no choice since."""
    last, seen = history[0], {history[0].work}
    for new in history[1:]:
        seen_before = bool(new.work) and new.work in seen and not new.upload
        if new.action != "seen" or _is_later(new, last, seen_before):
            last = new
        seen.add(new.work)
    return last if last.action == "seen" and not last.has_answers else None


def team_of(history: Sequence[Attempt]) -> str | None:
    """The group that they handed in with, if any. It is "" if staff took them out of it."""
    last = next((attempt for attempt in reversed(history) if attempt.group), None)
    if last is None:
        return None
    return "" if last.action == "removed" else last.group


def week_teams(book: Gradebook, week: str) -> dict[str, str]:
    """`team_of`, for everyone who has one."""
    return {key: team_of(book.history(week, key)) or "" for key in book.team_members(week)}


def is_news(new: Attempt, history: Sequence[Attempt]) -> bool:
    """False if its source showed just this the last time."""
    seen = (old for old in reversed(history) if old.action == "seen")
    last = next((old for old in seen if old.source == new.source), None)
    if last is None:
        return True
    last = replace(last, downloaded_at=new.downloaded_at, predates=new.predates)
    return last.as_stored() != new.as_stored()


def was_seen(earlier: Attempt, history: Sequence[Attempt]) -> bool:
    """Whether its source has shown this attempt before, as the latest or not."""
    facts = attrgetter("source", "work", "submitted_at")
    return facts(earlier) in map(facts, history)


def _displaces(new: Attempt, current: Attempt, seen_before: bool) -> bool:
    """An upload is never `seen_before`: the student sent it, and no source merely shows it."""
    if current.action != "seen" and seen_before:
        return False  # staff chose with this one in front of them
    if new.readable != current.readable:
        return new.readable
    if new.has_answers != current.has_answers:
        return new.has_answers
    if not new.work or not current.work:
        return not current.work
    return current.action == "removed" or _is_later(new, current, seen_before)


def saved_after(new: Attempt, old: Attempt) -> bool:
    return bool(new.saved_at and old.saved_at and new.saved_at > old.saved_at)


def _is_later(new: Attempt, current: Attempt, seen_before: bool) -> bool:
    if new.submitted_at and current.submitted_at and new.submitted_at != current.submitted_at:
        return new.submitted_at > current.submitted_at
    if current.work in new.predates and not current.submitted_at:
        return False
    saved, before = new.saved_at, current.saved_at  # copying a download changes its own date
    if saved and before and saved != before and new.source != current.source:
        return saved > before
    if new.sequence and current.sequence and new.sequence != current.sequence:
        return new.sequence > current.sequence
    known_at = current.submitted_at if current.upload else current.downloaded_at
    if new.downloaded_at and known_at and new.downloaded_at < known_at:
        return False
    return not seen_before or new.source == current.source


def _seen_again(current: Attempt, new: Attempt) -> Attempt:
    """The same files: handing them in a second time cannot make them late."""
    times = [new.submitted_at]
    if not new.submitted_at or new.zone == current.zone:  # else the course's zone was corrected
        times.append(current.submitted_at)
    flags = (current.late_unknown, new.late_unknown)
    hold = new.hold or ("" if new.submitted_at else current.hold)
    return replace(
        new,
        hold="" if hold == "draft" and any(times) else hold,
        saved_at=min(filter(None, (current.saved_at, new.saved_at)), default=None),
        person=replace(new.person, section=current.person.section or new.person.section),
        upload=current.upload or new.upload,
        submitted_at=min(filter(None, times), default=None),
        late_unknown=all(flags) if new.layout == current.layout else any(flags),
        sequence=max(current.sequence, new.sequence),
        downloaded_at=max(filter(None, (current.downloaded_at, new.downloaded_at)), default=None),
        feedback_name=new.feedback_name or current.feedback_name,
        group=(current.group if current.action == "chosen" else "") or new.group,
        action=current.action,
    )
