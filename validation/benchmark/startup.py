"""Starting up, each in a new Python process. The floor is importing Autograd."""

import os
import subprocess
import sys

from validation.benchmark import Job


def python(*arguments):
    cached = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}  # as for an installed package
    command = [sys.executable, *arguments]
    return lambda: subprocess.run(command, check=True, capture_output=True, env=cached)


def jobs():
    autograd = python("-c", "import autograd")
    yield Job("`import noe_ref`", python("-c", "import noe_ref"), floor=autograd, floor_goal=1.3)
    yield Job("`noe-ref --help`", python("-m", "noe_ref", "--help"), floor=autograd, seconds=0.3)
