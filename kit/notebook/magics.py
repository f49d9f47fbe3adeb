"""The magics. Each parses its line, runs a verb and returns the result."""

from typing import Any

from IPython.core.magic import Magics, cell_magic, line_magic, magics_class, needs_local_scope, no_var_expand
from traitlets import Int, observe

from kit import settings

VERBS = {
    "kit": "",
    "evidence": "search",
    "memo": "verify",
    "wiki": "wiki write",
    "handoff": "tasks handoff",
    "research": "tasks research",
    "parallel": "tasks parallel",
    "agent": "agent run",
    "mcp": "call",
}


@magics_class
class KitMagics(Magics):
    display_rows = Int(20, min=1, help="Rows shown of a long result (KIT_DISPLAY_ROWS).").tag(config=True)
    memory_mb = Int(256, min=1, help="Text that each new client keeps in memory (KIT_MEMORY_MB).").tag(
        config=True
    )

    @observe("display_rows", "memory_mb")
    def _export(self, change: dict[str, Any]) -> None:
        """The layers below know only the environment."""
        settings.change(f"KIT_{change['name'].upper()}", change["new"])

    def _run(self, magic: str, line: str, *tail: str, local_ns: dict[str, Any] | None = None) -> Any:
        """Run the magic's verb on the line's words and then `tail`, which is passed as it is."""
        from kit.commands import parse
        from kit.errors import KitError
        from kit.notebook.arguments import expand, take_out

        assert self.shell is not None
        words, name = take_out(expand(line, {**self.shell.user_ns, **(local_ns or {})}))
        try:
            result = parse([*VERBS[magic].split(), *words, *tail]).run()
        except (KitError, KeyboardInterrupt) as error:
            if name and hasattr(error, "report"):
                self.shell.user_ns[name] = error.report
            if isinstance(error, KeyboardInterrupt):
                # The cell still fails, but where the kit happened to be is of no use to anyone.
                line = f"KeyboardInterrupt: Stopped. {error}".strip()
                vars(error)["_render_traceback_"] = lambda: [line]
            raise
        if name:
            self.shell.user_ns[name] = result
        return result

    @no_var_expand
    @needs_local_scope
    @line_magic
    def kit(self, line: str, local_ns: dict[str, Any] | None = None) -> Any:
        """Run any verb of the `kit` command, and return its result. `%kit --help` lists them.

        %kit connect demo
        hits = %kit search ACME "single supplier" --form 10-K
        """
        return self._run("kit", line, local_ns=local_ns)

    @no_var_expand
    @cell_magic
    def evidence(self, line: str, cell: str) -> Any:
        """Search one or more tickers for the cell's text. It takes the options of `%kit search`.

        %%evidence ACME --year 2025 --out hits
        single supplier
        """
        return self._run("evidence", line, "--", cell.strip())

    @no_var_expand
    @cell_magic
    def memo(self, line: str, cell: str) -> Any:
        """Verify the cell's Markdown, and show it with a mark and the source at each citation and number.

        %%memo --strict --out verdict --html memo.html
        ACME depends on [a single supplier](evidence://...).
        """
        return self._run("memo", line, f"--text={cell}")

    @no_var_expand
    @cell_magic
    def handoff(self, line: str, cell: str) -> Any:
        """Give the cell's work to another agent. It takes the options of `%kit tasks handoff`.

        %%handoff --to hermes --out task
        Update the ACME model for the new 10-K.
        """
        return self._run("handoff", line, "--", cell.strip())

    @no_var_expand
    @cell_magic
    def research(self, line: str, cell: str) -> Any:
        """Ask an agent for a memo. It takes the options of `%kit tasks research`.

        %%research --evidence ACME --wait
        Who makes its wafers?
        """
        return self._run("research", line, "--", cell.strip())

    @no_var_expand
    @cell_magic
    def parallel(self, line: str, cell: str) -> Any:
        """Give the cell's work to several agents. It takes the options of `%kit tasks parallel`.

        %%parallel --to bull --to bear --out task
        Estimate next year's gross margin.
        """
        return self._run("parallel", line, "--", cell.strip())

    @no_var_expand
    @cell_magic
    def agent(self, line: str, cell: str) -> Any:
        """Give the cell to an agent: the function named first, or the research agent. See `%kit agent run`.

        %%agent analyst --evidence ACME --model anthropic/claude-sonnet-4.6 --out result
        Who makes its wafers?
        """
        named = line.strip() and not line.lstrip().startswith(("-", "#"))
        return self._run("agent", f"--agent {line}" if named else line, "--", cell.strip())

    @no_var_expand
    @cell_magic
    def wiki(self, line: str, cell: str) -> Any:
        """Save the cell as a company's page. To replace a page, read it first: `%kit wiki read TICKER`.

        %%wiki NVDA
        ---
        thesis: Demand for accelerators outruns supply.
        ---
        """
        return self._run("wiki", line, f"--text={cell}")

    @no_var_expand
    @cell_magic
    def mcp(self, line: str, cell: str) -> Any:
        """Call any tool, with the cell as its JSON arguments.

        %%mcp evidence_snapshot --out reply
        {"ticker": "ACME", "limit": 2}
        """
        return self._run("mcp", line, "--", cell)
