// What gfx942 and gfx950 do otherwise than gfx1250, and gfx1250's clusters, which they lack.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "check/cases.h"
#include "frontend/amdgpu/amdgpu_text.h"
#include "support/assembly.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight::test::gfx9 {
namespace {

using check::Verdict;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// `body` has a "{}" that `safe` and `unsafe` fill in turn.
struct Boundary {
  std::string body;
  std::string safe;
  std::string unsafe;
  std::string flags = "--block 64";
};

void expect_boundaries(std::string (*kernel)(const std::string&),
                       std::initializer_list<Boundary> boundaries) {
  for (const Boundary& boundary : boundaries) {
    const auto with = [&](const std::string& text) {
      return check_text(kernel(fmt::format(fmt::runtime(boundary.body), text)), boundary.flags);
    };
    const replay::Outcome safe = with(boundary.safe);
    EXPECT_THAT(kinds_in(safe), IsEmpty()) << boundary.body << '\n' << report_of(safe);
    const replay::Outcome unsafe = with(boundary.unsafe);
    EXPECT_EQ(unsafe.result.verdict, Verdict::hazard) << boundary.body << '\n' << report_of(unsafe);
  }
}

const std::string kLoad = "global_load_dword v2, v1, s[4:5]|";
const std::string kCopy = "global_load_lds_dword v1, s[4:5]|";
const std::string kRead = "ds_read_b32 v2, v1|";
const std::string kUse = "|v_mov_b32 v9, v2";

std::string times(int count, const std::string& lines) {
  return count == 0 ? "" : lines + times(count - 1, lines);
}

TEST(Gfx9, TwoCountersServeEverything) {
  const std::string flat = "v_mov_b64 v[4:5], s[6:7]|flat_load_dword v3, v[4:5]|";
  expect_boundaries(
      gfx9_kernel,
      {{kLoad + "global_store_dword v1, v0, s[6:7]|s_waitcnt vmcnt({})" + kUse, "1", "2"},
       {kCopy + kLoad + "s_waitcnt vmcnt({})|ds_read_b32 v3, v1", "1", "2"},
       {kLoad + times(16, kCopy) + "s_waitcnt {}" + kUse, "0x4f70", "0x4f71"},
       {kRead + "s_load_dword s9, s[4:5], 0|ds_read_b32 v3, v1|s_waitcnt lgkmcnt({})" + kUse, "1",
        "2"},
       {kLoad + flat + "s_waitcnt vmcnt({})" + kUse, "0", "1"},
       {flat + kLoad + "s_waitcnt vmcnt({}) lgkmcnt(0)|v_mov_b32 v9, v3", "0", "1"},
       // A full counter is a wait.
       {kRead + "{}" + kUse, times(15, "ds_write_b32 v1, v0|"), times(14, "ds_write_b32 v1, v0|")},
       {kLoad + "{}", kLoad, kRead},
       {"tbuffer_load_format_xy v[2:3], off, s[4:7], 0 format:[BUF_DATA_FORMAT_32_32]|"
        "s_waitcnt vmcnt({})" +
            kUse,
        "0", "1"},
       {kRead + "s_waitcnt lgkmcnt({})|" + kCopy, "0", "1"}});
}

TEST(Gfx9, DirectLoadsPutLanesSideBySideFromM0) {
  const std::string one_lane = "|s_mov_b64 exec, 1|ds_read_b32 v2, v1 offset:{}";
  const std::string buffer = "s_mov_b32 s6, 16|s_mov_b32 s7, 0x20000|";
  expect_boundaries(gfx9_kernel, {{"s_mov_b32 m0, 512|" + kCopy + one_lane, "768", "764"},
                                  {"global_load_lds_dwordx3 v1, s[4:5]" + one_lane, "12", "16"},
                                  // Lanes beyond the buffer write zeros.
                                  {buffer + "buffer_load_dword v1, s[4:7], 0 offen lds" + one_lane,
                                   "256", "252"}});
}

TEST(Gfx9, AccumulatorsAreRegistersOfTheirOwn) {
  expect_boundaries(
      gfx9_kernel,
      {{"ds_read_b32 a2, v1|v_mfma_f32_16x16x16_f16 a[8:11], {}[2:3], v[4:5], a[8:11]", "v", "a"},
       {"v_accvgpr_write_b32 a1, {}|" + kCopy + "v_accvgpr_read_b32 v3, a1|ds_read_b32 v2, v3",
        "256", "64"}});
  EXPECT_THAT(
      report_of(check_text(gfx9_kernel("ds_read_b32 a2, v1|v_accvgpr_read v3, a2"), "--block 64")),
      HasSubstr("reads a2"));
}

TEST(Gfx9, SkippedInstructionsDoNotCount) {
  expect_boundaries(gfx9_kernel, {{kLoad +
                                       "s_setvskip 2, {}|global_load_dword v3, v1, s[6:7]|"
                                       "s_setvskip 0, 0|s_waitcnt vmcnt(1)" +
                                       kUse,
                                   "0", "1"},
                                  {kLoad + "s_setvskip {}, 0" + kUse, "1", "0"}});
}

TEST(Gfx9, ASkipOnLoadedDataIsGuessedAsABranchIs) {
  const std::string text = gfx9_kernel(
      kLoad + "s_load_dword s9, s[6:7], 0|s_waitcnt lgkmcnt(0)|s_setvskip s9, 0" + kUse);
  EXPECT_EQ(check_text(text, "--block 64").result.verdict, Verdict::hazard);
  EXPECT_EQ(check_text(text, fmt::format("--block 64 --branch {}=taken", kFirstBodyLine + 4))
                .result.verdict,
            Verdict::clean);
}

TEST(Gfx9, AWaveWithPreloadedArgumentsStartsAfterTheHeader) {
  for (const std::string stop : {"s_trap 2", "s_endpgm"}) {
    const std::string text = replaced(
        replaced(gfx9_kernel(kLoad + kUse), "k:\n", "k:\n" + stop + "\n.fill 63, 4, 0xbf800000\n"),
        ".end_amdhsa_kernel", ".amdhsa_user_sgpr_kernarg_preload_length 1\n.end_amdhsa_kernel");
    EXPECT_THAT(kinds_in(check_text(text, "--block 64")), ElementsAre("raw")) << stop;
  }
}

TEST(Gfx9, AnIndexMovesTheOperandsThatItNames) {
  const std::string load = "ds_read_b32 v12, v1|";
  expect_boundaries(
      gfx9_kernel,
      {{load + "s_set_gpr_idx_on {}, gpr_idx(SRC0)" + kUse, "9", "10"},
       {load + "s_set_gpr_idx_on 3, gpr_idx({})" + kUse, "SRC0,SRC1", "DST"},
       {load + "s_set_gpr_idx_on 0, 1|s_set_gpr_idx_idx {}" + kUse, "9", "10"},
       {load + "s_set_gpr_idx_on 9, 1|s_add_u32 m0, m0, {}" + kUse, "0", "1"},
       {load + "s_set_gpr_idx_on 10, gpr_idx(SRC0)|{}" + kUse, "s_set_gpr_idx_off", "s_nop 0"}});
}

TEST(Gfx9, AddressesAreFollowedThroughSelectionsAndPackedMath) {
  // Each leaves its value in v3 of lane 5, given v2 = 0x0102fe04 and v3 = 0x7700 + lane.
  const std::pair<const char*, std::uint32_t> rows[] = {
      {"v_lshlrev_b32_sdwa v3, v0, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD "
       "src1_sel:BYTE_2",
       64},
      {"v_add_u32_sdwa v3, sext(v2), v0 dst_sel:DWORD src0_sel:BYTE_1 src1_sel:DWORD", 3},
      {"v_mov_b32_sdwa v3, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0", 0x047705},
      {"v_mov_b32_sdwa v3, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_1", 0xfffffe00},
      {"v_add_co_u32_sdwa v3, vcc, v2, v0 dst_sel:DWORD src0_sel:WORD_1 src1_sel:DWORD", 0x107},
      {"v_cmp_eq_u32_sdwa vcc, v2, v0 src0_sel:BYTE_0 src1_sel:DWORD|v_mov_b32 v3, vcc_lo", 16},
      {"v_pk_add_u16 v3, v2, v0 op_sel_hi:[1,0]", 0x0107fe09},
      {"v_pk_lshrrev_b16 v3, 1, v2 op_sel:[0,1] op_sel_hi:[0,0]", 0x7f020081},
      {"v_pk_mad_u16 v3, v0, v0, v2", 0x0102fe1d},
      {"v_pk_mov_b32 v[2:3], v[2:3], v[0:1] op_sel:[0,1]", 20},
      {"v_mov_b32_dpp v3, v0 quad_perm:[0,3,0,0] row_mask:0xf bank_mask:0xf", 7},
      {"v_add_u32_dpp v3, v0, v1 row_shr:2 row_mask:0xf bank_mask:0xf", 23},
      {"v_mov_b32_dpp v3, v0 row_shr:6 row_mask:0xf bank_mask:0xf", 0x7705},
      {"v_mov_b32_dpp v3, v0 row_shr:6 row_mask:0xf bank_mask:0xf bound_ctrl:1", 0},
      {"v_mov_b32_dpp v3, v0 row_mirror row_mask:0xf bank_mask:0xd", 0x7705},
      {"v_mov_b32_dpp v3, v0 row_ror:7 row_mask:0xf bank_mask:0xf", 14},
      {"v_cvt_f64_u32 v[4:5], v1|v_mul_f64 v[4:5], v[4:5], 0.5|v_cvt_u32_f64 v3, v[4:5]", 10},
      {"v_rcp_f64 v[4:5], 0x3fd00000|v_cvt_u32_f64 v3, v[4:5]", 4}};
  for (const auto& [instructions, value] : rows) {
    const std::string body = fmt::format(
        "v_mov_b32 v2, 0x0102fe04|v_or_b32 v3, 0x7700, v0|{}|v_readlane_b32 s9, v3, 5|"
        "s_cmp_eq_u32 s9, {}|s_cbranch_scc1 right|s_trap 2|right:",
        instructions, value);
    const replay::Outcome outcome = check_text(gfx9_kernel(body), "--block 64");
    EXPECT_THAT(kinds_in(outcome), IsEmpty()) << instructions;
    EXPECT_THAT(report_of(outcome), testing::Not(HasSubstr("guessed"))) << instructions;
  }
}

TEST(Gfx9, AShaderEndsWhereItsCodeDoesAndOtherCodeFallsThrough) {
  const std::string text =
      ".globl first\n.globl second\nfirst:\nglobal_load_dword v2, v[0:1], off\n"
      ".size first, 8\nsecond:\nv_mov_b32 v200, v2\ns_setpc_b64 s[30:31]\n";
  const std::string flags = "--config gfx942 --kernel first --block 64";
  EXPECT_EQ(check_text(text, flags).result.verdict, Verdict::clean);
  EXPECT_EQ(check_text(replaced(text, ".size", ";"), flags).result.verdict, Verdict::hazard);
  // Compilers pad the last function of a file.
  const std::string padded = replaced(text, "second:", ".fill 256, 4, 0xbf800000\nsecond:");
  EXPECT_EQ(check_text(padded, flags).result.verdict, Verdict::clean);
}

TEST(Gfx9, AcrossABarrierOnlyCopiesMustHaveBeenWaitedFor) {
  const std::string others = "s_barrier|v_xor_b32 v3, 256, v1|";
  const auto check = [](const std::string& body) {
    return check_text(gfx9_kernel(body), "--block 128");
  };
  EXPECT_THAT(kinds_in(check("global_store_dword v1, v0, s[4:5]|" + others +
                             "global_load_dword v2, v3, s[4:5]")),
              IsEmpty());
  const replay::Outcome tolerated = check(kRead + others + "ds_write_b32 v3, v0");
  EXPECT_EQ(tolerated.result.verdict, Verdict::clean);
  EXPECT_THAT(kinds_in(tolerated), ElementsAre("ds-across-barrier"));
  EXPECT_EQ(
      check("v_readfirstlane_b32 m0, v1|" + kCopy + others + "ds_read_b32 v2, v3").result.verdict,
      Verdict::hazard);
}

TEST(Gfx9, ScalarAtomicsAndPollsOrderWorkgroups) {
  const auto handover = [](const std::string& signal) {
    return "s_cmp_eq_u32 s2, 0|s_cbranch_scc1 poll|global_store_dword v1, v0, s[4:5] sc1|"
           "s_mov_b32 s9, 1|s_waitcnt vmcnt({})|" +
           signal +
           "|s_endpgm|"
           "poll:|s_load_dword s9, s[6:7], 0 glc|s_waitcnt lgkmcnt(0)|s_cmp_eq_u32 s9, 1|"
           "s_cbranch_scc0 poll|buffer_inv sc1|" +
           kLoad;
  };
  const std::string flags = "--block 64 --grid 2 --data b=0";
  expect_boundaries(gfx9_kernel, {{handover("s_atomic_add s9, s[6:7], 0"), "0", "1", flags},
                                  {handover("s_store_dword s9, s[6:7], 0 glc"), "0", "1", flags}});
}

/// Both waves of workgroup 1 store a row, and wave 0 runs `release` and raises the flag, for which
/// workgroup 0 waits before it reads the rows.
std::string released_by_one_wave(const std::string& meet, const std::string& release) {
  return gfx9_kernel(
      "v_mov_b32 v3, 0|s_cmp_eq_u32 s2, 0|s_cbranch_scc1 poll|global_store_dword v1, v0, s[4:5]|" +
      meet + "|v_cmp_eq_u32 vcc, 0, v0|s_and_b64 exec, exec, vcc|s_cbranch_execz done|" + release +
      "|v_mov_b32 v2, 1|global_atomic_add v3, v2, s[6:7]|done:|s_endpgm|"
      "poll:|global_load_dword v2, v3, s[6:7] sc1|s_waitcnt vmcnt(0)|v_cmp_eq_u32 vcc, 0, v2|"
      "s_cbranch_vccnz poll|buffer_inv sc1|" +
      kLoad);
}

const std::string kTwoByTwo = "--block 128 --grid 2 --data b=0";
const std::string kWriteBack = "buffer_wbl2 sc1|s_waitcnt vmcnt(0)";

TEST(Gfx9, AWriteBackDrainsTheStoresThatItsWaveKnowsOf) {
  const std::string text = released_by_one_wave("s_barrier", kWriteBack);
  const replay::Outcome drained = check_text(text, kTwoByTwo);
  EXPECT_EQ(drained.result.verdict, Verdict::clean);
  EXPECT_THAT(kinds_in(drained), ElementsAre("drained-by-write-back"));
  EXPECT_THAT(report_of(drained), HasSubstr("this write-back, by wave 0 of workgroup 1"));
  EXPECT_EQ(check_text(text, kTwoByTwo + " --error drained-by-write-back").result.verdict,
            Verdict::hazard);
  EXPECT_THAT(
      kinds_in(check_text(text, kTwoByTwo + " --set ordering.drained-by-write-back.is=ordered")),
      IsEmpty());

  const std::pair<std::string, std::string> faults[] = {
      {"s_nop 0", kWriteBack},
      {"s_barrier", "s_waitcnt vmcnt(0)"},
      {"s_barrier", "buffer_wbl2 sc0|s_waitcnt vmcnt(0)"},
      {"s_waitcnt vmcnt(1)|s_barrier", "s_waitcnt vmcnt(0)|buffer_wbl2 sc1"},
      {"s_barrier", "buffer_wbl2 sc1|" + kLoad + "s_waitcnt vmcnt(1)"}};
  for (const auto& [meet, release] : faults) {
    EXPECT_THAT(kinds_in(check_text(released_by_one_wave(meet, release), kTwoByTwo)),
                testing::Contains(testing::AnyOf("raw", "missing-write-back")))
        << meet << '|' << release;
  }
}

TEST(Gfx9, TheWaitForAWriteBackIsNeededAndProvesNothingElse) {
  // Wave 0 has waited for its own store already.
  const std::string text = released_by_one_wave("s_barrier", "s_waitcnt vmcnt(0)|" + kWriteBack);
  const auto waits = check_text(text, kTwoByTwo).result.waits;
  const auto wait = std::ranges::find(waits, kFirstBodyLine + 11, &check::WaitUse::line);
  ASSERT_NE(wait, waits.end());
  EXPECT_EQ(wait->loosest, 0U);
  expect_boundaries(gfx9_kernel,
                    {{kLoad + "buffer_wbl2 sc1|s_waitcnt vmcnt({})" + kUse, "0", "1"}});
}

TEST(Gfx9, AChainOfLoadsIsNoPoll) {
  const std::string chase =
      "v_mov_b32 v2, 0|ds_write_b32 v2, v2|s_mov_b32 s9, 3|next:|ds_read_b32 v2, v2|s_waitcnt "
      "lgkmcnt(0)|"
      "s_sub_u32 s9, s9, 1|s_cmp_lg_u32 s9, 0|s_cbranch_scc1 next";
  EXPECT_THAT(kinds_in(check_text(gfx9_kernel(chase), "--block 64")), IsEmpty());
  // The first load lies before the loop, and an index of 0 would lead back to its word.
  const std::string follow = "global_load_dword v2, v2, s[4:5] sc1|s_waitcnt vmcnt(0)|";
  const std::string peeled = "v_mov_b32 v2, 0|" + follow + "next:|v_lshlrev_b32 v2, 2, v2|" +
                             follow + "v_cmp_eq_u32 vcc, 9, v2|s_cbranch_vccz next";
  EXPECT_THAT(kinds_in(check_text(gfx9_kernel(peeled), "--block 64 --assume")), IsEmpty());
}

TEST(Gfx9, MfmasTakeTheCyclesOfTheIsaGuides) {
  const std::tuple<const char*, const char*, Cycle> rows[] = {
      {"gfx942", "v_mfma_f32_32x32x8_f16", 32},      {"gfx942", "v_mfma_f32_16x16x32_fp8_fp8", 16},
      {"gfx942", "v_mfma_f32_32x32x4_2b_f16", 64},   {"gfx942", "v_mfma_f32_4x4x4_16b_f16", 8},
      {"gfx942", "v_mfma_f32_16x16x8_xf32", 16},     {"gfx942", "v_mfma_f64_16x16x4_f64", 32},
      {"gfx942", "v_smfmac_i32_32x32x32_i8", 32},    {"gfx950", "v_mfma_f32_16x16x32_bf16", 16},
      {"gfx950", "v_mfma_f32_32x32x16_fp8_fp8", 32}, {"gfx950", "v_mfma_f64_16x16x4_f64", 64},
      {"gfx950", "v_mfma_f32_32x32x64_f8f6f4", 64}};
  for (const auto& [chip, mnemonic, expected] : rows) {
    const auto cycles = [&](int count) {
      const std::string body =
          times(count, fmt::format("{} a[0:3], v[2:3], v[4:5], v6|", mnemonic));
      return run_text(gfx9_kernel(body), fmt::format("--block 64 --config {}", chip))
          .profile.value()
          .cycles;
    };
    EXPECT_EQ(cycles(3) - cycles(2), expected) << chip << ' ' << mnemonic;
  }
}

std::string cluster_kernel(const std::string& body) { return gfx1250_kernel(body); }

TEST(Clusters, TheClusterBarrierOrdersItsOwnWorkgroupsOnly) {
  // Each workgroup writes the row of its rank, and reads its neighbour's.
  const std::string exchange =
      "s_and_b32 s10, ttmp6, 15|v_lshl_add_u32 v2, s10, 7, v1|v_lshl_add_u32 v2, ttmp9, 8, v2|"
      "global_store_b32 v2, v0, s[4:5]|s_wait_storecnt 0|s_barrier_signal -3|{}|"
      "global_load_b32 v3, v2, s[4:5] scope:SCOPE_SE";
  const std::string neighbour = "v_xor_b32 v2, 128, v2|";
  const std::string wait = "s_barrier_wait -3";
  const std::string flags = "--block 32 --cluster 2 --grid 4";
  expect_boundaries(cluster_kernel,
                    {{exchange, neighbour + wait, neighbour, flags},
                     {exchange, neighbour + wait, "v_xor_b32 v2, 256, v2|" + wait, flags}});
}

TEST(Clusters, AWorkgroupThatNeverSignalsIsADeadlock) {
  const std::string text = gfx1250_kernel(
      "s_bitcmp1_b32 ttmp6, 4|s_cbranch_scc1 late|s_barrier_signal -3|late:|s_barrier_wait -3");
  EXPECT_EQ(check_text(text, "--block 32 --cluster 2,1").result.verdict, Verdict::clean);
  EXPECT_EQ(check_text(text, "--block 32 --cluster 1,2").result.verdict, Verdict::deadlock);
}

TEST(Clusters, TheClusterBarrierHasPhasesAndSurvivesBeingWritten) {
  const std::string round = "s_barrier_signal -3|s_barrier_wait -3|";
  const std::string flags = "--block 32 --cluster 2 --grid 4";
  const std::string rounds = gfx1250_kernel(round + round + round + round + round + round);
  const replay::Outcome outcome = run_text(rounds, flags);
  EXPECT_EQ(outcome.result.verdict, Verdict::clean) << report_of(outcome);
  EXPECT_GE(outcome.profile.value().stalls.at("barrier"),
            outcome.machine->sync.cluster_latency * 4 * 6);
  expect_same_when_written(rounds, flags);
  EXPECT_THAT(kinds_in(check_text(gfx1250_kernel("s_barrier_signal -3|" + round), flags)),
              testing::Contains("barrier-misuse"));
}

TEST(Clusters, AWorkgroupThatHasEndedIsNotWaitedFor) {
  const std::string text = gfx1250_kernel(
      "s_bitcmp1_b32 ttmp6, 0|s_cbranch_scc1 gone|s_barrier_signal -3|s_barrier_wait -3|gone:");
  const replay::Outcome outcome = run_text(text, "--block 32 --cluster 2");
  EXPECT_EQ(outcome.result.verdict, Verdict::clean) << report_of(outcome);
  EXPECT_TRUE(outcome.profile);
}

TEST(Clusters, AMulticastIsFetchedOnceAndStillCheckedWhole) {
  const auto multicast = [](int mask, const std::string& then) {
    return gfx1250_kernel(
        fmt::format("s_mov_b32 m0, {}|v_lshlrev_b32 v2, 4, v0|"
                    "cluster_load_async_to_lds_b128 v2, v2, s[4:5]|{}",
                    mask, then));
  };
  const std::string flags = "--block 32 --cluster 4";
  const auto bytes_from_l2 = [&](int mask) {
    const auto resources = run_text(multicast(mask, ""), flags).profile.value().utilisation;
    return std::ranges::find(resources, "l2", &profile::Utilisation::name)->bytes;
  };
  EXPECT_EQ(bytes_from_l2(0), 4 * 512U);
  EXPECT_EQ(bytes_from_l2(0b0011), 3 * 512U);
  EXPECT_EQ(bytes_from_l2(0b1111), 512U);
  // Workgroup 0 overwrites the last line, after a barrier that workgroup 3 has reached with its
  // own copy done.
  const std::string overwrite =
      "s_and_b32 s10, ttmp6, 15|s_cbranch_scc0 first|s_wait_asynccnt 0|s_barrier_signal "
      "-3|s_barrier_wait -3|s_endpgm|"
      "first:|s_barrier_signal -3|s_barrier_wait -3|s_wait_asynccnt {}|"
      "global_store_b32 v1, v0, s[4:5] offset:384";
  for (const auto& [count, verdict] :
       {std::pair(0, Verdict::clean), std::pair(1, Verdict::hazard)}) {
    const std::string text = multicast(0b1111, fmt::format(fmt::runtime(overwrite), count));
    EXPECT_EQ(check_text(text, flags).result.verdict, verdict);
  }
}

TEST(Clusters, TheSizeComesFromTheMetadataAndMustDivideTheGrid) {
  const std::string text = replaced(gfx1250_kernel(""), "    .vgpr_count",
                                    "    .cluster_dims: [2, 2, 1]\n    .vgpr_count");
  EXPECT_EQ(check_text(text).program->launch().workgroups, 4U);
  EXPECT_THAT(refusal(text, "--grid 3,2"), HasSubstr("whole clusters"));
  EXPECT_THAT(refusal(text, "--cluster 4"), HasSubstr("compiled for --cluster 2,2,1"));
  EXPECT_THAT(refusal(gfx9_kernel(""), "--cluster 2"), HasSubstr("at most 1 workgroup"));
}

}  // namespace
}  // namespace inflight::test::gfx9
