"""What a target may add to triage and `replay`, as functions of the module fuzzctl.TARGET."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from fuzzctl.engine.binding import Engine
from fuzzctl.engine.case import Case
from fuzzctl.engine.values import Call, Verdict
from fuzzctl.triage.trial import Mark, Step, mark_of


@cache
def _hook(target: str, name: str) -> Any:
    module = "fuzzctl." + target.replace("-", "_")
    return getattr(import_module(module), name, None) if find_spec(module) else None


def reads_json(target: str) -> bool:
    return _hook(target, "read_calls") is not None


def read_calls(data: Mapping[str, Any], engine: Engine) -> list[Call]:
    """The calls that a hand-written JSON object describes."""
    return list(_hook(engine.name, "read_calls")(data, engine))


def explain(target: str, step: Step) -> str:
    """The target's own account of one call and its answer."""
    hook = _hook(target, "explain")
    return str(hook(step.verdict, step.expected, step.answer)) if hook and step.verdict else ""


def has_facets(target: str) -> bool:
    return _hook(target, "facet") is not None


def facet(target: str, call: Call) -> str:
    """The part of the candidate that a call goes to, where one operation has several."""
    return str(_hook(target, "facet")(call)) if has_facets(target) else ""


def mark(target: str, verdict: Verdict) -> Mark:
    return str((_hook(target, "mark") or mark_of)(verdict))


def simplify(target: str, case: Case) -> Iterable[Case]:
    """Simpler cases that only the target can make."""
    hook = _hook(target, "simplify")
    return hook(case) if hook else ()
