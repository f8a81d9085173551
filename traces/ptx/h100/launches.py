#!/usr/bin/env python3
"""Time whole launches of four Triton kernels on an H100, each in several configs.

    launches.py FOLDER

Writes launches.tar.xz, with the PTX and a timings.json, into FOLDER. Needs PyTorch and Triton.
"""

import io
import json
import re
import statistics
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import triton
import triton.language as tl

Launch = tuple[str, Any, tuple[int, ...], tuple[Any, ...], dict[str, int], Any]
REPEATS = 41


@triton.jit
def gated(out, x, gate, up, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """silu(x @ gate.T) * (x @ up.T)"""
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    inputs = rows[:, None] * k + tl.arange(0, BK)[None, :]
    weights = columns[None, :] * k + tl.arange(0, BK)[:, None]
    a = tl.zeros((BM, BN), tl.float32)
    b = tl.zeros((BM, BN), tl.float32)
    for start in range(0, k, BK):
        tile = tl.load(x + inputs + start)
        a = tl.dot(tile, tl.load(gate + weights + start), a)
        b = tl.dot(tile, tl.load(up + weights + start), b)
    tl.store(out + rows[:, None] * n + columns[None, :], (a * tl.sigmoid(a) * b).to(tl.bfloat16))


@triton.jit
def norm(out, x, residual, weight, n, BLOCK: tl.constexpr):
    """The RMS norm of x + residual, in two passes over a row."""
    first = tl.program_id(0) * n
    squares = tl.zeros((BLOCK,), tl.float32)
    for start in range(0, n, BLOCK):
        at = first + start + tl.arange(0, BLOCK)
        value = tl.load(x + at).to(tl.float32) + tl.load(residual + at)
        squares += value * value
    scale = tl.rsqrt(tl.sum(squares) / n)
    for start in range(0, n, BLOCK):
        at = start + tl.arange(0, BLOCK)
        value = tl.load(x + first + at).to(tl.float32) + tl.load(residual + first + at)
        tl.store(out + first + at, (value * scale * tl.load(weight + at)).to(tl.bfloat16))


@triton.jit
def matvec(out, matrix, x, k, BM: tl.constexpr, BK: tl.constexpr):
    """matrix @ x"""
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    sums = tl.zeros((BM, BK), tl.float32)
    for start in range(0, k, BK):
        at = start + tl.arange(0, BK)
        tile = tl.load(matrix + rows[:, None] * k + at[None, :]).to(tl.float32)
        sums += tile * tl.load(x + at)[None, :]
    tl.store(out + rows, tl.sum(sums, 1).to(tl.bfloat16))


@triton.jit
def transpose(out, x, m, n, BM: tl.constexpr, BN: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    tl.store(out + columns * m + rows, tl.load(x + rows * n + columns))


def random(*shape: int) -> Any:
    return torch.randn(shape, device="cuda").bfloat16()


def gated_launches(m: int, n: int, k: int) -> Iterator[Launch]:
    x, gate, up = random(m, k) / k**0.5, random(n, k), random(n, k)
    expected = torch.nn.functional.silu(x.float() @ gate.float().T) * (x.float() @ up.float().T)
    for bm, bn, bk, warps, stages in [
        (128, 64, 64, 4, 3), (128, 64, 64, 8, 4), (128, 128, 64, 8, 3), (128, 128, 32, 8, 4),
        (64, 64, 64, 4, 3), (64, 128, 64, 4, 4), (64, 32, 128, 4, 3), (128, 128, 64, 4, 3),
    ]:
        config = dict(BM=bm, BN=bn, BK=bk, num_warps=warps, num_stages=stages)
        arguments = (random(m, n), x, gate, up, n, k)
        yield f"gated-{m}x{n}x{k}", gated, (m // bm, n // bn), arguments, config, expected


def norm_launches(m: int, n: int) -> Iterator[Launch]:
    x, residual, weight = random(m, n), random(m, n), random(n)
    expected = torch.nn.functional.rms_norm(x.float() + residual, (n,), weight.float())
    for block, warps in [(1024, 4), (256, 1), (512, 2), (2048, 4), (2048, 8), (4096, 16)]:
        arguments = (random(m, n), x, residual, weight, n)
        yield f"norm-{m}x{n}", norm, (m,), arguments, dict(BLOCK=block, num_warps=warps), expected


def matvec_launches(m: int, k: int) -> Iterator[Launch]:
    matrix, x = random(m, k), random(k)
    for bm, bk, warps in [
        (16, 256, 4), (4, 256, 1), (4, 1024, 4), (8, 512, 8), (32, 128, 4), (1, 1024, 2),
    ]:
        config = dict(BM=bm, BK=bk, num_warps=warps)
        arguments = (random(m), matrix, x, k)
        yield f"matvec-{m}x{k}", matvec, (m // bm,), arguments, config, matrix.float() @ x.float()


def transpose_launches(m: int, n: int) -> Iterator[Launch]:
    x = random(m, n)
    for bm, bn, warps in [
        (64, 64, 4), (32, 32, 1), (32, 32, 4), (128, 128, 8), (16, 128, 4), (128, 32, 4),
    ]:
        config = dict(BM=bm, BN=bn, num_warps=warps)
        arguments = (random(n, m), x, m, n)
        yield f"transpose-{m}x{n}", transpose, (m // bm, n // bn), arguments, config, x.T.float()


def microseconds(launch: Any, name: str) -> float:
    """The median device time, with L2 full of other data before each launch."""
    other = torch.rand(64 << 20, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        other.sum()
        launch()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(REPEATS):
            graph.replay()
        torch.cuda.synchronize()
    return statistics.median(event.device_time for event in profile.events() if event.name == name)


def measure(launch: Launch) -> tuple[dict[str, Any], str]:
    series, kernel, grid, arguments, config, expected = launch
    compiled = kernel[grid](*arguments, **config)
    if (arguments[0].float() - expected).norm() > 0.01 * expected.norm():
        sys.exit(f"launches.py: {series} with {config} is wrong")
    name = "-".join([series, *map(str, config.values())])
    flags = f"--grid {','.join(map(str, grid))} --shared {compiled.metadata.shared}"
    flags += f" --registers {compiled.n_regs} --spills {4 * compiled.n_spills}"
    flags += "".join(f" --arg {i}={n}" for i, n in enumerate(arguments) if isinstance(n, int))
    time = microseconds(lambda: kernel[grid](*arguments, **config), compiled.name)
    point = dict(name=name, series=series, config="h100", flags=flags.split())
    code = compiled.asm["ptx"].split("\t.file")[0]
    return {**point, "microseconds": round(time, 2)}, re.sub(r"\s*(//|\.loc\s).*", "", code)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    torch.manual_seed(0)
    files, points = {}, []
    for launches in (gated_launches(2048, 1536, 1024), gated_launches(512, 4096, 2048),
                     norm_launches(2048, 4096), norm_launches(512, 12288),
                     matvec_launches(4096, 4096), matvec_launches(1024, 14336),
                     transpose_launches(4096, 2048), transpose_launches(1024, 3072)):
        for index, launch in enumerate(launches):
            point, files[f"{len(points)}.ptx"] = measure(launch)
            points.append({**point, "file": f"{len(points)}.ptx", "naive": index == 0})
    files["timings.json"] = json.dumps(points, indent=1)
    with tarfile.open(Path(sys.argv[1], "launches.tar.xz"), "x:xz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))


if __name__ == "__main__":
    main()
