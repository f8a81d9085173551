// The two modes of gfx1250 in which counters take the place of the hardware's interlocks.

#include "frontend/amdgpu/amdgpu_text.h"

namespace inflight::test::interlocks {
namespace {

using testing::HasSubstr;

const std::string kExpert = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2|";
const std::string kNormal = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 0|";
const std::string kReplay = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1|";
const std::string kAdvance = "v_add_nc_u32 v1, 128, v1|";
const std::string kLoad = "global_load_b32 v2, v1, s[4:5]|";
const std::string kOtherLoad = "global_load_b32 v3, v0, s[6:7] scale_offset|";
const std::string kOneWave = "--block 32";

std::string results(int count) {
  return "s_wait_alu depctr_va_vdst(" + std::to_string(count) + ")|";
}
std::string sources(int count) {
  return "s_wait_alu depctr_vm_vsrc(" + std::to_string(count) + ")|";
}

TEST(ExpertMode, AMemoryInstructionWaitsForTheResultsThatItReads) {
  const std::string other = "v_mov_b32 v9, 0|";
  expect_gfx1250(
      kOneWave,
      {{"the hardware sees to it", kAdvance + kLoad},
       {"no wait", kExpert + kAdvance + kLoad, "interlock"},
       {"a wait for one", kExpert + kAdvance + other + results(1) + kLoad},
       {"for two", kExpert + kAdvance + other + results(2) + kLoad, "interlock"},
       {"as a number", kExpert + kAdvance + "s_wait_alu 0xfff|" + kLoad},
       {"another pipe may finish first",
        kExpert + kAdvance + "v_rcp_f32 v9, v9|" + results(1) + kLoad, "interlock"},
       {"the mode is left", kExpert + kAdvance + kNormal + kExpert + kLoad},
       {"a prefetch changes no data", kExpert + kAdvance + "global_prefetch_b8 v1, s[4:5]"},
       {"a load overwrites a source", kExpert + "v_mov_b32 v9, v2|" + kLoad, "overtaken-alu"},
       {"behind a wait", kExpert + "v_mov_b32 v9, v2|" + results(0) + kLoad}});
}

TEST(ExpertMode, TheAluWaitsUntilItsTargetHasBeenRead) {
  const std::string copy = "global_load_async_to_lds_b32 v1, v0, s[4:5] scale_offset|";
  expect_gfx1250(kOneWave,
                 {{"no wait", kExpert + kLoad + kAdvance, "interlock"},
                  {"a wait for one", kExpert + kLoad + kOtherLoad + sources(1) + kAdvance},
                  {"for two", kExpert + kLoad + kOtherLoad + sources(2) + kAdvance, "interlock"},
                  {"the load has returned", kExpert + kLoad + "s_wait_loadcnt 0|" + kAdvance},
                  {"it can no longer be replayed", kExpert + kLoad + "s_wait_xcnt 0|" + kAdvance},
                  {"a copy's address in LDS", kExpert + copy + kAdvance, "interlock"},
                  {"behind a wait", kExpert + copy + sources(0) + kAdvance}});
}

TEST(ExpertMode, ItsWaitsHaveAdviceStallsAndMends) {
  const std::string body = kExpert + kAdvance + "v_mov_b32 v9, 0|";
  const replay::Outcome outcome = run_text(gfx1250_kernel(body + results(0) + kLoad), kOneWave);
  const auto wait =
      std::ranges::find(outcome.result.waits, kFirstBodyLine + 4, &check::WaitUse::line);
  ASSERT_NE(wait, outcome.result.waits.end());
  EXPECT_EQ(wait->loosest, 1U);
  EXPECT_GT(outcome.profile.value().stalls.at("va_vdst"), 0U);

  const TemporaryFolder folder;
  for (const std::string& before : {results(2), std::string()}) {
    const Process fixed = inflight(
        {"fix", folder.write("k.s", gfx1250_kernel(body + before + kLoad)), "--block", "32"});
    EXPECT_THAT(fixed.out, HasSubstr("s_wait_alu depctr_va_vdst(1)")) << fixed.err;
  }
  expect_same_when_written(gfx1250_kernel(body + kLoad), kOneWave);
}

TEST(ReplayMode, SourcesStayUntilTheAddressIsTranslated) {
  const std::string loaded = kReplay + kLoad;
  const std::string scalar = "s_load_b32 s10, s[6:7], 0|";
  const std::string atomic = "global_atomic_add_u32 v0, v0, s[6:7] scale_offset|";
  expect_gfx1250(
      kOneWave,
      {{"the mode is off", kLoad + kAdvance},
       {"no wait", loaded + kAdvance, "replay"},
       {"a wait for one", loaded + kOtherLoad + "s_wait_xcnt 1|" + kAdvance},
       {"for two", loaded + kOtherLoad + "s_wait_xcnt 2|" + kAdvance, "replay"},
       {"a scalar base", loaded + "s_mov_b32 s4, 0", "replay"},
       {"EXEC", loaded + "s_mov_b32 exec_lo, 1", "replay"},
       {"the load has returned", loaded + "s_wait_loadcnt 0|" + kAdvance},
       {"a scalar load comes between", loaded + scalar + kAdvance},
       {"another load overwrites it", loaded + "global_load_b32 v1, v0, s[6:7] scale_offset"},
       {"a scalar load's base", kReplay + scalar + "s_mov_b32 s6, 0", "replay"},
       {"an atomic could run twice", loaded + atomic, "replay"},
       {"behind a wait", loaded + "s_wait_xcnt 0|" + atomic},
       {"a copy", kReplay + "global_load_async_to_lds_b32 v1, v1, s[4:5]|" + kAdvance}});
}

TEST(ReplayMode, BranchesAndBarriersEndReplays) {
  for (const std::string between :
       {"s_branch .Lnext|.Lnext:|", "s_cmp_eq_u32 0, 1|s_cbranch_scc1 .Lnext|.Lnext:|",
        "s_barrier_signal -1|s_barrier_wait -1|", "s_getreg_b32 s10, hwreg(HW_REG_WAVE_MODE)|"}) {
    expect_gfx1250(kOneWave, {{between, kReplay + kLoad + between + kAdvance},
                              {between, kReplay + between + kLoad + kAdvance, "replay"}});
    expect_same_when_written(gfx1250_kernel(kReplay + kLoad + between + kAdvance), kOneWave);
  }
}

}  // namespace
}  // namespace inflight::test::interlocks
