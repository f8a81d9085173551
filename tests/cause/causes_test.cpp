#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/reports.h"

namespace inflight::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kTooHigh = project_path("traces/triton/gluon_tdm_gemm_wait_high_gfx1250.s");
const std::string kItsLaunch = "@" + project_path("traces/triton/gemm.options");
const std::string kTwoSlots = "chip gfx1250|buffer g global 8 x 256|buffer t lds 2 x 256|";
const std::string kTwoWaves = replaced(kTwoSlots, "|", "|waves 2|");

TEST(Causes, OneWrongWaitIsOneCauseAtItsSourceLineWithAMendAndItsCost) {
  const nlohmann::json report =
      nlohmann::json::parse(inflight({"run", kTooHigh, kItsLaunch, "--format", "json"}).out);
  ASSERT_EQ(report["causes"].size(), 1);
  const nlohmann::json& cause = report["causes"][0];
  EXPECT_EQ(cause["findings"].size(), 27);
  EXPECT_EQ(cause["origin"], "triton_kernels.py:110");
  EXPECT_THAT(cause["source"][0]["text"].get<std::string>(), HasSubstr("tdm.async_wait("));
  EXPECT_THAT(cause["notes"][0]["message"].get<std::string>(),
              HasSubstr("a count of 4 mends all 27 findings, and costs"));
  EXPECT_EQ(cause["margin_cycles"], std::ranges::min(column(report["findings"], "margin_cycles")));
}

TEST(Causes, NameTheEditThatRemovesThem) {
  const auto edits = [](const std::string& text) {
    return column(report_on(text, "")["causes"], "edit");
  };
  EXPECT_THAT(edits(kTwoSlots + "copy.async t[0], g[0]|wait async, 1|load v0, t[0]|load v1, t[0]"),
              ElementsAre("count"));
  EXPECT_THAT(edits(kTwoSlots + "copy.async t[0], g[0]|load v0, t[0]|load v1, t[0]"),
              ElementsAre("wait"));
  EXPECT_THAT(edits(kTwoWaves + "copy.async t[wave], g[wave]|wait async, 0|load v0, t[1 - wave]"),
              ElementsAre("barrier"));
  EXPECT_THAT(edits(kTwoSlots + "for i in 0 .. 8:|  copy.async t[i % 2], g[i]|  if i >= 2:|    "
                                "wait async, 2|    load v0, t[i % 2]|    wait ds, 0"),
              ElementsAre("slot"));
  EXPECT_THAT(edits(project_file("traces/tpu_pipeline_shared_semaphore.trace")),
              ElementsAre("semaphore"));
}

TEST(Causes, APairOfLinesHasOneKind) {
  const nlohmann::json report =
      report_on(kTwoWaves + "copy.async t[wave], g[wave]|wait async, 0|load v0, t[1 - wave]", "");
  EXPECT_THAT(column(report["findings"], "kind"), ElementsAre("raw"));
}

TEST(Causes, AreSortedByMarginWhichLeavesTheVerdictAlone) {
  const TemporaryFolder folder;
  const std::string trace = folder.write("k.trace", R"(chip gfx1250
buffer g global 2 x 256
buffer t lds 2 x 256
copy.async t[0], g[0]
sleep 50000
load v0, t[0]
wait async, 0
copy.async t[1], g[1]
load v1, t[1]
)");
  const Process process = inflight({"run", trace, "--format", "json"});
  const nlohmann::json causes = nlohmann::json::parse(process.out)["causes"];
  EXPECT_EQ(process.status, 1);
  EXPECT_THAT(column(causes, "line"), ElementsAre(9, 6));
  EXPECT_LT(causes[0]["margin_cycles"], 0);
  EXPECT_GT(causes[1]["margin_cycles"], 45000);
}

TEST(Causes, AdviseInGroupsWhereTheSourceCountsThose) {
  const TemporaryFolder folder;
  folder.write("k.py", "async_copy.wait_group(2)\n");
  std::string text =
      ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"\n.file 1 \"k.py\"\nk:\nv_mov_b32 v1, 0\n";
  for (unsigned copy = 0; copy < 6; ++copy)
    text += "v_mov_b32 v2, " + std::to_string(64 * copy) +
            "\nglobal_load_async_to_lds_b32 v2, v1, s[0:1]\n";
  text += ".loc 1 1 0\ns_wait_asynccnt 0x6\n.loc 1 2 0\nds_load_b32 v3, v1\ns_endpgm\n";
  const Process process = inflight({"check", folder.write("k.s", text), "--shared", "1024",
                                    "--block", "32", "--reg", "s0=0", "--reg", "s1=1"});
  EXPECT_THAT(process.out, HasSubstr("wait_group(1) mends it")) << process.err;
}

TEST(Causes, WithNoLineInformationSayHowToGetIt) {
  EXPECT_THAT(check_saved(".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"|k:|s_load_b32 s4, s[0:1], "
                          "0|s_mov_b32 s5, s4|s_endpgm",
                          "")
                  .out,
              HasSubstr("to see the lines of your source"));
}

TEST(Causes, FixSaysWhatEachMendCosts) {
  EXPECT_THAT(inflight({"fix", kTooHigh, kItsLaunch}).err,
              testing::ContainsRegex(":530: note: this edit costs [0-9,]+ cycles"));
}

TEST(Causes, ControlCharactersInAFilesNameAreEscaped) {
  const std::string out =
      check_saved(kTwoSlots + "copy.async t[0], g[0]|load v0, t[0]", "", "a\x1b[2Jb").out;
  EXPECT_THAT(out, testing::AllOf(HasSubstr("error"), testing::Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace inflight::test
