"""Reads what `replay` is given: cases, folders, finding ids, and calls as JSON."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from fuzzctl.engine.case import Case
from fuzzctl.engine.values import Call
from fuzzctl.errors import UserError
from fuzzctl.folder import DEFAULT_PARENT, MANIFEST, Folder
from fuzzctl.triage import store
from fuzzctl.triage.finding import Finding
from fuzzctl.triage.watch import history, is_case_file

MAX_BYTES = 1 << 30
_LIKE_JSON = re.compile(r'\A[{[][^"]*"|{\s*"\w+"\s*:')
_SHAPE = 'A call is {"function": NAME, "inputs": {NAME: HEX}, "params": {NAME: NUMBER}}.'


@dataclass(frozen=True, slots=True)
class Input:
    """`work` is a dict where only a target's own reader can make calls of it."""

    label: str
    work: Case | tuple[Call, ...] | dict[str, Any]
    before: tuple[Case, ...] = ()
    target: str | None = None
    campaign: Folder | None = None
    candidate: str | None = None  # its name in the campaign
    finding: Finding | None = None
    source: Mapping[str, Any] = field(default_factory=dict)  # of the report that it came from


def read_inputs(word: str, out: Path | None) -> list[Input]:
    """`out` is the campaign in which to look for an id."""
    path = Path(word)
    if word == "-":
        return list(_parse("standard input", sys.stdin.buffer.read(MAX_BYTES + 1), False))
    if path.is_dir():
        return _in_folder(path)
    if path.exists():
        return _in_file(path)
    if "/" in word or path.suffix:
        raise UserError(f"There is no file {word}.", "Give a file, a folder or a finding's id.")
    return [_by_id(word, out)]


def _by_id(wanted: str, out: Path | None) -> Input:
    """Without `out`, the latest campaign is tried first, then the other default ones."""
    latest = Folder.open(out)
    others = [] if out else [Folder(file.parent) for file in DEFAULT_PARENT.glob(f"*/{MANIFEST}")]
    for folder in (latest, *others):
        findings = store.load_findings(folder.root)
        if any(wanted.lower() in name for one in findings for name in (one.id, *one.aliases)):
            return _of_finding(folder, store.pick(findings, wanted, folder.root))
    raise UserError(
        f"{wanted} is neither a file nor a finding in {latest.root}.",
        "`fuzzctl findings` lists the ids. Name another campaign with --out.",
    )


def _of_finding(folder: Folder, finding: Finding) -> Input:
    calls = store.load_calls(folder.root, finding)
    return Input(finding.id, calls, (), finding.target, folder, finding.candidate, finding)


def _in_folder(path: Path) -> list[Input]:
    folder = Folder.around(path)
    if folder and path.resolve() in (folder.root, folder.findings):
        inputs = [_of_finding(folder, finding) for finding in store.load_findings(folder.root)]
    else:
        # Of an AFL++ folder, only what it saved as failing.
        patterns = ("crashes*", "hangs*", "*/crashes*", "*/hangs*")
        saved = [one for pattern in patterns for one in path.glob(pattern) if one.is_dir()]
        files = sorted(file for one in saved or [path] for file in one.iterdir())
        cases = (file for file in files if file.is_file() and is_case_file(file.name))
        inputs = [one for file in cases for one in _in_file(file)]
    if not inputs:
        raise UserError(f"{path} holds nothing to replay.")
    return inputs


def _in_file(path: Path) -> list[Input]:
    folder = Folder.around(path)
    candidate = folder.candidate_of(path) if folder else None
    if folder and path.resolve().parent == folder.findings:
        stem = path.name.partition(".")[0]
        for finding in store.load_findings(folder.root):
            if stem == finding.id:
                return [_of_finding(folder, finding)]
            if stem in finding.aliases:
                candidate = finding.candidate
    beside = path.with_name(path.stem + store.CALLS)
    if path.suffix in (store.RECORD, store.CASE) and beside.is_file():
        path = beside  # a finding's files, copied out of their campaign
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    inputs = _parse(str(path), data, path.suffix.lower() in (".json", ".jsonl"))
    target = folder.manifest()["target"] if folder else None
    return [
        replace(one, before=history(path), target=target, campaign=folder, candidate=candidate)
        if folder and one.target in (None, target) and not one.source
        else replace(one, before=history(path))
        for one in inputs
    ]


def _parse(label: str, data: bytes, named_json: bool) -> Iterator[Input]:
    if len(data) > MAX_BYTES:
        raise UserError(f"{label} is larger than {MAX_BYTES >> 30} GiB.")
    # Any bytes are a case, so they count as JSON only if they are text that looks like it.
    try:
        text = data.decode(json.detect_encoding(data)).strip()
    except UnicodeDecodeError:
        text = ""
    if not named_json and not (_LIKE_JSON.search(text) and "\0" not in text):
        yield Input(label, Case.parse(data))
        return
    try:
        yield from _from_json(label, _load(text))
    except RecursionError:
        raise UserError(f"{label} is nested too deeply.", _SHAPE) from None
    except ValueError as error:
        raise UserError(f"{label} is not valid JSON: {error}.") from None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"the key {name!r} appears twice in one object")
    return found


def _load(text: str) -> Any:
    parse = partial(json.loads, object_pairs_hook=_once_each)
    try:
        return parse(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
    return [parse(line) for line in text.splitlines() if line.strip()]  # a request a line


def _from_json(label: str, data: Any) -> Iterator[Input]:
    match data:
        case [{"results": _}, *_]:
            for report in data:
                yield from _from_json(label, report)
        case {"results": list(results), "battery": str(battery)}:
            source = data.get("source") if isinstance(data.get("source"), dict) else {}
            failures = [one for one in results if isinstance(one, dict) and "request" in one]
            if not failures:
                print(f"{label}: no failure of {battery!r} has a request.", file=sys.stderr)
            for result in failures:
                [one] = _from_json(label, result)
                yield replace(one, target=battery, source=source)
        case {"request": request}:
            match data.get("meta"):
                case {"id": str(test)}:
                    label = f"{label}: {test}"
            earlier = data.get("earlier_requests")
            yield Input(
                label, _calls(label, [*(earlier if isinstance(earlier, list) else ()), request])
            )
        case {"calls": list(calls)}:
            target = data.get("target")
            yield Input(
                label, _calls(label, calls), target=target if isinstance(target, str) else None
            )
        case {"function": _}:
            yield Input(label, _calls(label, [data]))
        case [dict(first), *_] if not first.keys() & {"function", "inputs", "params"}:
            for number, one in enumerate(data, 1):
                yield from _from_json(f"{label}, item {number}", one)
        case list():
            yield Input(label, _calls(label, data))
        case dict():
            yield Input(label, data)
        case _:
            raise UserError(f"{label} holds no call.", _SHAPE)


def _calls(label: str, requests: list[Any]) -> tuple[Call, ...]:
    if not requests:
        raise UserError(f"{label} holds no call.", _SHAPE)
    return tuple(_call(f"{label}, call {n}", request) for n, request in enumerate(requests, 1))


def _call(where: str, request: Any) -> Call:
    if not isinstance(request, dict) or not isinstance(request.get("function"), str):
        raise UserError(f"{where} names no function.", _SHAPE)
    texts, params = request.get("inputs") or {}, request.get("params") or {}
    if not isinstance(texts, dict) or not isinstance(params, dict):
        raise UserError(f"{where}: inputs and params must be objects.", _SHAPE)
    for name, value in params.items():
        if type(value) is not int:
            raise UserError(f"{where}: parameter {name} is not a whole number.", _SHAPE)
    inputs = {}
    for name, text in texts.items():
        try:
            inputs[name] = bytes.fromhex(text.lower().removeprefix("0x"))
        except (ValueError, AttributeError):
            raise UserError(f"{where}: input {name} is not whole bytes in hex.", _SHAPE) from None
    return Call(request["function"], params, inputs)
