#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/reports.h"

namespace inflight::test {
namespace {

nlohmann::json timed_report(const std::string& text, const std::string& flags = "") {
  const TemporaryFolder folder;
  std::vector<std::string> words = launch::split_words(flags + " --format json");
  words.insert(words.begin(), {"run", folder.write("input", text)});
  return nlohmann::json::parse(inflight(words).out);
}

TEST(CriticalPath, CrossesToTheWaveThatABarrierWaitsFor) {
  const nlohmann::json report = timed_report(R"(chip gfx1250
waves 2
buffer g global 256
buffer t lds 256
if wave == 1:
  copy.async t, g
  wait async, 0
barrier
if wave == 0:
  compute vector, 100
)");
  std::uint64_t sum = 0;
  for (const nlohmann::json& cycles : column(report["critical_path"], "cycles"))
    sum += cycles.get<std::uint64_t>();
  EXPECT_EQ(sum, report["cycles"]);
  EXPECT_EQ(report["critical_path"][0]["line"], 6);
  EXPECT_EQ(report["suggestion"], "start the transfer at line 6 longer before its wait at line 7");
}

nlohmann::json stores_with_stride(unsigned bytes, const std::string& grid = "1") {
  const std::string text =
      ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"\nk:\nv_mul_u32_u24 v1, " +
      std::to_string(bytes) +
      ", v0\ns_mov_b32 s4, 0\n.Lagain:\nds_store_b32 v1, v0\ns_add_u32 s4, s4, 1\ns_cmp_lt_u32 "
      "s4, 200\ns_cbranch_scc1 .Lagain\ns_endpgm\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr "
      "4\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n";
  return timed_report(text, "--block 128 --shared 65536 --grid " + grid);
}

TEST(BankConflicts, AreCostedInALaunchWhoseTimeIsEstimated) {
  const nlohmann::json clashing = stores_with_stride(256, "4096");
  EXPECT_TRUE(clashing["estimated"]);
  EXPECT_EQ(clashing["conflict_free_cycles"], stores_with_stride(260, "4096")["cycles"]);
  EXPECT_THAT(clashing["bound"].get<std::string>(), testing::HasSubstr("bank conflicts"));
}

TEST(BankConflicts, AreNamedWithTheirLineAndCost) {
  const nlohmann::json clashing = stores_with_stride(256);
  const nlohmann::json padded = stores_with_stride(260);

  EXPECT_THAT(column(clashing["bank_conflicts"], "line"), testing::ElementsAre(6));
  EXPECT_EQ(clashing["conflict_free_cycles"], padded["cycles"]);
  EXPECT_THAT(clashing["bound"].get<std::string>(), testing::HasSubstr("bank conflicts"));
  EXPECT_TRUE(padded["bank_conflicts"].empty());
}

TEST(SourceStalls, AddUpTheLinesThatComeFromEachLineOfTheSource) {
  const nlohmann::json report =
      timed_report(project_file("traces/triton/gluon_tdm_gemm_b2_gfx1250.s"),
                   stored_options("traces/triton/gemm.options"));
  EXPECT_THAT(report["source_stalls"][0]["origin"].get<std::string>(),
              testing::EndsWith("triton_kernels.py:110"));
  EXPECT_EQ(report["source_stalls"][0]["cause"], "tensor");
}

}  // namespace
}  // namespace inflight::test
