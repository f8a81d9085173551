"""Runs the `inflight` program, which does all the work."""

import functools
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from inflight.errors import DoesNotFit, Error

BAD_INPUT = 2


def executable() -> Path:
    """The program in this package or, in a checkout, the one in build/."""
    package = Path(__file__).resolve().parent
    for path in package / "bin/inflight", package / "../../../build/inflight":
        if path.is_file():
            return path.resolve()
    raise Error(f"{package} has no program: install the package with pip, or run scripts/build")


def call(words: Sequence[str], folder: Path | None = None) -> str:
    """Returns what the program prints, whatever the verdict."""
    done = subprocess.run([executable(), *words], cwd=folder, capture_output=True,
                          encoding="utf-8", errors="replace")
    if done.returncode == BAD_INPUT or done.returncode < 0:
        cause = done.stderr.strip() or f"inflight died of signal {-done.returncode}"
        raise (DoesNotFit if "does not fit" in cause else Error)(cause)
    return done.stdout


@functools.cache
def settings(chip: str) -> dict[str, str]:
    """The values of a chip's config, by key."""
    described = json.loads(call(["config", chip, "--format", "json"]))
    return {key: setting["value"] for key, setting in described["settings"].items()}


def main() -> None:
    """The `inflight` command."""
    os.execv(executable(), ["inflight", *sys.argv[1:]])
