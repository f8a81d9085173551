"""Writes a program as the table that machine.pml runs."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from .program import (Barrier, BarrierUse, Commit, Fence, Place, Program, Space, Statement,
                      Transfer, Wait, WordUse)

SPACES: tuple[Space, ...] = ("global", "lds", "register")

Kind = IntEnum("Kind", "ACCESS DMA PAYING_COPY LATE_ARRIVAL WAIT ARRIVE AWAIT AWAIT_PARITY JOIN "
                       "SIGNAL SET POLL TAKE END FENCE EXIT", start=0)
PROXIES = (None, "generic", "async")


@dataclass(frozen=True)
class Row:
    kind: int
    wave: int = 0
    reads: int = 0  # a bit for each cell
    writes: int = 0
    copies: int = 0  # rows with the same number copy the same global cells to the same place
    counter: int = 0
    follows: int = 0  # the row that must complete first
    object: int = 0  # the word or barrier
    amount: int = 0
    members: int = 0  # of the barrier
    proxy: int = 0  # a place in PROXIES
    # For each of SPACES: the row's path to it, and the cells that the row touches in it.
    path: tuple[int, ...] = (0, 0, 0)
    cells: tuple[int, ...] = (0, 0, 0)

    def fields(self) -> tuple[int, ...]:
        *scalars, path, cells = vars(self).values()
        return (*scalars, *path, *cells)


class Numbers(dict[Hashable, int]):
    """Numbers things as they come. None is 0."""

    def __missing__(self, thing: Hashable) -> int:
        return 0 if thing is None else self.setdefault(thing, len(self) + 1)


class Table:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.rows: list[Row] = []  # the machine counts them from 1
        self.statement_of: dict[int, int] = {}  # from a row to its place in program.statements()
        self.cells, self.paths, self.copies, self.counters, self.words, self.barriers = (
            Numbers() for _ in range(6))
        self.latest: dict[str | None, int] = {}  # the wave's latest row of each order
        self.commits: Counter[str | None] = Counter()  # the wave's so far, by counter
        self.groups = program.group_of(len(program.waves))
        done = 0
        for wave, statements in enumerate(program.waves):
            self.add_wave(wave, statements, done)
            done += len(statements)

    def text(self) -> str:
        head = (len(self.rows), self.program.counter_max, self.groups,
                self.program.chip.groups_are == "device")
        return "\n".join(" ".join(str(int(field)) for field in fields)
                         for fields in (head, *map(Row.fields, self.rows)))

    def add_wave(self, wave: int, statements: list[Statement], first: int) -> None:
        self.latest, self.commits = {}, Counter()
        for number, statement in enumerate(statements, first):
            for row in self.rows_of(statement):
                self.rows.append(replace(row, wave=wave))
                self.statement_of[len(self.rows)] = number
        if self.program.chip.counts_groups:
            self.rows.append(Row(Kind.EXIT, wave))
        self.rows.append(Row(Kind.END, wave, object=self.program.group_of(wave),
                             members=self.program.waves_per_group))

    def rows_of(self, statement: Statement) -> Iterator[Row]:
        match statement:
            case Transfer():
                yield from self.transfer(statement)
            case Commit(counter):
                self.commits[counter] += 1
            case Fence():
                yield Row(Kind.FENCE)
            case Wait(counter, amount) if self.program.chip.counts_groups:
                # Each group has a counter of its own.
                yield from (Row(Kind.WAIT, counter=self.counters[counter, group])
                            for group in range(self.commits[counter] - amount))
            case Wait(counter, amount):
                yield Row(Kind.WAIT, counter=self.counters[counter], amount=amount)
            case WordUse(verb, word, amount):
                yield Row(Kind[verb.upper()], object=self.words[word], amount=amount)
            case BarrierUse("barrier", barrier):
                yield self.on(barrier, Row(Kind.ARRIVE))
                yield self.on(barrier, Row(Kind.AWAIT))
            case BarrierUse("await", barrier, parity) if barrier.kind == "polled":
                yield self.on(barrier, Row(Kind.AWAIT_PARITY, amount=parity))
            case BarrierUse(_, barrier, amount, str(after)):
                follows = self.latest.get(self.program.chip.operations[after].order, 0)
                yield self.on(barrier, Row(Kind.LATE_ARRIVAL, amount=amount, follows=follows))
            case BarrierUse(verb, barrier, amount):
                yield self.on(barrier, Row(Kind[verb.upper()], amount=amount))

    def transfer(self, transfer: Transfer) -> Iterator[Row]:
        source, target = transfer.source, transfer.target
        row = Row(Kind.ACCESS, reads=self.mask(source), writes=self.mask(target),
                  amount=transfer.size)
        if source and source.space in ("input", "global") and target and target.space == "lds":
            row = replace(row, copies=self.copies[source.space, source.first - target.first])
        if transfer.sent:
            # Neither side of a remote copy implies the other, so each is an operation of its own.
            yield replace(row, kind=Kind.DMA, writes=0, object=self.words[transfer.sent])
            row = replace(row, reads=0)
        if transfer.done:
            yield replace(row, kind=Kind.DMA, object=self.words[transfer.done])
        elif transfer.barrier:
            yield self.on(transfer.barrier,
                          replace(self.counted(transfer, row), kind=Kind.PAYING_COPY))
        else:
            yield self.counted(transfer, row)

    def counted(self, transfer: Transfer, row: Row) -> Row:
        operation = self.program.chip.operations[transfer.operation]
        places = {place.space: place for place in (transfer.source, transfer.target) if place}
        counter: Hashable = operation.counter
        if counter and self.program.chip.counts_groups:
            counter = counter, self.commits[operation.counter]
        row = replace(row, counter=self.counters[counter], proxy=PROXIES.index(operation.proxy),
                      path=tuple(self.paths[operation.paths.get(space)] for space in SPACES),
                      cells=tuple(self.mask(places.get(space)) for space in SPACES))
        if operation.order:
            row = replace(row, follows=self.latest.get(operation.order, 0))
            self.latest[operation.order] = len(self.rows) + 1
        return row

    def on(self, barrier: Barrier, row: Row) -> Row:
        declared = barrier.kind != "workgroup"
        number = self.groups - 1 + self.barriers[barrier] if declared else barrier.group
        return replace(row, object=number, members=barrier.members)

    def mask(self, place: Place | None) -> int:
        if not place or place.space == "input":
            return 0
        return sum(1 << self.cells[cell] for cell in place.cells())
