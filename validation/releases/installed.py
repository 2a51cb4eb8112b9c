"""A fault's function, run in an environment that holds one release of its tool."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
HOME = Path.home() / ".cache" / "noe-ref-releases"


def python_with(requirements):
    """The interpreter of an environment that has them. It is made once, by uv."""
    home = HOME / re.sub(r"[^\w.]+", "-", requirements)
    python, uv = home / "bin" / "python", [sys.executable, "-m", "uv", "-q"]
    if not (home / "ready").exists():
        subprocess.run([*uv, "venv", "--clear", "-p", sys.executable, home], check=True)
        subprocess.run([*uv, "pip", "install", "-p", python, *requirements.split()], check=True)
        (home / "ready").touch()
    return python


class Installed:
    """Calls go to one process, which is started again after a crash or a hang."""

    def __init__(self, module, name, requirements):
        self.command = [python_with(requirements), "-m", "validation.releases.worker", module, name]
        self.process = None

    def __call__(self, text):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = self.process or subprocess.Popen(self.command, cwd=ROOT, text=True, **pipes)
        try:
            print(json.dumps(text), file=self.process.stdin, flush=True)
            kind, answer = json.loads(self.process.stdout.readline() or "null") or ("died", "")
        except BaseException:
            self.close()
            raise
        if kind == "died":
            self.close()
        if kind != "answer":
            raise (NotImplementedError if kind == "refused" else RuntimeError)(f"{kind}: {answer}")
        return answer

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None
