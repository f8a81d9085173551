"""Compare the verdicts of inflight check with Spin's, on random programs."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .compare import AGREED, MISSED, Comparison, compare
from .generate import FAMILIES, family_of
from .spin import compile_verifier


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/oracle", description=__doc__)
    parser.add_argument("--binary", type=Path, required=True, help="by default build/inflight")
    parser.add_argument("--programs", type=int, default=300, help="by default %(default)s")
    parser.add_argument("--first-seed", type=int, default=0, metavar="SEED")
    parser.add_argument("--set", action="append", default=[], metavar="CHIP:PATH=VALUE",
                        help="change a chip's config for the check, but not for Spin")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="write the trace of each disagreement there")
    return parser.parse_args()


def print_counts(comparisons: list[Comparison]) -> None:
    outcomes = sorted({AGREED, MISSED} | {one.outcome for one in comparisons})
    columns = ["programs", "clean", "hazard", "deadlock", "states", *outcomes]
    print("| Family |", " | ".join(column.capitalize() for column in columns), "|")
    print("|---" * (1 + len(columns)) + "|")
    for family in (*FAMILIES, "all"):
        counts: Counter[str] = Counter()
        for one in comparisons:
            if family in (family_of(one.seed), "all"):
                counts.update(("programs", one.truth.verdict, one.outcome))
                counts["states"] += one.truth.states
        print(f"| {family} |", " | ".join(f"{counts[column]:,}" for column in columns), "|")


def report_disagreement(one: Comparison, folder: Path | None) -> None:
    print(f"seed {one.seed}: {one.outcome}: Spin says {one.truth.verdict}, the check {one.verdict}",
          file=sys.stderr)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"seed-{one.seed}.trace").write_text(one.trace)


def main() -> int:
    arguments = parse_arguments()
    comparisons = []
    with tempfile.TemporaryDirectory() as folder:
        verifier = compile_verifier(Path(folder))
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.programs):
            comparisons.append(compare(seed, verifier, arguments.binary, arguments.set))
            if comparisons[-1].failed:
                report_disagreement(comparisons[-1], arguments.keep)
    print_counts(comparisons)
    return int(any(one.failed for one in comparisons))


sys.exit(main())
