"""The files that a run was asked to write."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from monitor.files import write_atomically
from monitor.prerelease.destinations import check_destinations
from monitor.prerelease.grading.documents import format_of
from monitor.prerelease.grading.labels import Agreement
from monitor.prerelease.grading.loading import scenarios_text
from monitor.prerelease.grading.results import as_junit
from monitor.prerelease.grading.scoring import Grade


@dataclass(frozen=True)
class Outputs:
    html: Path | None
    junit: Path | None
    save: Path | None

    def check(self, inputs: Iterable[Path | None]) -> None:
        """Called before any model is paid."""
        if self.save:
            format_of(self.save)
        check_destinations([self.html, self.junit, self.save], inputs)

    def write(self, grades: Sequence[Grade], agreement: Agreement | None) -> None:
        """Files that hold transcripts can be read by their owner alone."""
        if self.save:
            write_atomically(self.save, scenarios_text([grade.recorded() for grade in grades], self.save), private=True)
        if self.junit:
            write_atomically(self.junit, as_junit(grades))
        if self.html:
            from monitor.prerelease.grading.page import render_page

            write_atomically(self.html, render_page(grades, agreement), private=True)
