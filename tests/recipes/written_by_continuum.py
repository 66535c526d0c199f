"""Run with a URL: SQLAlchemy-Continuum writes the story. It listens to every session in its process."""

import sys
from datetime import UTC

import psycopg
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy_continuum import make_versioned
from sqlalchemy_continuum.plugins import NullDeletePlugin, Plugin

from tests.recipes.story import AI, STEPS


class FromTheStory(Plugin):
    def transaction_args(self, uow, session):
        step = session.info["step"]
        return {"user_id": 1 if step.author == AI else 2, "issued_at": step.at.astimezone(UTC).replace(tzinfo=None)}


def write(url):
    make_versioned(user_cls="User", plugins=[NullDeletePlugin(), FromTheStory()])
    base = orm.declarative_base()

    class User(base):
        __tablename__ = "app_user"
        id = sa.Column(sa.Integer, primary_key=True)
        role = sa.Column(sa.Text)

    class Encounter(base):
        __tablename__ = "encounter"
        __versioned__ = {}  # noqa: RUF012
        id = sa.Column(sa.Uuid, primary_key=True)
        next_appointment = sa.Column(sa.Text)
        body = sa.Column(sa.Text)

    orm.configure_mappers()
    engine = sa.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(url))
    base.metadata.create_all(engine)
    with orm.Session(engine) as session, session.begin():
        session.add_all([User(id=1, role="ai"), User(id=2, role="clinician")])
    for step in STEPS:
        with orm.Session(engine, info={"step": step}) as session, session.begin():
            if step.line:
                session.merge(Encounter(id=step.uuid, next_appointment=step.line, body=step.body))
            else:
                session.delete(session.get(Encounter, step.uuid))


if __name__ == "__main__":
    write(sys.argv[1])
