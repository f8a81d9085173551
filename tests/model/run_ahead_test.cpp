// How far units run ahead is a matter of speed. It must change no figure.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "replay/timed_pass.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight {
namespace {

std::string figures_with(const replay::Outcome& outcome, Cycle run_ahead) {
  const profile::Profile profile =
      replay::run_timed_pass(outcome.program->launch(), *outcome.program->execute(),
                             *outcome.machine, {}, {.run_ahead = run_ahead})
          .value()
          .profile;
  std::string figures = fmt::format("{} {}", profile.cycles, profile.wave_cycles);
  for (const auto& [cause, cycles] : profile.stalls)
    figures += fmt::format(" {}={}", cause, cycles);
  return figures;
}

void expect_same_for_any_run_ahead(const std::string& text, const std::string& flags) {
  const replay::Outcome outcome = test::bind_text(text, flags);
  const std::string in_step = figures_with(outcome, 1);
  for (const Cycle run_ahead : {2, 7, 300, 1 << 20}) {
    EXPECT_EQ(figures_with(outcome, run_ahead), in_step) << run_ahead << " with " << flags;
  }
}

/// Waves that copy shared and private tiles, compute, meet at barriers and pass flags on.
class RandomKernel {
 public:
  explicit RandomKernel(unsigned seed) : random_(seed) {}

  std::string text() {
    const int bytes = 128 << below(4);
    std::string text = fmt::format(
        "waves {0}\nbuffer own global workgroups x waves x 8 x {1}\nbuffer all global 8 x {1}\n"
        "buffer ring lds waves x 8 x {1}\nfor i in 0 .. 2 + workgroup % {2}:\n",
        1 + below(6), bytes, 1 + below(4));
    for (int steps = 3 + below(8); steps > 0; --steps) text += "  " + step() + '\n';
    return text;
  }

  std::string flags() {
    return fmt::format(
        "--config {} --grid {} --set units={} --set unit.max_workgroups={} {} {}",
        pick({"gfx1250", "gfx942", "h100"}), 1 + below(24), 1 + below(8), 1 + below(3),
        pick({"", "--set l2.backlog=0", "--set memory.backlog=3", "--set l2.size=0",
              "--set dispatch.latency=40"}),
        pick({"", "--set memory.bandwidth=8", "--set l2.bandwidth=16", "--set memory.latency=1"}));
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::string step() {
    const std::string slot = fmt::format("ring[wave, {}]", below(8));
    return pick({"copy.async " + slot + ", own[workgroup, wave, i]",
                 "copy.async " + slot + ", all[i]", fmt::format("wait async, {}", below(3)),
                 "load v0, " + slot, "load v1, all[i]", "store own[workgroup, wave, 7], v1",
                 "barrier",
                 fmt::format("compute matrix, {} flops, v0, v1 writes v2", 4096 << below(6))});
  }

  std::mt19937 random_;
};

TEST(RunAhead, ChangesNothingInRandomKernels) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomKernel kernel(seed);
    const std::string text = kernel.text();
    SCOPED_TRACE(text);
    expect_same_for_any_run_ahead(text, kernel.flags());
  }
}

TEST(RunAhead, ChangesNothingWithLinksSemaphoresOrTensorQueues) {
  expect_same_for_any_run_ahead(test::project_file("traces/ring_all_gather.trace"), "");
  expect_same_for_any_run_ahead(test::project_file("traces/all_gather_gemm.trace"), "");
  expect_same_for_any_run_ahead(test::project_file("traces/ipu_scatter.trace"), "");
  expect_same_for_any_run_ahead(test::project_file("traces/triton/gluon_tdm_gemm_b3_gfx1250.s"),
                                test::stored_options("traces/triton/gemm.options") +
                                    " --grid 6 --set units=2 --set l2.backlog=4");
}

TEST(RunAhead, ChangesNothingInClusters) {
  expect_same_for_any_run_ahead(
      R"(
cluster 4
waves 2
buffer a global workgroups x 4 x 1024
buffer tile lds waves x 1024
for i in 0 .. 4:
  copy.async tile[wave], a[workgroup, i]
  wait async, 0
  compute matrix, 4096 * (1 + workgroup % 5) flops
  if wave == 0:
    arrive cluster
  await cluster
  barrier
)",
      "--config gfx1250 --grid 24 --set units=5 --set unit.max_workgroups=2");
}

TEST(RunAhead, AKeyThatAKernelDoesNotUseChangesNothing) {
  const std::string gemm = test::project_file("traces/gemm.trace");
  const std::string flags = "--config h100 -D DEPTH=1 -D STEPS=8 --grid 132";
  EXPECT_EQ(test::run_text(gemm, flags).profile->cycles,
            test::run_text(gemm, flags + " --set sync.flag_latency=100").profile->cycles);
}

}  // namespace
}  // namespace inflight
