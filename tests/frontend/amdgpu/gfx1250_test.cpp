#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/assembly.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight::test {
namespace {

using check::Verdict;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

replay::Outcome check_body(const std::string& body, const std::string& flags = "") {
  // These fragments are about order, and seldom fill the LDS that they read.
  return check_text(gfx1250_kernel(body), "--block 32 --ignore unwritten-read " + flags);
}

/// `body` has a "{}" that `safe` and `unsafe` fill in turn.
struct Boundary {
  std::string body;
  std::string safe;
  std::string unsafe;
  std::string kind = "raw";
  std::string flags = {};
};

void expect_boundaries(std::initializer_list<Boundary> boundaries) {
  for (const Boundary& boundary : boundaries) {
    const auto with = [&](const std::string& text) {
      return check_body(fmt::format(fmt::runtime(boundary.body), text), boundary.flags);
    };
    const replay::Outcome safe = with(boundary.safe);
    EXPECT_THAT(kinds_in(safe), IsEmpty()) << boundary.body << '\n' << report_of(safe);
    const replay::Outcome unsafe = with(boundary.unsafe);
    EXPECT_THAT(kinds_in(unsafe), testing::Contains(boundary.kind)) << boundary.body << '\n'
                                                                    << report_of(unsafe);
  }
}

const std::string kCopy = "global_load_async_to_lds_b32 v1, v1, s[4:5]";
const std::string kBarrier = "|s_barrier_signal -1|s_barrier_wait -1|";

TEST(Amdgpu, EachCounterCoversAtNAndNotAtNPlusOne) {
  expect_boundaries({
      {kCopy + "|" + kCopy + " offset:128|s_wait_asynccnt {}|ds_load_b32 v2, v1", "1", "2"},
      {"global_load_b32 v2, v1, s[4:5]|global_load_b32 v3, v1, s[6:7]|s_wait_loadcnt {}|"
       "v_mov_b32 v4, v2",
       "1", "2"},
      {"ds_load_b32 v2, v1|ds_load_b32 v3, v1|s_wait_loadcnt_dscnt {}|v_mov_b32 v4, v2", "0x3f01",
       "0x2"},
      {"s_load_b32 s10, s[4:5], 0|s_load_b32 s11, s[4:5], 4|s_wait_kmcnt {}|s_mov_b32 s12, s10",
       "0", "1"},
      {"global_store_b32 v1, v0, s[4:5]|global_store_b32 v1, v0, s[6:7]|s_wait_storecnt {}|" +
           kCopy,
       "1", "2"},
      // An async store is of another class, so it proves nothing about the load before it.
      {kCopy + "|global_store_async_from_lds_b32 v1, v1, s[6:7] offset:128|s_wait_asynccnt {}|"
               "ds_load_b32 v2, v1",
       "0", "1"},
      {"ds_load_b32 v2, v1|s_wait_dscnt {}|" + kCopy, "0", "1", "ds-then-copy"},
  });
}

TEST(Amdgpu, FootprintsAreByteExact) {
  const std::string one_word = "s_mov_b32 exec_lo, 1|" + kCopy + " offset:512|";
  expect_boundaries({
      {one_word + "ds_load_u8 v2, v1 offset:{}", "516", "515"},
      {one_word + "ds_load_b96 v[2:4], v1 offset:{}", "500", "504"},
      {one_word + "ds_load_2addr_b32 v[2:3], v1 offset1:{}", "127", "128"},
      {one_word + "ds_load_2addr_stride64_b64 v[2:5], v1 offset1:{}", "2", "1"},
      {one_word + "s_mov_b32 m0, {}|ds_load_addtid_b32 v2 offset:4", "504", "508"},
      {one_word + "ds_load_tr8_b64 v[2:3], v1 offset:{}", "380", "384"},
      {one_word + "global_store_b8 v1, v0, s[4:5] offset:{}", "511", "512", "war"},
      {one_word + "v_mov_b32 v2, {}|global_store_b32 v2, v0, s[4:5] scale_offset", "127", "128",
       "war"},
      {one_word + "s_mov_b64 s[12:13], s[4:5]|s_mov_b64 s[14:15], {}|"
                  "buffer_store_b32 v0, v1, s[12:15], null offen offset:512",
       "4", "5", "war"},
      {one_word + "s_mov_b64 s[12:13], src_shared_base|v_mov_b64 v[2:3], s[12:13]|"
                  "flat_store_b32 v[2:3], v0 offset:{}",
       "508", "512", "waw"},
      {"v_mov_b32 v2, {}|global_load_async_to_lds_b32 v2, v1, s[4:5]|ds_load_b32 v3, v2",
       "0x7fffffff", "4092"},
  });
}

TEST(Amdgpu, AFlatLoadNeedsTheCounterOfEachSpaceThatItTouches) {
  const std::string load = "|flat_load_b32 v4, v[2:3]|{}|v_mov_b32 v5, v4";
  expect_boundaries({
      {"v_mov_b64 v[2:3], s[4:5]" + load, "s_wait_loadcnt 0", "s_wait_dscnt 0"},
      {"s_mov_b64 s[2:3], src_shared_base|v_mov_b64 v[2:3], s[2:3]" + load, "s_wait_dscnt 0",
       "s_wait_loadcnt 0"},
      {"v_nop" + load, "s_wait_loadcnt_dscnt 0", "s_wait_loadcnt 0"},
      {"v_nop" + load, "s_wait_loadcnt_dscnt 0", "s_wait_dscnt 0"},
  });
}

/// Whether `code` leaves `value` in lane 5 of v2: only then is a copy to LDS left unguarded.
void expect_lane_5(const std::string& code, std::uint32_t value, const std::string& flags = "") {
  expect_boundaries({{code +
                          "|s_set_vgpr_msb 0|v_readlane_b32 s20, v2, 5|s_cmp_lg_u32 s20, {}|"
                          "s_cbranch_scc1 .Lskip|" +
                          kCopy + "|ds_load_b32 v9, v1|.Lskip:",
                      std::to_string(value + 1), std::to_string(value), "raw", flags}});
}

TEST(Amdgpu, TheSliceFollowsArithmetic) {
  expect_lane_5("v_mad_u32_u24 v2, v0, 7, s8", 135, "--arg n=100");
  expect_lane_5("v_bfe_i32 v2, v0, 0, 3", 0xfffffffd);
  expect_lane_5("v_mul_hi_u32 v2, 0x80000000, v0", 2);
  expect_lane_5("v_perm_b32 v2, v0, v1, 0x0c040c00", 0x00050014);
  expect_lane_5("v_bitop3_b32 v2, v0, v1, 1 bitop3:0x96", 5 ^ 20 ^ 1);
  expect_lane_5("v_cmp_gt_u32 vcc_lo, 6, v0|v_cndmask_b32 v2, 1, v1, vcc_lo", 20);
  expect_lane_5("v_mbcnt_lo_u32_b32 v2, 0x15, 0", 3);
  expect_lane_5("v_add_co_u32 v3, vcc_lo, -1, v0|v_add_co_ci_u32 v2, null, 0, 0, vcc_lo", 1);
  expect_lane_5("v_mov_b32 v2, v1|v_mov_b32 v3, 9|v_dual_mov_b32 v3, v2 :: v_dual_mov_b32 v2, v3",
                9);
  expect_lane_5(
      "v_cvt_f32_u32 v3, 4|v_rcp_iflag_f32 v3, v3|v_mul_f32 v3, 0x42c80000, v3|"
      "v_cvt_u32_f32 v2, v3",
      25);
  expect_lane_5("s_mov_b64 s[10:11], 0x60|s_lshl_b64 s[10:11], s[10:11], 30|v_mov_b32 v2, s11", 24);
  expect_lane_5("v_add_nc_u32 v3, 4, v1|ds_bpermute_b32 v2, v3, v0|s_wait_dscnt 0", 6);
  expect_lane_5("v_mov_b32 v2, 1|v_cmpx_gt_u32 5, v0|v_mov_b32 v2, 2|s_mov_b32 exec_lo, -1", 1);
  expect_lane_5(
      "v_mov_b32 v3, 1|s_set_vgpr_msb 0x40|v_mov_b32 v3, 7|s_set_vgpr_msb 1|v_mov_b32 v2, v3", 7);
}

TEST(Amdgpu, KnownValuesSurviveMemory) {
  expect_lane_5(
      "scratch_store_b32 off, v1, off offset:8|scratch_load_b32 v2, off, off offset:8|"
      "s_wait_loadcnt 0",
      20);
  expect_lane_5("ds_store_b32 v1, v0|ds_load_b32 v2, v1 offset:4|s_wait_dscnt 0", 6);
  expect_lane_5("global_load_i8 v2, v1, s[4:5]|s_wait_loadcnt 0", 0xffffff80, "--data a=128*32");
  expect_lane_5(kCopy + "|s_wait_asynccnt 0|ds_load_b32 v2, v1|s_wait_dscnt 0", 15,
                "--data a=10..41");
  expect_lane_5("s_load_b32 s10, s[6:7], 0x4|s_wait_kmcnt 0|v_mov_b32 v2, s10", 8, "--data 1=3,8");
}

/// Describes a 4 x 64 tile of f16 with rows 512 apart, 16 bytes of padding for each 128, at LDS
/// 1024.
const std::string kDescriptor =
    "s_mov_b32 s12, 1|s_mov_b32 s13, 1024|s_mov_b32 s14, s4|s_or_b32 s15, s5, 0x80000000|"
    "s_mov_b32 s16, 0x07110000|s_mov_b32 s17, 0x02000000|s_mov_b32 s18, 0x00640000|"
    "s_mov_b32 s19, 0x00400000|s_mov_b32 s20, 4|s_mov_b32 s21, 0x200|s_mov_b64 s[22:23], 0|"
    "s_mov_b32 exec_lo, 1|";
const std::string kTensorLoad = "tensor_load_to_lds s[12:15], s[16:23]|";

TEST(Amdgpu, TensorCopiesFollowTheirDescriptors) {
  const std::string read = "ds_load_u8 v2, v1 offset:{}";
  const std::string write = "global_store_b8 v1, v0, s[4:5] offset:{}";
  const std::string gather =
      "s_bitset1_b32 s12, 31|s_mov_b32 s20, 2|s_mov_b64 s[24:25], 0x00070003|s_mov_b64 s[26:27], 0|"
      "tensor_load_to_lds s[12:15], s[16:23], s[24:27], s[24:27]|";
  expect_boundaries({
      {kDescriptor + kTensorLoad + read, "1152", "1151"},
      {kDescriptor + kTensorLoad + read, "1167", "1168"},
      {kDescriptor + kTensorLoad + read, "1584", "1583"},
      {kDescriptor + kTensorLoad + write, "3200", "3199", "war"},
      // Only two rows lie inside the tensor: the others are not read, but are still filled.
      {kDescriptor + "s_mov_b32 s18, 0x00020000|" + kTensorLoad + write, "2048", "1024", "war"},
      {kDescriptor + "s_mov_b32 s18, 0x00020000|" + kTensorLoad + read, "1584", "1583"},
      {kDescriptor + gather + write, "1024", "7168", "war"},
      {kDescriptor + "tensor_store_from_lds s[12:15], s[16:23]|ds_store_b8 v1, v0 offset:{}",
       "1536", "1535", "war"},
      // A count of 0 moves nothing, but takes its place on the counter.
      {kDescriptor + kTensorLoad + "s_mov_b32 s12, 0|" + kTensorLoad +
           "s_wait_tensorcnt {}|ds_load_u8 v2, v1 offset:1024",
       "1", "2"},
  });
}

TEST(Amdgpu, BarriersOrderOnlyWhatWasCoveredBeforeTheSignal) {
  const std::string read_other_wave = "v_xor_b32 v2, 128, v1|ds_load_b32 v3, v2";

  expect_boundaries({
      {kCopy + "|{}|s_barrier_wait -1|" + read_other_wave, "s_wait_asynccnt 0|s_barrier_signal -1",
       "s_barrier_signal -1|s_wait_asynccnt 0", "raw", "--block 64"},
      {"ds_store_b32 v1, v0|{}" + kBarrier + read_other_wave, "s_wait_dscnt 0", "s_nop 0",
       "ds-across-barrier", "--block 64"},
      {"s_barrier_signal_isfirst -1|{}|s_cselect_b32 s2, 1, 0|s_nop 0", "s_barrier_wait -1",
       "s_nop 0", "raw", "--block 64"},
  });
}

TEST(Amdgpu, APollOfAnLdsBarrierWaitsForItsPhase) {
  // Wave 0 copies and arrives in all 32 lanes; wave 1 polls, with its first trip peeled off.
  const auto kernel = [](const std::string& count, const std::string& arrive,
                         const std::string& wait) {
    const std::string test = "|v_cmp_eq_u32 vcc_lo, 0, v5|";
    return "v_mov_b32 v4, 2048|s_cmp_eq_u32 s9, 1|s_cbranch_scc1 .Lready|v_mov_b32 v2, " + count +
           "|v_mov_b32 v3, v2|ds_store_b64 v4, v[2:3]|s_wait_dscnt 0|.Lready:" + kBarrier +
           "s_cbranch_scc1 .Lconsumer|" + arrive +
           "|s_endpgm|.Lconsumer:|ds_load_b32 v5, v4|"
           "s_wait_dscnt 0|v_bfe_u32 v5, v5, 29, 1" +
           test +
           "s_cbranch_vccz .Lgo|.Lpoll:|s_sleep 1|"
           "ds_load_b32 v5, v4|" +
           wait + "|v_bfe_u32 v5, v5, 29, 1" + test +
           "s_cbranch_vccnz .Lpoll|.Lgo:|v_and_b32 v1, 127, v1|ds_load_b32 v6, v1";
  };
  const std::string arrive = "ds_atomic_async_barrier_arrive_b64 v4";
  const std::string in_order = kCopy + "|" + arrive;
  expect_boundaries({
      {kernel("{}", in_order, "s_wait_dscnt 0"), "31", "32", "deadlock", "--block 64"},
      {kernel("31", "{}", "s_wait_dscnt 0"), in_order, arrive + "|" + kCopy, "raw", "--block 64"},
      {kernel("31", in_order, "s_wait_dscnt {}"), "0", "1", "raw", "--block 64"},
  });
}

/// Workgroups 0 and 1 each store a word of b and signal a[0]; workgroup 2 waits, and reads both.
std::string flag_kernel(const std::string& signal, const std::string& read_flag,
                        const std::string& target) {
  return "s_mov_b32 exec_lo, 1|v_mov_b32 v2, ttmp9|v_mov_b32 v3, 1|v_mov_b32 v8, 0|"
         "s_cmp_eq_u32 ttmp9, 2|s_cbranch_scc1 .Lpoll|global_store_b32 v2, v9, s[6:7] "
         "scale_offset scope:SCOPE_DEV|" +
         signal + "|s_endpgm|.Lpoll:|" + read_flag + "|s_wait_loadcnt 0|v_cmp_gt_i32 vcc_lo, " +
         target +
         ", v4|s_cbranch_vccnz .Lpoll|global_inv scope:SCOPE_DEV|global_load_b64 v[6:7], v1, "
         "s[6:7]";
}
const std::string kAdd = "global_atomic_add_u32 v1, v3, s[4:5] scope:SCOPE_DEV";
const std::string kLoadFlag = "global_load_b32 v4, v1, s[4:5] scope:SCOPE_DEV";

TEST(Amdgpu, FlagsOrderWorkgroups) {
  const std::string flags = "--grid 3 --data a=0";
  const std::string signal = "s_wait_storecnt 0|" + kAdd;
  const std::string fetch = "global_atomic_add_u32 v4, v1, v8, s[4:5] th:TH_ATOMIC_RETURN";
  expect_boundaries({
      {flag_kernel(signal, kLoadFlag, "{}"), "2", "1", "raw", flags},
      {flag_kernel(signal, kLoadFlag, "{}"), "2", "3", "deadlock", flags},
      {flag_kernel(signal, fetch, "{}"), "2", "3", "deadlock", flags},
      {flag_kernel("s_wait_storecnt {}|" + kAdd, kLoadFlag, "2"), "0", "1", "raw", flags},
  });
}

TEST(Amdgpu, WhatIsNotKnownEndsIncompleteAndSaysWhatToGive) {
  const std::string loop =
      ".Lloop:|s_add_co_i32 s8, s8, -1|s_cmp_gt_i32 s8, 0|s_cbranch_scc1 .Lloop";
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {loop, "", "give --arg 2=N: the loop at line 11 depends on it"},
      {".Lloop:|s_branch .Lloop", "--max-instructions 1000", "--max-instructions"},
      {"image_load v2, v1, s[12:19]", "", "'image_load' is not understood"},
      {".long 0xdeadbeef", "", "'.long' is not understood"},
      {kCopy + "|v_mov_b32 v2, s8|ds_load_b32 v3, v2", "", "give --arg 2=N"},
      {kDescriptor + "s_mov_b32 s13, s8|" + kTensorLoad, "", "give --arg 2=N: the descriptor"},
      {flag_kernel(kAdd, kLoadFlag, "2"), "--grid 3", "give --data 0=VALUES"},
      {"v_mov_b32 v2, 0|.Lpoll:|ds_load_b32 v3, v2|s_wait_dscnt 0|v_cmp_eq_u32 vcc_lo, 0, v3|"
       "s_cbranch_vccnz .Lpoll",
       "", "not a barrier"},
  };
  for (const auto& [body, flags, message] : cases) {
    const replay::Outcome outcome = check_body(body, flags);
    EXPECT_EQ(outcome.result.verdict, Verdict::incomplete) << body;
    EXPECT_THAT(report_of(outcome), HasSubstr(message));
  }
  const std::string no_lds = replaced(gfx1250_kernel(kCopy), "size 4096", "size 0");
  EXPECT_THAT(report_of(check_text(no_lds)), HasSubstr("give --shared BYTES"));
  EXPECT_THAT(kinds_in(check_text(no_lds, "--shared 2048")), ElementsAre("lds-out-of-range"));
}

TEST(Amdgpu, BadInputIsRefusedWithItsLineAndCause) {
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {"s_branch .Lnowhere", "", "input:8: error: the label '.Lnowhere' is not defined"},
      {"v_add_nc_u32 v1, v2", "", "input:8: error: v_add_nc_u32 takes 3 operands, not 2"},
      {"s_mov_b32 s200, 0", "", "input:8: error: there is no register 's200'"},
      {"s_nop 0", "--kernel j", "there is no kernel 'j'; did you mean 'k'?"},
      {"s_nop 0", "--shared 1MiB", "input:2: error:"},
      {"s_nop 0", "--block 2048", "compiled for 1 to 1024 threads"},
      {"s_nop 0", "--arg 3=1", "no such argument"},
      {"s_nop 0", "--config tpu-v5e", "which tpu-v5e does not run"},
  };
  for (const auto& [body, flags, message] : cases) {
    EXPECT_THAT(refusal(gfx1250_kernel(body), flags), HasSubstr(message));
  }
}

TEST(Amdgpu, AFindingNamesConsumerProducerWaitAndSourceLine) {
  const std::string listing = replaced(project_file("traces/triton/gluon_tdm_gemm_b3_gfx1250.s"),
                                       "s_wait_tensorcnt 0x4", "s_wait_tensorcnt 0x5");
  const replay::Outcome outcome =
      check_text(listing, "--shared 58320 --arg 3=64 --arg 4=64 --arg 5=640");
  ASSERT_EQ(outcome.result.verdict, Verdict::hazard);
  EXPECT_EQ(outcome.program->launch().register_limit, RegisterRange::kFirstVector + 92);
  std::vector<std::string> lines;
  for (const unsigned line : outcome.result.findings.front().lines()) {
    lines.emplace_back(outcome.program->source().line(line));
  }
  EXPECT_THAT(lines, ElementsAre(HasSubstr("ds_load"), HasSubstr("tensor_load_to_lds"),
                                 HasSubstr("s_wait_tensorcnt 0x5")));
  EXPECT_THAT(report_of(outcome), HasSubstr("s_wait_tensorcnt 0x4 would cover it"));
  EXPECT_THAT(report_of(outcome), HasSubstr("triton_kernels.py:110"));
}

}  // namespace
}  // namespace inflight::test
