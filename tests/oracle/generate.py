"""Makes the program of a seed, and plants a slip in most."""

from dataclasses import replace
from random import Random

from .branches import add_branches
from .chips import GFX942, GFX1250, H100, TPU
from .counter_builder import CounterBuilder
from .group_builder import GroupBuilder
from .program import (CELL_BYTES, CELLS, BarrierUse, Commit, Program, Statement, Transfer, Wait,
                      WordUse)
from .semaphore_builder import SemaphoreBuilder

# Seeds take these in turn: the chip, the (groups, waves in each) to draw from, and the transfers.
FAMILIES = {
    "counters": (GFX1250, [(1, 1)], (6, 14)),
    "mixed counters": (GFX942, [(1, 1)], (8, 16)),
    "barriers": (GFX1250, [(1, 2), (1, 2), (1, 3)], (4, 8)),
    "flags": (GFX1250, [(2, 1), (3, 1), (2, 2)], (5, 9)),
    "semaphores": (TPU, [(1, 1), (2, 1), (2, 1), (3, 1)], (4, 6)),
    "groups and fences": (H100, [(1, 1), (1, 2)], (6, 10)),
    "branches, counters": (GFX1250, [(1, 1), (1, 1), (1, 2)], (5, 9)),
    "branches, groups": (H100, [(1, 1), (1, 2)], (6, 9)),
}
BUILDERS = {TPU.name: SemaphoreBuilder, H100.name: GroupBuilder}
# Many slips do no harm. With these odds, about half of the programs are wrong.
SLIPS = (0, 1, 1, 1, 2, 2)


def family_of(seed: int) -> str:
    return list(FAMILIES)[seed % len(FAMILIES)]


def generate(seed: int) -> Program:
    random = Random(seed)
    chip, launches, transfers = FAMILIES[family_of(seed)]
    groups, waves = random.choice(launches)
    # Counters as short as these fill up in a small program.
    counter_max = 63 if chip.counts_groups else random.choice((2, 3, 63))
    program = Program(chip, waves, counter_max, [[] for _ in range(groups * waves)])
    builder = BUILDERS.get(chip.name, CounterBuilder)
    builder(random, program).build(random.randint(*transfers))
    if family_of(seed).startswith("branches"):
        return add_branches(random, close_groups(program), altered)
    for _ in range(random.choice(SLIPS)):
        slip(random, program)
    return close_groups(program)


def close_groups(program: Program) -> Program:
    """No document says whether the end of a wave waits for a copy that is in no group."""
    for wave in program.waves if program.chip.counts_groups else ():
        wave.append(Commit("async"))
    return program


def slip(random: Random, program: Program) -> None:
    """Drops, moves, repeats or alters one statement."""
    sites = [(wave, i) for wave in program.waves for i in range(len(wave))]
    weights = [1 if isinstance(wave[i], Transfer) else 3 for wave, i in sites]
    wave, i = random.choices(sites, weights)[0]
    statement = wave.pop(i)
    match random.choice(("drop", "move", "move", "move", "repeat", "alter", "alter")):
        case "move":
            wave.insert(max(0, i + random.choice((-2, -1, 1, 1, 2, 3))), statement)
        case "repeat":
            wave[i:i] = [statement, statement]
        case "alter":
            wave.insert(i, altered(random, statement))


def altered(random: Random, statement: Statement) -> Statement:
    match statement:
        case Wait(_, amount):
            return replace(statement, amount=amount + 1)
        case WordUse(_, _, amount):
            step = CELL_BYTES // 2 if amount >= CELL_BYTES // 2 else 1
            return replace(statement, amount=max(1, amount + random.choice((-step, -step, step))))
        case BarrierUse("await", barrier, parity) if barrier.kind == "polled":
            return replace(statement, amount=1 - parity)
        case BarrierUse("arrive", _, amount, after) if amount or after:
            return replace(statement, amount=amount and amount * random.choice((1, 3)) // 2,
                           after=None)
        case BarrierUse("barrier"):
            return replace(statement, verb="arrive")
        case Transfer(_, target) if target:
            first = (target.first + 1) % (CELLS - target.count + 1)
            return replace(statement, target=replace(target, first=first))
    return statement
