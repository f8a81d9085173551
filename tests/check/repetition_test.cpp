#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/replay.h"

namespace inflight::test {
namespace {

std::string spin(std::string_view test) {
  return std::string(
             ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"\nk:\ns_mov_b32 s4, 0\n.Lagain:\n") +
         std::string(test) + "\ns_cmp_lt_u32 s4, 3000000\ns_cbranch_scc1 .Lagain\ns_endpgm\n";
}

TEST(Repetition, EndsALoopWhoseStateRepeatsLongBeforeTheLimit) {
  const replay::Outcome outcome = check_text(spin("s_xor_b32 s4, s4, 1"), "--block 32");
  EXPECT_THAT(kinds_in(outcome), testing::ElementsAre("endless-loop"));
  EXPECT_LT(outcome.result.instructions, 10'000'000);
}

TEST(Repetition, LetsALongLoopThatCountsRunToItsEnd) {
  EXPECT_EQ(check_text(spin("s_add_u32 s4, s4, 1"), "--block 32").result.verdict,
            check::Verdict::clean);
}

}  // namespace
}  // namespace inflight::test
