// What one instruction costs a scheduler, alone and while another warp of it runs wgmmas; and the
// time from one workgroup's end to the next one's start.
#include "common.cuh"
#include "host.cuh"

enum Kind { kNone, kFma, kMul, kMax, kSelect, kPack, kWiden, kExp, kAdd, kLogic, kSoftmax };
constexpr int kTrips = 256, kUnroll = 64;

#define EIGHT(n) "+f"(d[n]), "+f"(d[n + 1]), "+f"(d[n + 2]), "+f"(d[n + 3]), "+f"(d[n + 4]), "+f"(d[n + 5]), "+f"(d[n + 6]), "+f"(d[n + 7])
#define ACCUMULATORS EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)
#define MULTIPLY "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
                 "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, "

template <Kind kind> DEV void step(float &x, float y, float z) {
  u32 &bits = (u32 &)x;
  if (kind == kFma || kind == kSoftmax) asm volatile("fma.rn.f32 %0, %0, %1, %2;" : "+f"(x) : "f"(y), "f"(z));
  if (kind == kMul || kind == kSoftmax) asm volatile("mul.rn.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  if (kind == kMax || kind == kSoftmax) asm volatile("max.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  if (kind == kSelect) asm volatile("{.reg .pred p; setp.lt.f32 p, %0, %1; selp.f32 %0, %2, %0, p;}" : "+f"(x) : "f"(y), "f"(z));
  if (kind == kPack) asm volatile("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(x), "f"(y));
  if (kind == kWiden) asm volatile("{.reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h;}" : "=f"(x) : "r"(bits));
  if (kind == kExp || kind == kSoftmax) asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  if (kind == kAdd) asm volatile("add.u32 %0, %0, %1;" : "+r"(bits) : "r"(__float_as_uint(y)));
  if (kind == kLogic) asm volatile("prmt.b32 %0, %0, %1, %2;" : "+r"(bits) : "r"(__float_as_uint(y)), "r"(__float_as_uint(z)));
}

// Warpgroup 0 multiplies until the two others have run their trips.
template <Kind kind> __global__ void beside(int matrices, float seed, u64 *out) {
  __shared__ volatile int working;
  working = 1;
  __syncthreads();
  float d[32];
  for (int i = 0; i < 32; ++i) d[i] = seed * (i + threadIdx.x);
  const u64 start = now(), tile = (smem_base() + 1024 >> 4 & 0x3fff) | 1ull << 16 | 64ull << 32 | 1ull << 62;
  if (warp_index() >= 4) {
#pragma unroll 1
    for (int t = 0; t < kTrips; ++t) {
#pragma unroll
      for (int k = 0; k < kUnroll; ++k) step<kind>(d[k % 16], d[16 + (k + 5) % 16], d[16 + (k + 10) % 16]);
      if (kind == kNone) __nanosleep(100);
    }
    if (threadIdx.x == 128) out[0] = now() - start, working = 0;
  } else if (matrices > 0) {
    const u32 a = __float_as_uint(seed);
    u64 count = 0;
    for (int go = 1; go; count += 64) {
      asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
      for (int k = 0; k < 64 && matrices == 1; ++k) asm volatile(MULTIPLY "%32, %32, 1, 1, 1, 0, 0;" : ACCUMULATORS : "l"(tile));
#pragma unroll
      for (int k = 0; k < 64 && matrices == 2; ++k) asm volatile(MULTIPLY "{%33,%33,%33,%33}, %32, 1, 1, 1, 0;" : ACCUMULATORS : "l"(tile), "r"(a));
      asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;" : ACCUMULATORS :: "memory");
      asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; bar.red.and.pred p, 1, 128, p; selp.u32 %0, 1, 0, p;}" : "+r"(go = working));
    }
    if (threadIdx.x == 0) out[1] = (now() - start) * 100 / count;
  }
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum += d[i];
  if (sum == 12345) out[2] = 1;
}

template <Kind kind> void time_beside(const char *name, u64 *out) {
  printf("%s:", name);
  for (int matrices = 0; matrices < 3; ++matrices) {
    for (int pass = 0; pass < 2; ++pass) beside<kind><<<1, 384, 32768>>>(matrices, 0, out);
    const std::vector<u64> got = fetch(out, 2);
    printf(matrices == 0 ? " %.2f alone" : "; %.2f beside a wgmma of %.1f", got[0] / (2.0 * kTrips * kUnroll), got[1] / 100.0);
  }
  printf("\n");
}

__global__ void turn(u64 *spans) {
  const u64 start = now();
  u32 sm;
  asm("mov.u32 %0, %smid;" : "=r"(sm));
  while (now() - start < 4000) {}
  __syncthreads();
  if (threadIdx.x == 0) spans[3 * blockIdx.x] = sm, spans[3 * blockIdx.x + 1] = start, spans[3 * blockIdx.x + 2] = now();
}

void time_turns(int threads, u64 *out) {
  constexpr int kGrid = 1320, kShared = 200 << 10;
  CHECK(cudaFuncSetAttribute(turn, cudaFuncAttributeMaxDynamicSharedMemorySize, kShared));
  turn<<<kGrid, threads, kShared>>>(out);
  const std::vector<u64> spans = fetch(out, 3 * kGrid);
  std::vector<u64> ended(256);
  std::vector<double> gaps;
  for (int i = 0; i < kGrid; ++i) {
    if (ended[spans[3 * i]] != 0) gaps.push_back(spans[3 * i + 1] - ended[spans[3 * i]]);
    ended[spans[3 * i]] = spans[3 * i + 2];
  }
  printf("between workgroups of %d threads: %.0f\n", threads, quantile(gaps, .5));
}

#define TIME(kind) time_beside<kind>(#kind, out)

int main() {
  Card card;
  u64 *out = (u64 *)allocate(1 << 20);
  TIME(kNone), TIME(kFma), TIME(kMul), TIME(kMax), TIME(kSelect), TIME(kPack), TIME(kWiden), TIME(kExp);
  TIME(kAdd), TIME(kLogic), TIME(kSoftmax);
  for (int threads : {32, 128, 256, 1024}) time_turns(threads, out);
}
