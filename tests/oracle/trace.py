"""Writes a program in the trace language."""

from .program import (CELL_BYTES, CELLS, UNKNOWN_WORDS, Barrier, BarrierUse, Commit, Fence, Place,
                      Program, Statement, Transfer, Wait, Word, WordUse)

BUFFERS = {"input": "source", "global": "memory", "lds": "tile"}


def write_trace(program: Program) -> tuple[str, list[int]]:
    """The text, and the line of each of program.statements()."""
    text = declarations(program)
    lines: list[int] = []
    if program.guards:
        text.append(f"buffer unknown global {UNKNOWN_WORDS} x 4")
        text += [f"load unknown[{word}] as x{word}" for word in range(UNKNOWN_WORDS)]
        text += [] if program.chip.counts_groups else ["wait load, 0"]
    for wave, statements in enumerate(program.waves):
        group, rank = divmod(wave, program.waves_per_group)
        text.append(f"if {program.chip.groups_are} == {group} and wave == {rank}:")
        for statement in statements:
            indent = "  "
            for test in program.guards.get(len(lines), ()):
                text.append(f"{indent}if x{test.word} {test.comparison} {test.bound}:")
                indent += "  "
            text.append(indent + spell(statement, program, group))
            lines.append(len(text))
            if isinstance(statement, Commit | Wait) and statement.counter == "bulk":
                # One instruction also counts the reads of the source.
                text.append(text[-1].replace("bulk", "bulk_read"))
        text.append("  end")
    return "\n".join(text) + "\n", lines


def options(program: Program) -> list[str]:
    """What the check must be told besides the trace."""
    counters = {operation.counter for operation in program.chip.operations.values()}
    return [f"--config={program.chip.config or program.chip.name}",
            *(f"--set=counters.{counter}.max={program.counter_max}"
              for counter in sorted(filter(None, counters)))]


def declarations(program: Program) -> list[str]:
    on_devices = program.chip.groups_are == "device"
    barriers = {barrier_name(s.barrier): s.barrier for s in program.statements()
                if isinstance(s, Transfer | BarrierUse) and s.barrier}
    return [
        f"chip {program.chip.name}",
        f"{'devices' if on_devices else 'grid'} {program.group_of(len(program.waves))}",
        f"waves {program.waves_per_group}",
        f"buffer source global {CELLS} x {CELL_BYTES}",
        f"buffer memory global {CELLS} x {CELL_BYTES}",
        f"buffer tile lds {CELLS} x {CELL_BYTES}",
        "semaphore semaphores[16]" if on_devices else "flag flags[16]",
        *(f"barrier {name} members {barrier.members}" + " polled" * (barrier.kind == "polled")
          for name, barrier in barriers.items() if name),
    ]


def spell(statement: Statement, program: Program, group: int) -> str:
    device = group if program.chip.groups_are == "device" else None
    match statement:
        case Transfer():
            return transfer(statement, program, device)
        case Wait(counter, amount):
            return f"wait {counter}, {amount}"
        case Commit(counter):
            return f"commit {counter}"
        case Fence():
            return "fence"
        case WordUse(verb, word, amount):
            return f"{verb} {word_name(word, device)}{' >=' if verb == 'poll' else ','} {amount}"
        case BarrierUse():
            return barrier_use(statement)


def transfer(statement: Transfer, program: Program, device: int | None) -> str:
    spelling = program.chip.operations[statement.operation].spelling
    both = ((statement.target, ("to", "writes")), (statement.source, ("from", "reads")))
    sides = [(place, clauses) for place, clauses in both if place]
    if spelling.startswith(("access", "issue")):
        sides.sort(key=lambda side: side[0].space == "register")
        operands = " ".join(f"{clauses[place.space == 'register']} {place_name(place, device)}"
                            for place, clauses in sides)
    else:
        operands = ", ".join(place_name(place, device) for place, _ in sides)
    words = [spelling, operands]
    if statement.sent:
        words += ["sent", word_name(statement.sent, device)]
    if statement.done:
        words += ["done", word_name(statement.done, device)]
    if statement.barrier:
        words += ["barrier", barrier_name(statement.barrier)]
    return " ".join(words)


def barrier_use(use: BarrierUse) -> str:
    words = [use.verb, barrier_name(use.barrier)]
    if use.verb == "await" and use.barrier.kind == "polled":
        words.append(f"parity {use.amount}")
    elif use.amount:
        words.append(f"expect {use.amount}")
    if use.after:
        words.append(f"after {use.after}")
    return " ".join(filter(None, words))


def barrier_name(barrier: Barrier) -> str:
    return "" if barrier.kind == "workgroup" else f"{barrier.kind}{barrier.index}"


def place_name(place: Place, device: int | None) -> str:
    if place.space == "register":
        return f"v{place.first}"
    cells = f"{place.first} .. {place.first + place.count}" if place.count > 1 else place.first
    return f"{BUFFERS[place.space]}[{cells}]{elsewhere(place.owner, device)}"


def word_name(word: Word, device: int | None) -> str:
    return f"{word.kind}s[{word.index}]{elsewhere(word.owner, device)}"


def elsewhere(owner: int, device: int | None) -> str:
    return "" if device in (None, owner) else f" on device {owner}"
