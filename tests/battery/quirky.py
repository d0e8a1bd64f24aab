"""A correct harness with one habit or fault added: `quirky.py QUIRK HARNESS`.

It announces nothing beyond Crucible's handshake, so all of its dialect has to be probed.
"""

import json
import os
import random
import signal
import subprocess
import sys
import time

name, *command = sys.argv[1:]
inner = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
said = json.loads(inner.stdout.readline())
handshake = {"implementation": name, "functions": said["functions"]}
PRIVATE = {"ML_KEM_KeyGen": "dk", "ML_KEM_Decaps": "dk", "ML_DSA_KeyGen": "sk", "ML_DSA_Sign": "sk"}
SEED = {"ML_KEM_KeyGen": "randomness", "ML_DSA_KeyGen": "seed"}
random.seed(1)
ERROR = {"error": "no"}


def ask(request, **changes):
    inner.stdin.write(json.dumps({**request, "inputs": {**request["inputs"], **changes}}) + "\n")
    inner.stdin.flush()
    return json.loads(inner.stdout.readline())


def is_keygen(request):
    return request["function"] in SEED


# Habits of correct harnesses.


def plain(request):
    return ask(request)


def shouting(request):
    answer = ask(request)
    outputs = {key: value.upper() for key, value in answer.get("outputs", {}).items()}
    whole = {"outputs": outputs or None, "error": answer.get("error"), "unsupported": False}
    return json.dumps(whole) + "\r\n\r\n"


def chatty(request):
    print("about to answer", request, file=sys.stderr)
    return ask(request)


def by_length(request):
    if request["function"] in ("ML_KEM_Encaps", "ML_KEM_Decaps"):
        request["params"] = {}
    return ask(request)


def middle_set_only(request):
    number = request.get("params", {}).get("param_set", 768)
    return ask(request) if number in (768, 65) else ERROR


def always_768(request):
    return ask({**request, "params": {**request.get("params", {}), "param_set": 768}})


def lists_too_much(request):
    return {"unsupported": True} if request["function"] == "ML_KEM_Encaps" else ask(request)


def own_randomness(request, draw=os.urandom):
    inputs = request["inputs"]
    drawn = [key for key in ("randomness", "seed", "rnd") if key in inputs]
    return ask(request, **{key: draw(len(inputs[key]) // 2).hex() for key in drawn})


def seeded_generator(request):
    return own_randomness(request, random.randbytes)


def expand(request, seed):
    keygen = request["function"][:7] + "KeyGen"
    made = ask({**request, "function": keygen, "inputs": {SEED[keygen]: seed}})
    return made.get("outputs", {}).get(PRIVATE[keygen], "")


def seed_or_expanded(request):
    private = PRIVATE.get(request["function"])
    if is_keygen(request):
        answer = ask(request)
        answer["outputs"][private] = request["inputs"][SEED[request["function"]]]
        return answer
    if private and len(key := request["inputs"][private]) == {"dk": 128, "sk": 64}[private]:
        return ask(request, **{private: expand(request, key)})
    return ask(request)


def seed_as_key(request):
    too_long = len(request["inputs"].get(PRIVATE.get(request["function"]), "")) > 128
    return ERROR if too_long else seed_or_expanded(request)


def announced_seeds(request):
    if is_keygen(request):
        answer = ask(request)
        del answer["outputs"][PRIVATE[request["function"]]]
        return answer
    if private := PRIVATE.get(request["function"]):
        return ask(request, **{private: expand(request, request["inputs"]["seed"])})
    return ask(request)


known_keys = set()


def remembering(request, serve=ask):
    private = PRIVATE.get(request["function"])
    if private and not is_keygen(request) and request["inputs"][private] not in known_keys:
        return ERROR
    answer = serve(request)
    if is_keygen(request):
        known_keys.add(answer["outputs"][private])
    return answer


def remembering_random_keys(request):
    return remembering(request, own_randomness)


def external(request):
    message = request["inputs"].get("message")
    return ask(request) if message is None else ask(request, message="0000" + message)


def bridging(request):
    return ask(request) if request["inputs"].get("message", "0000")[:4] == "0000" else ERROR


def other_names(request):
    request["inputs"].pop("sigma", None)
    answer = ask(request)
    outputs = answer.get("outputs", {})
    if "signature" in outputs:
        outputs["sigma"] = outputs.pop("signature")
    if "valid" in outputs:
        outputs["valid"] = "true" if outputs["valid"] == "01" else "false"
    return answer


def deterministic(request):
    return ask(request, rnd="00" * 32)


def own_hedging(request):
    return own_randomness(request) if int(request["inputs"].get("rnd", "0"), 16) else ask(request)


# Faults that a probe might take for a habit.


def refuses_all(request):
    return ERROR


def accepts_all(request):
    answer = ask(request)
    if "error" in answer or "valid" in answer.get("outputs", ()):
        return {"outputs": {"valid": "01", "K": "00" * 32, "c": "00" * 768}}
    return answer


def fixed_randomness(request):
    inputs = request["inputs"]
    drawn = [key for key in ("randomness", "seed", "rnd") if key in inputs]
    return ask(request, **{key: "1" * len(inputs[key]) for key in drawn})


asked = []


def drifting(request):
    """Right once, as is a signer whose counter is never reset."""
    asked.extend([request] * (request["function"] == "ML_DSA_Sign"))
    return own_randomness(request) if asked[1:] and asked[-1] is request else ask(request)


def random_and_wrong(request):
    answer = own_randomness(request)
    for key, value in answer.get("outputs", {}).items():
        if key in ("dk", "sk", "signature") or (key == "K" and "ek" in request["inputs"]):
            answer["outputs"][key] = value[::-1]
    return answer


def random_in_one_set(request):
    return own_randomness(request) if request["params"]["param_set"] == 768 else ask(request)


def signs_external_verifies_internal(request):
    return external(request) if request["function"] == "ML_DSA_Sign" else ask(request)


def wrong_prefix(request):
    return ask(request, message="00" + request["inputs"].get("message", ""))


def denies_ignoring_rnd(request):
    return deterministic(request)


# Ways to die, on one request: a ciphertext of ML-KEM-768 that is a byte short.


def crash():
    print("about to crash", file=sys.stderr)
    os.kill(os.getpid(), signal.SIGKILL)


def flood(stream):
    while True:
        stream.write("x" * 65536)


DEATHS = {
    "crash": crash,
    "crash_unflushed": crash,
    "exit": lambda: sys.exit(0),
    "hang": lambda: time.sleep(600),
    "flood": lambda: flood(sys.stderr),
    "endless_line": lambda: flood(sys.stdout),
    "bad_json": lambda: '{"outputs": \x1b[2J\n',
    "deep_json": lambda: '{"error":' + "[" * 100_000 + "\n",
    "bad_hex": lambda: {"outputs": {"K": "0x12"}},
    "log_line": lambda: {"level": "info"},
}


def dying(request):
    is_fatal = len(request["inputs"].get("c", "")) == 2 * 1087
    return DEATHS[name]() if is_fatal else ask(request)


def hangs_in_decaps(request):
    return time.sleep(600) if request["function"] == "ML_KEM_Decaps" else ask(request)


def chunks():
    """The whole lines of each read. A careless harness drops all but the first."""
    rest = b""
    while data := os.read(0, 1 << 20):
        *lines, rest = (rest + data).split(b"\n")
        yield lines[:1] if name == "one_line_a_read" else lines


if name == "banner":
    print("Welcome to libexample 1.0")
if name == "announced_seeds":
    handshake["seed_only"] = ["ML_KEM_Decaps", "ML_DSA_Sign"]
if name == "denies_ignoring_rnd":
    handshake["ignores_randomness"] = []
print(json.dumps(handshake), flush=True)
quirk = dying if name in DEATHS else globals().get(name, plain)
for lines in chunks():
    held = ""
    for line in lines:
        answer = quirk(json.loads(line))
        held += answer if isinstance(answer, str) else json.dumps(answer) + "\n"
        if name != "crash_unflushed":
            print(held, end="", flush=True)
            held = ""
    print(held, end="", flush=True)
