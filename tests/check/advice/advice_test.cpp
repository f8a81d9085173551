#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <random>

#include "support/assembly.h"
#include "support/files.h"
#include "support/replay.h"
#include "text/strings.h"

namespace inflight::test {
namespace {

using check::Verdict;
using check::WaitUse;
using testing::HasSubstr;

/// Three trips of a loop of random transfers, uses, barriers and waits. Slots are 256 bytes, and
/// v9 addresses the other wave's half of one.
std::string random_kernel(std::mt19937& random) {
  const auto pick = [&](unsigned count) { return static_cast<unsigned>(random() % count); };
  std::string body = "v_xor_b32 v9, 128, v1|s_mov_b32 s20, 3|.Lloop:";
  for (int i = 0; i < 16; ++i) {
    const unsigned slot = 256 * pick(4);
    const unsigned reg = 2 + pick(4);
    constexpr std::string_view kCounters[] = {"async", "ds", "load", "store", "km"};
    const std::string choices[] = {
        fmt::format("global_load_async_to_lds_b32 v1, v1, s[4:5] offset:{}", slot),
        fmt::format("global_store_async_from_lds_b32 v1, v1, s[6:7] offset:{}", slot),
        fmt::format("ds_load_b32 v{}, v1 offset:{}", reg, slot),
        fmt::format("ds_store_b32 v1, v{} offset:{}", reg, slot),
        fmt::format("{0}ds_load_b32 v{1}, v9 offset:{2}{0}",
                    "|s_barrier_signal -1|s_barrier_wait -1|", reg, slot),
        fmt::format("global_load_b32 v{}, v1, s[4:5]", reg),
        fmt::format("global_store_b32 v1, v{}, s[6:7] offset:{}", reg, slot),
        fmt::format("s_load_b32 s1{}, s[4:5], 0", reg),
        fmt::format("v_add_nc_u32 v8, s1{}, v{}", 2 + pick(4), reg),
        fmt::format("s_wait_{}cnt {}", kCounters[pick(5)], pick(3)),
        fmt::format("s_wait_{}cnt {}", kCounters[pick(3)], pick(2))};
    body += "|" + choices[pick(std::size(choices))];
  }
  return gfx1250_kernel(body +
                        "|s_sub_co_i32 s20, s20, 1|s_cmp_gt_i32 s20, 0|s_cbranch_scc1 .Lloop");
}

/// Rewrites a wait on one counter without the help of `fix`.
std::string with_wait(const std::string& text, const replay::Outcome& outcome, const WaitUse& wait,
                      std::optional<std::uint32_t> count) {
  const SourceFile file("input", text);
  const std::string_view line = file.line(wait.line);
  return std::string(text).replace(line.data() - file.text().data(), line.size(),
                                   count ? outcome.program->spell({wait.counter, *count}) : "");
}

struct Tally {
  int bounded = 0;
  int loosened = 0;
  int removable = 0;
};

void expect_exact_advice(const std::string& text, const std::string& flags, Tally& tally) {
  const replay::Outcome outcome = check_text(text, flags);
  ASSERT_EQ(outcome.result.verdict, Verdict::clean) << report_of(outcome);
  for (const WaitUse& wait : outcome.result.waits) {
    const bool shares_line =
        std::ranges::count(outcome.result.waits, wait.line, &WaitUse::line) > 1;
    if (shares_line || (wait.loosest && (!wait.guard || !wait.guard->is_checked))) continue;
    const auto verdict_at = [&](std::optional<std::uint32_t> count) {
      return check_text(with_wait(text, outcome, wait, count), flags).result.verdict;
    };
    ASSERT_EQ(verdict_at(wait.loosest), Verdict::clean) << "line " << wait.line << '\n' << text;
    ++(wait.loosest ? tally.bounded : tally.removable);
    if (!wait.loosest) continue;
    tally.loosened += wait.slack() > 0 ? 1 : 0;
    // Advice does not count on two writes having equal values.
    const check::Result looser =
        check_text(with_wait(text, outcome, wait, *wait.loosest + 1), flags).result;
    ASSERT_TRUE(looser.verdict == Verdict::hazard ||
                looser.doubts.compared_lines != outcome.result.doubts.compared_lines)
        << "line " << wait.line << '\n'
        << text;
  }
}

TEST(Advice, IsExactOnRandomKernels) {
  const TemporaryFolder folder;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat
  std::mt19937 random(1);
  Tally tally;
  for (int i = 0; i < 50; ++i) {
    const std::string path = folder.write("random.s", random_kernel(random));
    // Only waits are amiss in these, so `fix` must always succeed.
    const Process mended =
        inflight({"fix", path, "--block", "64", "--ignore", "unwritten-read", "-o", "-"});
    ASSERT_EQ(mended.status, 0) << mended.err << read_bytes(path);
    // Mending leaves little to spare, so every other kernel has its waits drained.
    const std::string text =
        i % 2 == 0 ? mended.out : boost::replace_all_copy(mended.out, "cnt ", "cnt 0*");
    ASSERT_NO_FATAL_FAILURE(expect_exact_advice(text, "--block 64 --ignore unwritten-read", tally));
  }
  EXPECT_GT(tally.bounded, 100);
  EXPECT_GT(tally.loosened, 10);
  EXPECT_GT(tally.removable, 50);
}

TEST(Advice, IsExactOnCompilerOutput) {
  Tally tally;
  expect_exact_advice(project_file("traces/triton/gluon_copy_gemm_gfx1250.s"),
                      "--block 128 --shared 77776 --arg 3=64 --arg 4=64 --arg 5=384", tally);
  EXPECT_GT(tally.bounded, 5);
}

const std::string kOlderOfTwoRead =
    "global_load_async_to_lds_b32 v1, v1, s[4:5]|"
    "global_load_async_to_lds_b32 v1, v1, s[4:5] offset:128|s_wait_asynccnt {}|ds_load_b32 v2, v1";

TEST(Advice, NamesTheDataThatAWaitGuardsWhetherItIsStrictOrLoose) {
  for (const int count : {0, 1, 2}) {
    const replay::Outcome outcome =
        check_text(gfx1250_kernel(fmt::format(fmt::runtime(kOlderOfTwoRead), count)), "--block 32");
    const WaitUse& wait = outcome.result.waits.back();
    EXPECT_EQ(wait.loosest, 1U);
    ASSERT_TRUE(wait.guard);
    EXPECT_EQ(wait.guard->data, "lds 0x0..0x7f");
    EXPECT_EQ(wait.guard->producer, kFirstBodyLine + 1);
    EXPECT_EQ(wait.guard->consumer, kFirstBodyLine + 4);
    EXPECT_EQ(contains(report_of(outcome), "could be 1  lds 0x0..0x7f, from line 8 to line 11"),
              count == 0);
  }
}

TEST(Advice, FollowsTheSeveritiesThatTheUserSets) {
  const std::string text = gfx1250_kernel(fmt::format(fmt::runtime(kOlderOfTwoRead), 0));
  EXPECT_EQ(check_text(text, "--block 32 --ignore raw").result.waits.back().loosest, std::nullopt);
}

TEST(Advice, KeepsTheWaitsThatAFunctionOwesItsCaller) {
  const replay::Outcome outcome = check_text(
      "f:\ns_wait_loadcnt_dscnt 0x0\ns_wait_kmcnt 0x0\nglobal_load_b32 v0, v[0:1], off\n"
      "s_wait_loadcnt 0x0\ns_set_pc_i64 s[30:31]\n",
      "--config gfx1250 --block 32");
  EXPECT_THAT(outcome.result.waits,
              testing::AllOf(testing::SizeIs(4), Each(testing::Field(&WaitUse::loosest, 0U))));
}

TEST(Advice, AdviseTimesTheLoosenedProgram) {
  const TemporaryFolder folder;
  const std::string needless = folder.write(
      "needless.trace",
      replaced(project_file("traces/gemm.trace"), "  let k", "  wait async, 0\n  let k"));
  const auto cycles_of = [](const std::string& text) {
    return run_text(text).profile.value().cycles;
  };
  const Cycle loosened = cycles_of(inflight({"fix", "--relax", needless, "-o", "-"}).out);
  EXPECT_LT(loosened, cycles_of(read_bytes(needless)));
  EXPECT_THAT(inflight({"run", "--advise", needless, "--format", "json"}).out,
              HasSubstr(fmt::format("\"loosened_cycles\": {}\n", loosened)));
  EXPECT_THAT(inflight({"run", "--advise", needless}).out, HasSubstr(" fewer ("));
}

}  // namespace
}  // namespace inflight::test
