#include <fmt/core.h>

#include "frontend/ptx/ptx_text.h"
#include "support/files.h"
#include "text/strings.h"

namespace inflight::test::nvidia {
namespace {

using check::Verdict;
using testing::HasSubstr;

TEST(Ptx, ComputesIntegersAsTheIsaSays) {
  const std::pair<const char*, std::int64_t> cases[] = {
      {"mul.hi.u32 %r1, 7, -1431655765;", 4},
      {"mul.hi.s32 %r1, -7, 0x40000000;", -2},
      {"div.s32 %r1, -7, 2;", -3},
      {"rem.s32 %r1, -7, 2;", -1},
      {"shr.s32 %r1, -8, 40;", -1},
      {"shl.b32 %r1, 1, 32;", 0},
      {"bfe.s32 %r1, 0xf0, 4, 4;", -1},
      {"bfi.b32 %r1, 5, 0xff00, 8, 4;", 0xf500},
      {"lop3.b32 %r1, 0xf0, 0xcc, 0xaa, 0x96;", 0x96},
      {"prmt.b32 %r1, 0x80332211, 0x44, 0xb410;", 0xff442211},
      {"shf.r.wrap.b32 %r1, 0x10, 1, 36;", 0x10000001},
      {"mul.wide.s32 %rd1, -2, 3; mov.b64 {%r2, %r1}, %rd1;", -1},
      {"mov.b32 {%h0, %h1}, 0x8001ffff; cvt.s32.s16 %r1, %h1;", -0x7fff},
      {"cvt.rn.f32.s32 %r2, 7; div.rn.f32 %r2, %r2, 2.0; cvt.rpi.s32.f32 %r1, %r2;", 4},
      {"setp.lt.and.s32 %p1|%p2, 1, -1, !%p3; selp.b32 %r1, 3, 4, %p2;", 3},
      {"shfl.sync.idx.b32 %r1, %laneid, 5, 31, -1;", 5},
      {"shfl.sync.bfly.b32 %r1, %laneid, 3, 31, -1; xor.b32 %r1, %r1, %laneid;", 3},
      {"setp.lt.u32 %p1, %laneid, 4; vote.sync.ballot.b32 %r1, %p1, -1;", 15},
      {"@%first st.shared.b32 [word], 0x8000; bar.sync 0; ld.shared.s8 %r1, [word+1];", -128},
      {".local .b32 spill; cvta.local.u64 %rd1, spill; st.b32 [%rd1], %r0; ld.local.b32 %r1, "
       "[spill];"
       "sub.s32 %r1, %r1, %r0;",
       0},
  };
  for (const auto& [code, value] : cases) {
    for (const int off_by : {0, 1}) {
      const auto outcome = test::check_text(ptx_kernel(fmt::format(
          "mov.pred %p3, 0; {} setp.ne.b32 %p0, %r1, {}; @%p0 trap;", code, value + off_by)));
      EXPECT_EQ(outcome.result.verdict, off_by == 0 ? Verdict::clean : Verdict::incomplete) << code;
    }
  }
}

TEST(Ptx, CompletesLaneCopiesByGroupOrByArrival) {
  const std::string wait_all = "cp.async.wait_group 0;\n";
  const std::string arrive = "cp.async.mbarrier.arrive.noinc.shared.b64 [many];\n";
  expect_ptx({
      {"waited", kLaneCopy + kGroup + wait_all + kReadOwn},
      {"an empty group counts", kLaneCopy + kGroup + kGroup + "cp.async.wait_group 1;" + kReadOwn},
      {"one too many", kLaneCopy + kGroup + "cp.async.wait_group 1;" + kReadOwn, "raw"},
      {"not committed", kLaneCopy + wait_all + kReadOwn, "raw"},
      {"wait_all commits", kLaneCopy + "cp.async.wait_all;" + kReadOwn},
      {"another warp's", kLaneCopy + kGroup + wait_all + kWriteOther, "waw"},
      {"zero fill writes", "cp.async.cg.shared.global [%own], [%from], 16, 0;" + kReadOwn, "raw"},
      {"arrival", kLaneCopy + arrive + await_parity("many") + kReadOther},
      {"arrival first", arrive + kLaneCopy + await_parity("many") + kReadOwn, "raw"},
      {"holding arrival", kLaneCopy +
                              "cp.async.mbarrier.arrive.shared.b64 [many];"
                              "mbarrier.arrive.shared.b64 _, [many];" +
                              await_parity("many") + kReadOther},
  });
}

TEST(Ptx, CountsBytesAndPhasesOfAnMbarrier) {
  const std::string issued = expect_bytes(2048) + kBulkLoad;
  const std::string poll = "L: mbarrier.try_wait.parity.shared.b64 %p1, [full], 0;";
  expect_ptx({
      {"waited", issued + await_parity("full") + kReadOwn},
      {"bytes before they are expected",
       kBulkLoad + expect_bytes(2048) + await_parity("full") + kReadOwn},
      {"a barrier does not complete it", issued + kSync + kReadOwn, "raw"},
      {"a fresh barrier passes parity 1",
       await_parity("full", 1) + kSync + issued + kSync + kReadOwn, "raw"},
      {"too many bytes", expect_bytes(2064) + kBulkLoad + await_parity("full"), "deadlock"},
      {"too few bytes", expect_bytes(2032) + kBulkLoad + await_parity("full"), "barrier-misuse"},
      {"a copy publishes only itself",
       expect_bytes(2048) + "@%first st.shared.b32 [word], 1;" + kBulkLoad + await_parity("full") +
           "ld.shared.b32 %r1, [word];",
       "raw"},
      {"but what follows it follows its issuer",
       await_parity("many", 1) + expect_bytes(2048) + kSync + kBulkLoad + "@!%warp0 ret;" +
           await_parity("full") + "mbarrier.arrive.shared.b64 _, [many], 4;"},
      {"nvcc's loop",
       issued + poll + "selp.u32 %r2, 1, 0, %p1; setp.eq.s32 %p2, %r2, 0; @%p2 bra L;" + kReadOwn},
      {"a loop that gives up",
       "mov.u32 %r2, 0;" + poll +
           "@%p1 bra D; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 99; @%p1 bra L; exit; D:",
       "deadlock"},
      {"a peek does not block", poll + "@%p1 trap;" + kWriteOwn},
      {"token", kWriteOwn +
                    "mbarrier.arrive.shared.b64 %rd1, [many];"
                    "L: mbarrier.test_wait.shared.b64 %p1, [many], %rd1; @!%p1 bra L;" +
                    kReadOther},
      {"relaxed",
       kWriteOwn + "mbarrier.arrive.relaxed.cta.shared.b64 _, [many];" + await_parity("many") +
           kReadOther,
       "raw"},
      {"dropping",
       "mbarrier.arrive_drop.shared.b64 _, [many];" + await_parity("many") +
           await_parity("many", 1),
       "deadlock"},
      {"its bytes are reused", issued + await_parity("full") + "@%first st.shared.b32 [full], 0;",
       "war"},
      {"invalid", "@%first mbarrier.inval.shared.b64 [full];" + expect_bytes(0), "barrier-misuse"},
  });
}

TEST(Ptx, BulkStoresNeedAFenceAndAWait) {
  const std::string stored = kWriteOwn + kProxyFence + kSync + kBulkStore;
  const std::string read = "cp.async.bulk.wait_group.read 0;";
  const std::string read_back = kSync + "ld.global.b32 %r1, [%from];";
  expect_ptx({
      {"no fence", kWriteOwn + kSync + kBulkStore + read, "proxy-fence"},
      {"fence in the consumer", kWriteOwn + kSync + kProxyFence + kBulkStore + read},
      {"fence too early", kProxyFence + kWriteOwn + kSync + kBulkStore + read, "proxy-fence"},
      {"overwritten since",
       kWriteOwn + kLaneCopy + "cp.async.wait_all;" + kSync + kBulkStore + read,
       "proxy-fence-after-copy", "--warn proxy-fence-after-copy"},
      {"which is silent unless asked for",
       kWriteOwn + kLaneCopy + "cp.async.wait_all;" + kSync + kBulkStore + read},
      {"source reused", stored + kSync + kWriteOwn + read, "war"},
      {"source read", stored + read + kSync + kWriteOwn},
      {"only read", stored + read + read_back, "raw"},
      {"exit", stored + "cp.async.bulk.wait_group.read 1;", "unwaited-store"},
      {"written", stored + "cp.async.bulk.wait_group 0;" + read_back},
  });
}

TEST(Ptx, FollowsNamedBarriersAndLanesThatPart) {
  expect_ptx({
      {"arrive and sync",
       kWriteOwn + "@%warp0 bar.arrive 1, 128; @%warp0 ret; bar.sync 1, 128;" + kReadOther},
      {"arrive learns nothing",
       kWriteOwn + "@%warp0 bar.arrive 1, 128; @!%warp0 bar.sync 1, 128;" + kWriteOther, "waw"},
      {"an exit counts", "@%warp0 ret; barrier.sync 3;"},
      {"but not with a count", "@%warp0 ret; barrier.sync 3, 128;", "deadlock"},
      {"lanes at two instructions",
       kWriteOwn + "@%first bra A; barrier.sync 0; bra B; A: barrier.sync 0; B:" + kReadOther},
      {"a block that lies after its join", "@%first bra A; B:" + await_parity("full") + kReadOwn +
                                               "ret; A:" + expect_bytes(2048) + kBulkLoad +
                                               "bra B;"},
  });
}

TEST(Ptx, WgmmaOwnsItsOperandsUntilAWait) {
  const std::string mma =
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r4, %r5, %r6, %r7}, 0x4000004000000000,"
      " 0x4000004000000000, 1, 1, 1, 0, 0; wgmma.commit_group.sync.aligned;\n";
  const std::string fenced = "wgmma.fence.sync.aligned;" + mma;
  const std::string wait = "wgmma.wait_group.sync.aligned 0;";
  const std::string use = "add.f32 %r1, %r4, %r4;";
  expect_ptx({
      {"waited", fenced + mma + wait + use},
      {"result read early", fenced + use + wait, "raw"},
      {"a move is no use", fenced + "mov.b32 %r3, %r4;" + wait + "add.f32 %r1, %r3, %r3;"},
      {"but hides none", fenced + "mov.b32 %r3, %r4; add.f32 %r1, %r3, %r3;" + wait, "raw"},
      {"operand overwritten", fenced + "@%first st.shared.b32 [tile+144], 0;" + wait, "war"},
      {"a chunk that the swizzle skips", fenced + "@%first st.shared.b32 [tile+256], 0;" + wait},
      {"one warp's wait covers four", fenced + wait + "@%first st.shared.b32 [tile], 0;"},
      {"no fence", mma + wait, "wgmma-fence"},
      {"no fence after a use", fenced + wait + use + mma + wait, "wgmma-fence"},
  });
}

TEST(Ptx, ChecksTensorMemoryAllocationAndLanes) {
  const std::string sync = kSync + "tcgen05.fence::after_thread_sync;";
  const std::string alloc =
      "@%warp0 tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [word], 32;" + sync +
      "ld.shared.b32 %tmem, [word]; and.b32 %r2, %r0, 96; mad.lo.u32 %r2, %r2, 65536, %tmem;";
  const std::string free =
      sync + "@%warp0 tcgen05.dealloc.cta_group::1.sync.aligned.b32 %tmem, 32;";
  const auto load = [](std::string_view at) {
    return fmt::format("tcgen05.ld.sync.aligned.32x32b.x2.b32 {{%r4, %r5}}, [{}];", at);
  };
  const std::string wait = "tcgen05.wait::ld.sync.aligned;";
  const std::string copy = "@%first tcgen05.cp.cta_group::1.128x256b [%tmem], 0x401000080000;";
  const std::string commit =
      "@%first tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [full];";
  expect_ptx(
      {
          {"last columns", alloc + load("%r2+30") + wait + free},
          {"one further", alloc + load("%r2+31") + wait + free, "allocation"},
          {"never freed", alloc, "allocation"},
          {"another warp's lanes", alloc + load("%tmem") + wait + free, "foreign-lanes"},
          {"freed under a load", alloc + load("%r2") + free, "war"},
          {"copy and commit",
           alloc + copy + commit + await_parity("full") + sync + load("%r2") + wait + free},
          {"copy and barrier", alloc + copy + sync + load("%r2") + wait + free, "raw waw"},
      },
      "sm_100a");
}

/// The kinds of finding in `body`, which has `a` and `d` in tensor memory.
std::string tmem_findings(const std::string& body) {
  const auto outcome = test::check_text(
      "chip b200\nwaves 5\nbuffer s shared 4KiB\nbuffer a tmem 8 x 4 x 128\nbuffer d tmem 24 x 4 x "
      "128\n"
      "barrier done members 1 polled\nif wave == 0:\n  alloc a\n  alloc d\nbarrier\n" +
      body + "give_up \"stop before freeing\"\n");
  std::string kinds = test::distinct_kinds(outcome) + " ";
  return std::string(trim(test::replaced(kinds, "not-understood ", "")));
}

TEST(TensorMemory, OrdersOnlyPipelinedPairsWithoutAWait) {
  const std::string copy_a = "  copy.async a, s\n";
  const std::string mma = "  mma d[0..8], a, s cycles 8\n";
  const std::string shift = "  access.tmem_shift to a\n";
  const std::string load = "  load a[0..8, 0]\n";
  const std::string store = "  store a[0..8, 0]\n";
  const std::string commit = "  commit done\n  await done parity 0\n";
  const std::pair<std::string, const char*> rows[] = {
      {copy_a + mma, ""},
      {"  copy.async d[0..8], s\n" + mma, ""},
      {mma + mma, ""},
      {mma + copy_a, ""},
      {mma + "  mma a, s cycles 8\n", ""},
      {shift + mma, ""},
      {shift + copy_a, ""},
      {mma + shift, ""},
      {"  mma a, s cycles 8\n" + shift, ""},
      {store + load + store + store, ""},
      {copy_a + mma + copy_a, ""},
      {"  mma a, s cycles 8\n" + mma, "raw"},
      {mma + "  mma d[0..16], s cycles 8\n", "waw"},
      {mma + "  copy.async d[0..8], s\n", "waw"},
      {copy_a + copy_a, "waw"},
      {copy_a + commit + copy_a, ""},
      {copy_a + load, "raw"},
      {mma + store, "war"},
      {mma + "  free d\n", "waw"},
      {copy_a + commit + load, ""},
      {commit + copy_a + load, "raw"},
      {store + mma, "raw"},
      {store + "  wait tmem_store, 0\n" + mma, ""},
      {load + copy_a, "war"},
      {load + "  wait tmem_load, 0\n" + copy_a, ""},
      {load + "  free a\n", "war"},
      {copy_a + mma + "  store s\n", "war"},
      {copy_a + "barrier\nif wave == 4:\n" + mma, "into-mma-across-warps"},
      {"  copy.async d[0..8], s\nif wave == 4:\n" + mma, "waw"},
  };
  for (const auto& [statements, kinds] : rows) {
    EXPECT_EQ(tmem_findings("if wave == 0:\n" + statements), kinds) << statements;
  }
}

TEST(TensorMemory, RefusesABarrierOnACopy) {
  const std::string example = test::project_file("traces/ptx/tmem_copy.trace");
  EXPECT_EQ(test::run_text(example).result.verdict, Verdict::clean);
  EXPECT_THAT(test::refusal(test::replaced(example, "24], tiles[0]", "24], tiles[0] barrier done")),
              HasSubstr("write 'commit BARRIER'"));
}

TEST(Ptx, PortableTracesRunOnItsChips) {
  const std::string prelude =
      "chip h100\nbuffer g global 2 x 512\nbuffer t lds 2 x 512\n"
      "copy.async g[0], t[0]\ncopy.async t[1], g[1]\nwait async, 1\n";
  test::expect_cases(prelude, {{"older", "store t[0]\n"}, {"younger", "load t[1]\n", "raw"}});
}

TEST(Ptx, NamesWhatItCannotReplay) {
  const std::string tensor_load =
      "@%first cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], "
      "[map, {0, 0}], [full];";
  const std::pair<std::string, const char*> cases[] = {

      {"tcgen05.mma.sp.cta_group::1.kind::f16 [%r1], %rd1, %rd1, [%r1], %r1, %p1;", ".sp"},
      {test::replaced(tensor_load, ".2d", ".3d.im2col"), "im2col"},
      {tensor_load, "give --tensor-map 2=BOX"},
      {"ld.param.u32 %r1, [n]; L: sub.u32 %r1, %r1, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra L;",
       "give --arg 1=N"},
      {"L: ld.volatile.shared.b32 %r1, [word]; setp.eq.u32 %p1, %r1, 0; @%p1 bra L;",
       "flags in shared memory"},
      {"multimem.st.b32 [%rd0], %r0;", "multimem.st"},
      {"ld.shared.b32 %r1, [tile+9000];", "out of bounds"},
  };
  for (const auto& [body, words] : cases) {
    const auto outcome = test::check_text(ptx_kernel(body, "sm_100a"));
    EXPECT_EQ(outcome.result.verdict, Verdict::incomplete) << body;
    EXPECT_THAT(test::report_of(outcome), HasSubstr(words));
  }
}

TEST(Ptx, RefusesBadInputWithItsLine) {
  EXPECT_THAT(test::refusal(ptx_kernel("add.s32 %r1, %r2;")),
              HasSubstr("input:14: error: add.s32 takes 3 operands"));
  EXPECT_THAT(test::refusal(ptx_kernel("mov.b32 %r8, 0;")), HasSubstr("%r8 is not declared"));
  EXPECT_THAT(test::refusal(ptx_kernel("{ L: } bra L;")), HasSubstr("must be a label"));
  EXPECT_THAT(test::refusal(ptx_kernel("{")), HasSubstr("the file ends"));
  EXPECT_THAT(test::refusal(ptx_kernel("tcgen05.wait::ld.sync.aligned;")),
              HasSubstr("--config b200"));
  EXPECT_THAT(test::refusal(ptx_kernel(""), "--tensor-map 1=8xf16"),
              HasSubstr("neither a tensor map"));
  EXPECT_THAT(test::refusal(ptx_kernel(""), "--tensor-map 2=8x8"), HasSubstr("such as 64x64xf16"));
  EXPECT_THAT(test::refusal(ptx_kernel(""), "--config gfx1250"), HasSubstr("does not run PTX"));
}

replay::Outcome run_example(const std::string& name, std::string_view from = "",
                            std::string_view to = "") {
  std::string flags = test::project_file("traces/ptx/" + name + ".options");
  flags.erase(0, flags.find('\n') + 1);
  std::ranges::replace(flags, '\n', ' ');
  return test::run_text(test::replaced(test::project_file("traces/ptx/" + name + ".ptx"), from, to),
                        flags);
}

TEST(Ptx, ReplaysTritonKernelsAndWritesThemAsTraces) {
  for (const char* name : {"h100_gemm_s2", "b200_gemm_ws"}) {
    replay::Outcome outcome = run_example(name);
    ASSERT_EQ(outcome.result.verdict, Verdict::clean) << test::report_of(outcome);
    test::expect_any_order_agrees(outcome, 3);
    const replay::Outcome written = test::run_text(replay::add_check_with_trace(outcome, {}));
    ASSERT_EQ(written.result.verdict, Verdict::clean) << test::report_of(written);
    EXPECT_EQ(written.profile->cycles, outcome.profile->cycles);
  }
}

TEST(Ptx, AdvisesOnGroupCountsAndNamesTheSourceLine) {
  const auto loose =
      run_example("h100_gemm_s2", "wait_group.sync.aligned 1", "wait_group.sync.aligned 2");
  EXPECT_EQ(loose.result.verdict, Verdict::hazard);
  EXPECT_THAT(test::report_of(loose), HasSubstr("wgmma.wait_group 1 would cover it"));
  EXPECT_THAT(test::report_of(loose), HasSubstr("triton_kernels.py:14"));

  const auto strict = test::check_text(
      ptx_kernel(kLaneCopy + kGroup + kGroup + kGroup + "cp.async.wait_group 0;" + kReadOwn));
  ASSERT_EQ(strict.result.waits.size(), 1);
  EXPECT_EQ(strict.result.waits[0].loosest, 2);
}

TEST(Ptx, GivesOnePieceOfAdviceForABulkWait) {
  const std::string stored =
      kWriteOwn + kProxyFence + kSync + kBulkStore + "cp.async.bulk.wait_group 0;\n" + kSync;
  const auto reused = check_text(ptx_kernel(stored + kWriteOwn));
  ASSERT_EQ(reused.result.waits.size(), 1);
  EXPECT_EQ(reused.result.waits[0].loosest, 0);
  EXPECT_TRUE(reused.result.waits[0].weaker);

  const auto read_back = check_text(ptx_kernel(stored + "ld.global.b32 %r1, [%from];"));
  ASSERT_EQ(read_back.result.waits.size(), 1);
  EXPECT_EQ(read_back.result.waits[0].loosest, 0);
  EXPECT_FALSE(read_back.result.waits[0].weaker);
}

TEST(Ptx, WarnsWhereCompilersDepartFromTheIsa) {
  const std::string refill = expect_bytes(2048) + kBulkLoad + await_parity("full");
  const std::string invalidate = "@%first mbarrier.inval.shared.b64 [full];\n";
  const std::string init = "@%first mbarrier.init.shared.b64 [full], 1;\n";
  const std::string commit =
      "@%first tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [full];\n";
  const std::string tensor_fence = "tcgen05.fence::after_thread_sync;\n";
  const std::string alloc =
      "@%warp0 tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [word], 32;\n" + kSync;
  const std::string use =
      "ld.shared.b32 %tmem, [word];\n"
      "@%warp0 tcgen05.ld.sync.aligned.32x32b.x2.b32 {%r4, %r5}, [%tmem];\n"
      "tcgen05.wait::ld.sync.aligned;\n"
      "@%warp0 tcgen05.dealloc.cta_group::1.sync.aligned.b32 %tmem, 32;\n";
  const std::vector<Case> cases = {
      {"refilled with a fence", kReadOwn + kProxyFence + kSync + refill},
      {"refilled with none", kReadOwn + kSync + refill, "proxy-fence-before-copy"},
      {"invalidated, then initialised", invalidate + init},
      {"initialised twice", init, "barrier-reinit"},
      {"the commit has arrived", commit + await_parity("full") + kSync + invalidate},
      {"the commit is on its way", commit + invalidate, "early-invalidate"},
      {"fenced after the barrier", alloc + tensor_fence + use},
      {"fenced before it", tensor_fence + alloc + use, "tensor-fence"},
  };
  expect_ptx(cases, "sm_100a");
  for (const Case& one : cases)
    EXPECT_EQ(check_text(ptx_kernel(one.trace, "sm_100a")).result.verdict, Verdict::clean)
        << one.name;
}

}  // namespace
}  // namespace inflight::test::nvidia
