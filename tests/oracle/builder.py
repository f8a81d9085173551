"""Builds programs that are mostly right, as a careless compiler would.

It draws accesses at random, and before each adds the waits and handovers that it seems to need.
Its opinion labels nothing: only Spin says whether the result is right.
"""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from random import Random

from .program import CELLS, Place, Program, Space, Statement, Transfer, Word, WordUse


@dataclass(eq=False)
class Access:
    """A transfer, or one side of one, that completes as a whole."""

    transfer: Transfer
    wave: int  # the one that can wait for it
    reads: set[Place]
    writes: set[Place]

    def conflicts_with(self, other: "Access") -> bool:
        return bool(self.writes & (other.reads | other.writes) or self.reads & other.writes)


def cells(place: Place | None) -> set[Place]:
    return place.cells() if place else set()


class Builder(ABC):
    def __init__(self, random: Random, program: Program) -> None:
        self.random = random
        self.program = program
        self.waves = range(len(program.waves))
        self.accesses: list[Access] = []
        self.known: list[set[object]] = [set() for _ in self.waves]  # what each takes to be over
        self.totals: Counter[Word] = Counter()

    @abstractmethod
    def draw(self, wave: int) -> Transfer:
        """A random transfer."""

    @abstractmethod
    def issue(self, wave: int, transfer: Transfer) -> None:
        """Adds the transfer, and notes its accesses."""

    @abstractmethod
    def settle(self, earlier: Access, wave: int, later: Transfer) -> None:
        """Puts the access before the transfer that the wave is about to issue."""

    @abstractmethod
    def finish(self) -> None:
        """Ties the loose ends."""

    def build(self, transfers: int) -> Program:
        for _ in range(transfers):
            wave = self.random.choice(self.waves)
            transfer = self.draw(wave)
            later = Access(transfer, wave, cells(transfer.source), cells(transfer.target))
            for earlier in self.accesses:
                if earlier not in self.known[wave] and earlier.conflicts_with(later):
                    self.settle(earlier, wave, transfer)
            self.issue(wave, transfer)
        self.finish()
        return self.program

    def emit(self, wave: int, statement: Statement) -> None:
        self.program.waves[wave].append(statement)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def draw_count(self) -> int:
        return 2 if self.chance(0.2) else 1

    def draw_place(self, space: Space, owner: int, count: int = 1) -> Place:
        return Place(space, owner, self.random.randrange(CELLS - count + 1), count)

    def signal(self, wave: int, word: Word) -> int:
        amount = self.random.choice((1, 1, 2))
        self.emit(wave, WordUse("signal", word, amount))
        self.totals[word] += amount
        return amount
