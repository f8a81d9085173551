"""One launch of one kernel, in the terms of the command line."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

OPTIONS_FILE = "launch.options"
# A larger integer array is an operand, not a table, and is left unknown.
MOST_TABLE_BYTES = 1 << 20


@dataclass
class Launch:
    kernel: str
    # By name. The first is the one to replay, and the others lie beside it.
    files: dict[str, bytes]
    # Each a flag and its value.
    options: list[tuple[str, ...]]
    # What the call could not give.
    notes: list[str] = field(default_factory=list)
    # An autotuner tries it, and would pass it over if it did not fit.
    is_candidate: bool = False

    @property
    def file(self) -> str:
        return next(iter(self.files))

    def identity(self) -> tuple[bytes, tuple[tuple[str, ...], ...]]:
        return self.files[self.file], tuple(self.options)

    def add_options(self, words: Sequence[str]) -> None:
        if words:
            self.options.append(tuple(words))

    def write(self, folder: Path, stem: str | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, contents in self.files.items():
            (folder / (stem + Path(name).suffix if stem else name)).write_bytes(contents)
        lines = "".join(shlex.join(option) + "\n" for option in self.options)
        (folder / OPTIONS_FILE).write_text(lines, encoding="utf-8")


@dataclass(frozen=True)
class Uncomputed:
    """Data that an earlier kernel would have made."""

    kernel: str

    def __str__(self) -> str:
        return f"comes from the output of {self.kernel}, which is not computed"


def data_option(index: int, contents: bytes) -> tuple[str, str]:
    padded = contents + bytes(-len(contents) % 4)
    return "--data", f"{index}=" + ",".join(map(str, memoryview(padded).cast("i")))


def distinct(launches: Sequence[Launch]) -> list[Launch]:
    """A loop, or a benchmark, repeats its launches."""
    first: dict[Any, Launch] = {}
    for launch in launches:
        first.setdefault(launch.identity(), launch)
    return list(first.values())
