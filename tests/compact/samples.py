"""Seeded outputs of every kind, each with the strings that its compacted form must still hold."""

import base64
import difflib
import json

WORDS = ["price", "quote", "filing", "ticker", "margin", "segment", "cache", "reply", "worker", "batch"]
WORDS += ["supplier", "wafer", "region", "order"]
FAILURES = [
    "ERROR {w} {n} was dropped",
    "{w} {n}: connection refused",
    "fatal: bad {w} {n}",
    "{w} {n} failed after 3 tries",
    "{W}Error: no {w} {n}",
    "event={w}_failed id={n}",
    '"GET /{w}/{n} HTTP/1.1" 503 12',
    "{w} {n} exited with code 137",
    "Segmentation fault in {w} {n}",
    "✗ {w} {n}",
]


def words(random, count):
    return " ".join(random.choices(WORDS, k=count))


def figure(random):
    return random.choice(["{:,}", "{}.50", "-{}", "{}e3"]).format(random.randrange(10**5, 10**8))


def locator(random):
    return f"evidence://ACME/v1/10-K/a.htm?sha256={random.getrandbits(128):032x}#bytes=5-{random.randrange(9999)}"


def failure(random):
    word = random.choice(WORDS)
    return random.choice(FAILURES).format(w=word, W=word.title(), n=random.randrange(10**5, 10**6))


def traceback(random):
    frames = [f'  File "{word}.py", line {random.randrange(900)}, in {word}\n    go()' for word in WORDS[:3]]
    return "\n".join(["Traceback (most recent call last):", *frames, f"app.Halt: {words(random, 4)}"])


def _scatter(random, lines, wanted):
    for text in wanted:
        lines.insert(random.randrange(1, len(lines)), text)
    return "\n".join(lines) + "\n", wanted


def _with_failures(line):
    def sample(random):
        wanted = [*(failure(random) for _ in range(8)), traceback(random), f"see {locator(random)}"]
        return _scatter(random, [line(random, n) for n in range(random.randrange(250, 400))], wanted)

    return sample


def diff(random):
    old = [f"{words(random, 5)} {figure(random)}" for _ in range(300)]
    odd = ["-- a comment", "++ a", "@@ -1 +1 @@", "diff --git a b", "   indented", "error: text"]
    old[::37] = random.choices(odd, k=len(old[::37]))
    new = [random.choice([*odd, words(random, 3)]) if random.random() < 0.06 else line for line in old]
    lines = list(difflib.unified_diff(old, new, "a/x.py", "b/x.py", lineterm=""))
    text = "\n".join(["diff --git a/x.py b/x.py", "index 1a2b..3c4d 100644", *lines]) + "\n"
    return text, ["x.py", *(f"\n{line}\n" for line in lines[2:] if line[0] in "+-")]


def lint(random):
    places = [f"src/{random.choice(WORDS)}.py:{n}:{random.randrange(80)}" for n in range(100, 190)]
    messages = [f"E{random.randrange(3)}01 {words(random, random.choice([1, 4]))}" for _ in places]
    layout = random.choice(
        ["{0}: {1}\n  12 | x = 1\n     | ^^^^^", "{1}\n  --> {0}\n   |\n12 | x = 1\n   |\n"]
    )
    return "\n".join(map(layout.format, places, messages)), [*places, *messages]


def pytest_run(random):
    lines = ["=== test session starts ===", *(f"t.py::test_error[{n}] PASSED [ 50%]" for n in range(200))]
    wanted = ["5 failed, 200 passed in 1.20s"]
    for n in range(5):
        wanted += [f"test_{n}", f"E       assert {figure(random)} == 0", f"t.py:{n}0: AssertionError"]
        lines += [f"____ test_{n} ____", "", "    def test():", ">       assert x", *wanted[-2:]]
    return "\n".join([*lines, f"=== {wanted[0]} ==="]), wanted


def reply(random):
    rows = [{"id": n, "name": words(random, 9), "value": figure(random)} for n in range(200)]
    wanted = []
    for row in random.sample(rows, 4):
        row |= {"text": words(random, 40), "locator": locator(random)}
        wanted += [row["text"], row["locator"]]
    for row in random.sample(rows, 6):
        said = f"{words(random, 3)} {figure(random)}"
        row |= random.choice(
            [{"error": said}, {"ok": False, "why": said}, {"deep": [{"log": f"failed {said}"}]}]
        )
        wanted.append(said)
    picture = base64.b64encode(random.randbytes(3000)).decode()
    return json.dumps({"rows": rows, "picture": picture}, indent=random.choice([None, 2])), wanted


def one_long_line(random):
    wanted = [failure(random) for _ in range(3)]
    text, _ = _scatter(random, [f"{words(random, 4)} {figure(random)};" for _ in range(800)], wanted)
    return text.replace("\n", " "), wanted


SAMPLES = {
    "log": _with_failures(
        lambda r, n: f"2026-01-02 10:{n % 60:02}:07 INFO {words(r, 2)} took {figure(r)} ms"
    ),
    "table": _with_failures(lambda r, n: f"{n};{figure(r)};{words(r, 2)}" if n else "id;value;name"),
    "grep": _with_failures(lambda r, n: f"src/{WORDS[n // 30]}.py:{n}:    {words(r, 5)} = {figure(r)}"),
    "listing": _with_failures(
        lambda r, n: f"src/{WORDS[n // 30]}/{r.choice(WORDS)}_{r.getrandbits(40):x}.py"
    ),
    "prose": _with_failures(
        lambda r, n: " ".join(
            f"The {words(r, 2)} of our {words(r, 1)} is ${figure(r)}." for _ in range(n % 14 + 1)
        )
    ),
    "pip": _with_failures(lambda r, n: f"Collecting {r.choice(WORDS)}-{n}"),
    "npm": _with_failures(lambda r, n: f"npm http fetch GET 200 {r.choice(WORDS)} {figure(r)}"),
    "generic": _with_failures(lambda r, n: f"{words(r, r.randrange(1, 9))} {figure(r)}"),
    "git-diff": diff,
    "lint": lint,
    "pytest": pytest_run,
    "json": reply,
    "one line": one_long_line,
}
