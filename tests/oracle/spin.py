"""Asks Spin what a program can do."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .program import Program
from .table import Table

MACHINE = Path(__file__).with_name("machine.pml")


@dataclass(frozen=True)
class Truth:
    """What happens in at least one schedule."""

    races: set[frozenset[int]]  # pairs of places in program.statements()
    broken_barrier: bool  # misused, or the schedule decides in which phase an arrival counts
    missed_phase: bool  # the schedule decides which phase a waiter sees
    lowered_flag: bool
    leftover: bool
    deadlock: bool
    states: int

    @property
    def verdict(self) -> str:
        if self.deadlock:
            return "deadlock"
        return "hazard" if self.races or self.broken_barrier or self.leftover else "clean"


def compile_verifier(folder: Path) -> Path:
    # Partial-order reduction is off, because it does not know that the facts matter.
    for command in (["spin", "-a", str(MACHINE)],
                    ["gcc", "-O1", "-w", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-DNOCOMP",
                     "-DPRINTF", "-DMEMLIM=2048", "-o", "pan", "pan.c"]):
        subprocess.run(command, cwd=folder, check=True)
    return folder / "pan"


def explore(verifier: Path, program: Program) -> Truth:
    table = Table(program)
    output = subprocess.run([verifier, "-n", "-b", "-m1000", "-w15"], input=table.text(), text=True,
                            cwd=verifier.parent, stdout=subprocess.PIPE, check=True).stdout
    states = re.search(r"errors: 0\n\s*(\S+) states, stored", output)
    if not states or "Search not completed" in output:
        raise RuntimeError(f"Spin did not explore every schedule:\n{output}")
    facts = [(name, int(a), int(b)) for name, a, b in re.findall(r"fact (\w+) (\d+) (\d+)", output)]
    names = {name for name, _, _ in facts}
    answers = Counter((name, row) for name, row, _ in facts)
    varying = {name for (name, _), count in answers.items() if count > 1}
    return Truth(
        races={frozenset((table.statement_of[a], table.statement_of[b]))
               for name, a, b in facts if name == "race"},
        broken_barrier="misuse" in names or "phase" in varying, missed_phase="sees" in varying,
        lowered_flag="lowers" in names, leftover="leftover" in names, deadlock="deadlock" in names,
        states=int(float(states[1])))
