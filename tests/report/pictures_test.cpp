#include <gmock/gmock.h>

#include <boost/tokenizer.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/files.h"
#include "support/replay.h"
#include "text/strings.h"

namespace inflight::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Pictures : public testing::Test, public TemporaryFolder {
 protected:
  /// Runs the example with pictures, and returns the report.
  json draw(const std::string& chip) const {
    const Process process =
        inflight({"run", project_path("traces/gemm.trace"), "--config", chip, "-D", "DEPTH=3", "-D",
                  "STEPS=8", "-D", "K=16", "--timeline", path("t.json"), "--stall-csv",
                  path("s.csv"), "--format", "json"});
    EXPECT_EQ(process.status, 0) << process.err;
    return json::parse(process.out);
  }

  json events(std::string_view phase) const {
    json chosen = json::array();
    const json timeline = json::parse(read_bytes(path("t.json")));
    for (const json& event : timeline.at("traceEvents")) {
      if (event["ph"] == phase) chosen.push_back(event);
    }
    return chosen;
  }
};

std::int64_t cycles_in(const json& microseconds) {
  return std::llround(microseconds.get<double>() * 1000);
}
std::int64_t end_of(const json& slice) { return cycles_in(slice["ts"]) + cycles_in(slice["dur"]); }

/// The slices, waves' lives aside, that cover an event on its track.
std::vector<json> slices_at(const json& slices, const json& event) {
  std::vector<json> covering;
  for (const json& slice : slices) {
    const bool covers = slice["ts"] <= event["ts"] && cycles_in(event["ts"]) < end_of(slice);
    if (slice["tid"] == event["tid"] && slice["cat"] != "wave" && covers) covering.push_back(slice);
  }
  return covering;
}

TEST_F(Pictures, TheTimelineAgreesWithTheReport) {
  for (const std::string chip : {"gfx1250", "tpu-v5e"}) {
    const json report = draw(chip);
    const json slices = events("X");
    std::map<std::string, std::int64_t> stalls;
    int flights = 0;
    for (const json& slice : slices) {
      if (slice["cat"] == "stall") stalls[slice["name"]] += cycles_in(slice["dur"]);
      flights += slice["cat"] == "flight" ? 1 : 0;
      if (slice["cat"] == "wave") continue;
      EXPECT_EQ(slices_at(slices, slice).size(), 1) << "Perfetto drops what overlaps: " << slice;
    }
    EXPECT_EQ(json(stalls), report["stalls"]) << chip;
    EXPECT_EQ(flights, 2 * 8 + 1) << chip;
  }
}

TEST_F(Pictures, EachFlowRunsFromACopyToTheStallThatItsLandingEnds) {
  for (const std::string chip : {"gfx1250", "tpu-v5e"}) {
    draw(chip);
    const json slices = events("X");
    const json starts = events("s");
    const json ends = events("f");
    ASSERT_GE(starts.size(), 3) << chip;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      const json copy = slices_at(slices, starts[i]).at(0);
      const json stall = slices_at(slices, ends.at(i)).at(0);
      EXPECT_EQ(starts[i]["id"], ends[i]["id"]);
      EXPECT_EQ(copy["name"], "copy.async");
      EXPECT_EQ(stall["cat"], "stall");
      const int time_to_see_it = chip == "gfx1250" ? 0 : 4;  // a semaphore's sync.flag_latency
      EXPECT_EQ(end_of(copy) + time_to_see_it, end_of(stall)) << chip << copy << stall;
    }
  }
}

TEST_F(Pictures, CounterTracksRiseToTheDepthAndEndAtZero) {
  for (const auto& [chip, counter] : {std::pair("gfx1250", "async"), {"tpu-v5e", "dma"}}) {
    draw(chip);
    std::vector<int> values;
    for (const json& count : events("C")) {
      if (count["args"].contains(counter)) values.push_back(count["args"][counter]);
    }
    ASSERT_FALSE(values.empty()) << chip;
    EXPECT_EQ(std::ranges::max(values), 2 * 3) << chip;
    EXPECT_EQ(values.back(), 0) << chip;
  }
}

void expect_csv_to_add_up(const std::string& csv, const json& report) {
  const std::vector<std::string_view> records = split(trim(csv), '\n');
  EXPECT_EQ(records.front(),
            "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source,Line,Cause");
  std::int64_t hits = 0;
  std::int64_t cycles = 0;
  for (std::size_t i = 1; i < records.size(); ++i) {
    const std::string record(records[i]);
    const boost::tokenizer<boost::escaped_list_separator<char>> tokens(record);
    const std::vector<std::string> fields(tokens.begin(), tokens.end());
    hits += std::stoi(fields.at(3));
    cycles += std::stoi(fields.at(4)) + std::stoi(fields.at(6));
  }
  EXPECT_EQ(hits, report["instructions"]);
  EXPECT_EQ(cycles, report["wave_cycles"]);
}

TEST_F(Pictures, TheStallCsvAccountsForEveryWaveCycle) {
  const std::pair<std::string, std::string> inputs[] = {
      {"traces/gemm.trace", "--grid=6"},
      {"traces/triton/gluon_tdm_gemm_b2_gfx1250.s",
       "@" + project_path("traces/triton/gemm.options")},
      {"traces/ptx/h100_gemm_s2.ptx", "@" + project_path("traces/ptx/h100_gemm_s2.options")}};
  for (const auto& [file, option] : inputs) {
    SCOPED_TRACE(file);
    const Process process = inflight(
        {"run", project_path(file), option, "--stall-csv", path("s.csv"), "--format", "json"});
    expect_csv_to_add_up(read_bytes(path("s.csv")), json::parse(process.out));
  }
}

TEST_F(Pictures, ASourceFilesNameStaysTextInEveryFile) {
  const std::string kernel = write("k.s", R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
.file 1 "=cmd,<script>.py"
k:
.loc 1 7 0
s_sleep 1
s_endpgm
)");
  const Process process = inflight({"run", kernel, "--stall-csv", path("s.csv"), "--html",
                                    path("p.html"), "--timeline", path("t.json")});
  ASSERT_EQ(process.status, 0) << process.err;
  EXPECT_THAT(read_bytes(path("s.csv")), HasSubstr(R"(,"'=cmd,<script>.py:7",)"));
  EXPECT_THAT(read_bytes(path("p.html")), testing::Not(HasSubstr("<script>.py")));
  EXPECT_EQ(events("X").at(0)["args"]["origin"], "=cmd,<script>.py:7");
}

TEST_F(Pictures, NeverReplaceTheInputOrOneAnother) {
  const std::string input = write("k.trace", "chip gfx1250\nsleep 1\n");
  const std::vector<std::string> cases[] = {
      {"run", input, "--html", path("./k.trace")},
      {"run", input, "--html", path("out"), "--timeline", path("out")},
      {"sweep", path("{name}.trace"), "--vary", "name=k", "--html", input},
  };
  for (const std::vector<std::string>& arguments : cases) {
    EXPECT_THAT(inflight(arguments).err, HasSubstr("also reads or writes that file"));
  }
  EXPECT_EQ(read_bytes(input), "chip gfx1250\nsleep 1\n");
  EXPECT_FALSE(std::filesystem::exists(path("out")));
}

}  // namespace
}  // namespace inflight::test
