#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/assembly.h"
#include "sweep/support.h"

namespace inflight::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

class Sweep : public testing::Test, public SweepFolder {
 protected:
  json answer(const std::string& line) const {
    const Process process = sweep(line + " --format json");
    EXPECT_NE(process.status, 2) << process.err;
    return json::parse(process.out);
  }
};

json field(const json& items, const char* name) {
  json values = json::array();
  for (const json& item : items) values.push_back(item.at(name));
  return values;
}

TEST_F(Sweep, TakesAListOfAParameterWhateverItsNameAndAnExpressionAsOneValue) {
  write("named.trace",
        "chip gfx1250\nparam block = 1\nparam N = 1\nfor i in 0 .. block * N:\n  sleep 1");
  const json points = answer("~/named.trace -D block=10,20 -D 'N=min(3, 4)'")["points"];
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(points[1]["instructions"].get<int>() - points[0]["instructions"].get<int>(), 30);
}

TEST_F(Sweep, TellsAMosaicKernelThatDoesNotFitFromBadInput) {
  const json result = answer(project_path("traces/mosaic/matmul.mlir") +
                             " --config tpu-v5e --vary scratchpads.vmem.size=1KiB,128MiB");
  EXPECT_EQ(field(result["points"], "verdict"), json({"does not fit", "clean"}));
  EXPECT_EQ(result["verdict"], "clean");
}

TEST_F(Sweep, RecommendsNothingOnAnAxisThatChangedNothing) {
  const json result = answer("~/ring.trace --vary LOOSE=7..9");
  EXPECT_EQ(result["recommendations"][0]["limit"], "unused");
  EXPECT_EQ(result["recommendations"][0]["value"], nullptr);
  EXPECT_THAT(result["notes"].dump(), HasSubstr("LOOSE changed nothing"));
}

TEST_F(Sweep, ShowsTheWarningsOfItsPoints) {
  EXPECT_THAT(sweep("~/ring.trace --vary DEPTH=1,2 -D LOOSE=2 --warn raw").out,
              ContainsRegex("warning: at DEPTH=2: line [0-9]+: .*\\[raw\\]"));
}

TEST_F(Sweep, NeverRecommendsAPointThatWasNotFullyChecked) {
  write("k.s", gfx1250_kernel("ds_load_b32 v2, v1 offset:7000"));
  const json result = answer("~/k.s --block 32 --vary shared=1024,4096 --warn lds-out-of-range");
  EXPECT_EQ(field(result["points"], "verdict"), json({"clean", "clean"}));
  EXPECT_EQ(field(result["points"], "recommended"), json({false, true}));
}

TEST_F(Sweep, PrintsABuildCommandBeforeItRuns) {
  EXPECT_THAT(sweep("~/ring.trace --build 'true {file}'").err,
              ContainsRegex("^build: true .*ring.trace"));
}

TEST_F(Sweep, PutsTheKneeWhereLatencyAndTileTimeDo) {
  for (const std::string chip : {"gfx1250", "tpu-v5e"}) {
    const json knees = answer(
        "~/ring.trace --vary memory.latency=700,2600,4600 --vary DEPTH=1..8 "
        "--config " +
        chip)["recommendations"];
    for (const json& knee : knees) {
      if (knee["axis"] != "DEPTH") continue;
      const int latency =
          std::stoi(split(knee["among"].get_ref<const std::string&>(), '=')[1].data());
      constexpr int kWork = 1000;
      EXPECT_EQ(knee["value"], (latency + kWork - 1) / kWork + 1) << chip << knee;
      EXPECT_EQ(knee["limit"], "compute") << chip << knee;
    }
    EXPECT_EQ(field(knees, "axis"), json({"DEPTH", "DEPTH", "DEPTH", "memory.latency"}));
  }
}

// Of 320 KiB, depth 2 leaves room for a workgroup on each of the 4 SIMDs, and depth 3 for 2.
TEST_F(Sweep, FindsThatDeeperIsSlowerOnceOccupancyIsLost) {
  const json found = answer(
      "~/ring.trace --vary DEPTH=2..5 -D SLOT=39000 --grid full --set units=2 --set clock_droop=0 "
      "--set memory.latency=700");
  EXPECT_EQ(field(found["points"], "occupancy"), json({4, 2, 2, 1}));
  EXPECT_NEAR(found["points"][1]["speedup"], 0.5, 0.05);
  EXPECT_NEAR(found["points"][3]["speedup"], 0.25, 0.03);
  EXPECT_EQ(found["recommendations"][0]["value"], 2);
  EXPECT_EQ(found["recommendations"][0]["limit"], "occupancy");
}

TEST_F(Sweep, SaysWhyDeeperStopsPaying) {
  const std::string slow = " --set memory.latency=4600";
  const std::tuple<std::string, int, std::string> cases[] = {
      {"--vary DEPTH=1..3" + slow, 3, "untried"},
      {"--vary DEPTH=1..4 -D SLOT=100000" + slow, 3, "capacity"},
      {"--vary DEPTH=1..4 -D LOOSE=4" + slow, 3, "verdict"},
      {"--vary DEPTH=1..4 -D LOOSE=2 --set memory.latency=700", 3, "compute"},
      {"--vary DEPTH=1..6 -D WORK=1 --set memory.bandwidth=0.2 --set memory.latency=700", 2,
       "bandwidth"},
      {"--vary DEPTH=1..6 -D WORK=1 --set engines.vector_memory.queue_depth=2" + slow, 2, "queue"},
      {"--vary DEPTH=1,2,4,8,16 -D WORK=50 --set memory.latency=100", 4, "latency"},
  };
  for (const auto& [flags, depth, limit] : cases) {
    const json knee = answer("~/ring.trace " + flags)["recommendations"][0];
    EXPECT_EQ(knee["value"], depth) << flags << knee;
    EXPECT_EQ(knee["limit"], limit) << flags << knee;
  }
}

TEST_F(Sweep, FindsTheSmallestSufficientValueOfEveryOtherAxis) {
  const json found = answer(
      "~/ring.trace -D SLOT=16000 --set memory.latency=2600 --vary counters.async.max=2..6 "
      "--vary scratchpads.lds.size=32KiB..96KiB:32KiB -D DEPTH=3..5");
  EXPECT_EQ(found["depth"], "DEPTH");
  const json& knees = found["recommendations"];
  EXPECT_EQ(knees[knees.size() - 2]["value"], 3);  // the fourth copy is issued once one has landed
  EXPECT_EQ(knees.back()["value"], 64 << 10);
  EXPECT_EQ(found["points"][0]["verdict"], "does not fit");
  EXPECT_EQ(found["verdict"], "clean");
}

TEST_F(Sweep, SweepsTheExampleOnBothChipsInOneCommand) {
  const Process process =
      sweep(project_path("traces/gemm.trace") + " --vary config=gfx1250,tpu-v5e --vary DEPTH=1..8");
  EXPECT_EQ(process.status, 0) << process.err;
  EXPECT_THAT(process.out,
              ContainsRegex("config +DEPTH +cycles +speed-up .* on-chip +occupancy +verdict"));
  EXPECT_THAT(process.out, ContainsRegex("gfx1250 +1 +[0-9,]+ +1.00x .* 64 KiB +5 +clean"));
  EXPECT_THAT(process.out,
              ContainsRegex("Recommended: DEPTH=3 for config=gfx1250.*\n.*Compute is the limit"));
  EXPECT_THAT(
      process.out,
      ContainsRegex("Recommended: DEPTH=8 for config=tpu-v5e.*\n.*Nothing larger was tried"));
  EXPECT_THAT(process.out, HasSubstr("times for tpu-v5e are off by"));
}

// A trip of the loop takes about 500 cycles and a copy over 1,500, so each further slot pays.
TEST_F(Sweep, SweepsCompilerOutputWhoseDepthIsBakedIn) {
  const auto listing = [](const std::string& depth) {
    return project_path("traces/triton/gluon_tdm_gemm_b" + depth + "_gfx1250.s ");
  };
  const std::string launch = "@" + project_path("traces/triton/gemm.options");
  const json by_pattern = answer(listing("{N}") + launch + " --vary N=2..4 --shared {19456*N-48}");
  const json by_list = answer(listing("2") + listing("3") + listing("4") + launch +
                              " --with shared=38864,58320,77776");
  for (const json& found : {by_pattern, by_list}) {
    EXPECT_EQ(field(found["points"], "occupancy"), json({8, 5, 4}));
    EXPECT_EQ(found["recommendations"][0]["value"], 4);
    EXPECT_EQ(found["recommendations"][0]["limit"], "untried");
  }
}

TEST_F(Sweep, GivesEachPointThatCannotRunARowAndAStatus) {
  const std::tuple<std::string, int, std::string> cases[] = {
      {"--vary SLOT=256,200000", 0, "200000 .* does not fit gfx1250: .* takes"},
      {"-D SLOT=200000", 3, "does not fit"},
      {"--vary LOOSE=0,2", 1, "hazard: line 16: .*raw"},
      {"--vary memory.latency=0,100", 3, "refused: .*memory.latency"},
      {"--vary TILES=2,500000000 --max-instructions 9999999999999 --timeout 1", 3, "timed out"},
  };
  for (const auto& [flags, status, row] : cases) {
    const Process process = sweep("~/ring.trace " + flags);
    EXPECT_EQ(process.status, status) << flags << process.err;
    EXPECT_THAT(process.out, ContainsRegex(row)) << flags;
  }
}

TEST_F(Sweep, TakesCompilerOutputThatNeedsTooMuchLdsForARow) {
  const json found = answer(project_path("traces/triton/gluon_tdm_gemm_b2_gfx1250.s @") +
                            project_path("traces/triton/gemm.options --vary shared=40KiB,400KiB"));
  EXPECT_EQ(field(found["points"], "verdict"), json({"clean", "does not fit"}));
}

TEST_F(Sweep, FillsInPlaceholdersAndMovesValuesInStep) {
  write("ring_s1.trace", replaced(std::string(kRing), "DEPTH = 2", "DEPTH = 1"));
  write("ring_s2.trace", kRing);
  const json points =
      answer("~/ring_s{S}.trace --vary S=1,2 --with grid=3,5 -D 'SLOT={1024 * S - 256}'")["points"];
  EXPECT_EQ(field(points, "on_chip_bytes"), json({1024, 4096}));
  EXPECT_EQ(field(points, "workgroups"), json({3, 5}));
}

TEST_F(Sweep, LabelsFilesByWhatDiffers) {
  write("9f/k.trace", replaced(std::string(kRing), "DEPTH = 2", "DEPTH = 3"));
  write("c4/k.trace", replaced(std::string(kRing), "DEPTH = 2", "DEPTH = 1"));
  for (const std::string name : {"gemm_b10_x", "gemm_b12_x", "new"}) write(name + ".trace", kRing);
  const std::tuple<std::string, const char*, json> cases[] = {
      {"~/9f/k.trace ~/c4/k.trace", "DEPTH", {3, 1}},
      {"~/gemm_b10_x.trace ~/gemm_b12_x.trace", "b", {10, 12}},
      {"~/new.trace ~/ring.trace", "file", {path("new.trace"), path("ring.trace")}},
  };
  for (const auto& [files, label, values] : cases) {
    const json found = answer(files);
    EXPECT_EQ(field(found["axes"], "name"), json::array({label}));
    EXPECT_EQ(field(found["points"], label), values);
  }
}

TEST_F(Sweep, TakesLaunchesAndLabelsFromTritonsCache) {
  const auto cache = [&](const std::string& hash, int stages, int shared) {
    write(hash + "/tdm_gemm.amdgcn",
          project_file("traces/triton/gluon_tdm_gemm_b" + std::to_string(stages) + "_gfx1250.s"));
    const json launch = {{"name", "tdm_gemm"},   {"hash", hash},
                         {"num_warps", 4},       {"shared", shared},
                         {"num_stages", stages}, {"target", {{"warp_size", 32}}}};
    write(hash + "/tdm_gemm.json", launch.dump());
    return path(hash) + " ";
  };
  const std::string line = cache("QZ7", 4, 77776) + cache("A2X", 2, 38864) +
                           cache("KK5", 3, 58320) + "--arg 3=64 --arg 4=64 --arg 5=4096";
  const json found = answer(line);
  EXPECT_EQ(field(found["axes"], "name"), json::array({"num_stages"}));
  EXPECT_EQ(field(found["points"], "occupancy"), json({4, 8, 5}));
  EXPECT_EQ(found["recommendations"][0]["value"], 4);
  cache("A2X", 2, 100000);
  EXPECT_EQ(answer(line)["points"][1]["occupancy"], 3);
}

TEST_F(Sweep, KeepsTheLabelsOfOtherFilesWhenOneCannotBeRead) {
  write("c4/k.trace", replaced(std::string(kRing), "DEPTH = 2", "DEPTH = 1"));
  const json found = answer("~/c4/k.trace ~/ring.trace " + write("notes.txt", "Dear reader,"));
  EXPECT_EQ(field(found["points"], "DEPTH"), json({1, 2, nullptr}));
  EXPECT_EQ(found["recommendations"][0]["value"], 2);
  EXPECT_EQ(found["verdict"], "incomplete");
}

TEST_F(Sweep, ComparesWithABaselineAndGates) {
  write("slow.trace", replaced(std::string(kRing), "WORK = 1000", "WORK = 1100"));
  write("quick.trace", replaced(std::string(kRing), "WORK = 1000", "WORK = 100"));
  write("racy.trace", replaced(std::string(kRing), "LOOSE = 0", "LOOSE = 3"));
  write("huge.trace", replaced(std::string(kRing), "SLOT = 256", "SLOT = 200000"));
  const std::tuple<std::string, int, std::string> cases[] = {
      {"~/slow.trace --baseline ~/ring.trace", 0, R"(\+9\.[0-9]% +none +clean)"},
      {"~/quick.trace --baseline ~/ring.trace", 0, R"(% +async \+[0-9,]+)"},
      {"~/slow.trace --baseline ~/ring.trace --fail-slower 11%", 0, "clean"},
      {"~/slow.trace --baseline ~/ring.trace --fail-slower 8", 1, "by more than 8%"},
      {"~/ring.trace --baseline ~/slow.trace --fail-slower 0", 0, " -[89].[0-9]%"},
      {"~/racy.trace --baseline ~/ring.trace --fail-slower 5", 1, "hazard, was clean"},
      {"~/ring.trace --baseline ~/racy.trace --fail-slower 5", 0, "clean, was hazard"},
      {"~/huge.trace --baseline ~/ring.trace --fail-slower 5", 1, "does not fit, was clean"},
      {"~/ring.trace --baseline ~/huge.trace --fail-slower 5", 3, "clean, was does not fit"},
  };
  for (const auto& [line, status, text] : cases) {
    const Process process = sweep(line + " -D DEPTH=3");
    EXPECT_EQ(process.status, status) << line << process.err;
    EXPECT_THAT(process.out, ContainsRegex(text)) << line;
  }
}

TEST_F(Sweep, WritesOneCsvRecordAPointAndKeepsTextAsText) {
  const Process process = sweep(
      R"(~/ring.trace --vary 'cycles==SUM(A1),a\"b,-3' --build 'true {cycles}' --format csv)");
  EXPECT_THAT(process.err, HasSubstr("different builds would write this one file"));
  const std::string csv =
      sweep(
          R"(~/{cycles}.trace --vary 'cycles==SUM(A1),a\"b,-3' --build 'cp ~/ring.trace {file}' --format csv)")
          .out;
  EXPECT_THAT(csv, testing::StartsWith("vary.cycles,verdict,cycles,seconds,speedup,"));
  for (const char* const start : {"\n'=SUM(A1),clean,", "\n\"a\"\"b\",clean,", "\n-3,clean,"}) {
    EXPECT_THAT(csv, HasSubstr(start));
  }
}

TEST_F(Sweep, RefusesAFaultyStudyWithItsCause) {
  const auto study = [&](const std::string& name, const std::string& text) {
    return write(name + ".yaml", "version: 1\nfiles: ring.trace\n" + text);
  };
  const std::pair<std::string, std::string> cases[] = {
      {"~/ring.trace --vary DEPHT=1..2", "did you mean 'DEPTH'"},
      {"~/ring.trace --vary memory.latncy=1,2", "did you mean 'memory.latency'"},
      {"~/ring.trace --vary DEPTH=8..1", "--vary DEPTH=8..1: the range"},
      {"~/ring.trace --vary DEPTH=1,2 --vary DEPTH=3", "varied twice"},
      {"~/ring.trace --vary DEPTH=1..999 --vary WORK=1..999", "limit of 100,000 points"},
      {"~/ring.trace --vary DEPTH=1..3 --with WORK=1,2", "WORK has 2 values, but moves in step"},
      {"~/ring_{DEPT}.trace --vary DEPTH=1", "nothing named 'DEPT' is varied"},
      {"~/ring_{DEPTH}.trace --vary DEPTH=1", "ring_1.trace: error: No such file"},
      {"- --vary DEPTH=1", "needs a real file"},
      {"~/ring.trace --fail-slower 5", "needs --baseline"},
      {"~/ring.trace --results ~/ring.trace/x", "name a folder with --results"},
      {study("key", "varry: {}"), "key.yaml:3: error: unknown key 'varry'; did you mean 'vary'"},
      {study("range", "vary:\n  DEPTH: 1..x"), "range.yaml:4: error: 'x' is not an integer"},
      {study("brace", "options: [--grid, {DEPTH}]"), "brace.yaml:3: error: expected a value"},
      {study("flag", "options: --gird 4"), "flag.yaml:3: error: unknown option '--gird'"},
      {study("syntax", "vary: [1"), "syntax.yaml:"},
      {write("future.yaml", "version: 2"), "version '2'; this release reads 1"},
  };
  for (const auto& [line, message] : cases) {
    const Process process = sweep(line);
    EXPECT_EQ(process.status, 2) << line;
    EXPECT_THAT(process.err, HasSubstr(message));
    EXPECT_EQ(process.out, "");
  }
}

TEST_F(Sweep, ReadsAStoredStudyAsTheCommandLineThatItStandsFor) {
  const std::string line =
      "~/ring.trace --vary config=gfx1250,tpu-v5e --vary DEPTH=1..3 --with WORK=100,200,300 "
      "-D TILES={4*DEPTH} --baseline ~/ring.trace --fail-slower 5";
  const std::string stored = project_file("tests/sweep/stored/study-1.yaml");
  std::string as_typed = "\xEF\xBB\xBF" + replaced(stored, "vary:", "VARY:\t");
  for (std::size_t at = 0; (at = as_typed.find('\n', at)) != std::string::npos; at += 2) {
    as_typed.insert(at, "\r");
  }
  EXPECT_EQ(answer(write("study.yaml", stored)), answer(line));
  EXPECT_EQ(answer(write("typed.YML", as_typed)), answer(line));
  EXPECT_EQ(answer("~/study.yaml --vary config=gfx1250")["points"].size(), 3);
}

TEST_F(Sweep, RunsTheShippedStudies) {
  const std::pair<std::string, std::string> cases[] = {
      {"gfx1250-depth", "--set units=2"},
      {"gfx1250-resources", "--vary counters.async.max=63 --vary scratchpads.lds.size=128KiB"},
      {"tpu-depth", ""}};
  for (const auto& [name, less_work] : cases) {
    const json found =
        answer(project_path("configs/studies/" + name + ".yaml -D STEPS=8 ") + less_work);
    EXPECT_EQ(found["verdict"], "clean") << name;
    EXPECT_EQ(found["depth"], "DEPTH");
  }
}

TEST_F(Sweep, SaysHowFirmItsRecommendationIs) {
  write("chip.yaml", "extends: gfx1250\nmemory: {latency: {value: 1800, estimated: a guess}}");
  const std::string line = "~/ring.trace --config ~/chip.yaml --vary DEPTH=1..6";
  EXPECT_THAT(sweep(line).out,
              ContainsRegex(
                  "DEPTH=3, or .*4 if memory.latency is 2[0-9]{3} or more, which is an estimate"));
  EXPECT_EQ(answer(line)["recommendations"][0]["firm"], false);
  EXPECT_EQ(answer(line + " -D WORK=5000")["recommendations"][0]["firm"], true);
}

TEST_F(Sweep, NamesTheWinnerAmongFilesAndTakesGridsOfSeveralDimensions) {
  write("slow.trace", "chip gfx1250\nsleep 9000\n");
  write("quick.trace", "chip gfx1250\nsleep 10\n");
  const json found = answer("~/slow.trace ~/quick.trace --with grid=2x3,4x1");
  EXPECT_EQ(field(found["points"], "workgroups"), json({6, 4}));
  EXPECT_EQ(found["winner"], 1);
}

}  // namespace
}  // namespace inflight::test
