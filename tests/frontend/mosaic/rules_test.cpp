#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "frontend/mosaic/mosaic_text.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight::test::mosaic {
namespace {

using Kinds = std::vector<std::string>;
using testing::HasSubstr;

struct Case {
  std::string rule;
  std::string body;
  Kinds kinds = {};
  std::string flags = {};
  std::string says = {};
};

void expect_all(const std::vector<Case>& cases, std::string (*wrap)(std::string_view),
                std::string_view common_flags) {
  for (const Case& each : cases) {
    SCOPED_TRACE(each.rule);
    const auto outcome =
        check_text(wrap(each.body), fmt::format("{} {}", common_flags, each.flags));
    EXPECT_EQ(kinds_in(outcome), each.kinds) << report_of(outcome);
    EXPECT_THAT(report_of(outcome), HasSubstr(each.says));
  }
}

const std::string kFetch = copy("%x", "%a", "%s");
const std::string kBoth = kFetch + copy("%x", "%b", "%s");
const std::string kHalf = "%h = tpu.memref_slice %a[%c0, %c0] -> memref<4x128xf32, $vmem>\n";

TEST(MosaicRules, AWaitCoversADmaOnlyIfItNeedsEveryByte) {
  const std::string regular = copy("%x", "%a", "%r");
  expect_all(
      {{"wait, then read", kFetch + wait("%s") + read("%a")},
       {"read, then wait",
        kFetch + read("%a") + wait("%s"),
        {"raw"},
        "",
        "no wait on semaphore %s"},
       {"source overwritten", copy("%a", "%y", "%s") + write("%a") + wait("%s"), {"war"}},
       {"source read", write("%a") + copy("%a", "%y", "%s") + read("%a") + wait("%s")},
       {"a store precedes the DMA", write("%a") + copy("%a", "%y", "%s") + wait("%s")},
       {"DMAs have no order", kFetch + copy("%y", "%a", "%s") + wait("%s") + wait("%s"), {"waw"}},
       {"one of two",
        kBoth + wait("%s") + read("%a") + wait("%s"),
        {"raw"},
        "",
        ":12: note: this wait needs 4096 of the 8192"},
       {"two of two", kBoth + wait("%s") + wait("%s") + read("%a") + read("%b")},
       {"half", kHalf + kFetch + wait("%s", "%h") + read("%a") + wait("%s", "%h"), {"raw"}},
       {"two halves", kHalf + kFetch + wait("%s", "%h") + wait("%s", "%h") + read("%a")},
       {"never waited for", kFetch, {"semaphore-leftover"}},
       {"too much", kFetch + wait("%s", "%wide"), {"deadlock"}},
       {"another semaphore", kFetch + wait("%t"), {"deadlock"}},
       {"a regular semaphore gains 1", regular + "tpu.sem_wait %r, %c1\n" + read("%a")},
       {"and no more", regular + "tpu.sem_wait %r, %c2\n", {"deadlock"}},
       {"the newer wait_dma",
        kFetch + "tpu.wait_dma source(%x) target(%a) target_semaphore(%s)\n" + read("%a")},
       {"an unused load is not compiled",
        kFetch + "%v = vector.load %a[%c0, %c0] : $tile, vector<8x128xf32>\n" + wait("%s")}},
      kernel, "--config tpu-v5e");
}

TEST(MosaicRules, BoxesOverlapDimensionByDimension) {
  const auto beside_copy = [](const std::string& access) {
    return slice("%l", "%wide", "%c8, %c0") + copy("%x", "%l", "%s") + access + wait("%s");
  };
  const auto rows_below = [](std::string_view limit) {
    return "%i = tpu.iota {dimensions = array<i32: 0>} : vector<8x128xi32>\n" +
           fmt::format("%e = vector.broadcast {} : i32 to vector<8x128xi32>\n", limit) +
           "%m = arith.cmpi slt, %i, %e : vector<8x128xi32>\n" +
           write("%wide", "%c4, %c0", "masked %m");
  };
  const std::string packed =
      "%p = tpu.memref_bitcast %wide -> memref<32x256xbf16, $vmem>\n"
      "%c16 = arith.constant 16 : i32\n";
  const std::string flat = "%f = tpu.memref_reshape %wide -> memref<2x8x256xf32, $vmem>\n";
  const std::string ragged =
      "%q = tpu.memref_slice %a[%c0, %c0] <%c4> -> memref<?x128xf32, $vmem>\n";
  expect_all(
      {{"the columns beside", beside_copy(write("%wide", "%c8, %c128"))},
       {"one row in common", beside_copy(write("%wide", "%c1, %c0")), {"waw"}},
       {"a stride reaches it",
        beside_copy(write("%wide", "%c0, %c0", "{strides = array<i32: 2, 1>}")),
        {"waw"}},
       {"masked off", beside_copy(rows_below("%c4"))},
       {"masked on", beside_copy(rows_below("%c8")), {"waw"}},
       {"bitcast, apart", beside_copy(packed + write("%p", "%c8, %c0"))},
       {"bitcast, overlapping", beside_copy(packed + write("%p", "%c16, %c0")), {"waw"}},
       {"reshaped, apart", beside_copy(flat + write("%f", "%c0, %c0, %c0"))},
       {"reshaped, overlapping", beside_copy(flat + write("%f", "%c1, %c0, %c0")), {"waw"}},
       {"a dynamic size", ragged + kFetch + wait("%s", "%q") + wait("%s", "%q") + read("%a")},
       {"past the end",
        slice("%o", "%big", "%c128, %c0", "$hbm") + copy("%o", "%a", "%s") + wait("%s"),
        {"out-of-bounds"}}},
      kernel, "--config tpu-v5e");
}

TEST(MosaicRules, WhatIsNotKnownIsSearchedOrIncomplete) {
  const std::string loaded = "%i = memref.load %n[%c1] : memref<8xi32, $smem>\n";
  const std::string test = loaded + "%p = arith.cmpi sgt, %i, %c0 : i32\n";
  const std::string guarded = test + "scf.if %p {\n" + kFetch + "}\n";
  const std::string placed = loaded + slice("%l", "%wide", "%c8, %c0") + copy("%x", "%l", "%s") +
                             read("%wide", "%i, %c0") + wait("%s");
  expect_all(
      {{"a loop bound", loaded + "scf.for %j = %c0 to %i step %c1 : i32 {\n}\n"},
       {"a guarded DMA", guarded, {"semaphore-leftover"}, "", "add --data 0=0,1"},
       {"given as taken", guarded, {"semaphore-leftover"}, "--branch 12=taken"},
       {"given by data", guarded, {}, "--data 0=1,0"},
       {"too little data", guarded, {"semaphore-leftover"}, "--arg 0=1", "add --branch 12=taken"},
       {"both sides are checked",
        test + kFetch + "scf.if %p {\n} else {\n" + read("%a") + "}\n" + wait("%s"),
        {"raw"}},
       {"an address", placed, {"unknown-address"}},
       {"the address, apart", placed, {}, "--data 0=0,0"},
       {"the address, overlapping", placed, {"raw"}, "--data 0=0,8"},
       {"a semaphore's value",
        "%i = tpu.sem_read %r : $sem -> i32\ntpu.sem_wait %r, %i\n",
        {"not-understood"},
        "",
        "depends on timing"},
       {"a new operation on memory", "tpu.novel %a\n", {"not-understood"}, "", "tpu.novel"},
       {"a new operation on numbers", "%i = tpu.novel %c0 : i32\n"}},
      kernel, "--config tpu-v5e");
}

TEST(MosaicRules, AScopedSemaphoreIsZeroWhenItsScopeEnds) {
  const auto twice = [](const std::string& inside) {
    return "scf.for %j = %c0 to %c2 step %c1 : i32 {\n\"tpu.region\"() ({\n"
           "%u = tpu.sem_alloc : $sem\n" +
           inside + "tpu.yield\n}) : () -> ()\n}\n";
  };
  expect_all(
      {{"balanced", twice("tpu.sem_signal %u, %j\ntpu.sem_wait %u, %j\n")},
       {"balanced only over both",
        twice("%k = arith.muli %j, %c2 : i32\ntpu.sem_signal %u, %c1\ntpu.sem_wait %u, %k\n"),
        {"semaphore-leftover"}}},
      kernel, "--config tpu-v5e");
}

TEST(MosaicRules, RemoteDmasNeedBothWaitsAndAHandshake) {
  const std::string peer = "%me = tpu.device_id : i32\n%o = arith.xori %me, %c1 : i32\n";
  const std::string send = copy("%a", "%b", "%t", "source_semaphore(%s) device_id(%o)");
  const std::string hop = send + wait("%s") + wait("%t") + read("%b");
  const std::string handshake = "tpu.sem_signal %r, %c1 device_id %o\ntpu.sem_wait %r, %c1\n";
  const std::string barrier =
      "%bar = tpu.sem_barrier : $sem\ntpu.sem_signal %bar, %c1 device_id %o\n";
  const std::string meet = "tpu.sem_wait %bar, %c1\n";
  expect_all(
      {{"one hop", peer + hop},
       {"sent is not received", peer + send + wait("%s") + read("%b") + wait("%t"), {"war"}},
       {"received is not sent", peer + send + wait("%t") + write("%a") + wait("%s"), {"war"}},
       {"a slot reused with a handshake", peer + hop + handshake + hop},
       {"the kernel's own barrier", peer + barrier + meet + hop},
       {"sending before the peer has entered", peer + barrier + hop + meet, {"waw"}, "", "entry"},
       {"too few devices",
        "%o = arith.addi %c1, %c1 : i32\n" + hop,
        {"not-understood"},
        "",
        "give --devices"}},
      kernel, "--config tpu-v5e --devices 2");
  EXPECT_EQ(check_text(kernel(peer + hop + hop), "--config tpu-v5e --devices 2").result.verdict,
            check::Verdict::hazard);
}

/// Two subcores, each with four offsets from parameter 0 already in %at.
std::string sparse_kernel(std::string_view body) {
  return module(
      "%core: i32, %sub: i32, %given: memref<8xi32, $hbm>, %table: memref<16x128xf32, $hbm>, "
      "%at: memref<4xi32, $vmem>, %rows: memref<4x128xf32, $vmem>, "
      "%all: memref<16x128xf32, $shared>, %s: $dma",
      "dimension_semantics = [#tpu.dimension_semantics<core_parallel>, "
      "#tpu.dimension_semantics<subcore_parallel>], iteration_bounds = array<i64: 1, 2>, "
      "scratch_operands = 4 : i64, tpu.core_type = #tpu.core_type<sc_vector_subcore>",
      "%first = arith.muli %sub, %c4 : i32\n"
      "%mine = tpu.memref_slice %given[%first] -> memref<4xi32, $hbm>\n" +
          copy("%mine", "%at", "%s") + wait("%s", "%at") + std::string(body));
}

TEST(MosaicRules, IndirectDmasFollowTheirOffsets) {
  const auto indirect = [](std::string_view from, std::string_view to, std::string_view rest = "",
                           std::string_view between = "") {
    return fmt::format(
        "tpu.enqueue_indirect_dma source({0}) target({1}) offsets(%at) semaphore(%s) {2}\n{3}"
        "tpu.wait_indirect_dma semaphore(%s) src({0}) dst({1})\n",
        from, to, rest, between);
  };
  const std::string scatter = indirect("%rows", "%table");
  const std::string publish = indirect("%rows", "%all");
  const std::string collect =
      "%row = tpu.memref_slice %all[%c0, %c0] -> memref<4x128xf32, $shared>\n" +
      copy("%row", "%rows", "%s") + wait("%s", "%rows");
  const std::string apart = "--data 0=0..7";
  const std::string common = "--data 0=0,1,2,3,3,4,5,6";
  expect_all({{"gathers may share rows", indirect("%table", "%rows"), {}, common},
              {"scatters apart", scatter, {}, apart},
              {"scatters to one row", scatter, {"waw"}, common},
              {"unless they add", indirect("%rows", "%table", "{add = true}"), {}, common},
              {"or filter it out", indirect("%rows", "%table", "offset_filter(%c3)"), {}, common},
              {"a row twice in one scatter", scatter, {"duplicate-offset"}, "--data 0=0,0,2..7"},
              {"an offset past the end", scatter, {"out-of-bounds"}, "--data 0=16,1..7"},
              {"offsets are in use until the wait",
               indirect("%table", "%rows", "", "memref.store %c0, %at[%c0]\n"),
               {"war"},
               apart},
              {"shared memory behind a barrier",
               publish + "tpu.barrier barrier_id(%c0)\n" + collect,
               {},
               apart},
              {"and without", publish + collect, {"raw"}, apart}},
             sparse_kernel, "--config tpu-v6e");
}

std::uint64_t bytes_moved(const replay::Outcome& outcome, std::string_view resource) {
  for (const auto& usage : outcome.profile.value().utilisation) {
    if (usage.name == resource) return usage.bytes;
  }
  return 0;
}

const std::string kMatmul = project_file("traces/mosaic/matmul.mlir");

TEST(MosaicWindows, ABlockMovesOnlyWhenItsIndexChanges) {
  constexpr std::uint64_t kBlock = 128 * 128 * 2;
  EXPECT_EQ(bytes_moved(run_text(kMatmul, "--config tpu-v5e"), "memory"),
            (512 + 512 + 64) * kBlock);
  const std::string row_stays = replaced(kMatmul, "return %arg0, %arg2", "return %arg0, %arg0");
  EXPECT_EQ(bytes_moved(run_text(row_stays, "--config tpu-v5e"), "memory"),
            (8 + 512 + 64) * kBlock);
}

TEST(MosaicWindows, MoreBuffersHideLatencyAndNameEmitPipeline) {
  Cycle previous = UINT64_MAX;
  for (const int buffers : {1, 2, 3}) {
    const auto outcome =
        run_text(kMatmul, fmt::format("--config tpu-v5e --set windows.buffers={}", buffers));
    EXPECT_EQ(outcome.result.verdict, check::Verdict::clean);
    EXPECT_EQ(report_of(outcome).find("emit_pipeline") != std::string::npos, buffers > 2);
    EXPECT_LT(outcome.profile.value().cycles, previous * 0.8);
    previous = outcome.profile.value().cycles;
  }
}

TEST(MosaicWindows, AnOutputBlockIsVisitedInOneRunOnOneCore) {
  const std::string revisits = replaced(kMatmul, "return %arg0, %arg1", "return %arg0, %arg2");
  EXPECT_EQ(kinds_in(check_text(revisits, "--config tpu-v5e")), Kinds{"output-revisited"});

  const std::string split = replaced(kMatmul, "<arbitrary>", "<parallel>");
  const auto one_core = run_text(kMatmul, "--config tpu-v5p");
  const auto two_cores = run_text(split, "--config tpu-v5p");
  EXPECT_EQ(kinds_in(two_cores), Kinds{});
  EXPECT_LT(two_cores.profile.value().cycles, 0.55 * one_core.profile.value().cycles);

  const std::string sum_split = replaced(kMatmul, "<arbitrary>]", "<parallel>]");
  EXPECT_EQ(kinds_in(check_text(sum_split, "--config tpu-v5e")), Kinds{});
  EXPECT_EQ(kinds_in(check_text(sum_split, "--config tpu-v5p")), Kinds{"waw"});
}

TEST(MosaicWindows, GridGivesDynamicBounds) {
  const std::string dynamic = replaced(kMatmul, "8, 8, 8", "8, -9223372036854775808, 8");
  const auto unknown = check_text(dynamic, "--config tpu-v5e");
  EXPECT_EQ(unknown.result.verdict, check::Verdict::incomplete);
  EXPECT_THAT(report_of(unknown), HasSubstr("give --grid"));
  EXPECT_EQ(run_text(dynamic, "--config tpu-v5e --grid 8").profile.value().cycles,
            run_text(kMatmul, "--config tpu-v5e").profile.value().cycles);
}

TEST(MosaicTiming, ALargeMatmulRunsAtEachChipsPeakRate) {
  const std::string product = kernel(
      "%l = arith.constant dense<1.0> : vector<4096x4096xbf16>\n"
      "%p = tpu.matmul %l, %l, %l : vector<4096x4096xbf16> -> vector<4096x4096xf32>\n");
  const std::pair<std::string_view, double> teraflops_a_core[] = {
      {"v4", 137.5}, {"v5e", 197}, {"v5p", 229.5}, {"v6e", 920}, {"7x", 1155}};
  for (const auto& [chip, peak] : teraflops_a_core) {
    const auto outcome = run_text(product, fmt::format("--config tpu-{}", chip));
    const double seconds = outcome.profile.value().cycles / outcome.machine->clock_hz;
    EXPECT_NEAR(2 * 0x1p36 / seconds / 1e12, peak, peak / 100) << chip;
  }
}

TEST(MosaicTiming, ARemoteDmaTakesItsBytesOverTheLinkAndOneHop) {
  const auto cycles_with = [](std::string_view flags) {
    const std::string hop = "%me = tpu.device_id : i32\n%o = arith.xori %me, %c1 : i32\n" +
                            copy("%a", "%b", "%t", "source_semaphore(%s) device_id(%o)") +
                            wait("%s") + wait("%t");
    return run_text(kernel(hop), fmt::format("--config tpu-v5e --devices 2 {}", flags))
        .profile.value()
        .cycles;
  };
  EXPECT_EQ(cycles_with("--set link.bandwidth=1") - cycles_with("--set link.bandwidth=2"),
            4096 / 2);
  // The barrier at entry takes two more.
  EXPECT_EQ(cycles_with("--set link.latency=2000") - cycles_with("--set link.latency=1000"), 3000);
}

TEST(MosaicFindings, NameTheBufferAndTheCore) {
  const std::string report = report_of(
      check_text(kernel(copy("%x", "%b", "%s") + read("%b") + wait("%s")), "--config tpu-v5e"));
  EXPECT_THAT(report, HasSubstr("reads vmem %b 0x0..0xfff while"));
  EXPECT_THAT(report, HasSubstr("issued by core 0"));
}

}  // namespace
}  // namespace inflight::test::mosaic
