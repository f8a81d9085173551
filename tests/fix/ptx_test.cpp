#include <nlohmann/json.hpp>

#include "frontend/ptx/ptx_text.h"
#include "support/files.h"

namespace inflight::test::nvidia {
namespace {

const std::string kTwoGroups =
    kLaneCopy + kGroup + "cp.async.cg.shared.global [%own+2048], [%from], 16;\n" + kGroup;

void expect_mended(const std::string& before, const std::string& after, bool relaxes = false) {
  const TemporaryFolder folder;
  std::vector<std::string> arguments = {
      "fix", folder.write("k.ptx", ptx_kernel(before)), "-o", "-", "--error", "unwaited-store"};
  if (relaxes) arguments.emplace_back("--relax");
  const Process process = inflight(arguments);
  EXPECT_EQ(process.status, 0) << before << process.err;
  EXPECT_EQ(process.out, ptx_kernel(after));
}

TEST(FixPtx, TightensACountAndKeepsTheRestOfItsLine) {
  expect_mended(kTwoGroups + "\tcp.async.wait_group \t5; // why\n" + kReadOwn,
                kTwoGroups + "\tcp.async.wait_group \t1; // why\n" + kReadOwn);
  expect_mended(kTwoGroups + "cp.async.wait_group 2; " + kReadOwn,
                kTwoGroups + "cp.async.wait_group 1; " + kReadOwn);
}

TEST(FixPtx, TightensBulkWaits) {
  const std::string stored = kWriteOwn + kProxyFence + kSync + kBulkStore;
  const std::string reused = kSync + kWriteOwn;
  for (const std::string wait : {"cp.async.bulk.wait_group", "cp.async.bulk.wait_group.read"}) {
    for (const std::string& then : {reused, std::string()}) {
      const auto with = [&](int count) {
        return fmt::format("{}{} {};\n{}", stored, wait, count, then);
      };
      expect_mended(with(1), with(0));
    }
  }
}

TEST(FixPtx, InsertsAWaitAsAStatement) {
  expect_mended(kTwoGroups + kReadOwn, kTwoGroups + "cp.async.wait_group 1;\n" + kReadOwn);
  const std::string mma =
      "wgmma.fence.sync.aligned;\n"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r4, %r5, %r6, %r7}, 0x4000004000000000,"
      " 0x4000004000000000, 1, 1, 1, 0, 0;\nwgmma.commit_group.sync.aligned;\n";
  const std::string use = "@%first add.f32 %r1, %r4, %r4;\n";
  expect_mended(mma + use, mma + "wgmma.wait_group.sync.aligned 0;\n" + use);
}

TEST(FixPtx, RelaxesAndTimesTheResult) {
  const std::string strict = kTwoGroups + "cp.async.wait_group 0;\n" + kReadOwn;
  expect_mended(strict, replaced(strict, "group 0", "group 1"), true);

  const TemporaryFolder folder;
  const std::string file = folder.write(
      "k.ptx", ptx_kernel(kLaneCopy + kGroup + "cp.async.wait_group 0;\n" +
                          "ld.global.b32 %r1, [%from+4096];\nst.global.b32 [%from+8192], %r1;\n"));
  const auto launch =
      nlohmann::json::parse(inflight({"run", file, "--advise", "--format", "json"}).out)
          .at("launches")
          .at(0);
  EXPECT_LT(launch.at("loosened_cycles").get<Cycle>(), launch.at("cycles").get<Cycle>());
}

}  // namespace
}  // namespace inflight::test::nvidia
