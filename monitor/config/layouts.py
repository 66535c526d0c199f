"""The values of `history.layout`: each library's way of keeping versions, as data over four shapes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Shape(Enum):
    WHOLE = auto()
    """One row for each version, the current one included."""
    BESIDE = auto()
    """Old versions in one table, and the current ones in the live table."""
    BEFORE = auto()
    """Each row holds the state before a change, under that change's author and time."""
    DIFFERENCES = auto()
    """Each row holds only the values that changed."""


@dataclass(frozen=True)
class Layout:
    title: str
    shape: Shape
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Defaults for keys of [history]. With a `payload`, the note's columns lie inside that JSON or YAML."""
    is_version: str | None = None
    """SQL that leaves out deletions and the like."""
    created: tuple[str, ...] = ()
    updated: tuple[str, ...] = ()
    """The values of `event`, in lower case, by which `monitor init` knows a record's first entry and its later ones."""
    join: str | None = None
    """The query that stands in for `table`, where the time and the author lie in another."""
    is_shared: bool = False
    """The log holds the rows of many tables, so `is_note` is required."""
    path: tuple[str, ...] = ()
    """Where the columns lie in the payload."""
    pairs: str = "false"
    """SQL: the rows whose payload holds [old, new] for each column, and not the new value alone."""
    null: str | None = None
    """How the payload spells NULL, if as a string."""


def _keys(table: str, record_id: str, recorded_at: str, sequence: str, **others: str) -> dict[str, str]:
    keys = {"table": table, "record_id": record_id, "recorded_at": recorded_at, "sequence": sequence, **others}
    return {key: value for key, value in keys.items() if value}


_PAPER_TRAIL = _keys("versions", "item_id", "created_at", "id", event="event", stored_timezone="UTC")
_AUDITS = _keys("audits", "auditable_id", "created_at", "id")

LAYOUTS = {
    "django_simple_history": Layout(
        "django-simple-history",
        Shape.WHOLE,
        _keys("", "id", "history_date", "history_id", event="history_type"),
        is_version="{event} <> '-'",
    ),
    "django_pghistory": Layout(
        "django-pghistory",
        Shape.WHOLE,
        _keys("", "pgh_obj_id", "pgh_created_at", "pgh_id", event="pgh_label"),
        is_version="{event} NOT LIKE '%delete%'",
        join="select e.*, c.metadata as pgh_context\nfrom {table} e\n"
        "left join pghistory_context c on c.id = e.pgh_context_id",
    ),
    "sqlalchemy_continuum": Layout(
        "SQLAlchemy-Continuum",
        Shape.WHOLE,
        _keys("", "id", "issued_at", "transaction_id", event="operation_type", stored_timezone="UTC"),
        is_version="{event} <> 2",
        join="select v.*, t.issued_at, t.user_id\nfrom {table} v\njoin transaction t on t.id = v.transaction_id",
    ),
    "medplum": Layout(
        "Medplum",
        Shape.WHOLE,
        _keys("", "id", "lastUpdated", "", event="content"),
        is_version="{event} <> ''",
    ),
    "hapi_fhir": Layout(
        "HAPI FHIR",
        Shape.WHOLE,
        _keys("hfj_res_ver", "res_id", "res_updated", "res_ver", event="res_deleted_at"),
        is_version="{event} IS NULL",
        is_shared=True,
    ),
    "django_reversion": Layout(
        "django-reversion",
        Shape.WHOLE,
        _keys("reversion_version", "object_id", "date_created", "id", payload="serialized_data"),
        join="select v.*, r.date_created, r.user_id\nfrom {table} v\njoin reversion_revision r on r.id = v.revision_id",
        is_shared=True,
        path=("0", "fields"),
    ),
    "supa_audit": Layout(
        "supa_audit",
        Shape.WHOLE,
        _keys("audit.record_version", "record_id", "ts", "id", event="op", payload="record"),
        is_version="{event} IN ('INSERT', 'UPDATE')",
        created=("insert",),
        updated=("update",),
        is_shared=True,
    ),
    "json_rows": Layout(
        "a trigger that logs each new row as JSON",
        Shape.WHOLE,
        {"event": "operation", "payload": "new_row"},
        is_version="upper(left({event}::text, 1)) NOT IN ('D', 'T')",
        created=("insert", "i", "create", "created"),
        updated=("update", "u", "updated"),
    ),
    "fhirbase": Layout(
        "fhirbase or Aidbox",
        Shape.BESIDE,
        _keys("", "id", "ts", "txid", event="status"),
        is_version="{event}::text <> 'deleted'",
    ),
    "temporal_tables": Layout(
        "a trigger that keeps each old row", Shape.BESIDE, {"record_id": "id", "recorded_at": "sys_period"}
    ),
    "paper_trail": Layout(
        "PaperTrail",
        Shape.BEFORE,
        _PAPER_TRAIL | {"payload": "object"},
        is_version="{event} <> 'destroy'",
        created=("create",),
        updated=("update",),
        is_shared=True,
    ),
    "audited": Layout(
        "audited",
        Shape.DIFFERENCES,
        _AUDITS | {"event": "action", "payload": "audited_changes", "stored_timezone": "UTC"},
        is_version="{event} <> 'destroy'",
        created=("create",),
        updated=("update",),
        is_shared=True,
        pairs="{event} = 'update'",
    ),
    "paper_trail_changes": Layout(
        "PaperTrail",
        Shape.DIFFERENCES,
        _PAPER_TRAIL | {"payload": "object_changes"},
        is_version="{event} <> 'destroy'",
        created=("create",),
        updated=("update",),
        is_shared=True,
        pairs="true",
    ),
    "django_auditlog": Layout(
        "django-auditlog",
        Shape.DIFFERENCES,
        _keys("auditlog_logentry", "object_pk", "timestamp", "id", event="action", payload="changes"),
        is_version="{event} IN (0, 1)",
        created=("0",),
        updated=("1",),
        is_shared=True,
        pairs="true",
        null="None",
    ),
    "laravel_auditing": Layout(
        "Laravel Auditing",
        Shape.DIFFERENCES,
        _AUDITS | {"event": "event", "payload": "new_values"},
        is_version="{event} IN ('created', 'updated')",
        created=("created",),
        updated=("updated",),
        is_shared=True,
    ),
}

PLAIN = Layout("", Shape.WHOLE)
"""The layout of a config that names none."""
