"""Small programs without branches: what the generator makes, and both judges read."""

from dataclasses import dataclass, field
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


Statement = Transfer | Wait | WordUse | BarrierUse


@dataclass(frozen=True)
class Operation:
    """How an instruction completes. With no counter, semaphore or barrier, it is synchronous."""

    spelling: str
    counter: str | None = None
    order: str | None = None  # operations of one order complete in the order of their issue
    # One wave's accesses keep their order in a space if they reach it by the same path.
    paths: dict[Space, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Chip:
    name: str
    operations: dict[str, Operation]
    groups_are: Literal["workgroup", "device"]
    config: Path | None = None  # for the check, in place of the built-in one


@dataclass
class Program:
    chip: Chip
    waves_per_group: int
    counter_max: int
    waves: list[list[Statement]]

    def group_of(self, wave: int) -> int:
        return wave // self.waves_per_group

    def statements(self) -> list[Statement]:
        return [statement for wave in self.waves for statement in wave]
