#include "frontend/mosaic/mosaic_text.h"
#include "frontend/ptx/ptx_text.h"
#include "support/assembly.h"
#include "support/reports.h"
#include "support/witness.h"

namespace inflight::test {
namespace {

using testing::HasSubstr;

/// Each copies if a loaded word is 1234, waits if it is `waits_at`, and reads the copy's bytes.
std::vector<std::pair<std::string, std::string>> optional_copies(int waits_at) {
  return {{gfx1250_kernel(fmt::format(
               "s_load_b32 s10, s[4:5], 0|s_wait_kmcnt 0|s_cmp_lg_u32 s10, 1234|s_cbranch_scc1 .La|"
               "global_load_async_to_lds_b32 v1, v1, s[6:7]|.La:|s_sub_co_i32 s11, s10, "
               "{}|s_cmp_eq_u32 s11, 0|"
               "s_cbranch_scc0 .Lb|s_wait_asynccnt 0|.Lb:|ds_load_b32 v2, v1",
               waits_at)),
           "--block 32"},
          {nvidia::ptx_kernel(fmt::format(
               "ld.global.b32 %r2, [%rd0]; setp.ne.u32 %p1, %r2, 1234;\n@%p1 bra "
               "A;\n{}cp.async.commit_group;\nA:\n"
               "sub.u32 %r3, %r2, {}; setp.eq.u32 %p2, %r3, 0;\n@%p2 cp.async.wait_all;\n{}",
               nvidia::kLaneCopy, waits_at, nvidia::kReadOwn)),
           ""},
          {mosaic::kernel(fmt::format(
               "%i = memref.load %n[%c0] : memref<8xi32, $smem>\n%k = arith.constant 1234 : i32\n"
               "%l = arith.constant {} : i32\n%p = arith.cmpi eq, %i, %k : i32\n%j = arith.subi "
               "%i, %l : i32\n"
               "%q = arith.cmpi eq, %j, %c0 : i32\nscf.if %p {{\n{}scf.if %q {{\n{}}}\n}}\n{}",
               waits_at, mosaic::copy("%x", "%a", "%s"), mosaic::wait("%s"), mosaic::read("%a"))),
           "--config tpu-v5e"},
          {fmt::format(
               "chip gfx1250\nbuffer n global 4\nbuffer a global 64\nbuffer t lds 64\nload n as i\n"
               "if i == 1234:\n  copy.async t, a\nif i - {} == 0:\n  wait async, 0\nload t\n",
               waits_at),
           ""}};
}

TEST(Branches, TwoTestsOfOneValueAgree) {
  for (const auto& [text, flags] : optional_copies(1234)) expect_clean(text, flags);
}

TEST(Branches, AHazardOnOneValueOfManyHasThatValueAsItsWitness) {
  for (const auto& [text, flags] : optional_copies(1235))
    EXPECT_THAT(witness_of(text, "raw", flags), testing::MatchesRegex("--data .=1234"));
}

TEST(Branches, TheWitnessIsInEveryFormOfReport) {
  const auto [text, flags] = optional_copies(0).front();
  EXPECT_EQ(report_on(text, flags)["findings"][0]["witness"], nlohmann::json({"--data", "0=1234"}));
  for (const char* format : {" --format text", " --format sarif"})
    EXPECT_THAT(check_saved(text, flags + format).out, HasSubstr("to see it, add --data 0=1234"));
}

/// Three slots in turn. A trip skips its copy if its word is 0, and reads what the one before
/// copied.
std::string skipping_loop(const std::string& count) {
  return "chip gfx1250\nbuffer n global 40 x 4\nbuffer a global 64\nbuffer t lds 3 x 64\n"
         "for i in 0 .. 40:\n  load n[i] as x\n  if x != 0:\n    copy.async t[i % 3], a\n"
         "  wait async, " +
         count + "\n  load t[(i + 2) % 3]\n  wait ds, 0\n";
}

TEST(Branches, SidesThatChangeFromTripToTripAreTried) {
  witness_of(skipping_loop("1"), "raw");
  expect_clean(skipping_loop("1"), "--data n=1*40");
  expect_clean(skipping_loop("1"), "--data n=0*40");
  expect_clean(skipping_loop("x != 0"));
}

TEST(Branches, ALaneMaskOnDataIsABranch) {
  const auto masked = [](const std::string& count) {
    return gfx1250_kernel(
        "global_load_b32 v2, v1, s[4:5]|s_wait_loadcnt 0|global_load_async_to_lds_b32 v1, v1, "
        "s[6:7]|"
        "s_mov_b32 s10, exec_lo|v_cmpx_lt_i32 -1, v2|s_cbranch_execz "
        ".La|global_load_async_to_lds_b32 v1, v1, s[6:7] offset:128|"
        ".La:|s_mov_b32 exec_lo, s10|s_wait_asynccnt " +
        count + "|ds_load_b32 v3, v1");
  };
  witness_of(masked("1"), "raw", "--block 32");
  expect_clean(masked("0"), "--block 32");
}

TEST(Branches, ASearchThatRunsOutOfBudgetIsIncomplete) {
  const Process process =
      check_saved(optional_copies(1234).front().first, "--block 32 --search-budget 20");
  EXPECT_EQ(process.status, 3);
  EXPECT_THAT(process.out, HasSubstr("--search-budget above 20"));
}

TEST(Branches, APathThatNeverEndsIsIncomplete) {
  const std::string text = gfx1250_kernel(
      "s_load_b32 s10, s[4:5], 0|s_wait_kmcnt 0|s_cmp_lg_u32 s10, 7|s_cbranch_scc1 "
      ".Lend|.La:|s_branch .La|.Lend:");
  EXPECT_EQ(check_saved(text, "--block 32 --search-budget 1000000").status, 3);
}

TEST(Branches, FixMendsAHazardThatOnlyTheSearchFinds) {
  const TemporaryFolder folder;
  for (const std::size_t front_end : {0, 1, 3}) {
    const auto [text, flags] = optional_copies(1235)[front_end];
    std::vector<std::string> words = launch::split_words(flags);
    words.insert(words.begin(), {"fix", folder.write("k", text), "--relax", "-o", "-"});
    const Process mended = inflight(words);
    ASSERT_EQ(mended.status, 0) << mended.err;
    expect_clean(mended.out, flags);
  }
}

TEST(Branches, AnErrorBeforeAnyGuessStandsWhateverTheSearchFinds) {
  const std::string text = gfx1250_kernel(
      "global_load_b32 v2, v1, s[4:5]|v_mov_b32 v3, v2|s_barrier_signal -1|s_barrier_wait -1|"
      "s_load_b32 s10, s[6:7], 0|s_wait_kmcnt 0|s_cmp_eq_u32 s10, 0|s_cbranch_scc1 "
      ".Lend|v_nop|.Lend:");
  EXPECT_EQ(distinct_kinds(check_text(text, "--block 64 --search-budget 1")), "raw");
}

}  // namespace
}  // namespace inflight::test
