"""A real ipykernel, driven as JupyterLab drives it."""

import os
import time
from dataclasses import dataclass, field

from jupyter_client.manager import KernelManager

# Code for a cell. Idle workers that an earlier test left in the kernel are children too.
COUNT_SERVERS = "sum('serve' in child.cmdline() for child in __import__('psutil').Process().children())"


@dataclass
class Outputs:
    stdout: str = ""
    stderr: str = ""
    shown: list[dict] = field(default_factory=list)
    error: dict | None = None
    progress: list[dict] = field(default_factory=list)
    """Each state of the progress line. It is kept apart, since a busy machine shows it in any cell."""

    @property
    def text(self):
        return "\n".join(data.get("text/plain", "") for data in self.shown)

    @property
    def html(self):
        return "\n".join(data.get("text/html", "") for data in self.shown)


class Kernel:
    def __init__(self, folder, without=()):
        environment = {name: value for name, value in os.environ.items() if name not in without}
        environment.update(IPYTHONDIR=str(folder / "ipython"), KIT_HOME=str(folder / "home"))
        self.manager = KernelManager()
        self.manager.start_kernel(cwd=str(folder), env=environment)
        self.client = self.manager.blocking_client()
        self.client.start_channels()
        self.client.wait_for_ready(60)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def start(self, code):
        return self.client.execute(code, stop_on_error=False)

    def finish(self, request, *, on_stdout=None, on_progress=None):
        outputs, lines = Outputs(), set()
        while True:
            message = self.client.get_iopub_msg(timeout=60)
            if message["parent_header"].get("msg_id") != request:
                continue
            kind, content = message["msg_type"], message["content"]
            if kind == "stream":
                setattr(outputs, content["name"], getattr(outputs, content["name"]) + content["text"])
                if on_stdout and content["name"] == "stdout":
                    on_stdout(content["text"])
            elif content.get("data") == {} or content.get("transient", {}).get("display_id") in lines:
                lines.add(content["transient"]["display_id"])
                outputs.progress.append(content["data"])
                if on_progress and content["data"]:
                    on_progress(content["data"]["text/plain"])
            elif kind in ("execute_result", "display_data", "update_display_data"):
                outputs.shown.append(content["data"])
            elif kind == "error":
                outputs.error = content
            elif kind == "status" and content["execution_state"] == "idle":
                return outputs

    def run(self, code):
        outputs = self.finish(self.start(code))
        assert outputs.error is None, "\n".join(outputs.error["traceback"])
        return outputs

    def fail(self, code):
        """Run a cell that must fail, and return what it shows."""
        outputs = self.finish(self.start(code))
        assert outputs.error is not None, outputs
        return "\n".join(outputs.error["traceback"])


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
