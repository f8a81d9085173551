"""Programs for devices whose DMAs, local and remote, complete on semaphores."""

from dataclasses import replace

from .builder import Access, Builder, cells
from .program import CELL_BYTES, Space, Transfer, Word, WordUse

# The first of each range of a device's semaphores.
LOCAL, RECEIVED, SIGNALLED = 0, 4, 8
REMOTE_SPACES: tuple[Space, ...] = ("lds", "lds", "global")


class SemaphoreBuilder(Builder):
    def draw(self, wave: int) -> Transfer:
        count = self.draw_count()
        tile = self.draw_place("lds", wave, count)
        if self.chance(0.4):
            return Transfer("ds", *self.random.choice([(tile, None), (None, tile)]))
        local = Word("semaphore", wave, LOCAL + self.random.randrange(2))
        peer = self.random.choice(self.waves)
        if peer == wave:
            memory = self.draw_place("global", wave, count)
            return Transfer("dma", *self.random.choice([(tile, memory), (memory, tile)]), local)
        received = Word("semaphore", peer, RECEIVED + self.random.randrange(4))
        target = self.draw_place(self.random.choice(REMOTE_SPACES), peer, count)
        return Transfer("dma", target, tile, done=received, sent=local)

    def issue(self, wave: int, transfer: Transfer) -> None:
        self.emit(wave, transfer)
        access = Access(transfer, wave, cells(transfer.source), cells(transfer.target))
        if not transfer.done:
            self.accesses.append(access)
            self.known[wave].add(access)
        elif not transfer.sent:
            self.start(access, transfer.done)
        else:
            self.start(replace(access, writes=set()), transfer.sent)
            self.start(replace(access, reads=set()), transfer.done)

    def start(self, access: Access, semaphore: Word) -> None:
        self.accesses.append(replace(access, wave=semaphore.owner,
                                     transfer=replace(access.transfer, done=semaphore)))
        self.totals[semaphore] += access.transfer.size

    def settle(self, earlier: Access, wave: int, later: Transfer) -> None:
        if earlier.transfer.done and earlier not in self.known[earlier.wave]:
            self.drain(earlier.transfer.done)
        if earlier.wave != wave:
            shared = self.chance(0.4)
            semaphore = Word("semaphore", wave, SIGNALLED + (0 if shared else 1 + earlier.wave))
            self.emit(wave, WordUse("take", semaphore, self.signal(earlier.wave, semaphore)))
            del self.totals[semaphore]
            self.known[wave] |= self.known[earlier.wave]

    def finish(self) -> None:
        for semaphore in list(self.totals):
            self.drain(semaphore)

    def drain(self, semaphore: Word) -> None:
        """Takes all that has been started on it, in one wait or two."""
        owed = self.totals.pop(semaphore)
        first = self.random.randrange(0, owed, CELL_BYTES // 2)
        for amount in filter(None, (first, owed - first)):
            self.emit(semaphore.owner, WordUse("take", semaphore, amount))
        self.known[semaphore.owner].update(
            access for access in self.accesses if access.transfer.done == semaphore)
