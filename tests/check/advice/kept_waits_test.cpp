#include "frontend/ptx/ptx_text.h"
#include "support/assembly.h"
#include "support/reports.h"

namespace inflight::test {
namespace {

/// What the advice says of the wait on the line that holds "KEEP".
nlohmann::json advice_on(const std::string& text, const std::string& flags) {
  const std::string before = text.substr(0, text.find("KEEP"));
  const auto line = 1 + std::ranges::count(before, '\n') + std::ranges::count(before, '|');
  const nlohmann::json report = report_on(text, flags);
  EXPECT_EQ(report["verdict"], "clean") << report["findings"];
  for (const nlohmann::json& wait : report["waits"]) {
    if (wait["line"] == line) return wait["loosest"];
  }
  return "no such wait";
}

TEST(KeptWaits, AWaitStaysIfItsPurposeWasNotChecked) {
  const std::string store = "global_store_b32 v1, v0, s[4:5]|";
  const std::string copy = "global_load_async_to_lds_b32 v1, v1, s[4:5]|";
  const std::map<std::string, std::string> bodies = {
      {"a release", store + "global_wb scope:SCOPE_SYS|s_wait_storecnt 0 ; KEEP|global_store_b32 "
                            "v1, v0, s[6:7] scope:SCOPE_SYS"},
      {"an acquire",
       "global_load_b32 v2, v1, s[6:7] scope:SCOPE_DEV|s_wait_loadcnt 0 ; KEEP|global_inv "
       "scope:SCOPE_DEV"},
      {"another path", copy + "s_wait_asynccnt 0 ; KEEP|s_cmp_eq_u32 s8, 1|s_cbranch_scc1 "
                              ".La|ds_load_b32 v2, v1|.La:"},
      {"another wave",
       "ds_store_b32 v1, v0|s_wait_dscnt 0 ; KEEP|s_barrier_signal -1|s_barrier_wait "
       "-1|ds_load_b32 v2, v1"},
      {"source registers", "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2|" + store +
                               "s_wait_storecnt 0 ; KEEP|v_mov_b32 v0, 0"},
      {"a scalar load", store + "s_wait_storecnt 0 ; KEEP|s_load_b32 s10, s[4:5], 4096"}};
  for (const auto& [purpose, body] : bodies)
    EXPECT_EQ(advice_on(gfx1250_kernel(body), "--block 32 --arg n=1"), 0) << purpose;
  EXPECT_EQ(
      advice_on(gfx1250_kernel(copy + "s_wait_asynccnt 0 ; KEEP|v_mov_b32 v2, 0"), "--block 32"),
      nullptr);
}

TEST(KeptWaits, AFunctionOwesItsCallerADrain) {
  EXPECT_EQ(advice_on(".globl f|f:|ds_load_b32 v0, v0|s_wait_dscnt 0 ; KEEP|s_set_pc_i64 s[30:31]",
                      "--config gfx1250 --assume"),
            0);
}

TEST(KeptWaits, PtxKeepsWhatAnotherPathNeeds) {
  const std::string waited = nvidia::kLaneCopy + nvidia::kGroup +
                             "cp.async.wait_group 0; // KEEP\nld.param.u32 %r2, [n]; setp.eq.u32 "
                             "%p1, %r2, 1;\n@%p1 bra A;\n";
  EXPECT_EQ(advice_on(nvidia::ptx_kernel(waited + nvidia::kReadOwn + "A: ret;"), "--arg 1=1"), 0);
  EXPECT_EQ(advice_on(nvidia::ptx_kernel(waited + "A: ret;"), "--arg 1=1"), nullptr);
}

}  // namespace
}  // namespace inflight::test
