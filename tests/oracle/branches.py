"""Puts some statements of a program behind tests of unknown words."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from random import Random

from .program import UNKNOWN_WORDS, Program, Statement, Test, Transfer

# Each test, and its opposite.
OPPOSITES = ((("<", 4), (">=", 4)), (("==", 7), ("!=", 7)))
# These meet every combination of those tests that any words can.
WORDS = list(product((0, 4, 7), repeat=UNKNOWN_WORDS))

Guarded = tuple[Statement, tuple[Test, ...]]


def add_branches(random: Random, program: Program,
                 altered: Callable[[Random, Statement], Statement]) -> Program:
    waves: list[list[Guarded]] = [[(one, ()) for one in wave] for wave in program.waves]
    for _ in range(random.randint(2, 7)):
        wave = random.choice([wave for wave in waves if wave])
        place = random.randrange(max(len(wave) - 1, 1))  # the last may close a group
        statement, tests = wave[place]
        word = random.randrange(UNKNOWN_WORDS)
        yes, no = ((*tests, Test(word, *test))
                   for test in random.sample(random.choice(OPPOSITES), 2))
        # Most splits are harmless, but only to one who sees that two tests of a word agree.
        match random.choice(("same", "same", "same", "same", "same", "never", "drop", "alter")):
            case "same":
                wave[place:place + 1] = [(statement, yes), (statement, no)]
            case "never" if isinstance(statement, Transfer):
                wave.insert(place, (altered(random, statement), yes + no))
            case "drop":
                wave[place] = (statement, yes)
            case "alter":
                wave[place:place + 1] = [(statement, yes), (altered(random, statement), no)]
    flat = [tests for wave in waves for _, tests in wave]
    return replace(program, waves=[[statement for statement, _ in wave] for wave in waves],
                   guards={place: tests for place, tests in enumerate(flat) if tests})
