"""Small programs without loops: what the generator makes, and both judges read."""

import operator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

CELL_BYTES = 256
CELLS = 3  # in each buffer that can be written

# `input` is global memory that nothing writes.
Space = Literal["input", "global", "lds", "register"]


@dataclass(frozen=True)
class Place:
    space: Space
    owner: int  # the device, workgroup or wave whose memory it is
    first: int
    count: int = 1

    def cells(self) -> set["Place"]:
        return {Place(self.space, self.owner, self.first + i) for i in range(self.count)}


@dataclass(frozen=True)
class Word:
    """A flag, or one device's semaphore."""

    kind: Literal["flag", "semaphore"]
    owner: int
    index: int


@dataclass(frozen=True)
class Barrier:
    """Waves hear of the phases of a `workgroup` or `named` one, and test a `polled` one."""

    kind: Literal["workgroup", "named", "polled"]
    group: int
    index: int
    members: int


@dataclass(frozen=True)
class Transfer:
    operation: str  # a key of Chip.operations
    target: Place | None
    source: Place | None
    done: Word | None = None
    sent: Word | None = None
    barrier: Barrier | None = None

    @property
    def size(self) -> int:
        return CELL_BYTES * max(place.count for place in (self.target, self.source) if place)


@dataclass(frozen=True)
class Wait:
    counter: str
    amount: int


@dataclass(frozen=True)
class WordUse:
    verb: Literal["signal", "set", "poll", "take"]
    word: Word
    amount: int


@dataclass(frozen=True)
class BarrierUse:
    verb: Literal["arrive", "await", "barrier", "join"]
    barrier: Barrier
    amount: int = 0  # the bytes that an arrival expects, or the parity that is awaited
    after: str | None = None  # the operation whose latest instance an arrival follows


@dataclass(frozen=True)
class Commit:
    counter: str


@dataclass(frozen=True)
class Fence:
    pass


Statement = Transfer | Wait | WordUse | BarrierUse | Commit | Fence

COMPARISONS = {"<": operator.lt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}
UNKNOWN_WORDS = 2


@dataclass(frozen=True)
class Test:
    """Of a word that every wave loads, and that the check is not given."""

    word: int
    comparison: str
    bound: int

    def holds(self, words: tuple[int, ...]) -> bool:
        return bool(COMPARISONS[self.comparison](words[self.word], self.bound))


@dataclass(frozen=True)
class Operation:
    """How an instruction completes. With no counter, semaphore or barrier, it is synchronous."""

    spelling: str
    counter: str | None = None
    order: str | None = None  # operations of one order complete in the order of their issue
    # One wave's accesses keep their order in a space if they reach it by the same path.
    paths: dict[Space, str] = field(default_factory=dict)
    # What a `generic` operation has written, an `async` one may read only after a fence.
    proxy: Literal["generic", "async"] | None = None


@dataclass(frozen=True)
class Chip:
    name: str
    operations: dict[str, Operation]
    groups_are: Literal["workgroup", "device"]
    config: Path | None = None  # for the check, in place of the built-in one
    counts_groups: bool = False


@dataclass
class Program:
    chip: Chip
    waves_per_group: int
    counter_max: int
    waves: list[list[Statement]]
    # By its place in statements(), the tests that must hold for a statement to run.
    guards: dict[int, tuple[Test, ...]] = field(default_factory=dict)

    def group_of(self, wave: int) -> int:
        return wave // self.waves_per_group

    def statements(self) -> list[Statement]:
        return [statement for wave in self.waves for statement in wave]

    def running(self, words: tuple[int, ...]) -> tuple[int, ...]:
        """The places of the statements that run, given the unknown words."""
        return tuple(place for place in range(len(self.statements()))
                     if all(test.holds(words) for test in self.guards.get(place, ())))

    def only(self, places: tuple[int, ...]) -> "Program":
        numbers = iter(range(len(self.statements())))
        return replace(self, guards={}, waves=[
            [statement for statement in wave if next(numbers) in places] for wave in self.waves])
