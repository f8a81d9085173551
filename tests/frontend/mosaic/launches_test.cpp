// What reaches beyond one function on one core: earlier kernels, other subcores and other devices.

#include "frontend/mosaic/mosaic_text.h"
#include "support/files.h"
#include "support/witness.h"

namespace inflight::test::mosaic {
namespace {

using testing::HasSubstr;

TEST(MosaicLaunches, ASemaphoreThatIsAnOperandOutlivesTheKernel) {
  const auto with = [](const std::string& body) {
    return module(
        "%x: memref<8x128xf32, $hbm>, %y: memref<8x128xf32, $hbm>, %open: $dma, %a: $tile, %s: "
        "$dma",
        "dimension_semantics = [], scratch_operands = 2 : i64", body);
  };
  const std::string flags = "--config tpu-v5e";
  const std::string fetch = copy("%y", "%a", "%s") + wait("%s");
  const std::vector<Case> cases = {
      {"started here", with(copy("%x", "%y", "%open")), "", flags},
      {"which scratch must not be", with(copy("%x", "%y", "%s")), "semaphore-leftover", flags},
      {"and used too soon", with(copy("%x", "%y", "%open") + fetch), "raw", flags},
      {"onto itself", with(copy("%x", "%x", "%open")), "", flags},
      {"to an output in VMEM",
       module("%x: memref<8x128xf32, $hbm>, %y: $tile, %open: $dma", "dimension_semantics = []",
              copy("%x", "%y", "%open")),
       "", flags},
      {"ended here", with(wait("%open", "%y") + fetch), "", flags},
      {"and used before that", with(fetch + wait("%open", "%y")), "raw", flags}};
  expect_cases("", cases);
  for (const Case& one : cases) expect_same_when_written(one.trace, flags);
}

const std::string kVectorSubcores =
    "dimension_semantics = [#tpu.dimension_semantics<core_parallel>, "
    "#tpu.dimension_semantics<subcore_parallel>], "
    "iteration_bounds = array<i64: 1, 2>, tpu.core_type = #tpu.core_type<sc_vector_subcore>, "
    "scratch_operands = 4 : i64";

/// The scalar subcore runs `staging`.
std::string sparse_launch(const std::string& body, const std::string& staging) {
  const std::string parameters =
      "%x: memref<8x128xf32, $hbm>, %all: memref<8x128xf32, $shared>, %count: memref<1xi32, "
      "$smem>, %r: $sem, %s: $dma";
  return module(
      "%core: i32, %sub: i32, " + parameters, kVectorSubcores, body,
      fmt::format("func.func @stage(%core: i32, {}) attributes {{dimension_semantics = "
                  "[#tpu.dimension_semantics<core_parallel>], "
                  "iteration_bounds = array<i64: 1>, tpu.core_type = "
                  "#tpu.core_type<sc_scalar_subcore>, scratch_operands = 4 : i64}} {{\n"
                  "%c0 = arith.constant 0 : i32\n%c1 = arith.constant 1 : i32\n{}return\n}}\n",
                  parameters, staging));
}

TEST(MosaicLaunches, TheScalarSubcoreRunsBesideTheVectorSubcores) {
  const std::string tell =
      "tpu.sem_signal %r, %c1 core_id %c0 subcore_id %c0\ntpu.sem_signal %r, %c1 core_id %c0 "
      "subcore_id %c1\n";
  const std::string use = "tpu.sem_wait %r, %c1\n%a = memref.alloca() : $tile\n" +
                          copy("%all", "%a", "%s") + wait("%s") + "tpu.barrier barrier_id(%c0)\n";
  const std::string start = copy("%x", "%all", "%s");
  const std::string flags = "--config tpu-v6e";
  expect_cases(
      "", {{"told after the wait", sparse_launch(use, start + wait("%s", "%x") + tell), "", flags},
           {"told before", sparse_launch(use, start + tell + wait("%s", "%x")), "raw", flags}});
  EXPECT_TRUE(run_text(sparse_launch(use, start + wait("%s", "%x") + tell), flags).profile);
}

TEST(MosaicLaunches, FetchAndAddIsAtomic) {
  const std::string zero = "memref.store %c0, %count[%c0]\n";
  const std::string meet = "tpu.barrier barrier_id(%c0)\n";
  const std::string add =
      "%t = tpu.fetch_and_add_sync %count[%c0], %c1, %c0 : memref<1xi32, $smem>, i32 -> i32\n";
  expect_cases("",
               {{"behind a barrier", sparse_launch(zero + meet + add, ""), "", "--config tpu-v6e"},
                {"beside the store", sparse_launch(zero + add, ""), "waw", "--config tpu-v6e"}});
}

TEST(MosaicLaunches, DmasFinishInOrderOnlyIfThatIsAssumed) {
  const auto reading = [](std::string_view ref) {
    return kernel(copy("%x", "%a", "%s") + copy("%y", "%b", "%s") + wait("%s") + read(ref) +
                  wait("%s"));
  };
  const std::string flags = "--config tpu-v5e --dmas-in-order";
  expect_cases("", {{"not assumed", reading("%a"), "raw", "--config tpu-v5e"},
                    {"the second", reading("%b"), "raw", flags}});
  const replay::Outcome first = check_text(reading("%a"), flags);
  EXPECT_EQ(distinct_kinds(first), "");
  EXPECT_THAT(report_of(first), HasSubstr("assumed to finish in order"));
}

TEST(MosaicLaunches, DataMayHaveATypeAndADevice) {
  const std::string racy_above_2 = guarded_copy(read("%a"));
  const std::string flags = "--config tpu-v5e --devices 2 ";
  expect_cases("",
               {{"both low", racy_above_2, "", flags + "--data 0=9 --data 0@0=1 --data 0@1=2"},
                {"one high", racy_above_2, "raw", flags + "--data 0=1 --data 0@1=3"},
                {"bytes", racy_above_2, "", flags + "--data 0:i8=9,0,0,-1"},
                {"on one device", racy_above_2, "raw", flags + "--data 0=0 --data 0:U8@1=0,1"}});
  EXPECT_THAT(refusal(racy_above_2, flags + "--data 0@2=1"), HasSubstr("the launch has 2 devices"));
  EXPECT_THAT(refusal(racy_above_2, flags + "--data 0:i8=128"),
              HasSubstr("128 does not fit in i8"));
}

TEST(MosaicLaunches, ADynamicBoundMayBeZero) {
  const std::string dynamic =
      replaced(project_file("traces/mosaic/matmul.mlir"), "8, 8, 8", "8, -9223372036854775808, 8");
  expect_clean(dynamic, "--config tpu-v5e --grid 0");
  EXPECT_THAT(refusal(project_file("traces/gemm.trace"), "--grid 0"), HasSubstr("workgroups"));
}

TEST(MosaicLaunches, StableHloIsRefusedWithTheWayToGetTheModule) {
  EXPECT_THAT(refusal("module @jit_f {\nfunc.func public @main() {\n%0 = stablehlo.custom_call "
                      "@tpu_custom_call()\n}\n}\n"),
              HasSubstr("pass debug=True"));
}

TEST(MosaicSyntax, AListOfNumbersMayStandOutsideTheDictionary) {
  const auto racy_unless_3 = [](int offset) {
    return kernel(fmt::format("%all = vector.load %n[%c0] : memref<8xi32, $smem>, vector<8xi32>\n"
                              "%two = vector.extract_strided_slice %all offsets = [{}], sizes = "
                              "[2], strides = [1] : vector<8xi32> to vector<2xi32>\n"
                              "%i = vector.extract %two[0] : i32 from vector<2xi32>\n%p = "
                              "arith.cmpi ne, %i, %c3 : i32\n",
                              offset) +
                  copy("%x", "%a", "%s") + "scf.if %p {\n" + read("%a") + "}\n" + wait("%s"));
  };
  const std::string flags = "--config tpu-v5e --data 0=0..7";
  expect_cases("", {{"3", racy_unless_3(3), "", flags}, {"4", racy_unless_3(4), "raw", flags}});
  EXPECT_EQ(
      refusal(
          kernel(read("%a") +
                 "%w = vector.extract_strided_slice %v offsets = [0, 0], sizes = [8, 64], strides "
                 "= [1, 1] : vector<8x128xf32> to vector<8x64xf32>\ntpu.trace_value %w\n"),
          flags),
      "accepted");
}

}  // namespace
}  // namespace inflight::test::mosaic
