#include "frontend/ptx/ptx_text.h"
#include "support/assembly.h"

namespace inflight::test::nvidia {
namespace {

const std::string kZeroFlag = "--grid 2 --data 0=0";

/// Workgroup 1 stores and runs `raise`, and workgroup 0 runs `wait` and loads. The flag is [%rd0].
std::string handover(const std::string& raise, const std::string& wait) {
  return "mov.u32 %r2, %ctaid.x; setp.eq.u32 %p0, %r2, 0; @%p0 bra C;\n"
         "st.global.b32 [%from+64], %r0;\n" +
         raise + "\nret;\nC:\n" + wait + "\nld.global.b32 %r1, [%from+64];";
}

std::string spin_until(std::string_view load, int value) {
  return fmt::format("L: {}; setp.ne.u32 %p1, %r3, {}; @%p1 bra L;", load, value);
}

TEST(Flags, APtxPollLearnsWhatItsSignalReleased) {
  const std::string acquire = spin_until("ld.acquire.gpu.b32 %r3, [%rd0]", 1);
  const std::string spin = spin_until("ld.relaxed.gpu.b32 %r3, [%rd0]", 1);
  const std::string release = "@%first st.release.gpu.b32 [%rd0], 1;";
  const std::string relaxed = "@%first st.relaxed.gpu.b32 [%rd0], 1;";
  const std::string count = "@%first red.release.gpu.add.u32 [%rd0], 1;";
  const std::vector<Case> cases = {
      {"released", handover(kSync + release, acquire), "", kZeroFlag},
      {"fenced", handover("fence.acq_rel.gpu;" + kSync + relaxed, acquire), "", kZeroFlag},
      {"counted", handover(kSync + count, acquire), "", kZeroFlag},
      {"polled by an atomic",
       handover(kSync + count, spin_until("atom.acquire.gpu.add.u32 %r3, [%rd0], 0", 1)), "",
       kZeroFlag},
      {"other warps are not waited for", handover(release, acquire), "raw", kZeroFlag},
      {"relaxed", handover(kSync + relaxed, acquire), "raw", kZeroFlag},
      {"released to its own workgroup",
       handover(kSync + "@%first st.release.cta.b32 [%rd0], 1;", acquire), "flag-scope", kZeroFlag},
      {"never acquired", handover(kSync + release, spin), "raw", kZeroFlag},
      {"acquired by a fence", handover(kSync + release, spin + "fence.acq_rel.gpu;"), "",
       kZeroFlag},
      {"fenced too early", handover(kSync + release, "fence.acq_rel.gpu;" + spin), "raw",
       kZeroFlag},
      {"only the sender fences", handover("membar.gl;" + kSync + relaxed, spin), "raw", kZeroFlag},
      {"a fence that only releases", handover(kSync + release, spin + "fence.release.gpu;"), "raw",
       kZeroFlag},
      {"a fence that only acquires", handover("fence.acquire.gpu;" + kSync + relaxed, acquire),
       "raw", kZeroFlag},
      {"a relaxed atomic",
       handover("membar.gl;" + kSync + count, spin_until("atom.global.add.u32 %r3, [%rd0], 0", 1)),
       "raw", kZeroFlag},
      {"never raised", handover("", acquire), "deadlock", kZeroFlag},
  };
  expect_ptx(cases);
  for (const Case& one : cases) {
    SCOPED_TRACE(one.name);
    expect_same_when_written(ptx_kernel(one.trace), one.flags);
  }
}

TEST(Flags, APtxAtomicReturnsTheOldValue) {
  const std::pair<const char*, int> updates[] = {
      {"add.u32 %r1, [%rd0], 3", 9},    {"exch.b32 %r1, [%rd0], 3", 3},
      {"cas.b32 %r1, [%rd0], 6, 2", 2}, {"cas.b32 %r1, [%rd0], 5, 2", 6},
      {"min.s32 %r1, [%rd0], 3", 3},    {"max.s32 %r1, [%rd0], 3", 6},
      {"and.b32 %r1, [%rd0], 3", 2},    {"or.b32 %r1, [%rd0], 3", 7},
      {"xor.b32 %r1, [%rd0], 3", 5},    {"inc.u32 %r1, [%rd0], 9", 7},
      {"dec.u32 %r1, [%rd0], 9", 5}};
  for (const auto& [update, result] : updates) {
    const auto expecting = [&, update = update](int value) {
      return fmt::format(
          "@!%first ret; atom.global.{}; setp.ne.u32 %p1, %r1, 6; @%p1 trap;"
          "atom.global.add.u32 %r1, [%rd0], 0; setp.ne.u32 %p1, %r1, {}; @%p1 trap;",
          update, value);
    };
    expect_ptx({{update, expecting(result), "", "--data 0=6"},
                {update, expecting(result + 1), "not-understood", "--data 0=6"}});
  }
}

TEST(Flags, AnAmdgpuWrappingDecrementCountsDown) {
  // Each of three workgroups counts the flag down, and waits for 0.
  const std::string text = gfx1250_kernel(
      "s_mov_b32 exec_lo, 1|v_mov_b32 v2, 0|v_mov_b32 v3, 9|"
      "global_atomic_dec_u32 v2, v3, s[4:5] scope:SCOPE_DEV|"
      "spin:|global_load_b32 v4, v2, s[4:5] scope:SCOPE_DEV|s_wait_loadcnt 0|"
      "v_cmp_ne_u32 vcc_lo, 0, v4|s_cbranch_vccnz spin");
  const auto verdict_from = [&](int first) {
    return check_text(text, fmt::format("--block 32 --grid 3 --data 0={}", first)).result.verdict;
  };
  EXPECT_EQ(verdict_from(3), check::Verdict::clean);
  EXPECT_EQ(verdict_from(4), check::Verdict::deadlock);
  // It wraps round, which is not followed.
  EXPECT_EQ(verdict_from(0), check::Verdict::incomplete);
}

}  // namespace
}  // namespace inflight::test::nvidia
