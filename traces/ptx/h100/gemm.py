"""Family GEMM: Triton fp16 matrix products that time themselves."""

import os
import statistics
from typing import Any

os.environ["TRITON_DISABLE_LINE_INFO"] = "1"

import torch  # noqa: E402
import triton  # noqa: E402
import triton.language as tl  # noqa: E402
from triton.tools.tensor_descriptor import TensorDescriptor  # noqa: E402


@triton.jit
def now():
    return tl.inline_asm_elementwise(
        "mov.u64 $0, %clock64;", "=l", [], dtype=tl.int64, is_pure=False, pack=1
    )


@triton.jit
def stop(stamps, start):
    tl.debug_barrier()
    tl.store(stamps + tl.program_id(1) * tl.num_programs(0) + tl.program_id(0), now() - start)


@triton.jit
def gemm(a, b, c, stamps, K, N, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    start = now()
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    inner = tl.arange(0, BK)
    a += rows[:, None] * K + inner[None, :]
    b += inner[:, None] * N + columns[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K // BK):
        total = tl.dot(tl.load(a), tl.load(b), total)
        a += BK
        b += BK * N
    tl.store(c + rows[:, None] * N + columns[None, :], total.to(tl.float16))
    stop(stamps, start)


@triton.jit
def tma(a, b, c, stamps, K, N, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    start = now()
    row, column = tl.program_id(0) * BM, tl.program_id(1) * BN
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        total = tl.dot(a.load([row, k]), b.load([column, k]).T, total)
    c.store([row, column], total.to(tl.float16))
    stop(stamps, start)


def measure(point: dict[str, Any], launches: int) -> tuple[int, str, int]:
    """The median cycles of a workgroup, the PTX, and its dynamic shared memory."""
    bm, bn, bk = point["tile"]
    grid, depth = point["grid"], point["k"]
    m, n = grid[0] * bm, grid[1] * bn
    uses_tma = point["family"] == "tma"
    shapes = [(m, depth), (n, depth) if uses_tma else (depth, n), (m, n)]
    real, spare = ([torch.randn(s, device="cuda").half() for s in shapes] for _ in range(2))
    want = real[0].double() @ (real[1].T if uses_tma else real[1]).double()
    stamps = torch.zeros(grid[0] * grid[1], device="cuda", dtype=torch.int64)
    junk = torch.ones(64 << 20, device="cuda")

    def launch(operands: list[Any], k: int) -> Any:
        if uses_tma:
            boxes = [[bm, bk], [bn, bk], [bm, bn]]
            operands = [TensorDescriptor.from_tensor(*pair) for pair in zip(operands, boxes)]
        return (tma if uses_tma else gemm)[tuple(grid)](
            *operands, stamps, k, n, bm, bn, bk, num_warps=point["warps"], num_stages=point["depth"]
        )

    kernel = launch(real, depth)
    medians = []
    for _ in range(launches):
        real[2].fill_(float("nan"))
        torch.cuda._sleep(400000)  # lets the host queue the launches ahead of the card
        junk.sum()  # flushes L2
        launch(spare, 2 * bk)  # brings the code back
        for _ in range(2 if point["l2"] else 0):
            launch(real[:2] + spare[2:], depth)
        launch(real, depth)
        medians.append(statistics.median_high(stamps.tolist()))
        if not (real[2] - want).norm() < 1e-3 * want.norm():
            raise RuntimeError(f"{point} computed a wrong product")
    return statistics.median_high(medians), kernel.asm["ptx"], kernel.metadata.shared
