"""The clinic's time zone, and that of times stored without one."""

import warnings
from zoneinfo import available_timezones

from tzlocal import get_localzone_name

from monitor.onboarding.interview import Interview, Question
from monitor.onboarding.versions import Versions


def settle_timezone(interview: Interview, of_database: str) -> None:
    # Servers are often left on UTC, so any other zone says more about the clinic.
    zones = {"the database": of_database, "this machine": _of_machine()}
    local = [(zone, owner) for owner, zone in zones.items() if "/" in zone and "Etc/" not in zone]
    zone, owner = next((each for each in local if not _problem(each[0])), ("UTC", ""))
    origin = f"It is the zone of {owner}." if owner else "Neither the database nor this machine names a local zone."
    finding = f"{origin} A wrong zone puts drafts near midnight on Sunday into the wrong week."
    interview.settle("timezone", Question("Which time zone is the clinic in?", finding, zone, problem=_problem))


def settle_stored_timezone(interview: Interview, versions: Versions, of_database: str) -> None:
    if versions.recorded_at.type != "timestamp":
        return
    known, name = versions.layout.stored_timezone, versions.recorded_at.name
    finding = (
        f"{name} has no zone. now() would store the database's, but many programs store UTC or the clinic's time. "
        "A wrong zone moves drafts between weeks."
    )
    question = Question(
        f"Which time zone is {name} stored in?",
        f"{versions.layout.library} writes {known}." if known else finding,
        known or ("UTC" if _problem(of_database) else of_database.removeprefix("Etc/UTC") or "UTC"),
        problem=_problem,
    )
    interview.settle("stored_timezone", question, sure=bool(known))


def _of_machine() -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return get_localzone_name() or ""
    except (LookupError, ValueError, OSError):
        return ""


def _problem(name: str) -> str | None:
    return None if name.strip() in available_timezones() else "must be an IANA time zone, such as Asia/Tokyo or UTC."
