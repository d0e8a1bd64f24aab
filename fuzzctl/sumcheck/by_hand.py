"""Reads a polynomial and challenges, or a proof, that a user wrote in JSON."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from fuzzctl.engine.values import Call
from fuzzctl.errors import UserError
from fuzzctl.sumcheck import words
from fuzzctl.sumcheck.words import FIELDS, Element, Field, Kind

MAX_VARIABLES = 24
ANY_FORM = -1

Number = int | Annotated[str, Meta(max_length=80)]
Value = Number | list[Number]
Variable = Annotated[int, Meta(ge=0, lt=MAX_VARIABLES)]


class Term(Struct, forbid_unknown_fields=True):
    coefficient: Value = 1
    variables: list[Variable] = []


class Multilinear(Struct, forbid_unknown_fields=True):
    monomials: Annotated[list[Term], Meta(max_length=65536)] | None = None
    table: Annotated[list[Value], Meta(max_length=1 << 20)] | None = None
    eq: Annotated[list[Value], Meta(max_length=MAX_VARIABLES)] | None = None


class Product(Struct, forbid_unknown_fields=True):
    factors: Annotated[list[str], Meta(max_length=16)]
    coefficient: Value = 1


class Written(Multilinear, kw_only=True):
    field: str | int
    target: str = "sumcheck"
    protocol: str = ""
    variables: Annotated[int, Meta(ge=0, le=MAX_VARIABLES)] | None = None
    multilinears: Annotated[dict[str, Multilinear], Meta(max_length=64)] | None = None
    products: Annotated[list[Product], Meta(max_length=256)] | None = None
    challenges: Annotated[list[Value], Meta(max_length=32)] | None = None
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    claim: Value | None = None
    degree: Annotated[int, Meta(ge=0, le=16)] | None = None
    messages: (
        Annotated[list[Annotated[list[Value], Meta(max_length=20)]], Meta(max_length=32)] | None
    ) = None
    final: Value | None = None


def _mistake(problem: str) -> UserError:
    return UserError(f"In the sumcheck JSON: {problem}.", "docs/sumcheck.md describes the format.")


def _field(name: str | int) -> Field:
    wanted = str(name).strip().lower()
    for field in FIELDS:
        if wanted in (field.name.lower(), str(field.p)):
            return field
    raise _mistake(f"there is no field {name!r}; use one of {', '.join(f.name for f in FIELDS)}")


def _limb(number: int | str, field: Field, place: str, bound: int) -> int:
    try:
        value = (
            number if isinstance(number, int) else int(number, 16 if "x" in number.lower() else 10)
        )
    except ValueError:
        raise _mistake(f"{place} holds {number!r}, which is not an integer") from None
    if not -field.p < value < bound:
        raise _mistake(
            f"{place} holds a number that is out of range for {field.name}, modulo {field.p}"
        )
    return value + field.p if value < 0 else value


def _element(value: Value, field: Field, place: str, bound: int = 0) -> Element:
    limbs = value if isinstance(value, list) else [value, *[0] * (field.width - 1)]
    if len(limbs) != field.width:
        raise _mistake(f"{place} has {len(limbs)} limbs, but {field.name} has {field.width}")
    return tuple(_limb(limb, field, place, bound or field.p) for limb in limbs)


def _elements(
    values: Sequence[Value], field: Field, place: str, bound: int = 0
) -> tuple[Element, ...]:
    return tuple(
        _element(value, field, f"entry {i} of {place}", bound) for i, value in enumerate(values)
    )


def _variables(written: Written, parts: Sequence[Multilinear]) -> int:
    """As stated, or as the first table has, or the least that the terms and challenges need."""
    if written.variables is not None:
        return written.variables
    for part in parts:
        if part.table or part.eq is not None:
            return len(part.table).bit_length() - 1 if part.table else len(part.eq or ())
    used = [i + 1 for part in parts for term in part.monomials or () for i in term.variables]
    return min(max([len(written.challenges or ()), *used]), MAX_VARIABLES)


def _multilinear(part: Multilinear, name: str, field: Field, n: int) -> words.Multilinear:
    if [part.monomials, part.table, part.eq].count(None) != 2:
        raise _mistake(f"{name} needs exactly one of `monomials`, `table` and `eq`")
    if part.monomials is None:
        kind, given, count = (
            (Kind.EQ, part.eq, n) if part.table is None else (Kind.TABLE, part.table, 1 << n)
        )
        place = f"the {kind.name.lower()} of {name}"
        if part.table is not None and len(part.table).bit_count() != 1:
            raise _mistake(f"{place} has {len(part.table)} values, which is not a power of two")
        if len(given or ()) != count:
            raise _mistake(f"{place} has {len(given or ())} values, but n = {n} needs {count}")
        return words.Multilinear(kind, field.width, _elements(given or (), field, place))
    masks = tuple(sum(1 << i for i in set(term.variables)) for term in part.monomials)
    for index, (term, mask) in enumerate(zip(part.monomials, masks, strict=True)):
        if mask >> n or mask.bit_count() != len(term.variables):
            raise _mistake(f"monomial {index} of {name} must name distinct variables below {n}")
    values = _elements(
        [term.coefficient for term in part.monomials], field, f"the monomials of {name}"
    )
    return words.Multilinear(Kind.MONOMIALS, field.width, values, masks)


def _polynomial(written: Written, field: Field) -> tuple[int, words.Polynomial]:
    parts: Mapping[str, Multilinear] = {"the polynomial": written}
    if written.multilinears is not None:
        if (written.monomials, written.table, written.eq) != (None, None, None):
            raise _mistake("give either `multilinears` or a single polynomial, not both")
        parts = written.multilinears
    n, names, products = _variables(written, list(parts.values())), list(parts), []
    for index, product in enumerate(
        [Product(names)] if written.products is None else written.products
    ):
        if unknown := [name for name in product.factors if name not in parts]:
            raise _mistake(
                f"products[{index}] names {unknown[0]!r}, which is not in `multilinears`"
            )
        coefficient = _element(product.coefficient, field, f"products[{index}]")
        products.append(words.Product(coefficient, tuple(map(names.index, product.factors))))
    multilinears = [_multilinear(part, name, field, n) for name, part in parts.items()]
    return n, words.Polynomial(multilinears, products)


def _proof(
    written: Written, field: Field, challenges: Sequence[Element]
) -> tuple[int, dict[str, bytes]]:
    if any((written.monomials, written.table, written.eq, written.multilinears)):
        raise _mistake("give either a polynomial, whose claim is worked out, or a proof, not both")
    if written.claim is None or written.degree is None or written.messages is None:
        raise _mistake("a proof needs `claim`, `degree` and `messages`")
    rounds = (
        min(len(written.messages), MAX_VARIABLES)
        if written.variables is None
        else written.variables
    )
    if written.challenges is not None and len(challenges) < rounds:
        raise _mistake(f"there are {len(challenges)} challenges for {rounds} rounds")
    messages = [_elements(m, field, f"message {j}", 2**64) for j, m in enumerate(written.messages)]
    final = [] if written.final is None else [_element(written.final, field, "`final`")]
    claim = words.pack(_element(written.claim, field, "`claim`"))
    return rounds, {"proof": bytes(words.Transcript(messages, challenges, final)), "claim": claim}


def _blame_by_name(parts: object) -> None:
    """Raises for a faulty multilinear, since msgspec's path would leave out its name."""
    for name, part in parts.items() if isinstance(parts, dict) else ():
        if not isinstance(part, dict):
            raise _mistake(f"{name} must be an object with one of `monomials`, `table` and `eq`")
        try:
            msgspec.convert(part, Multilinear)
        except msgspec.ValidationError as error:
            raise _mistake(f"in {name}, {error}") from None


def read_calls(data: Mapping[str, Any], _engine: object = None) -> list[Call]:
    """Without a `protocol`, the engine restates the call for the first that can take it."""
    try:
        written = msgspec.convert(data, Written)
    except msgspec.ValidationError as error:
        _blame_by_name(data.get("multilinears"))
        raise _mistake(str(error)) from None
    field = _field(written.field)
    challenges = _elements(written.challenges or (), field, "`challenges`")
    own = written.challenges is None
    params = {
        "field": FIELDS.index(field),
        "form": ANY_FORM,
        "own_transcript": int(own),
        "seed": written.seed,
        "named_only": int(bool(written.protocol)),
    }
    inputs = {"protocol": written.protocol.encode(errors="replace")}
    if (written.messages, written.claim, written.final) != (None, None, None):
        rounds, proof = _proof(written, field, challenges)
        params |= {"variables": rounds, "rounds": rounds, "degree": written.degree or 0}
        return [Call("Sumcheck_Verify", params, inputs | proof)]
    n, polynomial = _polynomial(written, field)
    if len(challenges) > n:
        raise _mistake(f"there are {len(challenges)} challenges for {n} variables")
    params |= {"variables": n, "rounds": n if own else len(challenges)}
    inputs |= {"polynomial": bytes(polynomial), "challenges": words.pack(words.flat(challenges))}
    return [Call("Sumcheck_Prove_Products", params, inputs)]
