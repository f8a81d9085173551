// Counts the wrong words that two races give on the card, beside their correct twins.
#include "common.cuh"
#include "host.cuh"

constexpr int kLaunches = 20;

// A bulk load refills a tile once every reader has arrived. Before it arrives, a reader may have
// used its loads, or fenced, or done neither.
enum Before { kNeither, kUsed, kFenced };
constexpr int kReaders = 256, kLoads = 16, kTile = 4096, kRounds = 2000;

template <Before before> __global__ void refill(const char *tiles, u32 *wrong) {
  const u32 full = smem_base(), empty = full + 8, tile = full + kBarrierBytes;
  if (threadIdx.x == 0) mbar_init(full, 1), mbar_init(empty, kReaders), fence_async();
  __syncthreads();
  u32 count = 0;
#pragma unroll 1
  for (u32 round = 0; round < kRounds; ++round) {
    if (threadIdx.x == kReaders) {
      mbar_wait(empty, ~round & 1);
      mbar_expect(full, kTile), bulk_load(tile, tiles + (round & 1) * kTile, kTile, full);
    } else if (threadIdx.x < kReaders) {
      mbar_wait(full, round & 1);
      float4 v[kLoads];
      // All lanes hit the same banks, so the loads queue up.
#pragma unroll
      for (int i = 0; i < kLoads; ++i) v[i] = lds128(tile + (threadIdx.x + i / 8) % 32 * 128 + i % 8 * 16);
      const auto use = [&] {
#pragma unroll
        for (const float4 &e : v) count += fold(e) != 4 * (round & 1);
      };
      if (before == kFenced) fence_async();
      if (before == kUsed) use();
      // The count is never that large, but the assembler must now compute it first.
      if (before != kUsed || count != ~0u) mbar_arrive(empty);
      if (before != kUsed) use();
    }
  }
  if (count != 0) atomicAdd(wrong, count);
}

template <Before before> void try_refill(const char *name) {
  std::vector<u32> words(2 * kTile / 4);
  std::fill(words.begin() + kTile / 4, words.end(), 1);
  char *tiles = allocate(2 * kTile);
  u32 *wrong = (u32 *)allocate(4);
  CHECK(cudaMemcpy(tiles, words.data(), 2 * kTile, cudaMemcpyHostToDevice));
  int bad = 0;
  for (int launch = 0; launch < kLaunches; ++launch) {
    CHECK(cudaMemset(wrong, 0, 4));
    refill<before><<<264, kReaders + 32, kBarrierBytes + kTile>>>(tiles, wrong);
    bad += fetch(wrong, 1)[0] != 0;
  }
  printf("refill, %s: %d of %d launches read wrong words\n", name, bad, kLaunches);
}

// A workgroup fills its shared memory, from the end, with its own number, stores it, and may exit
// without waiting. Only one fits an SM, so the next one there writes over the same bytes.
constexpr int kStored = 200 << 10, kWorkgroups = 132 * 6;

enum Ending { kUncommitted, kCommitted, kWaited };

__global__ void store_and_exit(char *out, Ending ending, int piece) {
  const float own = __uint_as_float(blockIdx.x);
  for (int at = kStored - 16 * (threadIdx.x + 1); at >= 0; at -= 16 * blockDim.x)
    sts128(smem_base() + at, make_float4(own, own, own, own));
  fence_async();
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int at = 0; at < kStored; at += piece) bulk_store(out + (size_t)blockIdx.x * kStored + at, smem_base() + at, piece);
  if (ending >= kCommitted) bulk_commit();
  if (ending == kWaited) bulk_wait_read<0>();
}

// Host memory makes the store slow.
void try_exit(Ending ending, const char *name) {
  constexpr size_t kBytes = (size_t)kWorkgroups * kStored;
  CHECK(cudaFuncSetAttribute(store_and_exit, cudaFuncAttributeMaxDynamicSharedMemorySize, kStored));
  std::vector<u32> words(kBytes / 4);
  for (const bool to_host : {false, true}) {
    char *out;
    CHECK(to_host ? cudaMallocHost(&out, kBytes) : cudaMalloc(&out, kBytes));
    int bad = 0;
    for (int launch = 0; launch < kLaunches; ++launch) {
      CHECK(cudaMemset(out, 0xff, kBytes));
      store_and_exit<<<kWorkgroups, 1024, kStored>>>(out, ending, launch % 2 == 0 ? kStored : 8 << 10);
      CHECK(cudaDeviceSynchronize());
      CHECK(cudaMemcpy(words.data(), out, kBytes, cudaMemcpyDefault));
      size_t wrong = 0;
      for (size_t i = 0; i < words.size(); ++i) wrong += words[i] != i * 4 / kStored;
      bad += wrong != 0;
    }
    printf("exit %s, to %s memory: %d of %d launches stored wrong words\n", name, to_host ? "host" : "device", bad, kLaunches);
  }
}

int main() {
  try_refill<kNeither>("loads not used before the arrival");
  try_refill<kUsed>("loads used first");
  try_refill<kFenced>("with a proxy fence");
  try_exit(kUncommitted, "with no commit");
  try_exit(kCommitted, "after a commit");
  try_exit(kWaited, "after a wait");
}
