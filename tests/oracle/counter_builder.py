"""Programs for waves that wait on counters, and meet at barriers and flags."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from random import Random

from .builder import Access, Builder, cells
from .program import Barrier, BarrierUse, Place, Program, Transfer, Wait, Word, WordUse

SHARED_FLAG = 15


class CounterBuilder(Builder):
    def __init__(self, random: Random, program: Program) -> None:
        super().__init__(random, program)
        self.operations = program.chip.operations
        self.barriers: list[Barrier] = []
        self.phases: Counter[Barrier] = Counter()
        self.paid_to: dict[Access, tuple[Barrier, int]] = {}
        # The awaits of split barriers that are still to come, with what each will teach.
        self.unheard: dict[tuple[int, Barrier], set[object]] = {}
        # A program keeps to a few operations, so that its counters run deep.
        self.favourites = random.sample(sorted(self.operations), random.randint(1, 4))
        self.favourites += ["ds", "async_load"]

    def draw(self, wave: int) -> Transfer:
        operation = self.random.choice(self.favourites)
        count = self.draw_count()
        tile = self.draw_place("lds", self.program.group_of(wave), count)
        memory = self.draw_place("global", 0, count)
        source = memory if self.chance(0.6) else self.draw_place("input", 0, count)
        register = self.draw_place("register", wave)
        targets_and_sources: dict[str, list[tuple[Place | None, Place | None]]] = {
            "alu": [(None, register), (register, None)],
            "load": [(register, memory)],
            "scalar_load": [(register, memory)],
            "flat": [(register, memory)],
            "store": [(memory, None)],
            "ds": [(register, tile), (None, tile), (tile, None)],
            "async_load": [(tile, source)],
            "async_store": [(memory, tile)],
            "tensor": [(tile, source), (memory, tile)],
            "bulk": [(tile, source)],
        }
        return Transfer(operation, *self.random.choice(targets_and_sources[operation]))

    def issue(self, wave: int, transfer: Transfer) -> None:
        access = Access(transfer, wave, cells(transfer.source), cells(transfer.target))
        self.accesses.append(access)
        if transfer.operation == "alu":
            self.known[wave].add(access)
        if transfer.operation == "bulk":
            barrier = self.free_polled_barrier(wave)
            self.paid_to[access] = barrier, self.phases[barrier]
            self.emit(wave, BarrierUse("arrive", barrier, transfer.size))
            self.phases[barrier] += 1
            transfer = replace(transfer, barrier=barrier)
        self.emit(wave, transfer)

    def settle(self, earlier: Access, wave: int, later: Transfer) -> None:
        operation = self.operations[earlier.transfer.operation]
        near = self.program.group_of(earlier.wave) == self.program.group_of(wave)
        if near and earlier in self.paid_to:
            self.await_phase(wave, *self.paid_to[earlier], {earlier})
        elif earlier.wave == wave:
            if not self.seems_in_order(earlier, later):
                self.cover(earlier)
        elif near and operation.order and self.chance(0.2):
            self.meet_at_polled_barrier(earlier.wave, wave, earlier)
        else:
            self.cover(earlier)
            self.hand_over(earlier.wave, wave, near)

    def finish(self) -> None:
        for wave, barrier in list(self.unheard):
            self.hear(wave, barrier)

    def seems_in_order(self, earlier: Access, later: Transfer) -> bool:
        first, second = (self.operations[one.operation].paths for one in (earlier.transfer, later))
        common = (earlier.reads | earlier.writes) & (cells(later.source) | cells(later.target))
        return all(cell.space in first and first[cell.space] == second.get(cell.space)
                   for cell in common)

    def cover(self, access: Access) -> None:
        """Adds the loosest wait for it, unless a full counter has done as much."""
        if access in self.known[access.wave]:
            return
        operation = self.operations[access.transfer.operation]
        if not operation.counter:
            self.await_phase(access.wave, *self.paid_to[access], {access})
            return
        alike = [other for other in self.accesses if other.wave == access.wave
                 and (theirs := self.operations[other.transfer.operation]).order == operation.order
                 and theirs.counter == operation.counter]
        covered = alike.index(access) + 1 if operation.order else len(alike)
        if len(alike) - covered < self.program.counter_max:
            self.emit(access.wave, Wait(operation.counter, len(alike) - covered))
        self.known[access.wave].update(alike[:covered])

    def hand_over(self, sender: int, receiver: int, near: bool) -> None:
        ways: list[Callable[[int, int], None]] = [
            self.meet_at_workgroup_barrier, self.meet_at_workgroup_barrier,
            self.meet_at_named_barrier, self.meet_at_polled_barrier] if near else []
        self.random.choice([*ways, self.meet_at_flag])(sender, receiver)

    def meet_at_flag(self, sender: int, receiver: int) -> None:
        flag = Word("flag", 0, SHARED_FLAG if self.chance(0.3) else sender)
        if flag.index == sender and self.chance(0.3):
            self.totals[flag] += 1
            self.emit(sender, WordUse("set", flag, self.totals[flag]))
        else:
            self.signal(sender, flag)
        self.emit(receiver, WordUse("poll", flag, self.totals[flag]))
        self.known[receiver] |= self.known[sender]

    def meet_at_workgroup_barrier(self, sender: int, receiver: int) -> None:
        group = self.program.group_of(sender)
        members = [wave for wave in self.waves if self.program.group_of(wave) == group]
        self.meet(Barrier("workgroup", group, 0, len(members)), members, receiver)

    def meet_at_named_barrier(self, sender: int, receiver: int) -> None:
        pair = 1 << sender | 1 << receiver
        barrier = Barrier("named", self.program.group_of(sender), pair, 2)
        if not self.phases[barrier]:
            self.emit(sender, BarrierUse("join", barrier))
            self.emit(receiver, BarrierUse("join", barrier))
        self.meet(barrier, [sender, receiver], receiver)

    def meet(self, barrier: Barrier, members: list[int], receiver: int) -> None:
        """All arrive. The receiver awaits the phase at once, and the others may do so later."""
        for wave in members:
            self.hear(wave, barrier)
        news = set().union(*(self.known[wave] for wave in members))
        self.phases[barrier] += 1
        for wave in members:
            if barrier.kind == "workgroup" and self.chance(0.5):
                self.emit(wave, BarrierUse("barrier", barrier))
                self.known[wave] |= news
            else:
                self.emit(wave, BarrierUse("arrive", barrier))
                self.unheard[wave, barrier] = news
        self.hear(receiver, barrier)

    def hear(self, wave: int, barrier: Barrier) -> None:
        if (wave, barrier) in self.unheard:
            self.emit(wave, BarrierUse("await", barrier))
            self.known[wave] |= self.unheard.pop((wave, barrier))

    def meet_at_polled_barrier(self, sender: int, receiver: int,
                               after: Access | None = None) -> None:
        barrier = self.free_polled_barrier(sender)
        self.emit(sender, BarrierUse("arrive", barrier,
                                     after=after.transfer.operation if after else None))
        self.await_phase(receiver, barrier, self.phases[barrier], self.known[sender] | {after})
        self.phases[barrier] += 1

    def await_phase(self, wave: int, barrier: Barrier, phase: int, news: set[object]) -> None:
        self.emit(wave, BarrierUse("await", barrier, phase % 2))
        self.known[wave] |= news | {(barrier, phase)}

    def free_polled_barrier(self, wave: int) -> Barrier:
        """One whose last phase the wave knows to have been seen, or now and then any."""
        group = self.program.group_of(wave)
        for barrier in self.barriers:
            seen = (barrier, self.phases[barrier] - 1) in self.known[wave]
            if barrier.group == group and (seen or self.chance(0.1)):
                return barrier
        self.barriers.append(Barrier("polled", group, len(self.barriers), 1))
        return self.barriers[-1]
