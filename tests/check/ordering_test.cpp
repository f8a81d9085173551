#include <fmt/core.h>

#include <random>

#include "check/cases.h"
#include "support/files.h"

namespace inflight {
namespace {

using test::expect_cases;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kBuffers = R"(
buffer g global 80 x 256
buffer out global 80 x 256
buffer t lds 80 x 256
)";
const std::string kOneWave = "chip gfx1250" + kBuffers;
const std::string kTwoWaves = "chip gfx1250\nwaves 2" + kBuffers;
const std::string kTwoWorkgroups = "chip gfx1250\ngrid 2\nflag f" + kBuffers;

TEST(Waits, CoverAnOperationUpToTheNumberOfLaterOnesInItsClass) {
  struct Probe {
    const char* counter;
    const char* operation;
    const char* use;
    const char* kind;
  };
  const Probe probes[] = {
      {"async", "copy.async t[i], g[i]", "load t[0]", "raw"},
      {"async", "copy.async out[i], t[i]", "store t[0]", "war"},
      {"tensor", "copy.tensor t[i], g[i]", "load t[0]", "raw"},
      {"tensor", "copy.tensor out[i], t[i]", "store t[0]", "war"},
      {"load", "load v[i], g[i]", "issue vector, v0", "raw"},
      {"store", "store out[i]", "copy.async t[0], out[0]", "raw"},
      {"ds", "load v[i], t[i]", "issue vector writes v0", "waw"},
  };
  for (const Probe& probe : probes) {
    for (const unsigned later : {0U, 1U, 5U, 61U}) {
      SCOPED_TRACE(fmt::format("{} with {} later", probe.operation, later));
      const auto with_count = [&](unsigned count) {
        return test::check_text(fmt::format("{}for i in 0 .. {}:\n  {}\nwait {}, {}\n{}", kOneWave,
                                            later + 1, probe.operation, probe.counter, count,
                                            probe.use));
      };
      EXPECT_EQ(with_count(later).result.verdict, check::Verdict::clean);
      EXPECT_EQ(with_count(0).result.waits.at(0).loosest, later);
      const replay::Outcome loose = with_count(later + 1);
      ASSERT_THAT(test::kinds_in(loose), ElementsAre(probe.kind));
      EXPECT_THAT(loose.result.findings[0].lines(), ElementsAre(8, 6, 7));
      EXPECT_THAT(test::report_of(loose),
                  HasSubstr(fmt::format("wait {}, {} would cover it", probe.counter, later)));
    }
  }
}

TEST(Waits, OneThatNothingReliesOnAloneCanBeRemoved) {
  const auto waits = test::check_text(kOneWave + R"(
copy.async t[0], g[0]
wait async, 0
wait async, 0
load v0, t[0]
wait ds, 0
issue vector, v0)")
                         .result.waits;
  ASSERT_EQ(waits.size(), 3);
  EXPECT_EQ(waits[0].loosest, std::nullopt);
  EXPECT_EQ(waits[1].loosest, std::nullopt);
  EXPECT_EQ(waits[2].loosest, 0);
}

TEST(Ordering, WithinOneWave) {
  const std::string load = "copy.async t[0], g[0]\n";
  const std::string burst = "param N = 0\nfor i in 0 .. N:\n  copy.async t[i], g[i]\nload t[0]";
  const std::string scalars =
      "access.scalar_load from g[0] writes s0\naccess.scalar_load from g[1] writes s1\n";
  expect_cases(
      kOneWave,
      {
          {"a later store proves nothing of a load",
           load + "copy.async out[1], t[1]\nwait async, 1\nload t[0]", "raw"},
          {"nor does another counter", load + "wait load, 0\nwait tensor, 0\nload t[0]", "raw"},
          {"tensor loads and stores are one class",
           "copy.tensor t[0], g[0]\ncopy.tensor out[1], t[1]\nwait tensor, 1\nload t[0]"},
          {"scalar loads have no order", scalars + "wait km, 1\nissue scalar, s0", "raw"},
          {"but zero covers them", scalars + "wait km, 0\nissue scalar, s0"},
          {"a counter that is just full", burst, "raw", "-D N=63"},
          {"a counter that would overflow", burst, "", "-D N=64"},
          {"its stall covers the registers of the instruction that stalls",
           "for i in 0 .. 64:\n  load v[i % 63], g[i]"},
          {"but no younger ones", "for i in 0 .. 64:\n  load v[i % 62], g[i]", "waw"},
          {"the next byte", load + "load t at 256 size 4"},
          {"the last byte", load + "load t at 255 size 4", "raw"},
          {"between the rows",
           "copy.async t size 16 rows 16 stride 32, g[0]\nload t at 16 size 16 rows 16 stride 32"},
          {"into a row",
           "copy.async t size 16 rows 16 stride 32, g[0]\nload t at 16 size 17 rows 15 stride 32",
           "raw"},
          {"two copies to one place", load + "copy.async t[0], g[1]", "waw"},
          {"the same copy twice", load + load},
          {"but of a source that has changed", load + "copy.async g[0], t[1]\n" + load, "waw"},
          {"and not of one that changed before", "copy.async g[0], t[1]\n" + load + load},
          {"ds-in-order", "store t[0]\nload t[0]\nstore t[0]"},
          {"plain-in-order", "store out[0]\nload out[0]\nstore out[0]"},
          {"async-in-order", "copy.async out[0], t[0]\ncopy.async t[1], out[0]"},
          {"ds-then-copy", "load t[0]\n" + load, "ds-then-copy"},
          {"tensor-order", "copy.tensor t[0], g[0]\ncopy.tensor t[0], g[1]", "tensor-order"},
          {"two loads to one register", "load v0, g[0]\nload v0, g[1]", "waw"},
          {"a source register is free at once", "store out[0], v0\nissue vector writes v0"},
          {"in flight at the end", "copy.async out[0], t[0]"},
          {"an unknown address with nothing in flight",
           load + "wait async, 0\nload t at unknown size 4"},
          {"an unknown address that could conflict", load + "load t at unknown size 4",
           "unknown-address"},
      });
}

TEST(Ordering, BetweenWaves) {
  const auto handover = [](const std::string& first, const std::string& second) {
    return fmt::format("wave 0:\n  {}\nwave 1:\n  {}", first, second);
  };
  const std::string copy = "copy.async t[0], g[0]\n  ";
  expect_cases(
      kTwoWaves,
      {
          {"wait, then barrier",
           handover(copy + "wait async, 0\n  barrier", "barrier\n  load t[0]")},
          {"no barrier", handover(copy + "wait async, 0", "load t[0]"), "raw"},
          {"no wait", handover(copy + "barrier", "barrier\n  load t[0]"), "raw"},
          {"a wait after the arrival",
           handover(copy + "arrive\n  wait async, 0\n  await", "barrier\n  load t[0]"), "raw"},
          {"a wait in the other wave",
           handover(copy + "barrier", "barrier\n  wait async, 0\n  load t[0]"), "raw"},
          {"a use before the await",
           handover(copy + "wait async, 0\n  barrier", "arrive\n  load t[0]\n  await"), "raw"},
          {"a wave that has ended", handover(copy + "end", "barrier\n  load t[0]")},
          {"a buffer released while it is read",
           handover("load t[0]\n  barrier", "barrier\n  " + copy), "war"},
          {"ds-across-barrier", handover("store t[0]\n  barrier", "barrier\n  load t[0]"),
           "ds-across-barrier"},
          {"atomics", "store t[0] atomic"},
          {"equal values", "store t[0] value 7"},
          {"different values", "store t[0] value wave", "waw"},
          {"unknown values from one line", "store t[0]", "replicated-store"},
          {"two arrivals of one wave", handover("arrive\n  arrive\n  await", "barrier"),
           "barrier-misuse missed-phase"},
      });
}

TEST(Ordering, AWaitAtTheWorkgroupBarrierHearsOfEveryPhaseThatIsOver) {
  // Wave 1 does not wait for the first phase, but learns of it through the flag.
  const std::string skips = R"(
flag f
wave 0:
  barrier
  signal f
  barrier
  signal f
wave 1:
  arrive
  poll f >= 1
  arrive
)";
  expect_cases(kTwoWaves + skips,
               {
                   {"one wait for two phases", "  poll f >= 2\n  await"},
                   {"a second never ends", "  poll f >= 2\n  await\n  await", "deadlock"},
                   {"nor may it, if the first comes late", "  await\n  await", "missed-phase"},
               });
}

TEST(Ordering, ThroughDeclaredBarriers) {
  const std::string ring = kTwoWaves + R"(
barrier full[2] members 1
barrier empty[2] members 1
wave 0:
  for i in 0 .. 8:
    if i >= 2:
      await empty[i % 2] parity i / 2 - 1
    copy.async t[i % 2], g[i]
    arrive full[i % 2] after async_load
wave 1:
  for i in 0 .. 8:
    await full[i % 2] parity i / 2
    load t[i % 2]
    arrive empty[i % 2] after ds
)";
  expect_cases(
      "",
      {
          {"a ring of two", ring},
          {"an arrival before the copy lands", test::replaced(ring, " after async_load", ""),
           "raw waw"},
          {"an arrival before the read ends", test::replaced(ring, " after ds", ""), "war"},
          {"an arrival too few", test::replaced(ring, "members 1", "members 2"), "deadlock"},
          {"an arrival too many, while the phase waits for bytes",
           kOneWave + "barrier b members 1\narrive b expect 256\narrive b", "barrier-misuse"},
          {"a complete copy does not prove that the arrival after it has been issued",
           kTwoWaves + R"(
barrier b members 1
flag f
wave 0:
  copy.async t[0], g[0]
  wait async, 0
  signal f
  arrive b after async_load
wave 1:
  poll f >= 1
  arrive b)",
           "barrier-misuse"},
          {"a waiter that can be lapped",
           kTwoWaves +
               "barrier b members 1\nwave 0:\n  arrive b\n  arrive b\nwave 1:\n  await b parity 0",
           "missed-phase"},
      });
}

TEST(Ordering, BetweenWorkgroups) {
  const auto handover = [](const std::string& first, const std::string& second) {
    return fmt::format("workgroup 0:\n  store out[0]\n  {}\nworkgroup 1:\n  {}\n  load out[0]",
                       first, second);
  };
  expect_cases(
      kTwoWorkgroups,
      {
          {"wait, signal, poll", handover("wait store, 0\n  signal f", "poll f >= 1")},
          {"a flag that is set", handover("wait store, 0\n  set f, 5", "poll f != 0")},
          {"a signal before the wait", handover("signal f\n  wait store, 0", "poll f >= 1"), "raw"},
          {"a poll that passes at once", handover("wait store, 0\n  signal f", "poll f >= 0"),
           "raw"},
          {"barriers do not reach", handover("wait store, 0\n  barrier", "barrier"), "raw"},
          {"a sync does", handover("sync", "sync")},
          {"a sync that one skips", handover("sync", "sleep 1"), "deadlock raw"},
          {"a third signaller, later in the replay",
           handover("wait store, 0\n  signal f", "poll f >= 1") + "\nworkgroup 2:\n  signal f",
           "raw", "--grid 3"},
          {"a target out of reach", handover("wait store, 0\n  signal f", "poll f >= 2"),
           "deadlock"},
          {"each has its own LDS", "store t[0] value workgroup"},
          {"one global place", "store out[0] value workgroup", "waw"},
      });
}

TEST(Ordering, ALargeGlobalTransferMeetsASmallOneAnywhereInIt) {
  const std::string prelude =
      "chip gfx1250\ngrid 2\nflag f\nbuffer all global 1MiB at 0x10000000\n";
  const std::string large = "store all\n  wait store, 0\n  signal f";
  for (const int offset : {-4, 0, 4096, 65532, 65536, 0x54320, 0xffffc, 0x100000}) {
    const std::string small = fmt::format("buffer word global 4 at {}\n", 0x10000000 + offset);
    const bool overlaps = offset >= 0 && offset < 0x100000;
    const auto program = [&](const std::string& first, const std::string& second) {
      return fmt::format("{}workgroup 0:\n  {}\nworkgroup 1:\n  {}", small, first, second);
    };
    SCOPED_TRACE(offset);
    expect_cases(prelude, {{"large first", program(large, "store word"), overlaps ? "waw" : ""},
                           {"small first", program("store word", large), overlaps ? "waw" : ""},
                           {"ordered", program(large, "poll f >= 1\n  store word")}});
  }
}

TEST(Ordering, APollLateInALongExchangeProvesOnlyItsOwnTrip) {
  const std::string exchange = R"(
chip gfx1250
param SETS = 0
param SLIP = 0
grid 2
buffer data global 3 x 64
flag turn[2]
for i in 0 .. 300:
  if workgroup == 0:
    poll turn[1] >= i - 2 - (SLIP == 1 and i == 250)
    store data[i % 3]
    wait store, 0
  else:
    poll turn[0] >= i + 1 - (SLIP == 2 and i == 250)
    load data[i % 3]
    wait load, 0
  if SETS:
    set turn[workgroup], i + 1
  else:
    signal turn[workgroup]
)";
  for (const std::string sets : {"-D SETS=0", "-D SETS=1"}) {
    const auto check = [&](const std::string& slip) {
      const replay::Outcome outcome = test::check_text(exchange, sets + " -D SLIP=" + slip);
      test::expect_any_order_agrees(outcome, 3);
      return outcome.result.verdict;
    };
    EXPECT_EQ(check("0"), check::Verdict::clean) << sets;
    EXPECT_EQ(check("1"), check::Verdict::hazard) << sets;
    EXPECT_EQ(check("2"), check::Verdict::hazard) << sets;
  }
}

TEST(Ordering, ThroughSemaphores) {
  const std::string two = "copy.async t[0], g[0] done s[0]\ncopy.async t[1], g[1] done s[0]\n";
  const std::string send =
      "device 0:\n  copy.async t[0] on device 1, t[0] sent s[0] done s[1] on device 1\n  ";
  const std::string gather = "data rows = 5, 2\ncopy.gather t[0 .. 2], g by rows done s[0]\n";
  expect_cases(
      "chip tpu-v5e\ndevices 2\nsemaphore s[2]\nbuffer rows smem 2 x 4" + kBuffers,
      {
          {"one wait pays for two copies", two + "take s[0], 512\nload t[0 .. 2]"},
          {"a wait for one of two covers neither",
           two + "take s[0], 256\nload t[0]\ntake s[0], 256", "raw"},
          {"a byte short", two + "take s[0], 511\nload t[0]", "raw semaphore-leftover"},
          {"a byte over", two + "take s[0], 513", "deadlock"},
          {"never waited for", two, "semaphore-leftover"},
          {"a source overwritten", "copy.async out[0], t[0] done s[0]\nstore t[0]\ntake s[0], t[0]",
           "war"},
          {"sent frees the source",
           send + "take s[0], 256\n  store t[0]\ndevice 1:\n  take s[1], 256\n  load t[0]"},
          {"sent does not mean delivered",
           send + "take s[0], 256\n  signal s[0] on device 1\ndevice 1:\n  take s[0]\n  load "
                  "t[0]\n  take s[1], 256",
           "raw"},
          {"each waits for the other first", "take s[0]\nsignal s[0] on device 1 - device",
           "deadlock"},
          {"a gather reads its rows only", gather + "copy.async g[3], t[2]\ntake s[0], 512"},
          {"a gathered row overwritten", gather + "copy.async g[2], t[2]\ntake s[0], 512", "war"},
          {"indices overwritten in flight", gather + "store rows\ntake s[0], 512", "war"},
          {"indices overwritten afterwards", gather + "take s[0], 512\nstore rows"},
          {"indices that are not known", "copy.gather t[0 .. 2], g by rows", "not-understood"},
          {"indices that came by DMA",
           "data g = 5, 90\ncopy.async rows, g size 8\nwait async, 0\ncopy.gather t[0], out by "
           "rows[0 .. 1]"},
          {"a scatter to one row twice", "data rows = 1, 1\ncopy.scatter out, t[0 .. 2] by rows",
           "duplicate-index"},
          {"the same, accumulating",
           "data rows = 1, 1\ncopy.scatter out, t[0 .. 2] by rows atomic"},
      });
}

TEST(Deadlock, SaysWhoWaitsForWhat) {
  const replay::Outcome outcome = test::run_text(R"(chip gfx1250
waves 2
flag done
wave 0:
  barrier
  signal done
wave 1:
  poll done >= 1
  barrier)");
  EXPECT_EQ(outcome.result.verdict, check::Verdict::deadlock);
  EXPECT_THAT(outcome.result.findings.at(0).lines(), ElementsAre(5, 8));
  EXPECT_THAT(test::report_of(outcome),
              testing::AllOf(HasSubstr("wave 0 waits for the workgroup barrier, which has 1 of 2"),
                             HasSubstr("wave 1 waits for the flag at done+0x0 to reach 1")));
}

/// Two workgroups of two waves. Each statement is for one wave, or is a barrier for all.
std::string random_trace(std::uint32_t seed) {
  const char* const statements[] = {
      "copy.async t[{0}], out[{1}]\n  wait async, {2}",
      "copy.async out[{0}], t[{1}]\n  wait async, {2}",
      "load t[{0}]\n  wait ds, {2}",
      "store out[{0}]\n  wait store, {2}\n  signal f[{2}]",
      "signal f[{2}]\n  signal f[0]",
      "signal f[1]\n  poll f[{2}] >= 1 + {1} / 2\n  load out[{0}]\n  wait load, 0"};
  std::mt19937 random(seed);
  std::string trace = "chip gfx1250\ngrid 2\nwaves 2\nflag f[2]" + kBuffers;
  for (int i = 0; i < 10; ++i) {
    if (random() % 3 == 0) trace += "barrier\n";
    const unsigned first = random() % 4;
    const unsigned second = random() % 4;
    const unsigned count = random() % 4 == 0 ? 1 : 0;
    trace += fmt::format("if workgroup * 2 + wave == {}:\n  ", random() % 4);
    trace += fmt::format(fmt::runtime(statements[random() % std::size(statements)]), first, second,
                         count) +
             "\n";
  }
  return trace;
}

TEST(Ordering, OfRandomProgramsDoesNotDependOnTheOrderOfTheWaves) {
  std::set<check::Verdict> verdicts;
  for (std::uint32_t seed = 1; seed <= 300; ++seed) {
    const std::string trace = random_trace(seed);
    SCOPED_TRACE(trace);
    const replay::Outcome outcome = test::check_text(trace);
    test::expect_any_order_agrees(outcome);
    verdicts.insert(outcome.result.verdict);
  }
  EXPECT_THAT(verdicts,
              ElementsAre(check::Verdict::clean, check::Verdict::hazard, check::Verdict::deadlock));
}

}  // namespace
}  // namespace inflight
