"""Prints the Mosaic modules in this folder. Needs the inflight package, JAX 0.10.2 and no TPU.

    python kernels.py stream > stream_d2.mlir
    python kernels.py matmul 1024 128 128 128 > matmul.mlir    (n, then a block's m, k and n)
"""

import sys
from pathlib import Path
from typing import Any, Callable

import jax
import jax.numpy as jnp
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu

from inflight.capture import capture

Ref = Any
Call = tuple[Callable[..., Any], list[jax.ShapeDtypeStruct]]


def stream() -> Call:
    """y = 2x + 1 on the first count[0] blocks, double-buffered by hand in both directions."""
    slots, rows, columns, blocks = 2, 128, 256, 640

    def kernel(count: Ref, x: Ref, y: Ref, ins: Ref, outs: Ref, filled: Ref, sent: Ref) -> None:
        n = count[0]

        def block(array: Ref, i: Any) -> Ref:
            return array.at[pl.ds(pl.multiple_of(i * rows, rows), rows)]

        def fetch(i: Any, slot: Any) -> Any:
            return pltpu.make_async_copy(block(x, i), ins.at[slot], filled.at[slot])

        def send(i: Any, slot: Any) -> Any:
            return pltpu.make_async_copy(outs.at[slot], block(y, i), sent.at[slot])

        pl.when(n > 0)(fetch(0, 0).start)

        @pl.loop(0, n)
        def _(i: Any) -> None:
            slot, ahead = jax.lax.rem(i, slots), i + 1
            pl.when(ahead < n)(lambda: fetch(ahead, jax.lax.rem(ahead, slots)).start())
            fetch(i, slot).wait()
            value = ins[slot]
            pl.when(i >= slots)(lambda: send(i - slots, slot).wait())
            outs[slot] = value * 2 + 1
            send(i, slot).start()

        pl.loop(jnp.maximum(n - slots, 0), n)(lambda i: send(i, jax.lax.rem(i, slots)).wait())

    array = jax.ShapeDtypeStruct((blocks * rows, columns), jnp.float32)
    in_hbm = pl.BlockSpec(memory_space=pl.ANY)
    ring = pltpu.VMEM((slots, rows, columns), jnp.float32)
    semaphores = pltpu.SemaphoreType.DMA((slots,))
    spec = pltpu.PrefetchScalarGridSpec(
        1, in_specs=[in_hbm], out_specs=in_hbm, scratch_shapes=[ring, ring, semaphores, semaphores]
    )
    call = pl.pallas_call(kernel, out_shape=array, grid_spec=spec, name="stream")
    return call, [jax.ShapeDtypeStruct((1,), jnp.int32), array]


def matmul(n: int, block_m: int, block_k: int, block_n: int) -> Call:
    """A square bf16 product whose pipeline is left to BlockSpecs."""

    def kernel(a: Ref, b: Ref, c: Ref, total: Ref) -> None:
        k = pl.program_id(2)
        pl.when(k == 0)(lambda: total.set(jnp.zeros_like(total)))
        total[...] += jnp.dot(a[...], b[...], preferred_element_type=jnp.float32)
        pl.when(k == n // block_k - 1)(lambda: c.set(total[...].astype(c.dtype)))

    square = jax.ShapeDtypeStruct((n, n), jnp.bfloat16)
    call = pl.pallas_call(
        kernel,
        out_shape=square,
        grid=(n // block_m, n // block_n, n // block_k),
        in_specs=[
            pl.BlockSpec((block_m, block_k), lambda i, j, k: (i, k)),
            pl.BlockSpec((block_k, block_n), lambda i, j, k: (k, j)),
        ],
        out_specs=pl.BlockSpec((block_m, block_n), lambda i, j, k: (i, j)),
        scratch_shapes=[pltpu.VMEM((block_m, block_n), jnp.float32)],
        name="matmul",
    )
    return call, [square, square]


def module_of(call: Call) -> str:
    function, shapes = call
    launch = capture(function, shapes, {}, "tpu-v5e")[0]
    # With no folder in its name, the source is found beside the module.
    text = launch.files[launch.file].decode()
    return text.replace(f"{Path(__file__).resolve().parent}/", "").rstrip()


if __name__ == "__main__":
    if sys.argv[1:] == ["stream"]:
        print(module_of(stream()))
    elif sys.argv[1:2] == ["matmul"] and len(sys.argv) == 6:
        print(module_of(matmul(*map(int, sys.argv[2:]))))
    else:
        sys.exit(__doc__)
