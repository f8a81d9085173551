#!/usr/bin/env python3
"""Time the kernels of this folder on an H100.

    measure.py FOLDER [PATTERN]

Writes measurements.json and kernels.tar.xz into FOLDER, which must not exist, for the series whose
name matches PATTERN. Needs nvcc, PyTorch and Triton.
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Point = dict[str, Any]
HERE = Path(__file__).parent
LAUNCHES = 31
ENTRIES = {"a": "ring_cp_async", "b": "ring_bulk"}


def compile_ring(point: Point, work: Path) -> None:
    ptx = work / point["file"]
    defines = {"TILE_KIB": point["kib"], "THREADS": point["threads"], "DEPTH": point["depth"]}
    command = ["nvcc", "-arch=sm_90", "-ptx", HERE / f"{point['family']}.cu", "-o", ptx]
    subprocess.run([*command, *(f"-D{k}={v}" for k, v in defines.items())], check=True)
    subprocess.run(["ptxas", "-arch=sm_90a", ptx, "-o", f"{ptx}.cubin"], check=True)


def ring_request(point: Point, work: Path) -> str:
    """Sets the point's flags, and returns its line for run.cu."""
    family, tile = point["family"], 1024 * point["kib"]
    block = point["threads"] + (32 if family == "d" else 0)
    shared = (point["depth"] + (2 if family == "c" else 0)) * tile + (0 if family == "a" else 128)
    point["flags"] = (
        f"--block {block} --grid {point['grid']} --shared {shared} "
        f"--arg 3={point['tiles']} --arg 4={point['work']}"
    )
    fields = [point["series"], work / f"{point['file']}.cubin", ENTRIES.get(family, "ring"), block]
    fields += [point["grid"], shared, point["tiles"], tile, point["work"], int(point["l2"])]
    fields += [LAUNCHES, 0 if family == "c" else point["threads"]]
    return " ".join(map(str, fields)) + "\n"


def measure_rings(points: list[Point], work: Path) -> None:
    for point in points:
        point["file"] = "{family}_{kib}k_t{threads}_d{depth}.ptx".format(**point)
    with ThreadPoolExecutor() as pool:
        runner = ["nvcc", "-arch=sm_90", "-O2", HERE / "run.cu", "-o", work / "run"]
        built = pool.submit(subprocess.run, runner, check=True)
        list(pool.map(lambda p: compile_ring(p, work), {p["file"]: p for p in points}.values()))
        built.result()
    requests = "".join(ring_request(point, work) for point in points)
    answers = subprocess.check_output([work / "run"], input=requests, text=True)
    for point, line in zip(points, answers.splitlines(), strict=True):
        answer = json.loads(line)
        if answer["wrong"] or answer["unfinished"]:
            sys.exit(f"measure.py: a kernel went wrong: {line}")
        point["cycles"] = answer["cycles"]


def measure_product(point: Point, work: Path) -> None:
    import gemm  # needs a card even to load

    point["cycles"], ptx, shared = gemm.measure(point, LAUNCHES)
    bm, bn, bk = point["tile"]
    point["file"] = f"{point['family']}_{bm}x{bn}x{bk}_s{point['depth']}.ptx"
    (work / point["file"]).write_text(re.sub(r'(\.file\s+\d+\s+")[^"]*/', r"\1", ptx))
    flags = "--grid {},{} --shared {}".format(*point["grid"], shared)
    if point["family"] == "tma":
        # One instruction moves rows of at most 128 bytes.
        flags += f" --arg 16={point['k']} --tensor-map 0={bm}x{bk}xf16"
        flags += f" --tensor-map 5={bn}x{bk}xf16 --tensor-map 10={bm}x64xf16"
    else:
        flags += f" --arg 4={point['k']} --arg 5={point['grid'][1] * bn}"
    point["flags"] = flags


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    out, pattern = Path(sys.argv[1]), "".join(sys.argv[2:])
    out.mkdir()
    points = [
        {**series, "depth": depth}
        for series in json.loads((HERE / "series.json").read_text())["series"]
        for depth in series["depths"]
        if re.search(pattern, series["series"])
    ]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        measure_rings([point for point in points if "kib" in point], work)
        for point in points:
            if "tile" in point:
                measure_product(point, work)
            point["flags"] += " --set memory.resident=l2" if point["l2"] else ""
        with tarfile.open(out / "kernels.tar.xz", "w:xz") as archive:
            for name in sorted({point["file"] for point in points}):
                archive.add(work / name, name)
    kept = ("series", "family", "depth", "cycles", "file", "flags")
    rows = ",\n".join(json.dumps({key: point[key] for key in kept}) for point in points)
    (out / "measurements.json").write_text(f'{{"version": 1, "points": [\n{rows}\n]}}\n')


if __name__ == "__main__":
    main()
