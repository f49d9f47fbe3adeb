"""`%%compact` and `%hypa`."""

import ast
import asyncio
import inspect
import io
import re
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Coroutine
from contextlib import redirect_stderr, redirect_stdout
from itertools import filterfalse
from typing import Any, NoReturn, TextIO

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class, no_var_expand
from IPython.display import display
from IPython.utils.capture import RichOutput, capture_output

from kit.errors import InputError


class _Options(ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.add_argument("--max-tokens", type=int)
        self.add_argument("--kind")
        self.add_argument("--text", action="store_true")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `%%compact?`.")


class _Diverted(io.TextIOBase):
    """Stands in for `stream` during a cell. A log handler that keeps it reaches `stream` afterwards."""

    encoding = "utf-8"

    def __init__(self, stream: TextIO, printed: io.StringIO) -> None:
        self._stream, self._printed = stream, printed

    def write(self, text: str) -> int:
        return (self._stream if self._printed.closed else self._printed).write(text)

    def flush(self) -> None:
        if self._printed.closed and not self._stream.closed:
            self._stream.flush()

    def fileno(self) -> int:
        return self._stream.fileno()


@magics_class
class CompactionMagics(Magics):
    @no_var_expand
    @line_magic
    def hypa(self, line: str) -> Any:
        """Show the diagnostics and the tokens saved. `%hypa read HANDLE` reads back what was left out."""
        assert self.shell is not None
        return self.shell.run_line_magic("kit", f"hypa {line}")

    @no_var_expand
    @cell_magic
    def compact(self, line: str, cell: str) -> Any:
        """Run the cell, and show what it prints and returns, compacted.

        %%compact [--max-tokens N] [--kind REDUCER] [--text] [--out NAME]

        With --text the cell is not run: its own text is compacted.
        """
        from kit.compact.engine import check_kind, check_limit, compact
        from kit.compact.results import Output
        from kit.notebook.arguments import expand, take_out

        assert self.shell is not None
        words, name = take_out(expand(line, self.shell.user_ns))
        options = _Options().parse_args(words)
        check_limit(options.max_tokens)
        check_kind(options.kind)
        printed = io.StringIO()

        def result() -> Output:
            text = cell if options.text else printed.getvalue()
            printed.close()
            return Output(
                compact(text, kind=options.kind, max_tokens=options.max_tokens, reader="%hypa read")
            )

        try:
            if not options.text:
                _run_printing_to(printed, self.shell, cell)
        except BaseException:
            if printed.tell():
                display(result())
            printed.close()
            raise
        output = result()
        if name:
            self.shell.user_ns[name] = output
        return output


def _run_printing_to(printed: io.StringIO, shell: InteractiveShell, cell: str) -> None:
    """What is not text cannot be compacted, so it is shown as usual."""
    from kit.net.secrets import redact

    with capture_output(stdout=False, stderr=False) as captured:
        try:
            with (
                redirect_stdout(_Diverted(sys.stdout, printed)),
                redirect_stderr(_Diverted(sys.stderr, printed)),
            ):
                value = _evaluate(shell, cell)
            if value is not None and not cell.rstrip().endswith(";"):
                is_text = isinstance(value, str)
                display(value if not is_text else {"text/plain": redact(value)}, raw=is_text)
        finally:
            for shown in filter(_is_text, captured.outputs):
                print(shown.data["text/plain"], file=printed)
    for shown in filterfalse(_is_text, captured.outputs):
        shown.display()


def _is_text(shown: RichOutput) -> bool:
    """Whether its plain text says what it shows, which that of a picture or of Markdown does not."""
    only_a_name = len(shown.data) > 1 and re.fullmatch(r"<.*>|", shown.data.get("text/plain", ""))
    is_picture = any(kind.startswith("image/") for kind in shown.data)
    return "text/plain" in shown.data and not (only_a_name or is_picture)


def _evaluate(shell: InteractiveShell, cell: str) -> Any:
    source = shell.transform_cell(cell)
    name = shell.compile.cache(source, shell.execution_count, raw_code=cell)
    statements = ast.parse(source, name)
    steps: list[tuple[Any, str]] = [(statements, "exec")]
    if statements.body and isinstance(last := statements.body[-1], ast.Expr):
        statements.body.pop()
        steps.append((ast.Expression(last.value), "eval"))
    value = None
    for tree, mode in steps:
        code = compile(tree, name, mode, flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(code, shell.user_global_ns, shell.user_ns)
        if code.co_flags & inspect.CO_COROUTINE:
            value = _wait_for(value)
    return value


def _wait_for(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """The kernel's loop is busy running this magic, so a cell that awaits gets a loop of its own."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)

    def run() -> None:
        loop.run_until_complete(asyncio.wait([task]))
        loop.close()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(0.1)
    except KeyboardInterrupt:
        loop.call_soon_threadsafe(task.cancel)
        raise
    return task.result()
