from tests.run.team import team  # noqa: F401
