"""The days on the table at one moment of the conversation."""

from dataclasses import dataclass, field
from datetime import date

from monitor.dates.mentions import Mention, Precision

# Keyed by what is said, so that a day repeated a thousand times is held once.
_Days = dict[tuple[Precision, date | None, int | None], Mention]


@dataclass
class Table:
    standing: _Days = field(default_factory=dict)
    replaced: _Days = field(default_factory=dict)  # they stand again if what replaced them is turned down
    first_declined: _Days = field(default_factory=dict)  # "never mind, I'll keep the original"
    last: Mention | None = None
    requested: bool = False  # the last day was asked for, and awaits an answer
    choosing: bool = False  # the standing days are alternatives
    revised: bool = False

    def add(self, mention: Mention) -> None:
        self.standing.setdefault(mention.key, mention)
        self.last = mention

    def replace_all(self) -> None:
        if self.standing:
            self.replaced, self.standing, self.revised = self.standing, {}, True
        self.choosing = False

    def decline_all(self) -> None:
        if self.standing:
            self.first_declined = self.first_declined or self.standing
            self.standing, self.replaced, self.revised = self.replaced if self.requested else {}, {}, True
        self.requested = self.choosing = False

    def decline(self, day: Mention) -> None:
        if not any(day.covers(mention.date) for mention in self.standing.values()):
            self.replaced = {key: mention for key, mention in self.replaced.items() if mention.date != day.date}
        elif self.choosing:
            self.standing = {key: mention for key, mention in self.standing.items() if mention.date != day.date}
            self.revised = True
        else:
            self.decline_all()

    def choose(self, place: int) -> None:
        """Keep one of the days on offer, by its place in the order they were spoken."""
        chosen = list(self.standing.values())[place]
        self.replace_all()
        self.add(chosen)
        self.requested = False

    def go_back(self) -> None:
        if self.replaced or not self.standing:
            self.standing, self.replaced = self.replaced or self.first_declined, {}
