#include <gtest/gtest.h>

#include "frontend/mosaic/mosaic_text.h"
#include "support/replay.h"

namespace inflight::test::mosaic {
namespace {

// Each result is stored, since dead code takes no time.
const std::string kProduct = R"(%m = arith.constant dense<1.0> : vector<256x128xf32>
%w = arith.constant dense<1.0> : vector<128x128xf32>
%p = tpu.matmul %m, %w, %m : vector<256x128xf32>, vector<128x128xf32>, vector<256x128xf32> -> vector<256x128xf32>
tpu.vector_store %products[%c0, %c0], %p
)";
const std::string kExponential = R"(%v = arith.constant dense<1.0> : vector<128x1024xf32>
%e = math.exp %v : vector<128x1024xf32>
tpu.vector_store %powers[%c0, %c0], %e
)";
const std::string kMaximum = R"(%z = arith.constant dense<0.0> : vector<128xf32>
%top = vector.multi_reduction <maximumf>, %v, %z [1] : vector<128x1024xf32> to vector<128xf32>
tpu.vector_store %maxima[%c0], %top
)";

/// The cycles for which arithmetic holds the core.
double work_of(const std::string& body, const std::string& flags = "") {
  const std::string text = module(
      "%products: memref<256x128xf32, $vmem>, %powers: memref<128x1024xf32, $vmem>, %maxima: "
      "memref<128xf32, $vmem>",
      "dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 3 : i64", body);
  const Cycle cycles = run_text(text, "--config tpu-v5e " + flags).profile->compute_cycles;
  EXPECT_GT(cycles, 50);
  return static_cast<double>(cycles);
}

TEST(MosaicTiming, PipesRunSideBySide) {
  const std::string hidden = "--set unit.unhidden_work=0";
  const double product = work_of(kProduct, hidden);
  const double exponential = work_of(kExponential, hidden);
  EXPECT_NEAR(work_of(kProduct + kExponential, hidden), std::max(product, exponential), 5);
  EXPECT_NEAR(work_of(kProduct + kExponential, "--set unit.unhidden_work=1"), product + exponential,
              5);
}

TEST(MosaicTiming, AProductIsPaddedToTheMxuAndWaitsForItsWeights) {
  EXPECT_NEAR(work_of(kProduct, "--set pipes.matrix.width=256"), 4 * work_of(kProduct), 5);
  EXPECT_NEAR(work_of(kProduct, "--set pipes.matrix.weight_rows=512"), 2 * work_of(kProduct), 5);
}

TEST(MosaicTiming, AValueThatOutlivesItsReductionPaysIfItOutgrowsTheRegisters) {
  const std::string ample = "--set unit.vector_registers=128";
  EXPECT_EQ(work_of(kExponential), work_of(kExponential, ample));
  // Half of its 128 registers are spilled, at one a cycle.
  EXPECT_NEAR(work_of(kExponential + kMaximum) - work_of(kExponential + kMaximum, ample), 64, 2);
}

}  // namespace
}  // namespace inflight::test::mosaic
