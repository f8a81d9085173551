#include <fmt/core.h>
#include <gtest/gtest.h>

#include "model/simulate.h"
#include "process/child_process.h"
#include "profile/profiler.h"
#include "replay/replay.h"
#include "report/json_report.h"
#include "support/assembly.h"
#include "support/files.h"
#include "support/replay.h"
#include "tape/player.h"

namespace inflight::test {
namespace {

struct Taping {
  Taping(std::string_view text, std::string_view flags)
      : outcome(bind_text(text, flags)), tape(outcome.program->launch()) {
    replay::add_check(outcome, {.tape = &tape});
  }

  replay::Outcome outcome;
  tape::Tape tape;
};

std::string tensor_gemm() { return project_file("traces/triton/gluon_tdm_gemm_b3_gfx1250.s"); }

/// Several workgroups for each unit, so that waves contend, and tiles that the edges cut short.
const std::string kCrowdedGemm =
    "--shared 58320 --set units=2 --grid 4,3 --arg 3=240 --arg 4=176 --arg 5=1024";

std::vector<std::pair<std::string, std::string>> taped_launches() {
  return {{tensor_gemm(), kCrowdedGemm},
          {project_file("traces/triton/gluon_copy_gemm_gfx1250.s"), kCrowdedGemm},
          {project_file("traces/ptx/h100_gemm_s2.ptx"),
           stored_options("traces/ptx/h100_gemm_s2.options") + " --set units=1 --grid 3"},
          {project_file("traces/gemm.trace"), "--grid 5 --set units=1"}};
}

TEST(Tape, GivesTheSameReportAsInterpretingAgain) {
  for (const auto& [text, flags] : taped_launches()) {
    Taping taping(text, flags);
    ASSERT_TRUE(taping.tape.is_whole()) << flags;
    replay::Outcome played = taping.outcome;
    played.tape = std::make_shared<tape::Tape>(std::move(taping.tape));
    replay::add_timing(played);
    replay::add_timing(taping.outcome);
    ASSERT_TRUE(played.profile);
    EXPECT_EQ(report::json_report(played), report::json_report(taping.outcome));
  }
}

TEST(Tape, KeepsAddressesThatFollowNoRule) {
  const Taping taping(R"(chip gfx1250
buffer a global 997 x 64
for i in 0 .. 300:
  load v0, a[(i * i * i + workgroup) % 997]
  wait load, 0
)",
                      "--grid 2");
  ASSERT_TRUE(taping.tape.is_whole());
  const std::unique_ptr<Execution> original = taping.outcome.program->execute();
  const std::unique_ptr<Execution> playback = tape::play(taping.tape);
  const auto expected = original->start(1);
  const auto played = playback->start(1);
  unsigned ops = 0;
  for (bool ended = false; !ended; ++ops) {
    const Op& op = played.front()->next();
    ASSERT_TRUE(op.action == expected.front()->next().action) << "Op " << ops;
    ended = std::holds_alternative<End>(op.action);
  }
  EXPECT_GT(ops, 600);
}

TEST(Tape, DoesNotGrowWithTheTripsOfARegularLoop) {
  const auto bytes_for = [](int trips) {
    return Taping(tensor_gemm(),
                  fmt::format("--shared 58320 --arg 3=64 --arg 4=64 --arg 5={}", 64 * trips))
        .tape.bytes();
  };
  EXPECT_GT(bytes_for(30), 0);
  EXPECT_EQ(bytes_for(300), bytes_for(30));
}

TEST(Tape, IsGivenUpOnceAnIrregularLoopHasSpentItsBudget) {
  const std::string trace = R"(chip gfx1250
param TRIPS = 1
buffer a global 99991 x 64
for i in 0 .. TRIPS:
  load v0, a[i * i % 99991]
  wait load, 0
)";
  EXPECT_TRUE(Taping(trace, "-D TRIPS=1000").tape.is_whole());
  EXPECT_FALSE(Taping(trace, "-D TRIPS=300000").tape.is_whole());
}

TEST(Tape, IsGivenUpIfTheOrderOfWavesCanShowInAValue) {
  const auto is_whole = [](std::string_view body) {
    return Taping(gfx1250_kernel(body), "--block 64").tape.is_whole();
  };
  EXPECT_TRUE(is_whole("ds_add_u32 v1, v0|s_barrier_signal -1|s_barrier_wait -1"));
  EXPECT_FALSE(is_whole("ds_add_rtn_u32 v2, v1, v0|s_wait_dscnt 0"));
  EXPECT_FALSE(is_whole("s_barrier_signal_isfirst -1|s_barrier_wait -1"));
}

/// Hears of each stall, which keeps the model off its path for compact Ops.
struct PlainProfiler : profile::Profiler {
  using Profiler::Profiler;
  bool accepts_sums() const override { return false; }
};

template <typename Listener>
std::string stalls_heard_by(const replay::Outcome& outcome) {
  return process::run_in_child([&] {
    const Launch& launch = outcome.program->launch();
    Listener listener(launch, *outcome.machine);
    model::simulate(launch, *outcome.program->execute(), *outcome.machine, listener);
    const profile::Profile profile = listener.finish();
    std::string text = fmt::format("{} cycles, {} issuing\n", profile.cycles, profile.issue_cycles);
    for (const profile::LineStall& stall : profile.line_stalls) {
      text += fmt::format("{} {} {}\n", stall.line, stall.cause, stall.cycles);
    }
    return text;
  });
}

TEST(BriefOps, StallExactlyAsTheirFullFormsDo) {
  for (const auto& [text, flags] : taped_launches()) {
    const replay::Outcome outcome = bind_text(text, flags);
    EXPECT_EQ(stalls_heard_by<profile::Profiler>(outcome), stalls_heard_by<PlainProfiler>(outcome));
  }
}

}  // namespace
}  // namespace inflight::test
