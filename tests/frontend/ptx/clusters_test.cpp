#include "frontend/ptx/ptx_text.h"
#include "support/files.h"

namespace inflight::test::nvidia {
namespace {

using check::Verdict;
using testing::HasSubstr;

const std::string kPair = "--cluster 2 --grid 4";
const std::string kClusterSync = "barrier.cluster.arrive;\nbarrier.cluster.wait;\n";
/// %r2 is the rank, %r3 the neighbour's, and %r4 and %r5 are the neighbour's %own and `many`.
const std::string kNeighbour =
    "mov.u32 %r2, %cluster_ctarank; xor.b32 %r3, %r2, 1; mapa.shared::cluster.u32 %r4, %own, %r3;"
    "mov.u32 %r5, many; mapa.shared::cluster.u32 %r5, %r5, %r3;\n" +
    kClusterSync;
const std::string kWritePeer = "st.shared::cluster.b32 [%r4], %r0;\n";
const std::string kReadPeer = "ld.shared::cluster.b32 %r1, [%r4];\n";
const std::string kTellPeer = "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r5];\n";

std::string multicast_from_rank_0(int mask) {
  return expect_bytes(2048) + kClusterSync +
         fmt::format(
             "setp.eq.and.u32 %p1, %r2, 0, %first; mov.b16 %h0, {};\n"
             "@%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
             ".multicast::cluster [tile], [%rd0], 2048, [full], %h0;\n",
             mask);
}

std::vector<Case> cluster_cases() {
  std::vector<Case> cases = {
      {"handed over at the cluster barrier", kWritePeer + kClusterSync + kReadOwn},
      {"a workgroup's barrier is not enough", kWritePeer + kSync + kReadOwn + kClusterSync, "war"},
      {"a relaxed arrival publishes nothing",
       kWriteOwn + "barrier.cluster.arrive.relaxed; barrier.cluster.wait;\n" + kReadPeer +
           kClusterSync,
       "raw"},
      {"handed over at the neighbour's mbarrier",
       kWritePeer + kTellPeer + await_parity("many") + kReadOwn},
      {"told too early", kTellPeer + kWritePeer + await_parity("many") + kReadOwn + kClusterSync,
       "raw"},
      {"the owner stays", kWriteOwn + kClusterSync + kReadPeer + kClusterSync},
      {"the owner may have ended", kWriteOwn + kClusterSync + kReadPeer, "peer-ended"},
      {"a multicast pays each barrier",
       multicast_from_rank_0(0b11) + await_parity("full") + kReadOwn},
      {"a multicast fills each tile",
       multicast_from_rank_0(0b11) + "setp.eq.u32 %p2, %r2, 1; @%p2 " + kReadOwn +
           await_parity("full"),
       "war"},
      {"a workgroup outside the mask", multicast_from_rank_0(0b01) + await_parity("full"),
       "deadlock"},
  };
  for (Case& one : cases) {
    one.trace = kNeighbour + one.trace;
    one.flags = kPair;
  }
  return cases;
}

TEST(PtxClusters, WorkgroupsShareMemoryAndBarriers) { expect_ptx(cluster_cases()); }

TEST(PtxClusters, SurviveBeingWritten) {
  for (const Case& one : cluster_cases()) {
    SCOPED_TRACE(one.name);
    expect_same_when_written(ptx_kernel(one.trace), one.flags);
  }
}

TEST(PtxClusters, ACommitCanTellSeveralWorkgroups) {
  const auto commit = [](int mask) {
    return kNeighbour +
           fmt::format(
               "setp.eq.and.u32 %p1, %r2, 0, %first; mov.b16 %h0, {};\n"
               "@%p1 tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster"
               ".multicast::cluster.b64 [full], %h0;\n",
               mask) +
           await_parity("full");
  };
  expect_ptx({{"both", commit(0b11), "", kPair}, {"one", commit(0b01), "deadlock", kPair}},
             "sm_100a");
  expect_same_when_written(ptx_kernel(commit(0b11), "sm_100a"), kPair);
}

TEST(PtxClusters, RegistersPlaceAWorkgroupInItsCluster) {
  const std::string text = ptx_kernel(
      "mov.u32 %r1, %clusterid.y; mov.u32 %r2, %cluster_nctaid.y; mov.u32 %r3, %cluster_ctaid.y;"
      "mad.lo.u32 %r1, %r1, %r2, %r3; mov.u32 %r4, %ctaid.y; setp.ne.u32 %p1, %r1, %r4; @%p1 trap;"
      "mov.u32 %r1, %cluster_nctarank; setp.ne.u32 %p1, %r1, 4; @%p1 trap;");
  EXPECT_EQ(check_text(text, "--cluster 2,2 --grid 4,6").result.verdict, Verdict::clean);
  EXPECT_EQ(check_text(text, "--cluster 1,2 --grid 4,6").result.verdict, Verdict::incomplete);
}

TEST(PtxClusters, TheSizeComesFromTheKernelOrTheOptions) {
  const std::string pair =
      replaced(ptx_kernel(""), ".reqntid 128", ".reqntid 128 .reqnctapercluster 2");
  EXPECT_EQ(check_text(pair).program->launch().cluster, 2U);
  EXPECT_THAT(refusal(pair, "--grid 3"), HasSubstr("whole clusters"));
  EXPECT_THAT(refusal(pair, "--cluster 4"), HasSubstr("compiled for --cluster 2"));
  EXPECT_THAT(refusal(ptx_kernel(""), "--cluster 17"), HasSubstr("at most 16"));

  const auto alone = check_text(ptx_kernel(kNeighbour + multicast_from_rank_0(0b11)));
  EXPECT_EQ(alone.result.verdict, Verdict::incomplete);
  EXPECT_THAT(report_of(alone), HasSubstr("give --cluster"));
}

/// %r6 is the neighbour's `full`.
const std::string kTheirFull =
    kNeighbour + "mov.u32 %r6, full; mapa.shared::cluster.u32 %r6, %r6, %r3;\n";

TEST(PtxClusters, AsynchronousWritesPayTheNeighboursMbarrier) {
  const std::string store =
      kTheirFull + expect_bytes(512) +
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%r4], %r0, [%r6];\n";
  const std::string copy =
      kTheirFull + kWriteOwn + kProxyFence + kSync + expect_bytes(2048) +
      "@%first cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%r4+2048], "
      "[tile], 2048, [%r6];\n";
  const std::string wait = await_parity("full");
  const std::string read_copy = "ld.shared.b32 %r1, [%own+2048];\n";
  for (const std::string& body :
       {store + wait + kReadOwn, copy + wait + read_copy + kClusterSync + kWriteOwn}) {
    expect_ptx({{"waited for", body + kClusterSync, "", kPair}});
    expect_same_when_written(ptx_kernel(body + kClusterSync), kPair);
  }
  for (const std::string& body :
       {store + kReadOwn + wait, copy + read_copy + wait, copy + wait + kWriteOwn})
    EXPECT_EQ(check_text(ptx_kernel(body + kClusterSync), kPair).result.verdict, Verdict::hazard)
        << body;
}

TEST(PtxClusters, APairsMmaUsesTheMemoriesOfBoth) {
  const std::string fence = "tcgen05.fence::after_thread_sync;\n";
  const auto kernel = [&](int told, const std::string& between) {
    return "@%warp0 tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [word], 32;\n" +
           kNeighbour + fence +
           "ld.shared.b32 %tmem, [word]; setp.eq.and.u32 %p1, %r2, 0, %first;\n"
           "@%p1 tcgen05.mma.cta_group::2.kind::f16 [%tmem], 0x401000080000, 0x401000080000, "
           "0x10080000, 0;\n" +
           fmt::format(
               "mov.b16 %h0, {}; @%p1 "
               "tcgen05.commit.cta_group::2.mbarrier::arrive::one.multicast::cluster.b64 [full], "
               "%h0;\n",
               told) +
           between + kClusterSync + fence +
           "@%warp0 tcgen05.dealloc.cta_group::2.sync.aligned.b32 %tmem, 32;";
  };
  const std::string first_waits =
      "setp.ne.u32 %p2, %r2, 0; @%p2 bra D;" + await_parity("full") + "D:\n";
  const std::string second_writes = "setp.eq.u32 %p2, %r2, 1; @%p2 " + kWriteOwn;
  const auto verdict = [](const std::string& body) {
    return check_text(ptx_kernel(body, "sm_100a"), kPair).result.verdict;
  };
  EXPECT_EQ(verdict(kernel(3, await_parity("full") + second_writes)), Verdict::clean);
  EXPECT_EQ(verdict(kernel(1, first_waits)), Verdict::clean);
  EXPECT_EQ(verdict(kernel(1, first_waits + second_writes)), Verdict::hazard);
}

TEST(PtxClusters, AWorkgroupTakesOverThoseThatHaveNotStarted) {
  // Each tile stores the row `%r2 & mask`.
  const auto kernel = [](int mask) {
    return ptx_kernel(
        fmt::format(
            ".reg .b128 answer; mov.u32 %r2, %ctaid.x; mov.u32 %r3, 0;\n"
            "TILE: and.b32 %r4, %r2, {}; mad.wide.u32 %rd1, %r4, 2048, %from; st.global.b32 "
            "[%rd1], %r2;\n{}"
            "@%first "
            "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 "
            "[tile], [full];\n"
            "L: mbarrier.try_wait.parity.shared.b64 %p1, [full], %r3; @!%p1 bra L;\n"
            "ld.shared.b128 answer, [tile]; xor.b32 %r3, %r3, 1; bar.sync 0;\n"
            "clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 %r2, answer;\n"
            "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 %p2, answer; @%p2 bra TILE;",
            mask, expect_bytes(16)),
        "sm_100a");
  };
  const std::string flags = "--set units=3 --set unit.max_workgroups=1 --grid 8";
  expect_cases("", {{"each tile once", kernel(7), "", flags},
                    {"tiles 0 and 4 share a row", kernel(3), "waw", flags}});
  EXPECT_TRUE(run_text(kernel(7), flags).profile);
}

TEST(PtxClusters, TheLanesOfOneInstructionArriveTogether) {
  // Each warp tells both workgroups, lane 0 the first and lane 1 the second, and waits for its own.
  const auto rounds = [](const std::string& arrive) {
    return kNeighbour +
           "and.b32 %r6, %r0, 31; setp.lt.u32 %p1, %r6, 2; setp.eq.u32 %p2, %r6, 0; setp.eq.u32 "
           "%p3, %r6, 1;"
           "and.b32 %r6, %r6, 1; mov.u32 %r5, many; mapa.shared::cluster.u32 %r5, %r5, %r6;\n" +
           arrive + await_parity("many") + arrive + kClusterSync;
  };
  const auto by = [](std::string_view lanes) {
    return fmt::format("@{} mbarrier.arrive.shared::cluster.b64 _, [%r5], 16;\n", lanes);
  };
  EXPECT_THAT(kinds_in(check_text(ptx_kernel(rounds(by("%p1"))), kPair)),
              testing::Not(testing::Contains("barrier-misuse")));
  EXPECT_THAT(kinds_in(check_text(ptx_kernel(rounds(by("%p2") + by("%p3"))), kPair)),
              testing::Contains("barrier-misuse"));
}

}  // namespace
}  // namespace inflight::test::nvidia
