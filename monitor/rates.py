"""A count with its denominator, and the intervals around it."""

from dataclasses import dataclass
from math import exp, hypot, log, sqrt

Z_95 = 1.96


@dataclass(frozen=True)
class Rate:
    count: int = 0
    of: int = 0

    @property
    def value(self) -> float:
        return self.count / self.of

    def interval(self, z: float = Z_95) -> tuple[float, float]:
        """Wilson's score interval. The denominator must not be zero."""
        return wilson(self.value, self.of, z)

    def __add__(self, other: "Rate") -> "Rate":
        return Rate(self.count + other.count, self.of + other.of)

    def __sub__(self, other: "Rate") -> "Rate":
        return Rate(self.count - other.count, self.of - other.of)


def wilson(share: float, size: float, z: float = Z_95) -> tuple[float, float]:
    pull = z * z / size
    centre = (share + pull / 2) / (1 + pull)
    half_width = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return (centre - half_width if share > 0 else 0.0, centre + half_width if share < 1 else 1.0)


def newcombe(before: Rate, after: Rate) -> tuple[float, float]:
    """The 95% interval of `after` minus `before`."""
    (before_low, before_high), (after_low, after_high) = before.interval(), after.interval()
    difference = after.value - before.value
    return (
        difference - hypot(after.value - after_low, before_high - before.value),
        difference + hypot(after_high - after.value, before.value - before_low),
    )


def odds_over(high: float, low: float, times: float) -> bool:
    """Whether the odds of one share are at least so many times those of another."""
    return high > low and high * (1 - low) >= times * low * (1 - high)


def smoothed(hits: float, records: float) -> float:
    """A share that is never quite 0 or 1, whatever was seen."""
    return (hits + 0.5) / (records + 1)


def log_odds(share: float) -> float:
    return log(share / (1 - share))


def shifted(share: float, by: float) -> float:
    """The share whose log odds are that much higher."""
    hits = share * exp(by)
    return hits / (hits + 1 - share)
