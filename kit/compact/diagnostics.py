"""What `%hypa`, `kit hypa` and `hypa_diagnostics` report."""

import re
from collections import Counter
from pathlib import Path
from shutil import which
from typing import Any

from kit import settings
from kit.compact import ledger, rewrite
from kit.display import Result
from kit.errors import KitError

PROXY_VARIABLE = "HYPA_LETTA_ENABLE_MCP_PROXY"


def proxy_enabled() -> bool:
    return settings.is_on(PROXY_VARIABLE)


def _described(entry: dict[str, Any], with_commands: bool) -> dict[str, str]:
    if not with_commands:
        return {"outcome": entry["outcome"]}
    given = f"{entry.get('program', '')} …".lstrip()
    command = f"kit shell {given}" if entry["outcome"] in (rewrite.REWRITTEN, rewrite.WRAPPED) else given
    described = {"input": given, "outcome": entry["outcome"], "command": command}
    return described | ({"error": entry["error"]} if entry.get("error") else {})


class Diagnostics(Result):
    def __init__(self, home: Path | None = None, *, with_commands: bool = True) -> None:
        entries = ledger.session(home)
        rewrites = [entry for entry in entries if entry.get("event") == "rewrite"]
        outputs = [entry for entry in entries if entry.get("event") == "output"]
        outcomes = Counter(entry["outcome"] for entry in rewrites)
        before, after = (sum(entry[name] for entry in outputs) for name in ("before", "after"))
        self.report: dict[str, Any] = {
            "binary": None,
            "binary_problem": None,
            "mcp_proxy": proxy_enabled(),
            "last_rewrite": _described(rewrites[-1], with_commands) if rewrites else None,
            "rewrites": outcomes[rewrite.REWRITTEN] + outcomes[rewrite.WRAPPED],
            "passthroughs": outcomes[rewrite.PASSTHROUGH],
            "errors": outcomes[rewrite.ERROR],
            "tool_calls": len(outputs),
            "tokens_before": before,
            "tokens_saved": before - after,
            "source": "command metrics",
            "observed_tools": sorted({entry["tool"] for entry in entries if entry.get("tool")}),
        }
        if binary := settings.text("HYPA_BIN"):
            self.report["binary"] = which(binary) or binary
            self._ask_binary(use_its_counters=not outputs)

    def _ask_binary(self, *, use_its_counters: bool) -> None:
        try:
            status = rewrite.ask_binary("session", "status")
        except KitError as error:
            self.report["binary_problem"] = str(error)
            return
        if use_its_counters and (counters := re.findall(r"(tool_calls|tokens_saved): *(\d+)", status)):
            self.report |= {name: int(value) for name, value in counters} | {"source": "hypa session status"}

    def to_json(self) -> Any:
        return self.report

    def _title(self) -> str:
        return "Compaction"

    def _text_body(self, limit: int | None) -> str:
        report = self.report
        last = report["last_rewrite"] or {}
        lines = [
            f"Binary:       {report['binary'] or 'none needed (HYPA_BIN is unset, so the kit compacts)'}",
            f"MCP proxy:    {'on' if report['mcp_proxy'] else f'off (set {PROXY_VARIABLE}=1)'}",
            f"Last rewrite:{'' if last else ' none'}",
            *(f"  {name.title() + ':':<14}{value}" for name, value in last.items()),
            "Session:",
            *(
                f"  {name.replace('_', ' ').capitalize() + ':':<14}{report[name]}"
                for name in ("rewrites", "passthroughs", "errors", "tool_calls", "tokens_saved", "source")
            ),
            f"Observed tools: {', '.join(report['observed_tools']) or 'none'}",
        ]
        return "\n".join(lines)

    def _notes(self, limit: int | None) -> list[str]:
        problem = self.report["binary_problem"]
        return [f"Commands run unchanged. {problem}"] if problem else []
