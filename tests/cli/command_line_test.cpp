#include <gmock/gmock.h>

#include "support/files.h"
#include "support/replay.h"

namespace inflight::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(CommandLine, RefusesBadUsageWithStatus2AndNoReport) {
  const TemporaryFolder folder;
  const std::string prose = folder.write("notes.txt", "Dear reader,\n");
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{}, "Usage:"},
      {{"frobnicate"}, "frobnicate"},
      {{"check"}, "FILE is required"},
      {{"check", folder.path("absent.s")}, "absent.s: error: No such file"},
      {{"check", folder.path()}, "Is a directory"},
      {{"check", folder.write("empty.s", "\n")}, "empty.s: error: the file is empty"},
      {{"check", prose}, "notes.txt:1: error: this is none of the formats"},
      {{"check", prose, "--block", "0"}, "--block 0: 0 is not between 1 and"},
      {{"check", prose, "--grid", "1,2,3,4"}, "expected X, X,Y or X,Y,Z"},
      {{"check", prose, "--arg", "5"}, "--arg 5: expected KEY=VALUE"},
      {{"check", prose, "--data", "0=1.5"}, "'1.5' is not an integer"},
      {{"check", prose, "--data", "0=0*99999999"}, "more than the limit"},
      {{"check", prose, "--format", "xml"}, "--format xml: expected text or json"},
      {{"config", "gfx125"}, "gfx1250"},
  };
  for (const auto& [arguments, message] : cases) {
    const Process process = inflight(arguments);
    EXPECT_EQ(process.status, 2) << message;
    EXPECT_THAT(process.err, HasSubstr(message));
    EXPECT_EQ(process.out, "");
  }
}

TEST(CommandLine, ReadsOptionsFromAFileAndLetsLaterOnesWin) {
  const TemporaryFolder folder;
  const std::string options = folder.write(
      "my options", "\xEF\xBB\xBF# slow\r\n--set 'clock=1 GHz'\r\n\r\n--set\tunits=7\r\n");
  const Process process = inflight({"config", "gfx1250", "@" + options, "--set", "units=9"});
  EXPECT_THAT(process.out, ContainsRegex("\nclock +1 GHz"));
  EXPECT_THAT(process.out, ContainsRegex("\nunits +9"));
}

TEST(CommandLine, ListsTheChipsAndShowsWhereEachValueIsFrom) {
  EXPECT_THAT(inflight({"config"}).out, ContainsRegex("gfx1250 +AMD Instinct"));
  EXPECT_THAT(inflight({"config", "gfx1250"}).out,
              ContainsRegex("clock +2.4 GHz +published: white paper"));
}

}  // namespace
}  // namespace inflight::test
