"""What the program says of some launches."""

import html
import json
import os
import re
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from inflight import program
from inflight.errors import DoesNotFit, Error
from inflight.launch import OPTIONS_FILE, Launch

VERDICTS = ["clean", "incomplete", "hazard", "deadlock"]


class Record(dict[str, Any]):
    """An object of the JSON report, whose fields are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no field '{name}'; there are {', '.join(self)}") from None


def as_frame(page: str) -> str:
    """A page has its own styles and scripts, so a notebook gets it in a frame."""
    return (f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
            'style="width: 100%; height: 900px; border: 0"></iframe>')


def _call_on(launch: Launch, verb: str, flag: str) -> tuple[str, str]:
    """Returns what is printed, and the file that `flag` writes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        launch.write(folder)
        printed = program.call([verb, launch.file, f"@{OPTIONS_FILE}", flag, "output"], folder)
        return printed, (folder / "output").read_text(encoding="utf-8")


class Report(Record):
    """One launch. Its fields are those of the JSON report."""

    def __init__(self, verb: str, launch: Launch) -> None:
        self._verb = verb
        self._launch = launch
        self._text, fields = _call_on(launch, verb, "--json")
        super().__init__(json.loads(fields, object_hook=Record))
        for note in launch.notes:
            self["notes"].append(Record(line=None, origin=None, message=note))
            self._text += f"note: {note}\n"

    def __str__(self) -> str:
        return self._text

    __repr__ = __str__

    def page(self) -> str:
        """The HTML of `inflight run --html`."""
        return _call_on(self._launch, "run", "--html")[1]

    def _repr_html_(self) -> str:
        return as_frame(self.page())

    def save(self, folder: Path) -> str:
        self._launch.write(folder)
        return f"inflight {self._verb} {folder.name}/{self.file} @{folder.name}/{OPTIONS_FILE}"


class Result:
    """The reports on all the launches of one call."""

    def __init__(self, reports: Sequence[Report]) -> None:
        self.reports = list(reports)

    @property
    def verdict(self) -> str:
        """The gravest."""
        return VERDICTS[max(VERDICTS.index(report.verdict) for report in self.reports)]

    def __str__(self) -> str:
        return "\n".join(map(str, self.reports))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return "".join(report._repr_html_() for report in self.reports)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes each launch's files and options into a new folder, with a commands.sh."""
        root = Path(folder)
        try:
            root.mkdir(parents=True, exist_ok=True)
            if any(root.iterdir()):
                raise Error(f"{root} is not empty, and nothing in it is overwritten")
            commands = [report.save(root / re.sub(r"\W", "_", f"{number}_{report.kernel}")[:80])
                        for number, report in enumerate(self.reports)]
            (root / "commands.sh").write_text("\n".join(commands) + "\n", encoding="utf-8")
        except OSError as error:
            raise Error(str(error)) from error


def replay_each(verb: str, launches: Sequence[Launch]) -> list[Report | DoesNotFit]:
    def attempt(launch: Launch) -> Report | DoesNotFit:
        try:
            return Report(verb, launch)
        except DoesNotFit as error:
            if not launch.is_candidate:
                raise
            return error

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(attempt, launches))


def replay_all(verb: str, launches: Sequence[Launch]) -> Result:
    outcomes = replay_each(verb, launches)
    fitting = {launch.kernel for launch, outcome in zip(launches, outcomes)
               if isinstance(outcome, Report)}
    for launch, outcome in zip(launches, outcomes):
        if isinstance(outcome, DoesNotFit) and launch.kernel not in fitting:
            raise outcome
    return Result([outcome for outcome in outcomes if isinstance(outcome, Report)])
