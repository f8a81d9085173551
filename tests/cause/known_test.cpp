#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/reports.h"
#include "text/source_file.h"

namespace inflight::test {
namespace {

using testing::HasSubstr;

const std::string kOldHazard =
    "chip gfx1250|buffer g global 2 x 256|buffer t lds 2 x 256|copy.async t[0], g[0]|wait async, "
    "1|load v0, t[0]|";
const std::string kNewHazard = "load v1, g[1]|store t[1], v1|";

class KnownCauses : public testing::Test {
 protected:
  Process with(const std::string& flag, const std::string& text) const {
    return check_saved(text, flag + " " + file_);
  }

  TemporaryFolder folder_;
  std::string file_ = folder_.path("known.yaml");
};

TEST_F(KnownCauses, PassAfterTheirLinesMoveAndAreStillCounted) {
  EXPECT_EQ(with("--write-known", kOldHazard).status, 0);
  const Process moved = with("--known", "||" + kOldHazard);
  EXPECT_EQ(moved.status, 0);
  EXPECT_THAT(moved.out, HasSubstr("hazard, 1 known cause"));
}

TEST_F(KnownCauses, DoNotLetANewOnePass) {
  with("--write-known", kOldHazard);
  EXPECT_EQ(with("--known", kOldHazard + kNewHazard).status, 1);
}

TEST_F(KnownCauses, ThatAreMendedAreNamed) {
  with("--write-known", kOldHazard);
  const Process mended = with("--known", replaced(kOldHazard, "async, 1", "async, 0"));
  EXPECT_EQ(mended.status, 0);
  EXPECT_THAT(mended.out + mended.err, HasSubstr("known.yaml:4"));
}

TEST_F(KnownCauses, AreAddedBehindWhatTheUserWrote) {
  const std::string stored = project_file("tests/cause/stored/known-1.yaml");
  folder_.write("known.yaml", stored);
  with("--write-known", kOldHazard);
  EXPECT_THAT(read_bytes(file_), testing::StartsWith(stored));
  EXPECT_EQ(with("--known", kOldHazard).status, 0);
  EXPECT_EQ(inflight({"check", project_path("traces/triton/gluon_tdm_gemm_wait_high_gfx1250.s"),
                      "@" + project_path("traces/triton/gemm.options"), "--known", file_})
                .status,
            0);
}

TEST_F(KnownCauses, OfALaterVersionOrWithAnUnknownKeyAreRefused) {
  for (const char* const text :
       {"version: 2\ncauses: []\n", "version: 1\ncauses:\n- kernal: k\n"}) {
    folder_.write("known.yaml", text);
    const Process process = with("--known", kOldHazard);
    EXPECT_EQ(process.status, 2);
    EXPECT_THAT(process.err, HasSubstr("known.yaml:"));
  }
}

}  // namespace
}  // namespace inflight::test
