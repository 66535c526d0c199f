"""Run with a URL and `simple-history` or `pghistory`: that library writes the story. Django can be set up only once."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

import django
from django.apps import AppConfig
from django.conf import settings
from django.core.management import call_command
from django.db import connection, models
from psycopg.conninfo import conninfo_to_dict

from tests.recipes.story import AI, STEPS


def set_up(url, apps):
    options = conninfo_to_dict(url)
    for name in ("clinic", "clinic.models"):
        sys.modules[name] = module_from_spec(ModuleSpec(name, None))
    app = type("Clinic", (AppConfig,), {"path": "."})("clinic", sys.modules["clinic"])
    database = {"ENGINE": "django.db.backends.postgresql", "NAME": options.pop("dbname"), "OPTIONS": options}
    settings.configure(
        DATABASES={"default": database},
        INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", *apps, app],
        DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
        PGHISTORY_CREATED_AT_FUNCTION="current_setting('story.clock')::timestamptz",
    )
    django.setup()
    call_command("migrate", verbosity=0)


def create(*tables):
    with connection.schema_editor() as editor:
        for model in tables:
            editor.create_model(model)


def account(step):
    from django.contrib.auth.models import User

    return User.objects.get_or_create(username=step.author)[0]


def simple_history(url):
    set_up(url, ["simple_history"])
    from simple_history.models import HistoricalRecords

    class Note(models.Model):
        __module__ = "clinic.models"
        id = models.UUIDField(primary_key=True)
        text = models.TextField()
        history = HistoricalRecords()

    create(Note, Note.history.model)
    for step in STEPS:
        note = Note(id=step.uuid, text=f"{step.body}\n\nNext appointment: {step.line}")
        note._history_user, note._history_date = account(step), step.at
        note.save() if step.line else note.delete()


def pghistory(url):
    set_up(url, ["pghistory", "pgtrigger"])
    import pghistory
    import pgtrigger

    @pghistory.track(pghistory.InsertEvent(), pghistory.UpdateEvent(), pghistory.DeleteEvent())
    class Visit(models.Model):
        __module__ = "clinic.models"
        id = models.TextField(primary_key=True)
        next_appointment = models.TextField()
        body = models.TextField()

    create(Visit, Visit.pgh_event_model)
    pgtrigger.install()
    for step in STEPS:
        connection.cursor().execute("SELECT set_config('story.clock', %s, false)", [step.at.isoformat()])
        visit = Visit(id=step.record, next_appointment=step.line, body=step.body)
        with pghistory.context(**{"source": "scribe"} if step.author == AI else {"user": account(step).pk}):
            visit.save() if step.line else visit.delete()


if __name__ == "__main__":
    {"simple-history": simple_history, "pghistory": pghistory}[sys.argv[2]](sys.argv[1])
