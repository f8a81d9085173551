#include <gmock/gmock.h>

#include "frontend/mosaic/mosaic_text.h"
#include "frontend/ptx/ptx_text.h"
#include "support/assembly.h"
#include "support/reports.h"
#include "support/witness.h"

namespace inflight::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

/// As llc prints them for a bare triple: no metadata, and nothing about the arguments.
const std::string kFunctions =
    ".globl two_buffers|two_buffers:|v_lshl_add_u32 v3, v2, 2, v3|"
    "global_load_async_to_lds_b32 v3, v[0:1], off|ds_load_b32 v0, v4|s_wait_dscnt 0|s_set_pc_i64 "
    "s[30:31]|"
    ".globl one_buffer|one_buffer:|global_load_async_to_lds_b32 v2, v[0:1], off|ds_load_b32 v0, v2|"
    "s_wait_dscnt 0|s_set_pc_i64 s[30:31]|"
    // Its fault shows only on a second trip.
    ".globl loop|loop:|s_load_b32 s0, s[4:5], 0x24|s_wait_kmcnt 0|.Ltrip:|v_mov_b32 v2, v1|"
    "ds_load_b32 v1, v0|s_sub_co_i32 s0, s0, 64|s_cmp_gt_i32 s0, 0|s_cbranch_scc1 .Ltrip|s_endpgm|"
    ".globl calls|calls:|ds_load_b32 v40, v0|s_get_pc_i64 s[0:1]|"
    "s_add_nc_u64 s[0:1], s[0:1], elsewhere@rel64+4|s_swap_pc_i64 s[30:31], s[0:1]|"
    "v_mov_b32 v1, v40|v_cmp_eq_u32 vcc_lo, 0, v0|s_cbranch_vccz .Ldone|v_nop|.Ldone:|s_endpgm|"
    ".globl walks|walks:|.Lnext:|s_load_b64 s[4:5], s[4:5], 0|s_wait_kmcnt 0|global_store_b32 v0, "
    "v0, s[4:5] offset:8|"
    "s_cmp_lg_u64 s[4:5], 0|s_cbranch_scc1 .Lnext|s_endpgm|"
    ".globl malformed|malformed:|v_mov_b32 v999, 0|s_endpgm|";

TEST(Assume, EachFunctionGetsAVerdictOnWhatIsAssumed) {
  const json report = report_on(kFunctions, "--config gfx1250 --all-kernels --assume");
  EXPECT_THAT(column(report["launches"], "verdict"),
              ElementsAre("incomplete", "hazard", "hazard", "clean", "clean", "incomplete"));
  EXPECT_THAT(column(report["findings"], "kind"), testing::IsSupersetOf({"raw", "refused"}));
  // No values may be assumed that would part two pointers.
  EXPECT_EQ(report["launches"][0]["assumed"], "");
  EXPECT_EQ(
      check_saved(kFunctions,
                  "--config gfx1250 --kernel two_buffers --assume --reg v2=0 --reg v3=0 --reg v4=4")
          .status,
      0);
  EXPECT_EQ(report["launches"][2]["assumed"], "--kernarg 36=256");

  const json unassumed = report_on(kFunctions, "--config gfx1250 --all-kernels");
  EXPECT_THAT(column(unassumed["launches"], "verdict"), testing::Not(testing::Contains("clean")));
}

TEST(Assume, AssumedSizesFillAPipelineWhoseDescriptorsNeedThemFirst) {
  const auto report_for = [](const std::string& name, const std::string& flags) {
    return inflight(launch::split_words(
        fmt::format("check '{}' --assume {}",
                    project_path("traces/triton/gluon_tdm_gemm_" + name + "_gfx1250.s"), flags)));
  };
  EXPECT_THAT(report_for("wait_high", "").out, HasSubstr("a count of 4 mends all"));
  // The kernel is right only for whole tiles, and for at least two steps along K.
  EXPECT_EQ(report_for("b3", "").status, 1);
  EXPECT_EQ(report_for("b3", "--grid 1 --arg 4=any:64..4096:64 --arg 5=any:128..4096").status, 0);
}

TEST(Assume, EveryWaveMakesTheSameAssumedTrips) {
  // A wave that left early would overwrite its neighbour's word, which that still reads.
  const std::string kernel = gfx1250_kernel(
      ".Ltrip:|ds_load_b32 v2, v1|s_load_b32 s10, s[4:5], 0|s_wait_dscnt 0|s_wait_kmcnt 0|"
      "s_barrier_signal -1|s_barrier_wait -1|s_add_nc_u64 s[4:5], s[4:5], 4|s_cmp_lg_u32 s10, 0|"
      "s_cbranch_scc1 .Ltrip|v_xor_b32 v3, 128, v1|ds_store_b32 v3, v0");
  EXPECT_EQ(report_on(kernel, "--block 64 --assume")["verdict"], "clean");
  EXPECT_THAT(check_saved(kernel, "--assume").out, HasSubstr("4 trips; give --data 0=VALUES"));
}

TEST(Assume, ALoopThatLanesLeaveOnLoadedDataIsAssumedToEnd) {
  const std::string kernel = gfx1250_kernel(
      "global_load_b32 v2, v1, s[4:5]|s_wait_loadcnt 0|.Ltrip:|v_cmpx_lt_i32 v0, v2|"
      "v_add_nc_u32 v0, 1, v0|s_cbranch_execz .Ldone|s_branch .Ltrip|.Ldone:");
  const std::string masked =
      replaced(kernel, "s_cbranch_execz", "s_cmp_eq_u32 exec_lo, 0\ns_cbranch_scc1");
  for (const std::string& text : {kernel, masked}) {
    EXPECT_EQ(report_on(text, "--block 32 --assume --max-instructions 100000")["verdict"], "clean");
  }
}

TEST(Assume, AKernelWhoseWavesRepeatOneStoreIsAssumedToBeOneWave) {
  const auto limited = [](const std::string& body) {
    return replaced(gfx1250_kernel(body), "workgroup_size: 1024", "workgroup_size: 256");
  };
  const std::string load = "global_load_b32 v2, v1, s[6:7]|s_wait_loadcnt 0|v_mov_b32 v3, 0|";
  const std::string store = "global_store_b32 v3, v2, s[4:5]";
  const json alone = report_on(limited(load + store), "--assume");
  EXPECT_EQ(alone["verdict"], "clean");
  EXPECT_EQ(alone["launches"][0]["assumed"], "--block 32");

  EXPECT_EQ(report_on(limited(load + store), "--assume --block 64")["verdict"], "hazard");
  for (const std::string& body :
       {load + "s_barrier_signal -1|s_barrier_wait -1|" + store,
        load + "ds_store_b32 v1, v2|v_xor_b32 v3, 128, v1|ds_load_b32 v2, v3"}) {
    EXPECT_EQ(report_on(limited(body), "--assume")["verdict"], "hazard") << body;
  }
}

TEST(Assume, SourcesAreAssumedWhereWavesCopyToOnePlace) {
  const auto copying_row = [](const std::string& row) {
    return report_on(gfx1250_kernel("v_and_b32 v2, 127, v1|s_mul_i32 s10, s8, " + row +
                                    "|v_add_nc_u32 v3, s10, v2|"
                                    "global_load_async_to_lds_b32 v2, v3, s[4:5]"),
                     "--assume --block 64");
  };
  EXPECT_EQ(copying_row("4")["verdict"], "clean");
  EXPECT_EQ(copying_row("s9")["verdict"], "hazard");
}

TEST(Assume, SearchesForTheValuesThatReachEachSide) {
  const auto optional_copy = [](const std::string& count) {
    return gfx1250_kernel(
        "global_load_async_to_lds_b32 v1, v1, s[4:5]|s_cmp_eq_u32 s8, 4321|s_cbranch_scc1 .La|"
        "global_load_async_to_lds_b32 v1, v1, s[4:5] offset:128|.La:|s_wait_asynccnt " +
        count + "|ds_load_b32 v2, v1");
  };
  EXPECT_EQ(witness_of(optional_copy("1"), "raw", "--block 32 --assume"), "--arg 2=4321");
  expect_clean(optional_copy("0"), "--block 32 --assume");
}

TEST(Assume, WhatTheUserGivesIsNotAssumed) {
  const std::string flags = "--config gfx1250 --kernel loop --assume";
  EXPECT_THAT(check_saved(kFunctions, flags).out,
              HasSubstr("note: --assume chose --kernarg 36=256\n"));
  EXPECT_EQ(check_saved(kFunctions, flags + " --kernarg 36=64").status, 0);
}

TEST(Assume, GivesPtxItsArgumentsAndSharedMemory) {
  const auto loop = [](const std::string& wait) {
    return replaced(
        nvidia::ptx_kernel(
            "ld.param.u32 %r2, [n]; mov.u32 %r3, ring; mad.lo.u32 %own, %r0, 16, %r3;\nL:\n" +
            nvidia::kLaneCopy + wait + nvidia::kReadOwn +
            "sub.u32 %r2, %r2, 1; setp.gt.s32 %p1, %r2, 0; @%p1 bra L;"),
        ".visible", ".extern .shared .align 16 .b8 ring[];\n.visible");
  };
  const std::string waited = loop("cp.async.wait_all;\n");
  EXPECT_EQ(report_on(waited, "--shared 2048")["verdict"], "incomplete");
  const json assumed = report_on(waited, "--assume");
  EXPECT_EQ(assumed["verdict"], "clean");
  EXPECT_EQ(assumed["launches"][0]["assumed"], "--arg 1=4");
  EXPECT_EQ(report_on(loop(""), "--assume")["verdict"], "hazard");
}

TEST(Assume, NeverPrefersASizeThatSkipsTheFault) {
  std::string epilogue = "D:\n";
  for (int i = 0; i < 32; ++i) epilogue += "add.u32 %r7, %r0, 1;\n";
  const auto verdict_on = [&](const std::string& body) {
    const std::string text = nvidia::ptx_kernel(
        "ld.param.u32 %r2, [n]; setp.eq.u32 %p1, %r2, 0; @%p1 bra D;\n" + body + epilogue);
    return report_on(replaced(text, ".u32 n,", ".u32 n, .param .u32 m,"), "--assume")["verdict"];
  };
  EXPECT_EQ(verdict_on(nvidia::await_parity("full")), "deadlock");
  EXPECT_EQ(verdict_on("ld.param.u32 %r3, [m]; setp.eq.u32 %p2, %r3, 0; @%p2 bra D;\n" +
                       nvidia::kLaneCopy + nvidia::kReadOwn),
            "hazard");
}

TEST(Assume, GivesMosaicItsScalarsAndGrid) {
  const json assumed = report_on(mosaic::guarded_copy(), "--config tpu-v5e --assume");
  EXPECT_EQ(assumed["verdict"], "clean");
  EXPECT_EQ(assumed["launches"][0]["assumed"], "--data 0=4*8");
  EXPECT_EQ(
      report_on(mosaic::guarded_copy(mosaic::read("%a")), "--config tpu-v5e --assume")["verdict"],
      "hazard");

  const std::string dynamic =
      replaced(project_file("traces/mosaic/matmul.mlir"), "8, 8, 8", "8, -9223372036854775808, 8");
  EXPECT_EQ(report_on(dynamic, "--config tpu-v5e --assume")["instructions"],
            report_on(dynamic, "--config tpu-v5e --grid 4")["instructions"]);
}

}  // namespace
}  // namespace inflight::test
