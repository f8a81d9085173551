// Cycles a trip of loops round short sequences of instructions, in one CTA of four warps.
#include "common.cuh"
#include "host.cuh"

// The steps of a trip, in the order in which they run.
enum Step {
  kShare = 1, kFence = 2, kSync = 4, kElect = 8, kStore = 16, kCommit = 32, kLoad = 64,
  kAwaitLoad = 128, kWaitOlder = 256, kWaitAll = 512,
};
constexpr int kTrips = 256;

template <int steps, int store_bytes> __global__ void sequence(char *p, u64 *out) {
  const u32 bar = smem_base(), in = bar + kBarrierBytes, leaving = in + 1024;
  const bool first_warp = warp_index() == 0;
  if (threadIdx.x == 0) mbar_init(bar, 1), fence_async();
  u64 start;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {  // the first warms the code and L2
    __syncthreads();
    start = now();
#pragma unroll 1
    for (int t = 0; t < kTrips; ++t) {
      if (steps & kShare) sts128(leaving + 16384 + threadIdx.x * 16, make_float4(0, 0, 0, 0));
      if (steps & kFence) fence_async();
      if (steps & kSync) __syncthreads();
      if (steps & kElect && first_warp && elect()) {
        if (steps & kStore) bulk_store(p + 4096 + t * store_bytes, leaving, store_bytes);
        if (steps & kCommit) bulk_commit();
        if (steps & kLoad) mbar_expect(bar, 16), bulk_load(in, p, 16, bar);
        if (steps & kAwaitLoad) mbar_wait(bar, t & 1);
        if (steps & kWaitOlder) bulk_wait_read<1>();
        if (steps & kWaitAll) bulk_wait_read<0>();
      }
      asm volatile("" ::: "memory");
    }
    if (threadIdx.x == 0) *out = now() - start;
    bulk_wait<0>();
  }
}

#define TIME(steps, bytes)                           \
  sequence<steps, bytes><<<1, 128, 32768>>>(p, out); \
  printf("%s, %d B: %.1f\n", #steps, bytes, (double)fetch(out, 1)[0] / kTrips)

int main() {
  Card card;
  char *p = allocate(8 << 20);
  u64 *out = (u64 *)allocate(8);
  TIME(kSync, 0);
  TIME(kShare | kSync, 0);
  TIME(kFence | kSync, 0);
  TIME(kShare | kFence | kSync, 0);
  TIME(kSync | kElect | kWaitOlder, 0);
  TIME(kSync | kElect | kCommit, 0);
  TIME(kSync | kElect | kCommit | kWaitAll, 0);
  TIME(kSync | kElect | kStore, 16);
  TIME(kSync | kElect | kStore | kCommit, 16);
  TIME(kSync | kElect | kStore | kCommit | kWaitOlder, 16);
  TIME(kSync | kElect | kStore | kCommit | kWaitOlder, 4096);
  TIME(kSync | kElect | kStore | kCommit | kWaitAll, 16);
  TIME(kSync | kElect | kStore | kCommit | kWaitAll, 4096);
  TIME(kShare | kFence | kSync | kElect | kStore | kCommit | kWaitOlder, 16);
  TIME(kShare | kFence | kSync | kElect | kStore | kCommit | kWaitOlder, 4096);
  TIME(kSync | kElect | kLoad | kAwaitLoad, 0);
  TIME(kSync | kElect | kStore | kCommit | kLoad | kAwaitLoad, 16);
  TIME(kSync | kElect | kStore | kCommit | kLoad | kAwaitLoad, 4096);
  TIME(kSync | kElect | kStore | kCommit | kLoad | kAwaitLoad, 16384);
}
