"""The part of scripts/bench that needs Triton: prints the wall seconds to rank 30 configs."""

import itertools
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SIZE = 2048


def main() -> None:
    sys.path[:0] = [str(ROOT / "sim/python"), str(ROOT / "traces/triton")]
    import inflight
    import torch
    import triton
    import triton_kernels

    tiles = [(64, 64), (64, 128), (128, 64), (128, 128), (128, 256)]
    configs = [triton.Config({"BM": rows, "BN": columns, "BK": depth}, num_stages=stages,
                             num_warps=8 if columns > 128 else 4)
               for (rows, columns), depth, stages in itertools.product(tiles, (32, 64), (2, 3, 4))]

    def matmul() -> None:
        pruning = {"early_config_prune": inflight.best_configs(1)}
        tuned = triton.autotune(configs, [], prune_configs_by=pruning)(triton_kernels.gemm)
        a, b, c = (torch.empty(SIZE, SIZE, dtype=torch.float16, device="meta") for _ in range(3))
        tuned[lambda config: (SIZE // config["BM"] * (SIZE // config["BN"]),)](
            a, b, c, SIZE, SIZE, SIZE)

    inflight.check(matmul, chip="h100")  # compiles every config
    start = time.perf_counter()
    inflight.check(matmul, chip="h100")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
