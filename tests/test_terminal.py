"""Evidence never drives the terminal, in any form of output."""

import json
import sys
import unicodedata

import pytest

from kit.display import Result, json_text
from kit.errors import NotFoundError

HOSTILE = "\x1b]0;title\x07 \x9b2J \u202e21\u202c \u2067x\u2069"


def controls(text):
    overrides = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
    found = {c for c in text if unicodedata.category(c) == "Cc" or unicodedata.bidirectional(c) in overrides}
    return found - {"\n", "\t"}


@pytest.fixture
def added(tmp_path, command):
    rows = f"Item,Note\nLooms,sold {HOSTILE}\nBolts,\x07=1+1\nYarn,\u202e=2+2\n"
    (tmp_path / "sales.csv").write_text(rows, encoding="utf-8")
    assert command("add", "ACME", "sales.csv").status == 0


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_no_verb_prints_a_control(added, command, options):
    for words in ("tables ACME --csv", "tables ACME --number 0", "search ACME sold", "read ACME sales.csv"):
        ran = command(*words.split(), *options)
        assert "sold" in ran.out and not controls(ran.out + ran.err), words


def test_a_control_hides_no_formula_from_the_csv_guard(added, command):
    assert command("tables", "ACME", "--csv").out.splitlines()[2:] == ["Bolts,'=1+1", "Yarn,'=2+2"]


def test_a_quote_across_an_override_still_verifies(tmp_path, command):
    (tmp_path / "call.txt").write_text("Sales in \u2067Haifa\u2069 rose last year.", encoding="utf-8")
    command("add", "ACME", "call.txt")
    memo = command("cite", "ACME", "Sales in Haifa rose last year", "--json").json["markdown"]
    (tmp_path / "memo.md").write_text(memo, encoding="utf-8")
    assert command("verify", "memo.md").status == 0


def test_raw_bytes_are_exact_except_on_a_terminal(added, command, monkeypatch):
    assert HOSTILE in command("read", "ACME", "sales.csv", "--raw").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = command("read", "ACME", "sales.csv", "--raw").out
    assert "sold" in shown and not controls(shown)


def test_errors_and_html_drop_controls_and_json_escapes_them():
    class Titled(Result):
        def to_json(self):
            return HOSTILE

        def _title(self):
            return HOSTILE

    error = NotFoundError(f"Nearest: {HOSTILE}")
    for shown in (str(error), *error._render_traceback_(), Titled()._repr_html_(), json_text(HOSTILE)):
        assert "title" in shown and not controls(shown)
    assert json.loads(json_text(HOSTILE)) == HOSTILE
