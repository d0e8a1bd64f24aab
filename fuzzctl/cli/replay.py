"""`fuzzctl replay`."""

from pathlib import Path
from typing import Annotated

import typer

from fuzzctl.cli._reporting import Json

MAX_EXPLAINED = 3  # with more replays than this, each that passes takes one line


def command(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="A crash file, a folder, a finding's id, calls as JSON, or a JSON report.",
        ),
    ],
    candidate: Annotated[
        list[str] | None,
        typer.Option(
            "--candidate", "-c", metavar="NAME", help="Run on this candidate instead. Repeatable."
        ),
    ] = None,
    harness: Annotated[
        list[str] | None, typer.Option(metavar="CMD", help="Run on this JSON-line harness instead.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a case outside a campaign.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="The campaign that holds the ids."),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option("--timeout", "-t", min=0.01, metavar="SECONDS", help="CPU time for one call."),
    ] = None,
    sanitize: Annotated[bool, typer.Option("--sanitize", help="Use ASan and UBSan.")] = False,
    gdb: Annotated[bool, typer.Option("--gdb", help="Stop in gdb at the failure.")] = False,
    as_json: Json = False,
) -> None:
    """Run crash files or findings again, and explain each verdict."""
    from contextlib import closing

    from fuzzctl.errors import UserError
    from fuzzctl.report import Format, write
    from fuzzctl.report.text import tally
    from fuzzctl.results import Report, Result, State
    from fuzzctl.triage import explain, replay
    from fuzzctl.triage.inputs import read_inputs

    choices = replay.Choices(target, candidate or (), harness or (), timeout, sanitize)
    given = [one for word in inputs for one in read_inputs(word, out)]
    tasks = [task for one in given for task in replay.tasks(one, choices)]
    if not tasks:
        raise UserError("There is nothing to replay.")
    if gdb and len(tasks) > 1:
        raise UserError(
            f"--gdb takes one replay, and this makes {len(tasks)}.",
            "Name one input and one candidate.",
        )

    results: dict[tuple[str, str], list[Result]] = {}
    with closing(replay.Player(choices)) as player:
        for task in tasks:
            replayed = player.play(task)
            result = explain.result(replayed)
            results.setdefault((task.engine.name, task.candidate.name), []).append(result)
            if not as_json:
                print(explain.text(replayed, result, len(tasks) > MAX_EXPLAINED), flush=True)
    if gdb:
        from fuzzctl.triage.debug import debug

        debug(task.engine.name, replayed.built, replayed.trial)

    reports = [Report(*names, tuple(each)) for names, each in results.items()]
    whole = Report("", "", tuple(result for report in reports for result in report.results))
    if as_json:
        write(reports, Format.JSON)
    elif len(tasks) > 1:
        print(f"\n{tally(whole)}")
    if whole.summary["failed"]:
        raise typer.Exit(1)
    states = {result.state for result in whole.results}
    if State.ERROR in states:
        raise UserError("fuzzctl itself failed on an input.", "Please report it, with that input.")
    if states == {State.SKIP}:
        raise UserError("Nothing was tested: no call applies to this candidate.")
