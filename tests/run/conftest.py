from tests.run.team import risen, team  # noqa: F401
