"""`sweep`: a study of the command line, made from a function and lists of its arguments."""

import itertools
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from inflight import program
from inflight.capture import capture
from inflight.errors import Error
from inflight.launch import OPTIONS_FILE, Launch
from inflight.results import Record, as_frame

SECONDS_BETWEEN_UPDATES = 0.5


class Sweep(Record):
    """The fields of the sweep's JSON report."""

    def __init__(self, fields: Record, text: str, page: str) -> None:
        super().__init__(fields)
        self._text = text
        self._page = page

    @property
    def table(self) -> list[dict[str, Any]]:
        """A row for each point, as `pandas.DataFrame` takes them."""
        return [dict(point) for point in self["points"]]

    def page(self) -> str:
        return self._page

    def __str__(self) -> str:
        return self._text

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return as_frame(self._page)


def _labels(name: str, values: Sequence[Any]) -> list[str]:
    """Each is part of a path, and an item of a list on the command line."""
    labels = [re.sub(r"[^\w.+-]+|\.\.+|^\.", "_", str(value)).strip("_") or "_" for value in values]
    if len(set(labels)) < len(labels):
        raise Error(f"the values of {name} must differ as text, and are {', '.join(labels)}")
    return labels


def _only(launches: Sequence[Launch], kernel: str | None) -> Launch:
    chosen = [launch for launch in launches if kernel in (None, launch.kernel)]
    if len(chosen) != 1:
        names = ", ".join(launch.kernel for launch in launches)
        raise Error(f"a sweep times one launch, which kernel= can name; the function makes {names}")
    return chosen[0]


def _replay(folder: Path, total: int, show: Callable[[str], None]) -> Sweep:
    command = ["sweep", "study.yaml", "--results", "results"]
    with ThreadPoolExecutor(1) as pool:
        text = pool.submit(program.call, [*command, "--html", "page.html"], folder)
        while wait([text], SECONDS_BETWEEN_UPDATES).not_done:
            show(f"replayed {min(len(list(folder.glob('results/*.json'))), total)} of {total}")
    # The second time, every result is saved already.
    fields = json.loads(program.call([*command, "--format", "json"], folder), object_hook=Record)
    return Sweep(fields, text.result(), (folder / "page.html").read_text(encoding="utf-8"))


def sweep(function: Callable[..., Any], /, *args: Any, chip: str | os.PathLike[str],
          kernel: str | None = None, options: Sequence[str] = (), progress: bool = True,
          **kwargs: Any) -> Sweep:
    """Checks and times `function` for each combination of the keywords that are lists or ranges."""
    axes = {name: values for name, values in kwargs.items() if isinstance(values, (list, range))}
    if not any(len(values) > 1 for values in axes.values()) or not all(axes.values()):
        raise Error("a sweep needs keywords with lists of values, such as num_stages=[2, 3, 4]")
    labels = {name: _labels(name, values) for name, values in axes.items()}
    varied = [name for name in axes if len(axes[name]) > 1]
    points = list(itertools.product(*(zip(axes[name], labels[name]) for name in axes)))

    def show(status: str, end: str = "") -> None:
        if progress:
            print(f"\rinflight: {status:<30}", end=end, file=sys.stderr, flush=True)

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for number, point in enumerate(points):
            show(f"compiled {number} of {len(points)}")
            given = dict(zip(axes, point))
            values = {name: value for name, (value, _) in given.items()}
            launch = _only(capture(function, args, kwargs | values, chip, options), kernel)
            launch.write(folder.joinpath("points", *(given[name][1] for name in varied)), "kernel")
        place = "points/" + "/".join(f"{{{name}}}" for name in varied)
        lists = [word for name in varied for word in ("-D", f"{name}={','.join(labels[name])}")]
        study = {"version": 1, "files": [f"{place}/kernel{Path(launch.file).suffix}"],
                 "options": [*lists, f"@{place}/{OPTIONS_FILE}"]}
        (folder / "study.yaml").write_text(json.dumps(study), encoding="utf-8")
        answer = _replay(folder, len(points), show)
    show(f"swept {len(points)} points", "\n")
    return answer
