#include "frontend/ptx/ptxas/cubin.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/files.h"
#include "support/replay.h"

namespace inflight::test {
namespace {

std::string stored_spills(const std::string& extension) {
  return project_file("tests/frontend/ptx/stored/spills." + extension);
}

TEST(Cubin, GivesTheFiguresThatPtxasPrinted) {
  const ptx::Allocation allocation = ptx::read_cubin(stored_spills("cubin")).at("spills");
  EXPECT_EQ(allocation.registers, 24);
  EXPECT_EQ(allocation.frame_bytes, 200);
}

TEST(Cubin, BesideThePtxStandsInForOptionsThatAreNotGiven) {
  const TemporaryFolder folder;
  const std::string ptx = folder.write("k.ptx", stored_spills("ptx"));
  const auto report_with = [&](const std::string& spills) {
    return inflight({"run", ptx, "--registers", "24", "--spills", spills}).out;
  };
  const std::string spilling = report_with("200");
  const std::string fitting = report_with("0");
  ASSERT_NE(spilling, fitting);

  folder.write("k.cubin", stored_spills("cubin"));
  EXPECT_EQ(inflight({"run", ptx}).out, spilling);
  EXPECT_EQ(report_with("0"), fitting);
}

TEST(Cubin, ThatIsCutShortIsRefusedByName) {
  const TemporaryFolder folder;
  folder.write("k.cubin", stored_spills("cubin").substr(0, 300));
  const Process refused = inflight({"run", folder.write("k.ptx", stored_spills("ptx"))});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, testing::HasSubstr("k.cubin: error: it is no cubin"));
}

}  // namespace
}  // namespace inflight::test
