"""The part of scripts/accuracy that compares whole launches with their measured times."""

import argparse
import itertools
import json
import re
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Launch:
    group: str
    series: str
    measured: float  # microseconds, as all times here
    text: bytes
    flags: list[str]
    is_a_choice: bool  # its series holds several configs of one problem
    report: dict[str, Any] = field(default_factory=dict)
    exact: float = 0

    @property
    def predicted(self) -> float:
        return 1e6 * float(self.report["kernel_seconds"])

    def demands(self) -> tuple[float, float]:
        """What a roofline goes by: the matrix pipes' work, and the bytes from memory."""
        memory = next(use for use in self.report["utilisation"] if use["kind"] == "memory")
        return self.report["matrix_load"] * self.report["cycles"], memory["bytes"]


def read_file(place: Path, name: str) -> bytes:
    if place.is_dir():
        return (place / name).read_bytes()
    with tarfile.open(place) as archive:
        member = archive.extractfile(name)
        return member.read() if member else b""


def read_launches(place: Path, options: argparse.Namespace) -> Iterator[Launch]:
    """`place` is a folder or an archive with a timings.json."""
    rows = json.loads(read_file(place, "timings.json"))
    choices = {row["series"] for row in rows if row.get("naive")}
    for row in rows:
        if not re.search(options.only, row["series"]):
            continue
        if "commit" not in row:
            text = read_file(place, row["file"])
        elif options.repository:
            text = subprocess.check_output(["git", "--git-dir", options.repository, "show",
                                            f"{row['commit']}:{row['file']}"])
        else:
            sys.exit(f"accuracy: {row['file']} is in another repository; give --repository")
        yield Launch(f"{row['config']} ({place.name})", row["series"], row["microseconds"], text,
                     ["--config", row["config"], *row["flags"]], row["series"] in choices)


def predict(launch: Launch, options: argparse.Namespace) -> None:
    def run(*more: str) -> Any:
        settings = [word for setting in options.set for word in ("--set", setting)]
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(launch.text)
            done = subprocess.run([options.bin, "run", file.name, *launch.flags, *settings, *more,
                                   "--format", "json"], capture_output=True, text=True)
        if '"kernel_seconds"' not in done.stdout:
            sys.exit(f"accuracy: a launch of {launch.series} has no time\n{done.stderr}")
        return json.loads(done.stdout)

    launch.report = run()
    launch.exact = launch.predicted
    if options.exact and launch.report["estimated"]:
        launch.exact = 1e6 * run("--exact")["kernel_seconds"]


def grouped(launches: Sequence[Launch], key: Callable[[Launch], str]) -> dict[str, list[Launch]]:
    groups = defaultdict(list)
    for launch in launches:
        groups[key(launch)].append(launch)
    return groups


def roofline_error(launches: Sequence[Launch]) -> float:
    """The least mean error of `fixed + max(a * work, b * bytes)`, with all three fitted."""
    rows = [(*launch.demands(), launch.measured) for launch in launches]

    def error(fit: tuple[float, ...]) -> float:
        fixed, a, b = fit
        return 100 * statistics.fmean(abs((fixed + max(a * work, b * moved)) / time - 1)
                                      for work, moved, time in rows)

    best: tuple[float, ...] = (
        min(time for _, _, time in rows) / 2,
        min((time / work for work, _, time in rows if work), default=0),
        min(time / moved for _, moved, time in rows if moved))
    for step in 2, 1.4, 1.15, 1.05, 1.02, 1.005:
        best = min(itertools.product(*([x * step**n for n in range(-4, 5)] for x in best)),
                   key=error)
    return error(best)


def regret(launches: Sequence[Launch], guess: Callable[[Launch], float],
           truth: Callable[[Launch], float]) -> list[float]:
    """For each problem, what the config that `guess` picks costs over the best."""
    problems = grouped([one for one in launches if one.is_a_choice], lambda one: one.series)
    return [truth(min(row, key=guess)) / min(map(truth, row)) for row in problems.values()]


def print_table(groups: dict[str, list[Launch]]) -> None:
    print("| Chip | Points | Mean error | Worst | Regret | Fitted roofline |\n" + "|---" * 6 + "|")
    for name, launches in sorted(groups.items()):
        errors = [100 * abs(launch.predicted / launch.measured - 1) for launch in launches]
        costs = regret(launches, lambda one: one.predicted, lambda one: one.measured)
        lost = f"{100 * (statistics.geometric_mean(costs) - 1):.1f}%" if costs else ""
        print(f"| {name} | {len(launches)} | {statistics.mean(errors):.1f}% | {max(errors):.0f}% "
              f"| {lost} | {roofline_error(launches):.1f}% |")


def print_estimates(launches: Sequence[Launch]) -> None:
    gaps = [100 * abs(one.predicted / one.exact - 1) for one in launches if one.report["estimated"]]
    costs = regret(launches, lambda one: one.predicted, lambda one: one.exact)
    print(f"\n{len(gaps)} of {len(launches)} launches were estimated. They differ from --exact by "
          f"{statistics.mean(gaps or [0]):.2f}% on average and {max(gaps, default=0):.2f}% at "
          f"worst, and a pick by {100 * (max(costs, default=1) - 1):.2f}% at worst.")


def plot(groups: dict[str, list[Launch]], path: Path) -> None:
    script = (
        "set terminal svg size 640,600 background 'white'; set logscale xy; set size square\n"
        "set xlabel 'measured microseconds'; set ylabel 'predicted microseconds'\n"
        "set xrange [2:100000]; set yrange [2:100000]; set samples 2; set key top left\n"
        "plot x lc 'gray' title 'equal'"
    )
    script += "".join(f", '-' pt 7 ps 0.4 title '{name}'" for name in groups) + "\n"
    for launches in groups.values():
        script += "".join(f"{one.measured} {one.predicted}\n" for one in launches) + "e\n"
    path.write_text(subprocess.check_output(["gnuplot"], input=script, text=True))


def compare(places: Sequence[Path], options: argparse.Namespace) -> None:
    launches = [launch for place in places for launch in read_launches(place, options)]
    if not launches:
        sys.exit("accuracy: no series matches --only")
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda launch: predict(launch, options), launches))
    for name, series in grouped(launches, lambda one: one.series).items():
        errors = " ".join(f"{100 * (one.predicted / one.measured - 1):+.0f}" for one in series)
        print(f"{name}: error % {errors}")
    print()
    print_table(grouped(launches, lambda one: one.group))
    if options.exact:
        print_estimates(launches)
    if options.plot:
        plot(grouped(launches, lambda one: one.group.split()[0]), options.plot)
