"""`fuzzctl findings`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from fuzzctl.cli._reporting import BaselineFile, Json, UpdateBaseline

if TYPE_CHECKING:
    from fuzzctl.folder import Folder
    from fuzzctl.triage.finding import Finding


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A campaign; by default the latest.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="The same, as `run` names it.")
    ] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option("--id", metavar="ID", help="Show this one in full. Repeatable."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Show each in full.")] = False,
    as_json: Json = False,
    baseline: BaselineFile = None,
    update_baseline: UpdateBaseline = False,
) -> None:
    """List a campaign's findings. Exits 1 if any of them fails the run."""
    from fuzzctl.errors import UserError
    from fuzzctl.folder import Folder
    from fuzzctl.results import Report
    from fuzzctl.triage import show, store
    from fuzzctl.triage.standing import campaign_findings

    campaign = Folder.open(folder or out)
    root = campaign.root

    def chosen(accepted: Path | None) -> list[store.Finding]:
        findings = campaign_findings(campaign, accepted)
        return [store.pick(findings, one, root) for one in ids] if ids else findings

    if update_baseline:
        from fuzzctl.baseline import extend_baseline

        if baseline is None:
            raise UserError("--update-baseline needs a file.", "Name it with --baseline FILE.")
        reports = [
            Report(one.target, one.candidate, (show.to_result(root, one, calls=False),))
            for one in chosen(None)
        ]
        extend_baseline(baseline, reports)
    findings = chosen(baseline)
    if as_json:
        print(json.dumps(show.to_json(root, findings), indent=2))
    elif findings and (ids or full):
        print("\n\n".join(show.describe(root, finding) for finding in findings))
    else:
        print(show.summary(findings))
    conclude(campaign, findings)


def conclude(campaign: "Folder", findings: "Sequence[Finding]") -> NoReturn:
    """A campaign that tested nothing, or was killed with cases waiting, is not a clean one."""
    from fuzzctl.campaign.lock import supervisor
    from fuzzctl.triage.standing import gap

    fails = any(finding.fails for finding in findings)
    if not supervisor(campaign) and (error := gap(campaign, findings)):
        if not fails:
            raise error
        print(error, file=sys.stderr)
    raise typer.Exit(int(fails))
