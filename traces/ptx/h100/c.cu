// Family C: copies in both directions. Tiles come in by bulk load, are changed in registers, and
// leave by bulk store from a second ring of two slots.
#include "common.cuh"

extern "C" __global__ void ring(RING_PARAMS) {
  constexpr int kTile = TILE_KIB * 1024;
  const Stopwatch watch;
  const u32 full = smem_base(), in = full + kBarrierBytes, out = in + DEPTH * kTile;
  const bool first_warp = warp_index() == 0;
  const size_t mine = (size_t)blockIdx.x * tiles * kTile;
  auto fill = [&](int s, u32 tile) {
    mbar_expect(full + 8 * s, kTile);
    bulk_load(in + s * kTile, src + mine + tile * kTile, kTile, full + 8 * s);
  };
  if (first_warp && elect()) {
    for (int s = 0; s < DEPTH; ++s) mbar_init(full + 8 * s, 1);
    fence_async();
#pragma unroll 1
    for (int s = 0; s < DEPTH && s < tiles; ++s) fill(s, s);
  }
  __syncthreads();
  u32 parity = 0;
  int s = 0;
#pragma unroll 1
  for (int i = 0; i < tiles; ++i) {
    float4 v[kTile / THREADS / 16];
    const u32 leaving = out + (i & 1) * kTile;
    mbar_wait(full + 8 * s, parity);
    u32 at = threadIdx.x * 16;
#pragma unroll
    for (float4 &e : v) e = lds128(in + s * kTile + at), at += THREADS * 16;
    chain(v, work);
    if (first_warp && elect()) bulk_wait_read<1>();
    __syncthreads();
    at = threadIdx.x * 16;
#pragma unroll
    for (float4 &e : v) sts128(leaving + at, e), at += THREADS * 16;
    fence_async();
    __syncthreads();
    if (first_warp && elect()) {
      bulk_store(dst + mine + (u32)i * kTile, leaving, kTile);
      bulk_commit();
      if (i + DEPTH < tiles) fill(s, i + DEPTH);
    }
    if (++s == DEPTH) s = 0, parity ^= 1;
  }
  if (first_warp && elect()) bulk_wait<0>();
  watch.stop(stamps);
}
