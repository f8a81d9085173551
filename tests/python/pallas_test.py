"""The package on Pallas kernels. scripts/test-python runs this."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import pallas as pl
from jax.experimental.pallas import tpu as pltpu
from jax.experimental.pallas.ops.tpu import flash_attention, megablox, paged_attention
from jax.experimental.pallas.ops.tpu import splash_attention as splash
from jax.sharding import AbstractMesh, PartitionSpec

import inflight

ANY = pl.BlockSpec(memory_space=pl.ANY)


def shaped(*shape, dtype=jnp.bfloat16):
    return jax.ShapeDtypeStruct(shape, dtype)


def gather(rows, x, waits=True):
    def fetch_rows(rows, x_hbm, y, landing, arrived):
        copy = pltpu.make_async_copy(x_hbm.at[rows[pl.program_id(0)]], landing, arrived)
        copy.start()
        if waits:
            copy.wait()
        y[...] = landing[...]
        if not waits:
            copy.wait()

    spec = pltpu.PrefetchScalarGridSpec(
        1, (jnp.sum(rows >= 0),), [ANY], pl.BlockSpec((8, 128), lambda i, rows: (i, 0)),
        [pltpu.VMEM((8, 128), x.dtype), pltpu.SemaphoreType.DMA])
    fetched = shaped(8 * len(rows), 128, dtype=x.dtype)
    return pl.pallas_call(fetch_rows, fetched, grid_spec=spec)(rows, x)


ROWS = np.array([3, 1, 2, -1], np.int32)
BLOCKS = shaped(4, 8, 128, dtype=jnp.float32)


def test_a_hazard_has_python_lines_and_names():
    assert inflight.check(gather, ROWS, BLOCKS, chip="tpu-v5e").verdict == "clean"
    result = inflight.check(gather, ROWS, BLOCKS, waits=False, chip="tpu-v5e")
    [cause] = result.reports[0].causes
    assert cause.source[0].text.strip() == "y[...] = landing[...]"
    assert "vmem landing" in str(result) and "semaphore arrived" in str(result)
    assert "%arg" not in str(result)


def test_the_wrapper_computes_the_grid():
    short, full = (inflight.run(gather, rows, BLOCKS, chip="tpu-v6e").reports[0]
                   for rows in (ROWS, abs(ROWS)))
    assert short.instructions < full.instructions


def test_an_earlier_kernel_s_output_is_named():
    def both(x):
        rows = pl.pallas_call(lambda y: y.set(jnp.zeros_like(y)), shaped(8, 128, dtype=jnp.int32),
                              name="choose_rows")()
        return gather(rows[0, :4], x)

    with pytest.raises(inflight.Error, match="grid of fetch_rows .* output of choose_rows"):
        inflight.check(both, BLOCKS, chip="tpu-v5e")
    with pytest.raises(inflight.Error, match="no contents"):
        inflight.check(gather, shaped(4, dtype=jnp.int32), BLOCKS, chip="tpu-v5e")


def test_the_mesh_gives_the_devices():
    def send_right(x, y, sent, arrived):
        right = jax.lax.rem(jax.lax.axis_index("ring") + 1, 4)
        copy = pltpu.make_async_remote_copy(x, y, sent, arrived, (right,), pl.DeviceIdType.MESH)
        copy.start()
        copy.wait()

    call = pl.pallas_call(send_right, shaped(8, 128), in_specs=[ANY], out_specs=ANY,
                          scratch_shapes=[pltpu.SemaphoreType.DMA] * 2)
    ring = PartitionSpec("ring")
    shift = jax.shard_map(call, mesh=AbstractMesh((4,), ("ring",)), in_specs=ring, out_specs=ring,
                          check_vma=False)
    result = inflight.run(shift, shaped(32, 128), chip="tpu-v5e")
    assert (result.verdict, result.reports[0].devices) == ("clean", 4)


def splash_attention(q, k, v):
    mask = splash.MultiHeadMask([splash.CausalMask((1024, 1024))] * 2)
    return splash.make_splash_mha(mask, head_shards=1, q_seq_shards=1)(q, k, v)


@pytest.mark.parametrize("function, args", [
    (functools.partial(flash_attention.flash_attention, causal=True),
     [shaped(1, 2, 1024, 128)] * 3),
    (splash_attention, [shaped(2, 1024, 128)] * 3),
    (functools.partial(paged_attention.paged_attention, pages_per_compute_block=4),
     [shaped(2, 8, 128), shaped(2, 32, 16, 128), shaped(2, 32, 16, 128), jnp.array([200, 70]),
      jnp.arange(32).reshape(2, 16)]),
    (megablox.gmm, [shaped(512, 256), shaped(3, 256, 256), jnp.array([100, 300, 112])]),
], ids=["flash", "splash", "paged", "megablox"])
def test_jax_s_own_kernels_need_no_options(function, args):
    result = inflight.run(function, *args, chip="tpu-v5e")
    assert result.verdict == "clean", result
    assert result.reports[0].cycles > 0


def test_a_sweep_varies_the_blocks():
    def attend(q, k, v, block):
        return flash_attention.flash_attention(
            q, k, v, block_sizes=flash_attention.BlockSizes(block, block, block, 1))

    answer = inflight.sweep(attend, *[shaped(1, 2, 1024, 128)] * 3, chip="tpu-v5e",
                            block=[128, 512])
    small, large = answer.table
    assert (small["block"], large["block"]) == (128, 512) and large["cycles"] < small["cycles"]
