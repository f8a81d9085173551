// Nothing is skipped in silence, and nothing is given up without need.

#include "frontend/mosaic/mosaic_text.h"
#include "frontend/ptx/ptx_text.h"
#include "support/assembly.h"
#include "support/reports.h"
#include "support/witness.h"

namespace inflight::test {
namespace {

using testing::HasSubstr;

TEST(Unchecked, ATestWhoseResultSteersNothingIsNoWait) {
  const std::string load =
      nvidia::kProxyFence + nvidia::expect_bytes(2048) + nvidia::kBulkLoad + nvidia::kSync;
  nvidia::expect_ptx(
      {{"once", load + "mbarrier.test_wait.parity.shared.b64 %p1, [full], 0;\n" + nvidia::kReadOwn,
        "raw"},
       {"in a loop", load + nvidia::await_parity("full") + nvidia::kReadOwn}});
  expect_cases(
      "chip gfx1250\ngrid 2\nbuffer g global 64\nflag f\nworkgroup 0:\n  store g\n  wait store, "
      "0\n  signal f\nworkgroup 1:\n",
      {{"peek", "  peek f\n  load g\n", "raw"}, {"poll", "  poll f >= 1\n  load g\n"}});
}

TEST(Unchecked, AnAccessBeyondTheLdsIsIncompleteUnlessItIsAMask) {
  expect_cases(
      "", {{"just beyond", gfx1250_kernel("ds_load_b32 v2, v1 offset:4096"), "lds-out-of-range",
            "--block 32"},
           {"a mask",
            gfx1250_kernel("v_mov_b32 v2, 0x7fffffff|global_load_async_to_lds_b32 v2, v1, s[4:5]"),
            "", "--block 32"}});
}

TEST(Unchecked, AWideParameterThatIsOnlyComparedIsNoPointer) {
  const std::string text = replaced(
      nvidia::ptx_kernel("ld.param.u64 %rd1, [n]; setp.gt.u64 %p1, %rd1, 4096; @%p1 ret;\n" +
                         nvidia::kLaneCopy + nvidia::kReadOwn),
      ".u32 n", ".u64 n");
  EXPECT_THAT(check_saved(text, "").out, HasSubstr("give --arg 1=N"));
  EXPECT_EQ(check_saved(text, "--arg 1=4096").status, 1);
  EXPECT_EQ(check_saved(text, "--arg 1=4097").status, 0);
}

TEST(Unchecked, AWriteAtAnUnknownGlobalAddressIsIncompleteIfItCouldConflict) {
  const std::string text =
      gfx1250_kernel("v_mul_lo_u32 v2, v1, s8|global_store_b32 v2, v0, s[4:5]");
  expect_cases("", {{"two waves", text, "unknown-address", "--block 64"},
                    {"one wave", text, "", "--block 32"},
                    {"given", text, "", "--block 64 --arg n=1"}});
}

TEST(Unchecked, TwoUsesOfAnOpaqueTensorMapAreCompared) {
  const auto round_trip = [](const std::string& wait) {
    return nvidia::ptx_kernel(nvidia::kWriteOwn + nvidia::kProxyFence + nvidia::kSync +
                              "@!%first ret; mov.b64 %rd1, map; cvta.param.u64 %rd1, %rd1;\n"
                              "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%rd1, {0, "
                              "0}], [tile];\ncp.async.bulk.commit_group; " +
                              wait + " 0;\n" + nvidia::expect_bytes(2048) +
                              "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_"
                              "tx::bytes [tile+4096], [%rd1, {0, 0}], [full];\n" +
                              nvidia::await_parity("full"));
  };
  EXPECT_NE(
      check_saved(round_trip("cp.async.bulk.wait_group.read"), "--tensor-map 2=16x32xf32").status,
      0);
  expect_clean(round_trip("cp.async.bulk.wait_group"), "--tensor-map 2=16x32xf32");
}

TEST(Unchecked, DataAmongTheInstructionsIsNeverPassedOver) {
  for (const char* directive :
       {".4byte 0", ".int 0", ".quad 0", ".byte 0, 0, 0, 0", ".fill 1, 4, 0"})
    EXPECT_GE(check_saved(gfx1250_kernel(directive), "--block 32").status, 2) << directive;
}

TEST(Unchecked, EachKernelOfAListingWithNoDirectivesIsChecked) {
  const std::string text =
      "first:|s_endpgm|second:|s_load_b32 s2, s[0:1], 0|s_mov_b32 s3, s2|s_endpgm";
  EXPECT_THAT(
      column(report_on(text, "--config gfx1250 --all-kernels --assume")["launches"], "verdict"),
      testing::ElementsAre("clean", "hazard"));
}

TEST(Unchecked, AnUnknownRegisterIndexMattersOnlyIfItCouldConflict) {
  const auto indexed = [](const std::string& wait) {
    return gfx1250_kernel(
        "s_load_b32 s10, s[4:5], 0|s_wait_kmcnt 0|s_mov_b32 m0, s10|global_load_b32 v9, v1, "
        "s[4:5]|" +
        wait + "v_movrels_b32 v2, v4");
  };
  expect_clean(indexed("s_wait_loadcnt 0|"), "--block 32");
  EXPECT_NE(check_saved(indexed(""), "--block 32").status, 0);
}

TEST(Unchecked, ASmallParameterThatIsGivenIsKnown) {
  const std::string text =
      replaced(nvidia::ptx_kernel("ld.param.u8 %h1, [n]; setp.eq.u16 %p1, %h1, 1; @%p1 ret;\n" +
                                  nvidia::kLaneCopy + nvidia::kReadOwn),
               ".u32 n", ".u8 n");
  expect_cases("", {{"true", text, "", "--arg 1=1"}, {"false", text, "raw", "--arg 1=0"}});
}

TEST(Unchecked, IndicesAreFollowedThroughAVectorOfAnyLength) {
  const std::string type = "vector<16x128xi32>";
  const std::string text = mosaic::module(
      "%v: memref<16x128xi32, $vmem>, %big: memref<64x128xf32, $hbm>, %a: $tile, %s: $dma",
      "dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 2 : i64",
      "%all = vector.load %v[%c0, %c0] : memref<16x128xi32, $vmem>, " + type +
          "\n%twice = arith.addi %all, %all : " + type +
          "\n%i = vector.extract %twice[15, 127] : i32 from " + type + "\n" + mosaic::write("%a") +
          mosaic::slice("%p", "%big", "%c8, %c0", "$hbm") +
          mosaic::slice("%q", "%big", "%i, %c0", "$hbm") + mosaic::copy("%p", "%a", "%s") +
          mosaic::wait("%s") + mosaic::copy("%a", "%q", "%s") + mosaic::wait("%s"));
  expect_cases("", {{"inside", text, "", "--config tpu-v5e --data 0=0*2047,28"},
                    {"outside", text, "out-of-bounds", "--config tpu-v5e --data 0=0*2047,32"}});
}

TEST(Fences, OnlyTheLastWriteOfAByteNeedsOne) {
  const std::string read =
      "access.async_store to a[0] from t[1]\ncommit bulk\ncommit bulk_read\nwait bulk, 0\n";
  const std::string refill = "access.async_load to t[@] from a[1]\ncommit async\nwait async, 0\n";
  const auto kinds_after = [&](const std::string& refills) {
    return distinct_kinds(check_text(
        "chip h100\nbuffer a global 2 x 256\nbuffer t lds 2 x 256\naccess.shared_store to t\n" +
            refills + read,
        "--ignore proxy-fence-after-copy"));
  };
  EXPECT_EQ(kinds_after(replaced(refill, "@", "1")), "");
  EXPECT_EQ(kinds_after(replaced(refill, "@", "0") + replaced(refill, "@", "0")), "proxy-fence");
}

}  // namespace
}  // namespace inflight::test
