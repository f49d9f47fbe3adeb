"""The magics. Each parses its line, runs a verb and returns the result."""

from typing import Any

from IPython.core.magic import Magics, cell_magic, line_magic, magics_class, needs_local_scope, no_var_expand


@magics_class
class KitMagics(Magics):
    def _run(self, verb: str, line: str, *tail: str, local_ns: dict[str, Any] | None = None) -> Any:
        """Run `verb` on the line's words and then `tail`, which is passed as it is."""
        from kit.commands import parse
        from kit.errors import KitError
        from kit.notebook.arguments import expand, take_out

        assert self.shell is not None
        words, name = take_out(expand(line, {**self.shell.user_ns, **(local_ns or {})}))
        try:
            result = parse([*verb.split(), *words, *tail]).run()
        except KitError as error:
            if name and hasattr(error, "report"):
                self.shell.user_ns[name] = error.report
            raise
        if name is None:
            return result
        self.shell.user_ns[name] = result
        return None

    @no_var_expand
    @needs_local_scope
    @line_magic
    def kit(self, line: str, local_ns: dict[str, Any] | None = None) -> Any:
        """Run any verb of the `kit` command, and return its result. `%kit --help` lists them.

        %kit connect demo
        hits = %kit search ACME "single supplier" --form 10-K
        """
        return self._run("", line, local_ns=local_ns)

    @no_var_expand
    @cell_magic
    def evidence(self, line: str, cell: str) -> Any:
        """Search one or more tickers for the cell's text. It takes the options of `%kit search`.

        %%evidence ACME --year 2025 --out hits
        single supplier
        """
        return self._run("search", line, "--", cell.strip())

    @no_var_expand
    @cell_magic
    def memo(self, line: str, cell: str) -> Any:
        """Verify the cell's Markdown, and show it with a mark and the source at each citation.

        %%memo --out verdict --html memo.html
        ACME depends on [a single supplier](evidence://...).
        """
        return self._run("verify", line, f"--text={cell}")

    @no_var_expand
    @cell_magic
    def mcp(self, line: str, cell: str) -> Any:
        """Call any tool, with the cell as its JSON arguments.

        %%mcp evidence_snapshot --out reply
        {"ticker": "ACME", "limit": 2}
        """
        return self._run("call", line, "--", cell)
