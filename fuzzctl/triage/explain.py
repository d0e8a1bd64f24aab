"""Tells what came of a replay."""

from fuzzctl.engine.case import Case
from fuzzctl.engine.values import Call, Demand, Edge, Outcome
from fuzzctl.report.text import facts, fields, one_line
from fuzzctl.results import Meta, Result, State
from fuzzctl.text import printable
from fuzzctl.triage import hooks, wording
from fuzzctl.triage.bench import ancestors
from fuzzctl.triage.entrants import duty
from fuzzctl.triage.examine import calls_up_to
from fuzzctl.triage.replay import Replayed
from fuzzctl.triage.trial import Step

SHORT_VALUE = 8  # bytes of an input that are spelt out


def result(replayed: Replayed) -> Result:
    task, trial = replayed.task, replayed.trial
    failing = [step for step in trial.steps if step.symptom]
    step = min(failing, key=lambda one: bool(_excuse(replayed, one)), default=None)
    finding, work = task.given.finding, task.job.work
    case = finding.case if finding else ""
    if isinstance(work, Case):
        case = wording.case(task.engine, task.engine.decode(bytes(work)))
    label = task.given.label
    if step and step.symptom:
        assert step.call
        rows = [
            ("Case", case),
            ("After", f"{len(trial.job.before)} earlier cases" if trial.job.before else ""),
            ("Call", f"{_call(step.call)}{_place(replayed, step)}"),
            ("Rule", step.rule),
            ("Build", "with sanitizers" if replayed.built.flavour == "sanitize" else ""),
            ("Stack", wording.stack(step.stack)),
            ("Output", step.log),
        ]
        return Result(
            Meta(label, wording.act(step.op, step.symptom.kind)),
            State.FAIL,
            step.cause,
            *wording.expected_and_actual(step, in_hex=not hooks.explain(task.engine.name, step)),
            calls=calls_up_to(trial, step),
            excuse=_excuse(replayed, step),
            more=tuple((name, value) for name, value in rows if value),
        )
    if trial.mishap:
        return Result(Meta(label, "fuzzctl itself failed"), State.ERROR, trial.mishap)
    judged = [step for step in trial.steps if step.outcome is not Outcome.NOT_APPLICABLE]
    last = next(reversed(judged or trial.steps), None)
    reason = last.rule if last else ""
    if not judged:
        unsent = last and last.demand is Demand.DO_NOT_SEND
        why = reason if unsent else "the candidate cannot express this call"
        return Result(Meta(label, "not applicable"), State.SKIP, why)
    name = (
        "refuses, as it may" if judged[-1].outcome is Outcome.DECLINED else "agrees with the oracle"
    )
    more = [("Case", case), *(("Call", _call(one.call)) for one in judged[-3:] if one.call)]
    return Result(Meta(label, name), State.PASS, more=(*more, ("Rule", reason)))


def text(replayed: Replayed, outcome: Result, brief: bool) -> str:
    """With `brief`, what does not fail takes one line."""
    word = "NOTE" if outcome.excuse else outcome.state.upper()
    name = replayed.task.candidate.name
    lines = [one_line(f"{word} {outcome.meta.id} on {name}: {outcome.meta.name}")]
    if brief and not outcome.fails:
        return lines[0]
    rows = sorted(facts(outcome)[1:], key=lambda row: row[0] not in ("Case", "After", "Call"))
    lines += fields(rows)
    steps = replayed.trial.steps
    for step in [one for one in steps if one.symptom] or steps[-1:]:
        account = printable(hooks.explain(replayed.task.engine.name, step))
        lines += [f"  {line}".rstrip() for line in account.splitlines()]
    return "\n".join(lines)


def _excuse(replayed: Replayed, step: Step) -> str:
    """Bare calls name no edge, so for them it is one whose cases have the same rule."""
    engine, duties = replayed.task.engine, replayed.task.candidate.callers_duty
    finding, work = replayed.task.given.finding, replayed.task.job.work
    assert step.symptom
    if finding:
        names = [finding.edge, *finding.evidence.lineage]
    elif isinstance(work, Case):
        edge = engine.edges[engine.decode(bytes(work)).edge]
        names = [one.name for one in (edge, *ancestors(engine, edge, step.op))]
    else:
        names = [
            edge.name
            for edge in engine.edges
            if edge.name in duties and step.rule in _rules(replayed, edge)
        ]
    return duty(duties, step.symptom.kind, names)


def _rules(replayed: Replayed, edge: Edge) -> set[str]:
    engine = replayed.task.engine
    batches = map(engine.prepare, engine.battery(edge, edge.sets[0], quick=True))
    return {batch.reason(index) for batch in batches for index in range(len(batch.calls))}


def _place(replayed: Replayed, step: Step) -> str:
    count = len(calls_up_to(replayed.trial, step))
    return f", call {count} in its process" if count > 1 else ""


def _call(call: Call) -> str:
    words = [f"{name}={value}" for name, value in call.params.items()]
    for name, value in call.inputs.items():
        if value:
            words.append(
                f"{name}={value.hex() if len(value) <= SHORT_VALUE else f'<{len(value)} bytes>'}"
            )
    return f"{call.op}({', '.join(words)})"
