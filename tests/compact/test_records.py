"""A failure is kept with all its lines, however its program lays them out."""

import json
from random import Random
from string import ascii_lowercase, punctuation

import pytest

from kit.compact.engine import compact
from tests.compact.test_invariants import tokens

FRAME = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n'
# Each is repeated with another digit for #. Every «marked» part must be shown.
RECORDS = {
    "message": FRAME + "ValueError: dropped:\na\nb\nc\nd\n«INTC# is gone»\n\n",
    "validator": FRAME + "ValidationError: 3 for M\na\n  Required\nb\n  Required\n«price#»\n  «Over #»\n",
    "unittest": f"{'=' * 70}\nFAIL: test_a\n{'-' * 70}\n{FRAME}"
    f"AssertionError: no\n\n«- 10#»\n\n«+ 20#»\n{'-' * 70}\n",
    "ipython": "KeyError    Traceback (most recent call last)\nCell In[1], line 1\n«----> 1 f(#)»\n\n"
    "«File m.py:1#, in f»\n«----> 2 g(#)»\n\nKeyError: 'a'\n\n",
    "group": "  + Exception Group Traceback (most recent call last):\n  |   «File m.py, line 1#»\n"
    "  +-+---- 1 ----\n    | «Halt: #»\n",
    "rust": "thread 'a' panicked at t.rs:#:1:\n«price # was negative»\n",
    "go": "panic: no\n\ngoroutine 1 [running]:\nmain.f()\n\t«/m.go:1#»\nmain.main()\n\t«/m.go:2#»\n",
    "javac": "A.java:#: error: cannot find symbol\n    g();\n    ^\n  «symbol:   method g#()»\n",
    "rustc": "error[E0382]: moved\n --> r.rs:#:1\n  |\n1 | f(v)\n  |   ^ «v# used after move»\n\n",
    "signs": "«make: *** No rule to make target 'a#'»\n«F0102 10:00:00.1 1 m.go:#] bye»\n",
}


def noise(random, lines):
    return "".join(f"step {''.join(random.choices(ascii_lowercase, k=30))}\n" for _ in range(lines))


@pytest.mark.parametrize("in_json", [False, True])
@pytest.mark.parametrize("name", RECORDS)
def test_a_failure_keeps_all_its_lines(name, in_json):
    random = Random(1)
    marked = "".join(noise(random, 100) + RECORDS[name].replace("#", str(n)) for n in range(6))
    text = marked.replace("«", "").replace("»", "") + noise(random, 300)
    result = compact(json.dumps({"stdout": text}) if in_json else text)
    wanted = [part.partition("»")[0] for part in marked.split("«")[1:]]
    assert result.reducer and [part for part in wanted if part not in result.text] == []


def test_a_context_diff_keeps_its_changes_and_so_does_a_diff_in_json():
    same = "  same line of the file\n" * 6
    hunks = (
        f"***************\n*** {n},9 ****\n{same}! old {n}\n--- {n},9 ----\n! new {n}\n" for n in range(90)
    )
    shown = compact("*** a\n--- b\n" + "".join(hunks)).text
    assert shown.count("\n! ") == 180 and "same" not in shown
    diff = "--- a\n+++ b\n" + "".join(f"@@ -{n},7 +{n},7 @@\n{same}-old {n}\n+new {n}\n" for n in range(300))
    shown = json.loads(compact(json.dumps({"diff": diff})).text.split("\n")[0])["diff"]
    assert shown.count("\n+new ") == 300


def test_a_doctest_keeps_what_it_got():
    failures = "".join(
        f"____ [doctest] m.f{n} ____\nExpected:\n    0\nGot:\n    {n}.5\n\n" for n in range(20)
    )
    passes = "t.py::test_a PASSED [ 1%]\n" * 200
    shown = compact(
        f"=== test session starts ===\n{passes}=== FAILURES ===\n{failures}=== 20 failed in 1s ==="
    ).text
    assert all(f" {n}.5" in shown for n in range(20))


@pytest.mark.parametrize(
    "words",
    [
        "Yhtiön liikevaihto kasvoi viime vuonna mutta käyttökate heikkeni kustannusten noustua",
        "Виручка компанії зросла минулого року проте прибуток зменшився через витрати",
        "A társaság árbevétele növekedett de az üzemi eredmény csökkent a költségek miatt",
        " ".join("".join(Random(n).choices(punctuation, k=12)) for n in range(99)),
    ],
    ids=["Finnish", "Ukrainian", "Hungarian", "symbols"],
)
def test_a_limit_holds_for_text_that_is_not_english(words):
    random = Random(1)
    text = "\n".join(" ".join(random.sample(words.split(), 8)) for _ in range(600))
    assert tokens(compact(text, max_tokens=800).text) <= 800
