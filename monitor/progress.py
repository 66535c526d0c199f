"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[float, float], None]
"""Takes how much is done, and of how much."""


def no_progress(done: float, total: float) -> None:
    pass
