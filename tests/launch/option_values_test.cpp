#include "launch/option_values.h"

#include <gmock/gmock.h>

#include "support/assembly.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(OptionValues, AThousandsSeparatorMakesNoList) {
  for (const char* text : {"1,000", "64,4,096", "64..1,024", "1,024..2048"}) {
    EXPECT_THROW(launch::parse_list(text), TextError) << text;
    EXPECT_THROW(launch::parse_data(text), TextError) << text;
  }
  EXPECT_THROW(launch::parse_dim3("1,024"), TextError);
  EXPECT_THAT(launch::parse_list("1,0,100"), ElementsAre("1", "0", "100"));
  EXPECT_THAT(launch::parse_list("001,002"), ElementsAre("001", "002"));
}

TEST(OptionValues, DataWithNoValuesIsRefused) {
  const TemporaryFolder folder;
  const std::string kernel = gfx1250_kernel("");
  EXPECT_THAT(refusal(kernel, "--data 0=@" + folder.write("blank", " \n")),
              HasSubstr("holds no values"));
  EXPECT_THAT(refusal(kernel, "--data 0=,"), HasSubstr("no values"));
  EXPECT_EQ(refusal(kernel, "--data 0=@" + folder.write("one", "7\n")), "accepted");
}

TEST(OptionValues, AWholeNumberBecomesAFloatOnlyIfSomethingSaysSo) {
  const std::string is_1000f =
      gfx1250_kernel("s_cmp_eq_u32 s8, 0x447a0000|s_cbranch_scc1 .Lyes|s_trap 2|.Lyes:");
  const auto verdict = [](const std::string& text, const std::string& value) {
    return check_text(text, "--arg n=" + value).result.verdict;
  };
  for (const std::string value : {"1e3", "1000.0"}) {
    EXPECT_THAT(refusal(is_1000f, "--arg n=" + value), HasSubstr("write 1000 for an integer"));
    EXPECT_EQ(verdict(is_1000f, value + "f"), check::Verdict::clean);
  }
  EXPECT_EQ(verdict(is_1000f, "1000"), check::Verdict::incomplete);
  EXPECT_EQ(verdict(replaced(is_1000f, "0x447a0000", "0x3f000000"), "0.5"), check::Verdict::clean);
  const std::string typed = replaced(is_1000f, ".name: n,", ".name: n, .type_name: float,");
  for (const char* value : {"1e3", "1000", "0x447a0000"})
    EXPECT_EQ(verdict(typed, value), check::Verdict::clean) << value;
}

}  // namespace
}  // namespace inflight::test
