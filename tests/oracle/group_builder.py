"""Programs for waves whose counters count committed groups, and whose copies need fences."""

from collections import Counter
from random import Random

from .builder import Access, cells
from .counter_builder import CounterBuilder
from .program import Commit, Fence, Place, Program, Transfer, Wait


class GroupBuilder(CounterBuilder):
    def __init__(self, random: Random, program: Program) -> None:
        super().__init__(random, program)
        self.commits: Counter[tuple[int, str]] = Counter()
        self.group_of: dict[Access, int] = {}
        self.unfenced: set[Place] = set()

    def draw(self, wave: int) -> Transfer:
        count = self.draw_count()
        tile = self.draw_place("lds", 0, count)
        return self.random.choice([
            Transfer("async_load", tile, self.draw_place("input", 0, count)),
            Transfer("async_store", self.draw_place("global", 0, count), tile),
            Transfer("shared_store", tile, None),
            Transfer("shared_load", None, tile)])

    def issue(self, wave: int, transfer: Transfer) -> None:
        operation = self.operations[transfer.operation]
        access = Access(transfer, wave, cells(transfer.source), cells(transfer.target))
        self.accesses.append(access)
        if operation.proxy == "async" and access.reads & self.unfenced:
            self.emit(wave, Fence())
            self.unfenced -= access.reads
        self.emit(wave, transfer)
        if operation.proxy == "generic" and self.chance(0.3):
            self.emit(wave, Fence())
        elif operation.proxy == "generic":
            self.unfenced |= access.writes
        if not operation.counter:
            self.known[wave].add(access)
            return
        self.group_of[access] = self.commits[wave, operation.counter]
        for _ in range(self.random.choice((0, 1, 1, 1, 2))):
            self.commit(wave, operation.counter)

    def commit(self, wave: int, counter: str) -> None:
        self.emit(wave, Commit(counter))
        self.commits[wave, counter] += 1

    def settle(self, earlier: Access, wave: int, later: Transfer) -> None:
        self.cover(earlier)
        if earlier.wave != wave:
            self.meet_at_workgroup_barrier(earlier.wave, wave)

    def finish(self) -> None:
        super().finish()
        for access in reversed(self.accesses):
            if self.operations[access.transfer.operation].proxy == "async":
                self.cover(access)

    def cover(self, access: Access) -> None:
        counter = self.operations[access.transfer.operation].counter
        if not counter or access in self.known[access.wave]:
            return
        group = self.group_of[access]
        if group == self.commits[access.wave, counter]:
            self.commit(access.wave, counter)
        self.emit(access.wave, Wait(counter, self.commits[access.wave, counter] - 1 - group))
        self.known[access.wave].update(
            other for other, theirs in self.group_of.items() if theirs <= group
            and (other.wave, other.transfer.operation) == (access.wave, access.transfer.operation))
