"""Prints a call's polynomial, and two transcripts side by side."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from fuzzctl.engine.values import Answer, Call, Demand, Outcome, Status, Verdict
from fuzzctl.sumcheck.words import (
    FIELDS,
    Element,
    Kind,
    Multilinear,
    Polynomial,
    Transcript,
    unpack,
)

MOST_SHOWN = 32  # values of one table; the stored call has them all
EDITS = {1: "claim", 2: "number of rounds", 3: "degree bound", 4: "shape", 5: "seed"}

Row = tuple[str, str, str]


def _spell(element: Element | None) -> str:
    if element is None:
        return "-"
    return str(list(element)) if any(element[1:]) else str(element[0])


def _some(items: Sequence[str], separator: str = ", ") -> str:
    more = [f"... ({len(items)} in all)"] if len(items) > MOST_SHOWN else []
    return separator.join([*items[:MOST_SHOWN], *more])


def _term(coefficient: Element, factors: Sequence[str]) -> str:
    shown = _spell(coefficient)
    return "*".join(factors if shown == "1" and factors else [shown, *factors])


def _multilinear(m: Multilinear, n: int) -> str:
    if m.kind is Kind.MONOMIALS:
        variables = ([f"x{i}" for i in range(n) if mask >> i & 1] for mask in m.masks)
        return _some(list(map(_term, m.values, variables)), " + ") or "0"
    values = _some(list(map(_spell, m.values)))
    if m.kind is Kind.TABLE:
        span = len(m.values).bit_length() - 1
        part = f" over x{m.parameter} to x{m.parameter + span - 1}" if 0 < span < n else ""
        return f"table{part} ({values})"
    if m.kind is Kind.EQ:
        return f"eq(({values}), x)"
    among = f" among ({values})" if m.values else ""
    return f"table drawn from the seed {m.parameter}{among}"


def _statement(call: Call, width: int) -> Iterator[str]:
    polynomial = Polynomial.parse(call.inputs["polynomial"], width)
    terms = [_term(c, [f"m{i}" for i in factors]) for c, factors in polynomial.products]
    yield f"f = {_some(terms, ' + ') or '0'}"
    for index, m in enumerate(polynomial.multilinears):
        yield f"m{index} = {_multilinear(m, call.params['variables'])}"


def _labels(form: int, degree: int) -> list[str]:
    """In the order of fz_sc_form."""
    values = [f"g({x})" for x in range(degree + 1)]
    coefficients = [f"c{k}" for k in range(degree + 1)]
    infinity = [*values[:-1], "g(inf)"]

    def skipping(full: list[str]) -> list[list[str]]:
        return [full, full[1:], full[:1] + full[2:]]

    second = ["g(0)", "g(inf)", *values[2:-1]][:degree]
    return [
        *skipping(values),
        *skipping(coefficients),
        coefficients[:-1],
        *skipping(infinity),
        second,
    ][form]


def _rows(call: Call, left: Transcript, right: Transcript, last: str) -> Iterator[Row]:
    labels = _labels(call.params["form"], call.params["degree"])
    for j in range(
        max(map(len, (left.messages, right.messages, left.challenges, right.challenges)))
    ):
        messages = (side.messages[j] if j < len(side.messages) else () for side in (left, right))
        for i, (a, b) in enumerate(zip_longest(*messages)):
            yield f"round {j} {labels[i] if i < len(labels) else 'extra'}", _spell(a), _spell(b)
        for a, b in zip_longest(left.challenges[j : j + 1], right.challenges[j : j + 1]):
            yield f"round {j} challenge", _spell(a), _spell(b)
    expected = _spell(left.values[0] if left.values else None)
    for actual in [*map(_spell, right.values)] or ["-"] * len(left.values):
        yield last, expected, actual


def _table(heads: tuple[str, str], rows: Sequence[Row], mark_differences: bool) -> Iterator[str]:
    lines = [("", *heads), *rows]
    widths = [max(len(line[column]) for line in lines) for column in range(3)]
    for line in lines:
        differs = mark_differences and line[0] and line[1] != line[2] and "-" not in line[1:]
        yield "  ".join(map(str.ljust, line, widths)) + ("  <- differs" if differs else "")


def _decisions(verdict: Verdict, answer: Answer | None, oracle: Transcript) -> Row:
    # A fault's first byte is an outcome: a refusal that had challenges to report, or a panic.
    fault = answer.outputs.get("fault", b"") if answer else b""
    theirs = "accepts" if answer and answer.status is Status.OK and not fault else "refuses"
    crashed = answer is None or verdict.outcome is Outcome.CRASH
    known = verdict.expected and verdict.call.params["own_transcript"]
    accepts = bool(oracle.values) if known else verdict.demand is Demand.EQUAL
    return "decision", "accepts" if accepts else "refuses", "crashes" if crashed else theirs


def explain(verdict: Verdict, _expected: Mapping[str, bytes], answer: Answer | None) -> str:
    call, params = verdict.call, verdict.call.params
    if verdict.demand is Demand.DO_NOT_SEND:
        return ""
    field, n = FIELDS[params["field"]], params["variables"]
    name = call.inputs["protocol"].decode(errors="replace")
    lines = [f"{name} over {field.name} (p = {field.p}), n = {n}, degree {params['degree']}"]
    left = Transcript.parse(verdict.expected, field.width)
    right = Transcript.parse(answer.outputs.get("transcript", b"") if answer else b"", field.width)

    if "proof" in call.inputs:
        given = Transcript.parse(call.inputs["proof"], field.width)
        lines.append(f"claim = {_spell(unpack(call.inputs['claim'], field.width)[0])}")
        if (edit := params.get("edit")) is not None:
            other = f"with another {EDITS.get(edit, 'message')}" if edit else "again"
            table = _table(("verifier", other), list(_rows(call, left, right, "")), not edit)
            return "\n".join([*lines, *table])
        unread = left.values and left.values != given.values
        aside = " (this verifier leaves it to its caller, who must refuse)" if unread else ""
        lines += [f"final value = {_spell(value)}{aside}" for value in given.values]
        left = Transcript(given.messages, left.challenges or given.challenges, left.values)
        right = Transcript(given.messages, right.challenges, right.values)
        rows = [*_rows(call, left, right, "claim left"), _decisions(verdict, answer, left)]
        return "\n".join([*lines, *_table(("oracle", "candidate"), rows, True)])

    lines += _statement(call, field.width)
    lines.append(f"round j binds x{f'({n - 1} - j)' if params['order'] else '(j)'}")
    if params["own_transcript"]:
        lines.append(f"the candidate draws the challenges, from the seed {params['seed']}")
    heads = ("prover", "verifier") if call.op == "Sumcheck_FiatShamir" else ("oracle", "candidate")
    last = "final value" if params["rounds"] == n else "claim left"
    return "\n".join([*lines, *_table(heads, list(_rows(call, left, right, last)), True)])
