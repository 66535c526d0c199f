"""[history]: where the versions are kept, and how to read them."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated, Any, Self

from pydantic import Field, StrictBool, ValidationError, ValidatorFunctionWrapHandler, model_validator
from pydantic_core import InitErrorDetails

from monitor.config.layouts import LAYOUTS, PLAIN, Layout, Shape
from monitor.config.values import Day, NoteFormat, Text, Texts, Whole, Zone, as_list
from monitor.toml import Section


class History(Section):
    layout: Text | None = None
    table: Text | None = None
    query: Text | None = None
    is_note: Text | None = None
    live_table: Text | None = None
    live_id: Text = "id"
    payload: Text | None = None
    event: Text | None = None
    record_id: Text
    recorded_at: Text
    stored_timezone: Zone | None = None
    is_ai: Text | None = None
    first_version_is_ai: StrictBool = False
    line: Text | None = None
    rest: Texts = ()
    note: Text | None = None
    format: NoteFormat | None = None
    labels: Texts = ()
    sequence: Text | None = None
    is_system: Text | None = None
    where: Text | None = None
    rule: Text | None = None
    release: Text | None = None
    segment: Text | None = None
    clinician: Text | None = None
    found_in: Annotated[float, Field(gt=0, le=1, strict=True)] | None = None
    horizon_days: Annotated[Whole, Field(ge=1, le=90)] = 7
    since: Day | None = None
    ignore: Texts = ()
    sections: Texts = ()
    name: Text | None = None
    transcript: Text | None = None
    transcript_query: Text | None = None

    @property
    def kept_as(self) -> Layout:
        return LAYOUTS[self.layout] if self.layout else PLAIN

    @property
    def text_columns(self) -> tuple[str, ...]:
        """The column that holds the line comes first."""
        return (self.line or self.note or "", *self.rest)

    @property
    def line_name(self) -> str:
        """The line's name wherever it is listed among the fields."""
        return self.name or "next_appointment"

    @property
    def horizon(self) -> timedelta:
        return timedelta(days=self.horizon_days)

    @property
    def weeks_to_settle(self) -> int:
        return -(-self.horizon_days // 7)

    @model_validator(mode="wrap")
    @classmethod
    def _keys_agree(cls, data: Any, check_each_key: ValidatorFunctionWrapHandler) -> Self:
        """Report keys that contradict one another together with keys that are wrong in themselves."""
        data = _with_defaults(data) if isinstance(data, dict) else data
        mistakes: list[Any] = [
            InitErrorDetails(type="value_error", loc=(key,), input=None, ctx={"error": problem})
            for key, problem in (_contradictions(data) if isinstance(data, dict) else [])
        ]
        try:
            history: Self = check_each_key(data)
        except ValidationError as error:
            mistakes += error.errors()
        if mistakes:
            raise ValidationError.from_exception_data("History", mistakes)
        return history


def _with_defaults(history: dict[str, Any]) -> dict[str, Any]:
    defaults = LAYOUTS.get(str(history.get("layout")).strip(), PLAIN).defaults
    return {key: value for key, value in defaults.items() if key != "table" or "query" not in history} | history


def _layout_contradictions(name: object, given: set[str]) -> Iterator[tuple[str, str]]:
    layout = PLAIN if name is None else LAYOUTS.get(str(name).strip())
    if not layout:
        yield "layout", f"must be one of {', '.join(LAYOUTS)}"
        return
    if layout.is_shared and "is_note" not in given:
        yield "is_note", f"""is required, as {layout.title} logs many tables: SQL such as "item_type = 'Note'\""""
    if layout.shape in (Shape.BESIDE, Shape.BEFORE) and "live_table" not in given:
        yield "live_table", "is required with this layout, whose current versions lie in that table alone"
    if layout.shape in (Shape.BEFORE, Shape.DIFFERENCES) and "transcript" in given:
        yield "transcript", "cannot be read from this layout. Give transcript_query instead"
    unused = {"payload", "event"} - layout.defaults.keys()
    if layout.shape is Shape.WHOLE and "payload" in unused:
        unused |= {"live_table", "live_id"}
    for key in sorted(given & unused):
        yield key, "has no meaning for this layout" if name else "has no meaning without layout"


def _contradictions(history: dict[str, Any]) -> list[tuple[str, str]]:
    given = {key for key, value in history.items() if value is not False and value is not None}
    found = list(_layout_contradictions(history.get("layout"), given))
    for one, other in (("table", "query"), ("is_ai", "first_version_is_ai"), ("line", "note")):
        if (one in given) == (other in given):
            found.append((one, f"give either {one} or {other}" + (", not both" if one in given else "")))
    if {"transcript", "transcript_query"} <= given:
        found.append(("transcript", "give either transcript or transcript_query, not both"))
    if "line" in given and "note" not in given:
        if "rest" not in given:
            found.append(("rest", "is required with line: list the columns that hold the rest of the note, or []"))
        elif isinstance(rest := as_list(history["rest"]), list) and history["line"] in rest:
            found.append(("rest", "must not list the line's own column, or no change could be to the line alone"))
        found += [(key, "goes with note, not with line") for key in ("format", "labels") if key in given]
    if "note" in given and "line" not in given:
        if "format" not in given:
            found.append(("format", 'is required with note: "text", "html" or "json"'))
        if not history.get("labels"):
            found.append(("labels", 'is required with note: the headings that name the line, as ["Next appointment"]'))
        if "rest" in given:
            found.append(("rest", "goes with line, not with note"))
    private = [history.get(key) for key in ("record_id", "line", "note", "transcript", "clinician")]
    private += rest if isinstance(rest := as_list(history.get("rest")), list) else []
    for key in sorted(given & {"rule", "release", "segment"}):
        if history[key] in private:
            found.append((key, "names a column of ids or note text, whose values must not be shown in a report"))
    return found
