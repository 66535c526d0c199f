"""The clinic's time zone, and that of times stored without one."""

import warnings
from functools import partial
from zoneinfo import ZoneInfo, available_timezones

from tzlocal import get_localzone_name

from monitor.errors import InputError
from monitor.onboarding.candidates import Candidate
from monitor.onboarding.interview import Interview, Question

WORKING_HOURS = range(7, 21)


def settle_timezone(interview: Interview, of_database: str) -> None:
    # Servers are often left on UTC, so any other zone says more about the clinic.
    zones = {"the database": of_database, "this machine": _of_machine()}
    local = [(zone, owner) for owner, zone in zones.items() if "/" in zone and "Etc/" not in zone]
    zone, owner = next((each for each in local if each[0] in available_timezones()), ("UTC", ""))
    origin = f"It is the zone of {owner}." if owner else "Neither the database nor this machine names a local zone."
    finding = f"{origin} A wrong zone puts drafts near midnight on Sunday into the wrong week."
    check = partial(_check, "--timezone")
    interview.settle("timezone", Question("Which time zone is the clinic in?", finding, zone, check=check))


def settle_stored_timezone(interview: Interview, candidate: Candidate) -> None:
    """For times stored without a zone. `timezone` must be settled first."""
    if candidate.recorded_at.type not in ("timestamp", "tsrange"):
        return
    layout, name = candidate.layout, candidate.recorded_at.name
    text, check = f"Which time zone is {name} stored in?", partial(_check, "--stored-timezone")
    if known := layout.defaults.get("stored_timezone"):
        question = Question(text, f"{layout.title} writes {known}.", known, check=check)
        interview.settle("stored_timezone", question, sure=True)
        return
    clinic = str(interview.settings["timezone"]).strip()
    of_database = candidate.catalogue.timezone
    stored = [record[0].time for record in candidate.sample([])]
    likely = [of_database.removeprefix("Etc/") if of_database in available_timezones() else "UTC", "UTC", clinic]
    readings = {
        zone: [time.replace(tzinfo=ZoneInfo(zone)).astimezone(ZoneInfo(clinic)) for time in stored] for zone in likely
    }
    by_day = {zone: sum(time.hour in WORKING_HOURS for time in times) for zone, times in readings.items()}
    best = max(by_day, key=by_day.__getitem__)
    weeks = {zone: [time.isocalendar()[:2] for time in times] for zone, times in readings.items()}
    is_open = any(weeks[zone] != weeks[best] and by_day[best] - by_day[zone] < len(stored) / 4 for zone in readings)
    finding = (
        f"{name} has no zone. Read as {best}, {by_day[best]} of {len(stored)} sampled records begin in the clinic's "
        "daytime. A wrong zone moves drafts between weeks."
    )
    interview.settle("stored_timezone", Question(text, finding, best, list(readings), check, needs_answer=is_open))


def _of_machine() -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return get_localzone_name() or ""
    except (LookupError, ValueError, OSError):
        return ""


def _check(flag: str, name: str) -> None:
    if name.strip() not in available_timezones():
        raise InputError(f"{flag}: must be an IANA time zone.", "Write it as Asia/Tokyo or UTC.")
