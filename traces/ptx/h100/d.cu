// Family D: specialised warps. One more warp than the consumers only loads, and the two sides meet
// at full and free mbarriers, never at a thread barrier.
#include "common.cuh"

extern "C" __global__ void ring(RING_PARAMS) {
  constexpr int kTile = TILE_KIB * 1024, kConsumers = THREADS / 32;
  const Stopwatch watch;
  const u32 full = smem_base(), vacant = full + 8 * DEPTH, slots = full + kBarrierBytes;
  if (threadIdx.x == 0) {
    for (int s = 0; s < DEPTH; ++s) mbar_init(full + 8 * s, 1), mbar_init(vacant + 8 * s, kConsumers);
    fence_async();
  }
  __syncthreads();
  int s = 0;
  if (warp_index() < kConsumers) {
    u32 sum = 0, parity = 0;
#pragma unroll 1
    for (int i = 0; i < tiles; ++i) {
      mbar_wait(full + 8 * s, parity);
      sum += consume<kTile, THREADS>(slots + s * kTile, work);
      __syncwarp();
      if (elect()) mbar_arrive(vacant + 8 * s);
      if (++s == DEPTH) s = 0, parity ^= 1;
    }
    ((u32 *)dst)[blockIdx.x * THREADS + threadIdx.x] = sum;
  } else if (elect()) {
    const char *next = src + (size_t)blockIdx.x * tiles * kTile;
    u32 parity = 1;
#pragma unroll 1
    for (int i = 0; i < tiles; ++i, next += kTile) {
      mbar_wait(vacant + 8 * s, parity);
      mbar_expect(full + 8 * s, kTile);
      bulk_load(slots + s * kTile, next, kTile, full + 8 * s);
      if (++s == DEPTH) s = 0, parity ^= 1;
    }
  }
  __syncwarp();
  watch.stop(stamps);
}
