"""Puts one program to both judges."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .generate import generate
from .spin import Truth, explore
from .trace import options, write_trace

AGREED = "agreed"
MISSED = "missed"
# The limits that docs/checks.md states.
HARMLESS = "harmless missed phase"
LOWERED = "hang on a lowered flag"
FAULTS = {"hazard", "deadlock"}
RACE_KINDS = {"raw", "war", "waw", "ds-then-copy", "tensor-order", "ds-across-barrier"}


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
    trace += f"# inflight check FILE {' '.join(flags)}\n"
    check = subprocess.run([str(binary), "check", "-", "--format=json", *flags], input=trace,
                           text=True, capture_output=True)
    if check.returncode not in (0, 1, 3):
        raise RuntimeError(f"seed {seed}: status {check.returncode}: {check.stderr}\n{trace}")
    report = json.loads(check.stdout)
    races = {frozenset(lines.index(line) for line in finding["lines"][:2])
             for finding in report["findings"] if finding["kind"] in RACE_KINDS}
    kinds = {finding["kind"] for finding in report["findings"]}
    truth = explore(verifier, program)
    return Comparison(seed, trace, truth, report["verdict"],
                      outcome(truth, report["verdict"], kinds, races))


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
