"""Finds out a harness's dialect from a few honest calls.

A probe only ever chooses between readings that are each right. Where an answer fits none of
them, the strictest stays in force, and the tests fail.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from fuzzctl.engine.binding import Engine
from fuzzctl.engine.values import Answer, Call, Demand, Status, Trait
from fuzzctl.protocol.dialect import NO_RND, Dialect, Keys, Messages
from fuzzctl.protocol.died import Died
from fuzzctl.protocol.link import Link
from fuzzctl.protocol.schemes import (
    ALL_INTERFACES,
    DSA,
    INTERFACE_TRAITS,
    INTERFACES,
    INTERNAL,
    PREHASH,
    PURE,
    scheme_of,
)

_MESSAGE = b"fuzzctl asks how this harness reads a message".ljust(64, b".")  # as long as mu
_RANDOMNESS = bytes(range(1, 33))
_SHA2_512 = 3
_NO_ANSWER = Answer(Status.REFUSED)


@dataclass(frozen=True, slots=True)
class _Sample:
    """One honest call of each kind for a parameter set."""

    keygen: Call
    use: Call
    finish: Call


class Probe:
    """Leaves `dialect`, `traits`, `notes` for the summary, and any `deaths` on the way."""

    def __init__(self, link: Link, engine: Engine) -> None:
        self._link = link
        self._engine = engine
        self._scheme = scheme = scheme_of(engine.name)
        self._said = said = link.handshake
        self._hangs: Counter[str] = Counter()
        self._known: dict[tuple[bytes, ...], Answer] = {}
        self._answered: Call | None = None
        self.deaths: list[Died] = []
        self.notes: list[str] = []
        self.traits = Trait(0)
        self.dialect = Dialect(scheme, engine.ops, said)
        self.dialect.missing_functions = {name for name in engine.ops if not said.lists(name)}
        if said.param_sets:
            self.dialect.missing_sets = set(scheme.sets) - set(said.param_sets)

        engine.use(ALL_INTERFACES)
        # Whichever way a harness reads it, it has an answer for a framed message.
        self._read_messages_as(Messages.ANNOUNCED if said.interfaces else Messages.FRAMED)
        self._find_key_form()
        if scheme is DSA:
            self._find_messages()
        self._find_what_is_missing()
        self._find_ignored_randomness()
        if Trait.SEED_ONLY in self.traits and self._takes_expanded_keys_too():
            self.traits ^= Trait.SEED_ONLY
            self.dialect.expand = self._oracle
        if self.dialect.random_keygen and self._forgets_its_keys():
            self.dialect.missing_functions.add(scheme.holder)
            self.notes.append(
                f"It takes only the random keys that it has made, so {scheme.holder} is not tested."
            )
        self._try_pipelining()

    def _takes_expanded_keys_too(self) -> bool:
        return self.dialect.keys is Keys.EXPANDED and not self.dialect.random_keygen

    def _forgets_its_keys(self) -> bool:
        """Whether it takes no stranger's key, and one of its own only until it is restarted."""
        scheme = self._scheme
        if not all(map(_declined, self._holder_answers(self.dialect.keys))):
            return False
        for sample in self._samples.values():
            if key := self._ask(sample.keygen, again=True).outputs.get(scheme.private):
                call = self._holder_call(sample)
                call = replace(call, inputs={**call.inputs, scheme.private: key})
                known = _ok(self._ask(call, again=True))
                self._link.close()
                return known and _declined(self._ask(call, again=True))
        return False

    def _oracle(self, call: Call) -> Mapping[str, bytes]:
        return self._engine.restore([call]).expected(0)

    def _sample(self, number: int, interface: int) -> _Sample:
        scheme, params = self._scheme, {"param_set": number}
        # The harness is never asked to generate this key, so it cannot remember it.
        seed = bytes(range(scheme.seed_size))
        keys = self._oracle(Call(scheme.keygen, params, {scheme.seed: seed}))
        keygen = Call(scheme.keygen, params, {scheme.seed: seed[::-1]})
        public, private = keys[scheme.public], keys[scheme.private]
        if scheme is DSA:
            params = params | {"interface": interface, "hash": 0}
            message = {"message": _MESSAGE}
            if interface == PREHASH:
                params["hash"] = _SHA2_512
                message["digest"] = hashlib.sha512(_MESSAGE).digest()
            use = Call(scheme.use, params, {"sk": private, "seed": seed, "rnd": NO_RND, **message})
            inputs = {"pk": public, **message, **self._oracle(use)}
        else:
            use = Call(scheme.use, params, {"ek": public, "randomness": _RANDOMNESS})
            inputs = {"dk": private, "seed": seed, "c": self._oracle(use)["c"]}
        return _Sample(keygen, use, Call(scheme.finish, params, inputs))

    def _read_messages_as(self, messages: Messages) -> None:
        self.dialect.messages = messages
        interface = INTERNAL if messages is Messages.INTERNAL else PURE
        if self._said.interfaces:
            interface = min(map(INTERFACES.index, self._said.interfaces))
        self._samples = {number: self._sample(number, interface) for number in self._scheme.sets}

    def _ask(self, call: Call, again: bool = False) -> Answer:
        lines = self.dialect.encode(call)
        if lines in self._known and not again:
            return self._known[lines]
        answer = _NO_ANSWER
        if self._hangs[call.op] < 2:
            try:
                (answer,) = self._link.exchange([call], self.dialect)
                self._answered = self._answered or (call if lines else None)
            except Died as died:
                self.deaths.append(died)
                self._hangs[call.op] += died.kind == "hang"
        self._known[lines] = answer
        return answer

    def _holder_answers(self, keys: Keys) -> list[Answer]:
        self.dialect.keys = keys
        return [self._ask(self._holder_call(sample)) for sample in self._samples.values()]

    def _holder_call(self, sample: _Sample) -> Call:
        return sample.use if self._scheme is DSA else sample.finish

    def _find_key_form(self) -> None:
        scheme = self._scheme
        made = [self._ask(sample.keygen) for sample in self._samples.values()]
        sizes = {len(each.outputs.get(scheme.private, b"")) for each in made if _ok(each)}
        if self._said.seed_only is not None:
            keys = Keys.SEED_BESIDE if scheme.holder in self._said.seed_only else Keys.EXPANDED
        elif sizes and sizes <= {0, scheme.seed_size}:  # the dialect reads our own seed as empty
            self.traits |= Trait.SEED_ONLY
            by_seed = self._holder_answers(Keys.SEED_AS_KEY)
            only = any(map(_ok, by_seed)) and self._holder_answers(Keys.EXPANDED) != by_seed
            keys = Keys.SEED_AS_KEY if only else Keys.EXPANDED
        else:
            strangers = self._holder_answers(Keys.EXPANDED)
            only = all(map(_declined, strangers)) and any(map(_ok, made))
            only = only and any(map(_ok, self._holder_answers(Keys.REMEMBERED)))
            keys = Keys.REMEMBERED if only else Keys.EXPANDED
        self.dialect.keys = keys
        if keys in (Keys.SEED_BESIDE, Keys.SEED_AS_KEY):
            self.traits |= Trait.SEED_ONLY
        if keys is not Keys.EXPANDED:
            self.notes.append(f"It {keys.value}, so crafted keys are not applicable.")

    def _signs_validly(self, sample: _Sample) -> bool:
        signature = self._ask(sample.use).outputs
        check = replace(sample.finish, inputs={**sample.finish.inputs, **signature})
        return bool(signature) and self._engine.restore([check]).demands[0] is Demand.EQUAL

    def _verifies(self, sample: _Sample) -> bool:
        return _ok(self._ask(sample.finish))

    def _fitting_messages(self) -> Messages | None:
        # A signature is the better witness: a verifier may accept everything.
        for witness in self._signs_validly, self._verifies:
            for messages in Messages.INTERNAL, Messages.FRAMED, Messages.BARE:
                self._read_messages_as(messages)
                if any(map(witness, self._samples.values())):
                    return messages
        return None

    def _find_messages(self) -> None:
        if self._said.interfaces:
            for name in self._said.interfaces:
                self.traits |= INTERFACE_TRAITS[INTERFACES.index(name)]
            return
        fitting = self._fitting_messages()
        messages = fitting or Messages.INTERNAL
        self._read_messages_as(messages)
        self.traits |= Trait.HAS_INTERNAL if messages is Messages.INTERNAL else Trait.HAS_PURE
        if fitting:
            self.notes.append(f"It {fitting.value}.")
        elif not {DSA.use, DSA.finish} <= self.dialect.missing_functions:
            self.notes.append("No reading of the message fits its answers, so it is sent M′.")

    def _serves(self, call: Call) -> bool:
        """Whether it answers for this set, rightly or not, and not for one that it prefers."""
        answer = self._ask(call)
        if call.op != self._scheme.keygen or not _ok(answer):
            return _ok(answer)
        public = self._scheme.public
        taken_for = self._scheme.set_by_length(public, answer.outputs.get(public, b""))
        return taken_for in (None, call.params["param_set"])

    def _find_what_is_missing(self) -> None:
        calls = {n: (s.keygen, s.use, s.finish) for n, s in self._samples.items()}
        answers = {number: [self._ask(call) for call in three] for number, three in calls.items()}
        served = {number for number, three in calls.items() if any(map(self._serves, three))}
        for number in calls.keys() - served if served else ():
            asked = [self._ask(call) for call in calls[number] if self._sent(call)]
            # Of a set that it has announced, an error is a refusal.
            if all(map(_unsupported, asked)) or (
                not self._said.param_sets and any(map(_declined, asked))
            ):
                self.dialect.missing_sets.add(number)
        for index, call in enumerate(calls[self._scheme.sets[0]]):
            offered = [t[index] for n, t in answers.items() if n not in self.dialect.missing_sets]
            if all(map(_unsupported, offered)):
                self.dialect.missing_functions.add(call.op)

    def _sent(self, call: Call) -> bool:
        return bool(self.dialect.encode(call))

    def _is_random(self, calls: list[Call], output: str) -> bool:
        """Told by asking twice. To be wrong but steady is no excuse, nor is to start right."""
        if self._said.ignores_randomness is not None:
            return calls[0].op in self._said.ignores_randomness
        given = [(call, self._ask(call).outputs.get(output)) for call in calls]
        given = [(call, value) for call, value in given if value]
        if not given or any(value == self._oracle(call)[output] for call, value in given):
            return False

        def fresh(call: Call) -> bytes | None:
            return self._ask(call, again=True).outputs.get(output)

        self._link.close()
        first = given[0][0]
        is_right_at_first = fresh(first) == self._oracle(first)[output]
        return not is_right_at_first and all(fresh(call) != fresh(call) for call, _ in given)

    def _find_ignored_randomness(self) -> None:
        scheme, samples = self._scheme, self._samples.values()
        made = "sigma" if scheme is DSA else "c"
        uses = [sample.use for sample in samples]
        for trait, calls, output in (
            (Trait.RANDOM_KEYGEN, [sample.keygen for sample in samples], scheme.public),
            (Trait.RANDOM_USE, uses, made),
        ):
            if self._is_random(calls, output):
                self.traits |= trait
                self.notes.append(
                    f"{calls[0].op} draws its own randomness, so it is only cross-checked."
                )
        self.dialect.random_keygen = Trait.RANDOM_KEYGEN in self.traits
        if scheme is DSA and Trait.RANDOM_USE not in self.traits:
            self._find_ignored_rnd([call for call in uses if _ok(self._ask(call))])

    def _find_ignored_rnd(self, calls: list[Call]) -> None:
        if not calls or self._said.ignores_randomness is not None:
            return
        hedged = [replace(call, inputs={**call.inputs, "rnd": _RANDOMNESS}) for call in calls]
        if list(map(self._ask, hedged)) == list(map(self._ask, calls)):
            how = "always signs deterministically"
        elif self._is_random(hedged, "sigma"):
            how = "draws its own rnd unless it is zero"
        else:
            return
        self.dialect.takes_rnd = False
        self.notes.append(f"It {how}, so hedged signing is not applicable.")

    def _try_pipelining(self) -> None:
        engine = self._engine
        engine.use(self.traits)
        firsts = (
            engine.prepare(engine.battery(edge, edge.sets[0], True)[0]).calls[0]
            for edge in engine.edges
            if edge.op not in self.dialect.missing_functions
        )
        call = self._answered
        if call is None or not self._sent(call):
            call = next(filter(self._sent, firsts), None)
        if call:
            self._link.try_pipelining(call, self.dialect)


def _ok(answer: Answer) -> bool:
    return answer.status is Status.OK


def _unsupported(answer: Answer) -> bool:
    return answer.status is Status.UNSUPPORTED


def _declined(answer: Answer) -> bool:
    """An error or `unsupported`: neither a death nor Verify's false."""
    return _unsupported(answer) or bool(answer.message)
