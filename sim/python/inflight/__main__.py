"""`python -m inflight SCRIPT`: runs a script, and checks the Triton kernels that it launches."""

import argparse
import os
import runpy
import sys

from inflight.capture import config_name
from inflight.errors import Error
from inflight.results import replay_all
from inflight.watch import watch

STATUS = {"clean": 0, "hazard": 1, "deadlock": 1, "incomplete": 3}


def run_script(path: str, arguments: list[str]) -> str | int | None:
    """Returns what it gave to sys.exit."""
    sys.argv = [path, *arguments]
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as ending:
        return ending.code
    return None


def main() -> str | int:
    parser = argparse.ArgumentParser("python -m inflight", description=__doc__)
    parser.add_argument("--chip", type=config_name, help="the config; by default the GPU's own")
    parser.add_argument("--run", action="store_true", help="time the kernels too")
    parser.add_argument("--save", metavar="FOLDER", help="write the files that repeat the checks")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    try:
        if not os.path.isfile(options.script):
            raise Error(f"{options.script} is not a file")
        with watch(options.chip) as launches:
            own_status = run_script(options.script, options.arguments)
        if not launches:
            raise Error(f"{options.script} launched no Triton kernel")
        result = replay_all("run" if options.run else "check", list(launches.values()))
        print(result)
        if options.save:
            result.save(options.save)
    except Error as error:
        print(f"inflight: {error}", file=sys.stderr)
        return 2
    return own_status or STATUS[result.verdict]


if __name__ == "__main__":
    sys.exit(main())
