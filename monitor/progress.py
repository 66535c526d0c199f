"""The callback by which slow work reports its progress."""

from collections.abc import Callable

Progress = Callable[[float, float], None]
"""Takes the amount done and the total."""


def no_progress(done: float, total: float) -> None:
    pass
