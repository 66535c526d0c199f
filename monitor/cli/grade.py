"""`monitor grade`: conversations against a rubric."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from monitor.cli.options import DEFAULT_CONFIG, AsJson, ConfigPath
from monitor.cli.terminal import print_json, print_table, printable, progress, remark
from monitor.errors import CHECK_FAILED, InputError

if TYPE_CHECKING:
    from monitor.prerelease.grading.labels import Agreement
    from monitor.prerelease.grading.scoring import Grade


def grade(
    paths: Annotated[list[Path], typer.Argument(metavar="SCENARIO", hidden=True)],  # Or the help shows that type.
    pass_percent: Annotated[float, Option(min=0, max=100, help="The percentage that a scenario must score.")] = 50,
    html: Annotated[Path | None, Option(help="Write a page of the transcripts, with the quotes highlighted.")] = None,
    junit: Annotated[Path | None, Option(help="Write JUnit XML.")] = None,
    save: Annotated[Path | None, Option(help="Write the scenarios and decisions, to score again offline.")] = None,
    labels: Annotated[Path | None, Option(help="Measure the grader against your own labels.")] = None,
    lint: Annotated[bool, Option("--lint", help="Check the rubrics, and grade nothing.")] = False,
    url: Annotated[str | None, Option(help="An OpenAI-compatible API. Transcripts are sent to it.")] = None,
    model: Annotated[str | None, Option(help="The model's name there. The key is MONITOR_GRADER_API_KEY.")] = None,
    regrade: Annotated[bool, Option("--regrade", help="Ask the model even where decisions are recorded.")] = False,
    rounds: Annotated[int, Option(min=1, max=100, help="Ask this many times, and show unstable decisions.")] = 1,
    concurrency: Annotated[int, Option(min=1, max=256, help="Requests in flight at once.")] = 4,
    timeout: Annotated[float, Option(min=0.01, max=3600, help="Seconds for an answer.")] = 120,
    max_characters: Annotated[int, Option(min=1, help="A longer transcript is ungraded, and not sent.")] = 400_000,
    cache: Annotated[Path, Option(help="Where decisions, with their quotes, are kept.")] = Path(".grading-cache"),
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")] = False,
    config: ConfigPath = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Grade conversations against a rubric, checking every quote. Exits with 1 unless all pass.

    Each SCENARIO is a JSON, JSON Lines or YAML file, or a folder of them.
    """
    from monitor.files import check_destinations, write_atomically
    from monitor.prerelease.grading import results
    from monitor.prerelease.grading.documents import format_of
    from monitor.prerelease.grading.labels import compare, read_labels
    from monitor.prerelease.grading.loading import load_scenarios, save_scenarios, scenario_files
    from monitor.prerelease.grading.scoring import score

    files = scenario_files(paths, labels)
    if lint:
        if html or junit or save or labels:
            raise InputError("--lint grades nothing, so it takes no --html, --junit, --save or --labels.", "Run twice.")
        raise typer.Exit(_lint(files, as_json))
    if save:
        format_of(save)  # Refuses an unknown one before any model is paid.
    check_destinations([html, junit, save], [*files, config, labels])
    scenarios = load_scenarios(files)
    labelled = read_labels(labels, scenarios) if labels else None

    decisions = {
        scenario.id: [[decision] for decision in scenario.decisions]
        for scenario in scenarios
        if scenario.decisions is not None and not regrade
    }
    if decisions and (rounds > 1 or url or model):
        remark(f"{len(decisions):,} of {len(scenarios):,} scenarios use recorded decisions; --regrade asks the model.")
    if undecided := [scenario for scenario in scenarios if scenario.id not in decisions]:
        from monitor.prerelease.grading.endpoint import find_endpoint

        endpoint = find_endpoint(url, model, config if config != DEFAULT_CONFIG or config.exists() else None)
        from monitor.prerelease.grading.deciding import Asking, decide_all

        remark(printable(f"Grading {len(undecided):,} of {len(scenarios):,} with {endpoint.model} at {endpoint.host}."))
        if not no_cache:
            remark(f"Decisions quote the transcripts. They are kept in {cache}, for you alone; --no-cache keeps none.")
        asking = Asking(endpoint, rounds, concurrency, timeout, max_characters, None if no_cache else cache)
        with progress("Grading") as show:
            decisions |= decide_all(undecided, asking, show)
        answers = [each for scenario in undecided for asked in decisions[scenario.id] for each in asked]
        if unobserved := sum(each.lacks_observation for each in answers):
            remark(
                f"{unobserved:,} of {len(answers):,} answers lack `observed`, so only their quotes were checked. "
                "The server does not enforce structured output."
            )

    grades = [score(scenario, decisions[scenario.id], pass_percent) for scenario in scenarios]
    agreement = compare(grades, labelled) if labelled else None
    if save:
        save_scenarios([each.recorded() for each in grades], save)
    if junit:
        write_atomically(junit, results.as_junit(grades))
    if html:
        from monitor.prerelease.grading.page import render_page

        write_atomically(html, render_page(grades, agreement), private=True)
        remark(f"Wrote {html}. It holds the transcripts.")
    if as_json:
        print_json(results.as_json(grades, agreement))
    else:
        _print_grades(grades, agreement)
    if not all(each.passed for each in grades):
        raise typer.Exit(CHECK_FAILED)


def _print_grades(grades: "Sequence[Grade]", agreement: "Agreement | None") -> None:
    from monitor.prerelease.grading import results

    for table in (results.criteria_table(grades), results.scenarios_table(grades)):
        print_table(*table)
        print()
    print("\n".join(results.summary(grades)))
    if agreement:
        print(f"\n{results.agreement_summary(agreement)}")
        print_table(*results.confusion_table(agreement))


def _lint(files: list[Path], as_json: bool) -> int:
    from dataclasses import asdict

    from monitor.prerelease.grading.lint import lint
    from monitor.prerelease.grading.loading import load_scenarios

    by_scenario = [lint(scenario) for scenario in load_scenarios(files, rubrics_only=True)]
    findings = [finding for found in by_scenario for finding in found]
    if as_json:
        print_json({"findings": [asdict(finding) for finding in findings]})
    else:
        if findings:
            rows = [(each.id, each.criterion or "", each.kind, each.message) for each in findings]
            print_table(("Scenario", "#", "Finding", "Advice"), rows)
            print()
        print(f"{sum(map(bool, by_scenario)):,} of {len(by_scenario):,} rubrics have findings")
    return CHECK_FAILED if findings else 0
