"""One error class for each exit code. A message holds no note text, id or secret."""

CHECK_FAILED = 1
BROKEN = 5


class MonitorError(Exception):
    """A failure that we can explain: printed as its cause and its fix, without a traceback."""

    exit_code: int

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause}\nFix: {self.fix}" if self.fix else self.cause


class InputError(MonitorError):
    """Wrong usage, a bad config, or a file that cannot be read or written."""

    exit_code = 2


class RoleRefusedError(MonitorError):
    """The database role can write, cannot read, or has rows hidden from it."""

    exit_code = 3


class DatabaseError(MonitorError):
    """The database could not be reached, or failed."""

    exit_code = 4


class DeliveryError(MonitorError):
    """A message was not accepted."""

    exit_code = 6
