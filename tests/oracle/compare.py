"""Puts one program to both judges."""

import json
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .branches import WORDS
from .generate import generate
from .program import UNKNOWN_WORDS, Program
from .spin import Truth, explore
from .trace import options, write_trace

AGREED = "agreed"
MISSED = "missed"
# The limits that docs/checks.md states.
HARMLESS = "harmless missed phase"
LOWERED = "hang on a lowered flag"
FAULTS = {"hazard", "deadlock"}
RACE_KINDS = {"raw", "war", "waw", "ds-then-copy", "tensor-order", "ds-across-barrier",
              "proxy-fence"}


@dataclass(frozen=True)
class Comparison:
    seed: int
    trace: str
    truth: Truth
    verdict: str
    outcome: str

    @property
    def failed(self) -> bool:
        return self.outcome not in (AGREED, HARMLESS, LOWERED)


def compare(seed: int, verifier: Path, binary: Path, settings: list[str]) -> Comparison:
    """`settings` are CHIP:PATH=VALUE, and change that chip for the check alone."""
    program = generate(seed)
    trace, lines = write_trace(program)
    flags = options(program) + [f"--set={setting.partition(':')[2]}" for setting in settings
                                if setting.startswith(program.chip.name + ":")]
    if program.chip.name == "h100":
        # The machine follows the ISA, which asks for a wait before the exit.
        flags.append("--error=unwaited-store")
    trace += f"# inflight check FILE {' '.join(flags)}\n"
    check = subprocess.run([str(binary), "check", "-", "--format=json", *flags], input=trace,
                           text=True, capture_output=True)
    if check.returncode not in (0, 1, 3):
        raise RuntimeError(f"seed {seed}: status {check.returncode}: {check.stderr}\n{trace}")
    report = json.loads(check.stdout)
    races = {frozenset(lines.index(line) for line in finding["lines"][:2])
             for finding in report["findings"] if finding["kind"] in RACE_KINDS}
    kinds = {finding["kind"] for finding in report["findings"]}
    truth = worst_truth(verifier, program, paths_to_try(program, report["findings"]))
    return Comparison(seed, trace, truth, report["verdict"],
                      outcome(truth, report["verdict"], kinds, races))


def paths_to_try(program: Program, findings: list[dict[str, Any]]) -> set[tuple[int, ...]]:
    """A fault must show with the words of its witness, and a clean verdict hold for all words."""
    errors = [finding for finding in findings if finding["severity"] == "error"]
    if not errors:
        return {program.running(words) for words in WORDS}
    given = (errors[0]["witness"] or ["unknown=0"])[-1]
    words = []
    for value in given.partition("=")[2].split(","):
        word, _, count = value.partition("*")
        words += [int(word)] * int(count or 1)
    return {program.running((*words, *[0] * UNKNOWN_WORDS))}


def worst_truth(verifier: Path, program: Program, paths: set[tuple[int, ...]]) -> Truth:
    truths = {path: explore(verifier, program.only(path)) for path in sorted(paths)}
    path, worst = max(truths.items(), key=lambda item: item[1].verdict in FAULTS)
    return replace(worst, races={frozenset(path[place] for place in race) for race in worst.races},
                   states=sum(truth.states for truth in truths.values()))


def outcome(truth: Truth, verdict: str, kinds: set[str], races: set[frozenset[int]]) -> str:
    if (truth.broken_barrier or truth.missed_phase) and {verdict, truth.verdict} <= FAULTS:
        # It races under some schedules and hangs under others, so either verdict is right.
        return AGREED
    if verdict == truth.verdict:
        return AGREED if races <= truth.races else "false finding"
    if truth.deadlock and truth.lowered_flag and (verdict == "hazard" or not truth.races):
        return LOWERED
    if verdict == "clean":
        return MISSED
    if truth.missed_phase and kinds == {"missed-phase"}:
        return HARMLESS
    return "false alarm" if truth.verdict == "clean" else "other verdict"
