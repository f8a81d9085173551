#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "frontend/mosaic/mosaic_text.h"
#include "frontend/ptx/ptx_text.h"
#include "support/assembly.h"
#include "support/files.h"
#include "support/replay.h"
#include "support/reports.h"

namespace inflight::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

/// Reads the second of two copies if n > 2 (line 13), and has a wait that only n = 9 reaches.
std::string edge_kernel(const std::string& count) {
  return gfx1250_kernel(
      "global_load_async_to_lds_b32 v1, v1, s[4:5]|"
      "global_load_async_to_lds_b32 v1, v1, s[4:5] offset:128|s_wait_asynccnt " +
      count +
      "|s_cmp_gt_i32 s8, 2|s_cbranch_scc0 .Lend|ds_load_b32 v2, v1 offset:128|"
      "s_cmp_eq_u32 s8, 9|s_cbranch_scc0 .Lend|s_wait_dscnt 0|.Lend:|ds_load_b32 v3, v1");
}

/// Reads the first of two copies, and n words beyond.
std::string sliding_kernel() {
  return gfx1250_kernel(
      "global_load_async_to_lds_b32 v1, v1, s[4:5] offset:128|"
      "global_load_async_to_lds_b32 v1, v1, s[4:5] offset:256|s_wait_asynccnt 0|"
      "v_lshl_add_u32 v2, s8, 2, v1|v_add_nc_u32 v2, 128, v2|ds_load_b32 v2, v2");
}

TEST(Launches, ListsAndRanges) {
  EXPECT_THAT(launch::parse_list("1, 64..200:64,-2..-1,l2"),
              ElementsAre("1", "64", "128", "192", "-2", "-1", "l2"));
  for (const auto& [flags, cause] : std::map<std::string, std::string>{
           {"--arg n=5..1", "ends before it begins"},
           {"--arg n=1..5:0", "must be at least 1"},
           {"--arg n=1,,2", "empty item"},
           {"--arg n=0..99999999999", "more than the limit"},
           {"--arg n=0..99 --reg s9=0..99", "limit of 4,096 launches"},
           {"--arg n=1,x", "expected an integer (with --arg n=x)"},
           {"--all-kernels --kernel k", "not both"},
           {"--all-kernels --arg m=1", "no such argument"},
           {"--ignore rwa", "no kind of finding"},
           {"--warn not-understood", "cannot be waived"}}) {
    const Process process = check_saved(edge_kernel("0"), flags);
    EXPECT_EQ(process.status, 2) << flags;
    EXPECT_THAT(process.err, HasSubstr(cause));
  }
  EXPECT_EQ(report_on(edge_kernel("0"), "--arg n=1..4 --arg n=7")["launches"].size(), 1);
}

TEST(Launches, TheReportNamesThoseThatFailAndWhatNoneReached) {
  const json report = report_on(edge_kernel("1"), "--block 32 --arg n=1..4");
  EXPECT_EQ(report["verdict"], "hazard");
  EXPECT_THAT(column(report["launches"], "verdict"),
              ElementsAre("clean", "clean", "hazard", "hazard"));
  EXPECT_THAT(column(report["findings"], "launches"), ElementsAre(json{2, 3}));
  EXPECT_EQ(report["unreached"],
            json::parse(R"([{"line": 15, "kind": "not-taken"}, {"line": 16, "kind": "wait"}])"));

  const Process text = check_saved(edge_kernel("1"), "--block 32 --arg n=1..4");
  EXPECT_EQ(text.status, 1);
  for (const char* part :
       {"note: with --arg n=3, and 1 more\n", "k --arg n=2: clean\n",
        "never reached: the wait at line 16\n", "always taken: the branch at line 15\n"}) {
    EXPECT_THAT(text.out, HasSubstr(part));
  }
}

TEST(Launches, AdviceHoldsForThemAll) {
  EXPECT_EQ(report_on(sliding_kernel(), "--block 32 --arg n=0,-1")["waits"][1]["loosest"], 1);
  EXPECT_EQ(report_on(sliding_kernel(), "--block 32 --arg n=0,1,-1")["waits"][1]["loosest"], 0);
}

TEST(Launches, ATraceHasWaypointsToo) {
  const std::string trace = "chip gfx1250|param N = 1|if N > 2:|  wait ds, 0|wait load, 0|";
  EXPECT_THAT(column(report_on(trace, "-D N=1,2")["unreached"], "line"), ElementsAre(3, 4));
  EXPECT_EQ(report_on(trace, "-D N=2,3")["unreached"].size(), 0);
}

TEST(Severities, ApplyToFrontEndsAndToAdvice) {
  const std::string beyond = gfx1250_kernel("ds_load_b32 v2, v1 offset:8192");
  EXPECT_THAT(column(report_on(beyond, "")["findings"], "severity"), ElementsAre("incomplete"));
  EXPECT_EQ(check_saved(beyond, "--warn lds-out-of-range").status, 0);
  EXPECT_EQ(check_saved(beyond, "--error lds-out-of-range").status, 1);
  EXPECT_EQ(report_on(beyond, "--ignore lds-out-of-range")["findings"].size(), 0);
  EXPECT_EQ(check_saved(edge_kernel("1"), "--arg n=3 --block 32 --warn raw").status, 0);
  EXPECT_EQ(check_saved(edge_kernel("0"), "--block 32 --error not-understood").status, 1);

  EXPECT_EQ(check_saved(sliding_kernel(), "--block 32 --arg n=0,1 --error strict-wait").status, 0);
  const Process strict = check_saved(sliding_kernel(), "--block 32 --arg n=0 --error strict-wait");
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.out,
              HasSubstr(":10: error: s_wait_asynccnt 0x0 could be s_wait_asynccnt 0x1"));
}

TEST(Sarif, HasARuleAPlaceAndRelatedPlacesForEachCause) {
  const Process process =
      check_saved(edge_kernel("1"), "--block 32 --arg n=2,3 --format sarif", "a b#.s");
  EXPECT_EQ(process.status, 1);
  const json log = json::parse(process.out);
  EXPECT_EQ(log["version"], "2.1.0");
  const json& run = log["runs"].at(0);
  EXPECT_THAT(column(run["tool"]["driver"]["rules"], "id"), ElementsAre("raw"));
  EXPECT_THAT(column(run["results"], "level"), ElementsAre("error"));
  const json& result = run["results"][0];
  EXPECT_THAT(result["message"]["text"].get<std::string>(), testing::EndsWith("with --arg n=3"));
  const json& place = result["locations"].at(0)["physicalLocation"];
  EXPECT_THAT(place["artifactLocation"]["uri"].get<std::string>(),
              testing::MatchesRegex("file:///.*/a%20b%23.s"));
  EXPECT_EQ(place["region"]["startLine"], 10);
  EXPECT_EQ(result["relatedLocations"].at(1)["physicalLocation"]["region"]["startLine"], 13);

  const json clean =
      json::parse(check_saved(edge_kernel("0"), "--arg n=3 --block 32 --format sarif").out);
  EXPECT_EQ(clean["runs"][0]["results"], json::array());
}

TEST(Launches, ListsWhatNoLaunchOfPtxReached) {
  const std::string text = nvidia::ptx_kernel(
      "ld.param.u32 %r1, [n]; setp.ne.u32 %p1, %r1, 9;\n@%p1 bra D;\ncp.async.wait_group 0;\nD:");
  EXPECT_EQ(report_on(text, "--arg 1=1,2")["unreached"],
            json::parse(R"([{"line": 15, "kind": "not-taken"}, {"line": 16, "kind": "wait"}])"));
  EXPECT_EQ(report_on(text, "--arg 1=1,9")["unreached"].size(), 0);
}

TEST(Launches, ListsWhatNoLaunchOfMosaicReached) {
  EXPECT_EQ(report_on(mosaic::guarded_copy(), "--config tpu-v5e --arg 0=1,2")["unreached"],
            json::parse(R"([{"line": 12, "kind": "taken"}, {"line": 14, "kind": "wait"}])"));
  EXPECT_EQ(report_on(mosaic::guarded_copy(), "--config tpu-v5e --arg 0=1,3")["unreached"].size(),
            0);
}

}  // namespace
}  // namespace inflight::test
