"""`monitor fields`: which parts of the note people rewrite."""

from typing import Annotated

import typer

from monitor.cli.options import DEFAULT_CONFIG, AsJson, AsOf, ConfigPath, WeekName, monitoring
from monitor.cli.terminal import print_json, remark
from monitor.errors import InputError


def fields(
    week: WeekName = None,
    weeks: Annotated[int, typer.Option(min=1, max=104, help="How many weeks to look at.")] = 8,
    discover: Annotated[
        bool, typer.Option("--discover", help="Use the headings found in the notes, which may be patient text.")
    ] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Rank the parts of the note by how often people rewrote them."""
    with monitoring(config_path, as_of) as clinic:
        from monitor.arguments import finished_week
        from monitor.cli.showing import show_section
        from monitor.judge.judged import Verdict
        from monitor.measure.meter import Meter
        from monitor.measure.rewrites import Rewrites, discover_headings, fields_to_paste, study_rewrites
        from monitor.render.rewritten import rewrites_as_json, rewritten
        from monitor.render.words import Words

        config = clinic.config
        last = finished_week(week, clinic.job.clock, config.timezone)

        def study(meter: Meter, verdict: Verdict) -> Rewrites:
            # Broken weeks are what --discover is often wanted for: it finds the field that changes on every save.
            recent = [each for each in verdict.weeks[-weeks:] if each.is_sound or (discover and each.figures.records)]
            if not recent:
                raise InputError(
                    f"None of the {weeks} week(s) up to {last} is sound and has records.",
                    "Name a later or earlier --week, or add --discover, which reads broken weeks too.",
                )
            measured = [judged.measurement for judged in recent]
            return study_rewrites(meter, measured, discover_headings(meter, measured) if discover else None)

        rewrites = clinic.job.examine(last, study)
    words, to_paste = Words(config), fields_to_paste(config, rewrites)
    if as_json:
        print_json(rewrites_as_json(rewrites, words) | {"config": to_paste})
    elif section := rewritten(rewrites, words):
        show_section(section)
        if to_paste:
            print(f"\n# To watch these every week, add them to the end of the config:\n\n{to_paste}", end="")
    if discover and config.history.note:
        remark("These headings come from the notes. Put in the config only those that name no patient.")
