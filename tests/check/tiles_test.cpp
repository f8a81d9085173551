// Tile readiness flags, and scatter on bulk-synchronous tiles, as docs/tiles.md describes them.

#include <fmt/core.h>

#include "check/cases.h"
#include "support/files.h"

namespace inflight {
namespace {

using check::Verdict;
using testing::HasSubstr;

/// A producer and a consumer for each of 3 x 4 tiles, launched LAUNCHES times.
struct Pipeline {
  std::string producers = "identity";
  std::string consumers = producers;
  std::string increase = "";  ///< By default, the right one.
  std::string reads = "m, n";
  std::string flags = "";

  replay::Outcome check() const {
    const std::string trace =
        fmt::format(R"(
chip gfx1250
param LAUNCHES = 1
param SYNC = 1
param FLAGS = 0
param EXPECTED = 0
param CONSUMERS_FIRST = 0
grid 24
buffer c global 3 x 4 x 1KiB
flag ready[12] = FLAGS
tiles made   3 x 4 by {} in ready
tiles needed 3 x 4 by {} in ready expected EXPECTED
let m = workgroup % 12 / 4
let n = workgroup % 4
for launch in 0 .. LAUNCHES:
  if workgroup / 12 == CONSUMERS_FIRST:
    store c[m, n]
    wait store, 0
    signal made[m, n]
  else:
    expect needed[m, n]{}
    load c[{}]
    wait load, 0
  if SYNC and LAUNCHES > 1:
    sync
)",
                    producers, consumers, increase.empty() ? "" : ", " + increase, reads);
    replay::Outcome outcome = test::check_text(trace, flags);
    test::expect_any_order_agrees(outcome, 4);
    return outcome;
  }
  Verdict verdict() const { return check().result.verdict; }
};

TEST(TileFlags, EachMappingCoversItsOwnGroupAtExactlyTheGroupsSize) {
  struct Mapping {
    const char* name;
    int size;
    const char* group;
    const char* outside;
  };
  const Mapping mappings[] = {
      {"identity", 1, "m, n", "m, (n + 1) % 4"},
      {"row", 4, "m", "(m + 1) % 3, n"},
      {"column", 3, "0 .. 3, n", "m, (n + 1) % 4"},
      {"block 3 x 2", 6, "0 .. 3, n / 2 * 2 .. n / 2 * 2 + 2", "m, (n + 2) % 4"},
      {"modulo 2", 6, "(m + 1) % 3, (n + 2) % 4", "m, (n + 1) % 4"}};
  for (const auto& [name, size, group, outside] : mappings) {
    SCOPED_TRACE(name);
    const auto expecting = [&](int count, const char* reads, const char* flags = "") {
      return Pipeline{name, name, std::to_string(count), reads, flags}.verdict();
    };
    EXPECT_EQ(expecting(size, group), Verdict::clean);
    EXPECT_EQ(expecting(size, group, "-D LAUNCHES=3"), Verdict::clean);
    EXPECT_EQ(expecting(size - 1, "m, n"), Verdict::hazard);
    EXPECT_EQ(expecting(size + 1, "m, n"), Verdict::deadlock);
    EXPECT_EQ(expecting(size, outside), Verdict::hazard);
    EXPECT_EQ((Pipeline{.producers = name, .reads = group}.verdict()), Verdict::clean);
  }
}

TEST(TileFlags, NoOneIncreaseSuitsGroupsOfUnequalSize) {
  for (const auto& [mapping, small, large] :
       {std::tuple{"block 2 x 2", "2", "4"}, {"modulo 5", "2", "3"}}) {
    EXPECT_EQ((Pipeline{.producers = mapping, .increase = small}.verdict()), Verdict::hazard);
    EXPECT_EQ((Pipeline{.producers = mapping, .increase = large}.verdict()), Verdict::deadlock);
    EXPECT_EQ(Pipeline{mapping}.verdict(), Verdict::clean);
  }
}

TEST(TileFlags, TheTwoSidesMustAgreeOnTheMapping) {
  EXPECT_EQ((Pipeline{"row", "block 3 x 2", "4"}.verdict()), Verdict::hazard);
  EXPECT_EQ((Pipeline{"row", "column"}.verdict()), Verdict::deadlock);
  EXPECT_EQ((Pipeline{"block 1 x 2", "block 1 x 4", "2"}.verdict()), Verdict::hazard);
}

TEST(TileFlags, LaunchWaveIsForProducersOnly) {
  EXPECT_EQ((Pipeline{"launch_wave 4", "row"}.verdict()), Verdict::clean);
  EXPECT_EQ((Pipeline{"launch_wave 4", "identity"}.verdict()), Verdict::deadlock);
  EXPECT_THAT([] { Pipeline{"launch_wave 4"}.check(); },
              testing::ThrowsMessage<InputError>(HasSubstr("cannot wait by launch_wave")));
}

TEST(TileFlags, FlagsAndExpectedCountsMustBeResetTogether) {
  EXPECT_EQ((Pipeline{.producers = "row", .flags = "-D FLAGS=4 -D EXPECTED=4"}.verdict()),
            Verdict::clean);
  EXPECT_EQ((Pipeline{.producers = "row", .flags = "-D EXPECTED=4"}.verdict()), Verdict::deadlock);
  EXPECT_EQ((Pipeline{.producers = "row", .flags = "-D FLAGS=4"}.verdict()), Verdict::hazard);
}

TEST(TileFlags, AProducersNextLaunchMustWaitForTheConsumers) {
  EXPECT_EQ((Pipeline{.flags = "-D LAUNCHES=2 -D SYNC=0"}.verdict()), Verdict::hazard);
}

TEST(TileFlags, ConsumersThatHoldEverySlotStarveTheirProducers) {
  const auto with_slots = [](int slots, int consumers_first) {
    return Pipeline{
        .flags = fmt::format("--set units=1 --set unit.max_workgroups={} -D CONSUMERS_FIRST={}",
                             slots, consumers_first)};
  };
  EXPECT_EQ(with_slots(12, 0).verdict(), Verdict::clean);
  EXPECT_EQ(with_slots(13, 1).verdict(), Verdict::clean);
  const replay::Outcome starved = with_slots(12, 1).check();
  EXPECT_EQ(starved.result.verdict, Verdict::deadlock);
  EXPECT_THAT(test::report_of(starved), HasSubstr("12 workgroups cannot start"));
}

const std::string kScatter = R"(
chip ipu-mk2
buffer bins    sram 12 x 4
buffer indices sram 5 x 4
buffer updates sram 5 x 4
data bins[i] = 10
data indices = 3, 7, 3, 3, 12
data updates = 2, 5, 20, -4, 99
)";

TEST(Scatter, AppliesDuplicatesInIndexOrderAndCostsWhatItsBusiestWorkerDoes) {
  struct Reduction {
    const char* name;
    int thrice_hit;
    int once_hit;
  };
  for (const auto& [name, thrice_hit, once_hit] : {Reduction{"set", -4, 5},
                                                   {"add", 28, 15},
                                                   {"mul", -1600, 50},
                                                   {"min", -4, 5},
                                                   {"max", 20, 10}}) {
    SCOPED_TRACE(name);
    const replay::Outcome outcome =
        test::run_text(fmt::format(R"({}
scatter.{} bins, updates by indices
load bins[3] as thrice
load bins[7] as once
load bins[0] as never
if thrice != {} or once != {} or never != 10:
  give_up "wrong result")",
                                   kScatter, name, thrice_hit, once_hit));
    EXPECT_EQ(outcome.result.verdict, Verdict::clean) << test::report_of(outcome);
    const Machine::Scatter& config = outcome.machine->scatter;
    const Machine::Scatter::Cost& cost = config.costs.at(name);
    EXPECT_EQ(outcome.profile.value().compute_cycles,
              config.workers * (cost.setup + 3 * cost.hit + 2 * cost.miss));
  }
}

TEST(Scatter, TouchesOnlyWhatItsIndicesPick) {
  const auto racing_with = [](const char* place) {
    return fmt::format(
        "workgroup 0:\n  scatter.add bins, updates by indices\n"
        "workgroup 1:\n  copy.async {0} on workgroup 0, {0}",
        place);
  };
  test::expect_cases(kScatter,
                     {{"an element that is hit", racing_with("bins[7]"), "waw", "--grid 2"},
                      {"one that is not", racing_with("bins[6]"), "", "--grid 2"},
                      {"an update that is used", racing_with("updates[3]"), "war", "--grid 2"},
                      {"one that is dropped", racing_with("updates[4]"), "", "--grid 2"}});
}

TEST(Scatter, RefusesAnUnsupportedShapeByName) {
  const char* const refusals[][3] = {
      {"m sram 4 x 4 x 4", "m, updates by indices", "a 2-D operand"},
      {"m sram 4 x 2", "m, updates by indices", "elements of 2 bytes"},
      {"m sram 5 x 2 x 4", "bins, m by indices", "an update window"},
      {"m sram 5 x 2 x 4", "bins, updates by m", "index vectors"},
      {"m sram 5 x 8", "bins, updates by m", "indices that are not 32 bits"},
      {"m sram 5 x 2 x 4", "m[0 .. 5, 0], updates by indices", "a strided or partial view"},
      {"m global 12 x 4", "m, updates by indices", "data off the tile"}};
  for (const auto& [buffer, operands, cause] : refusals) {
    EXPECT_THAT(
        test::refusal(fmt::format("{}buffer {}\nscatter.add {}", kScatter, buffer, operands)),
        HasSubstr(fmt::format("input:10: error: unsupported: {}", cause)));
  }
}

TEST(BulkSynchronous, AStepTakesItsSlowestTileAndItsBusiestSenderOrReceiver) {
  const std::string step = R"(
chip ipu-mk2
param SLOWEST = 1000
param BYTES = 4000
param TO_ONE = 0
grid 5
buffer from sram BYTES
buffer to   sram 5 x BYTES
compute vector, max(1000, SLOWEST * (workgroup == 2))
sync
copy.async to[workgroup] on workgroup (workgroup + 1) % 5 * (1 - TO_ONE), from
sync
)";
  const replay::Outcome even = test::run_text(step);
  const auto more = [&](const char* flags) {
    return static_cast<double>(test::run_text(step, flags).profile->cycles - even.profile->cycles);
  };
  const Machine::Link& link = even.machine->link;
  EXPECT_EQ(more("-D SLOWEST=1500"), 500);
  EXPECT_EQ(more("-D BYTES=8000"), 4000 / link.bandwidth);
  EXPECT_EQ(more("-D TO_ONE=1"), 4 * 4000 / link.receive_bandwidth);
  EXPECT_EQ(test::run_text(step, "-D SLOWEST=1500").profile->stalls.at("barrier"),
            even.profile->stalls.at("barrier") + 4 * 500);
}

}  // namespace
}  // namespace inflight
