"""The names that histories commonly use. Patterns are tried in order, against a name's words joined by `_`."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from monitor.source.survey import Column, Table

TEXT_TYPES = ("text", "varchar", "bpchar", "citext", "name", "enum")
JSON_TYPES = ("json", "jsonb")
INTEGER_TYPES = ("int2", "int4", "int8", "numeric")
TIME_TYPES = ("timestamp", "timestamptz")
PERIOD_TYPES = ("tsrange", "tstzrange")
ID_TYPES = (*TEXT_TYPES, *INTEGER_TYPES, "uuid")
PAYLOAD_TYPES = ("text", *JSON_TYPES)
CONTENT_TYPES = (*TEXT_TYPES, *JSON_TYPES, "xml", "_text", "_varchar")

# The only labels that init writes unasked: a heading taken from a note could be a patient's words.
LABELS = (
    *("Next appointment", "Next appointments", "Next appointment date", "Next appointment line", "Next appt"),
    *("Next visit", "Next review", "Next follow-up", "Follow-up appointment", "Return visit", "Return to clinic"),
    *("次回予約", "次回予約日", "次回の予約", "次回受診", "次回受診日", "次回診察", "次回診察日"),
    *("次回来院", "次回外来", "次回予定", "次回再診", "再診予約", "再診予定", "再診日"),
)
# These can also head advice that is not the appointment.
LOOSE_LABELS = ("Follow-up", "Follow-up plan", "Follow-up date", "F/U", "RTC", "次回", "再診", "フォローアップ")

FIELDS = {
    "medications": ("Medications", "Medication", "Current medications", "Prescriptions", "Rx", "処方", "処方内容"),
    "diagnosis": ("Diagnosis", "Diagnoses", "Impression", "診断", "診断名", "病名"),
    "allergies": ("Allergies", "アレルギー"),
    "subjective": ("Subjective", "History of present illness", "HPI", "現病歴"),
    "objective": ("Objective", "Examination", "Physical exam", "Physical examination", "所見", "身体所見"),
    "assessment": ("Assessment", "評価"),
    "assessment_and_plan": ("Assessment and plan",),
    "plan": ("Plan", "方針", "治療方針"),
}
STATUSES = (
    *("draft", "drafted", "new", "open", "pending", "preliminary", "in_progress", "in_review", "reviewed", "signed"),
    *("unsigned", "approved", "final", "finalized", "amended", "complete", "completed", "closed", "locked"),
    *("下書き", "未確定", "確定", "承認済", "署名済"),
)

HISTORY_TABLE = r".*(histor|version|revision|audit|snapshot|journal|履歴).*|(.*_)?(hist|log|changes|edits|events?)"
NOTES_TABLE = r"(.*_)?(notes?|composition|document_?reference|karte)(_.*)?"
ACCOUNT_TABLE = r"(.*_)?(users?|accounts?|staff|members?|clinicians?|practitioners?|doctors?|employees?|logins?|職員)"
SEGMENT_TABLE = r"(.*_)?(clinics?|sites?|departments?|facility|facilities|specialty|specialties|診療科)"
CLINICAL_TABLE = r".*(note|record|encounter|exam|visit|consult|chart|document|karte|summar|カルテ|記録|診).*"
HISTORY_AFFIX = r"historical|_?(history|histories|hist|versions?|revisions?|audit|aud|log|events?|archive|old|履歴)$"

RECORD_ID = (
    r"(record|記録|カルテ)_?(id|uuid|key|no|番号)",
    r".*(note|document|doc|record)_(id|uuid|key|no|ref)",
    r".*(encounter|exam|examination|visit|consultation|chart|karte|entity|object|item|row|original)_(id|uuid|key|no)",
)
RECORDED_AT = (
    r"(recorded|saved|changed|versioned|version|history|logged|audit|action|event)_(at|on|date|time|tstamp|ts)",
    r"(valid|sys|system|row)_(time_)?(from|start)|(last_)?(modified|updated|edited|written)(_(at|on|date|time))?|(記録|保存|更新|変更)日時",
    r"(created|inserted)(_(at|on|date|time))?|at|ts|time|timestamp|(作成|登録)日時",
)
SUPERSEDED_AT = (r"(valid|sys|system|row)_(time_)?(to|until|end)|(archived|superseded|replaced)_(at|on)",)
SEQUENCE = (r"(version|revision|rev|ver|sequence|seq)(_(no|num|number|id))?|版|版数", r"(history|audit|event|log)_id")
OPERATION = (r"(operation|op|action|event|change|history|dml|tg_op)(_(type|kind))?|操作",)
DELETED = (r"(is_)?(deleted|removed)(_at|_flag)?|削除(フラグ)?",)
IS_AI = (r"(is|by|from)_(ai|bot|llm|machine)(_\w+)?|(ai|llm|machine|auto)_(generated|authored|written|draft)|ai",)
AUTHOR = (
    r"(author|actor|editor|user|writer)_(type|kind|role)|role|source|origin",
    r"(changed|saved|modified|updated|edited|written|recorded|authored)_by(_\w+)?|whodunnit|source_uri|(更新|記載|記録)者",
    r"(last_)?(author|actor|editor|writer|clinician|(app_|db_)?user)(_?(id|name))?",
    r"created_by(_\w+)?|作成者",
)
ACCOUNT_NAME = (r"role|kind|(user|account)_type", r"user_?name|login|handle", r"(display_)?name|email")
SECRET = (r".*(pass|secret|token|hash|salt|key|digest|otp).*",)
SEGMENT_NAME = (r"(\w+_)?name|title|label|名称|.*名", r"code|slug")
LINE = (r".*next_?(appointment|appt|visit).*|次回.*", r"follow_?up(_(line|text|date|plan))?|(appointment_)?line")
NOTE = (r"(note|full)_(text|body|html|json)|note|本文", r"text|body|content|document|html|resource|payload|data")
REPORTED = {
    "rule": (r"(\w+_)?rule(_(name|fired|id))?",),
    "release": (r"(\w+_)?release|(model|app|prompt|ai)_version",),
    "segment": (r"(clinic|site|department|facility|specialty)(_(id|code|name))?|診療科",),
}
TRANSCRIPT = (r"transcript(ion)?(_text)?",)
BOOKKEEPING = (
    r"pgh_.*|(.*_)?(id|uuid|by|hash|checksum|etag|ip|addr|token|version|model|mod)|user_agent|diff|meta|metadata|状態",
    # With only these prefixes, since mental_state and visit_reason are part of a note.
    r"((note|record|doc|document|workflow|review|approval|sync|sign\w*)_)?(status|state)",
    r"(is_)?(signed|locked|approved|finali[sz]ed|final|draft|published|archived|deleted)",
    r"(word|char|character|token)_count",
    r"res(ource)?_(type|encoding)",
    r"(history_)?(change|edit|revision)_(reason|comment|note|summary)",
    *(*OPERATION, *AUTHOR, *TRANSCRIPT, *RECORDED_AT, *(each for names in REPORTED.values() for each in names)),
)
AUDITED_TABLE = (r"(table|relation|rel)_?name|(item|auditable|entity)_type|content_type_id",)
AUDITED_SCHEMA = (r"table_schema|schema_name",)

AUTHOR_PATHS = (
    *(("meta", "author", "display"), ("meta", "author", "reference"), ("meta", "source")),
    *((key,) for key in ("source", "actor", "author", "role", "user", "username")),
)
AI_ACCOUNT = r"(.*_)?(ai|\w*bot|\w*scribe|llm|gpt\w*|claude|gemini|model|assistant|agent|machine|generat\w+)(_.*)?"
SYSTEM_ACCOUNT = r"(.*_)?(system|migrations?|import(er)?|cron|batch|nightly|backfill|etl)(_.*)?"
INSERTIONS = ("+", "i", "c", "ins", "insert", "inserted", "create", "created", "作成", "登録")
UPDATES = ("~", "u", "update", "updated", "更新")
DELETIONS = ("-", "d", "del", "delete", "deleted", "destroy", "remove", "removed", "削除")


def is_document(value: Mapping[str, object]) -> bool:
    """Whether JSON is a FHIR resource or an editor's tree, and so neither a table's row nor a note's own sections."""
    return bool(value.keys() & {"resourceType", "ops", "root", "blocks"}) or value.get("type") == "doc"


def can_join(one: Column, other: Column) -> bool:
    """Whether SQL can compare them without a cast."""
    return one.type == other.type or {one.type, other.type} <= set(INTEGER_TYPES)


def is_table_of(table: Table, model: str) -> bool:
    """Whether `Clinic::VisitNote` or the like is what a library would call the model of that table."""
    name = re.sub(r"[\W_]|(y|ies|e?s|e)$", "", re.split(r"[:\\.]", model)[-1].lower())
    return bool(name) and re.sub(r"[\W_]|(y|ies|e?s|e)$", "", table.name.lower()).endswith(name)


@cache
def is_like(name: str, pattern: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name).strip("_").lower()
    return re.fullmatch(pattern, words) is not None


def is_named(column: Column, patterns: Iterable[str]) -> bool:
    return any(is_like(column.own_name, pattern) for pattern in patterns)


def named(columns: Iterable[Column], patterns: Iterable[str], types: tuple[str, ...] = ()) -> list[Column]:
    """The columns with such a name, likeliest first."""
    fitting = [column for column in columns if not types or column.type in types]
    return list(
        dict.fromkeys(column for pattern in patterns for column in fitting if is_like(column.own_name, pattern))
    )
