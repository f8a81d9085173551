#include <gmock/gmock.h>

#include "support/replay.h"

namespace inflight {
namespace {

profile::Profile run_on_h100(const std::string& trace, const std::string& flags = "") {
  return test::run_text(trace, "--config h100 " + flags).profile.value();
}

std::uint64_t l2_bytes(const std::string& trace, const std::string& flags = "") {
  const profile::Profile profile = run_on_h100(trace, flags);
  return std::ranges::find(profile.utilisation, "l2", &profile::Utilisation::name)->bytes;
}

/// Reads ROWS rows of 128 bytes, one after the other, PASSES times.
std::string passes(const std::string& clause = "") {
  return R"(
param ROWS = 1
param PASSES = 2
buffer a global ROWS x 128
for pass in 0 .. PASSES:
  for row in 0 .. ROWS:
    load v0, a[row] )" +
         clause + R"(
    compute matrix, 1, v0
)";
}

TEST(EngineCache, AHitStaysInTheUnit) {
  EXPECT_EQ(l2_bytes(passes()), 128);
  EXPECT_EQ(l2_bytes(passes(), "--set engines.load.cache_size=0"), 2 * 128);
  EXPECT_EQ(l2_bytes(passes("uncached")), 2 * 128);
}

TEST(EngineCache, EachHitTakesItsLatency) {
  const auto cycles_at = [](const std::string& latency) {
    return run_on_h100(passes(), "-D PASSES=11 --set engines.load.cache_latency=" + latency).cycles;
  };
  EXPECT_EQ(cycles_at("110") - cycles_at("10"), 10 * 100);
}

TEST(EngineCache, ALineThatIsStillOnItsWayIsNoHit) {
  EXPECT_EQ(l2_bytes("buffer a global 128\nload v0, a\nload v1, a\n"), 2 * 128);
}

TEST(EngineCache, HasWhatTheScratchpadLeaves) {
  EXPECT_EQ(l2_bytes(passes(), "-D ROWS=1024"), 1024 * 128);
  EXPECT_EQ(l2_bytes("buffer tile lds 200 * 1024" + passes(), "-D ROWS=1024"), 2 * 1024 * 128);
}

TEST(EngineCache, KeysThatMakeNoSenseAreRefused) {
  const auto refusal = [](const std::string& setting) {
    return test::refusal(passes(), "--config h100 --set engines.load." + setting);
  };
  EXPECT_THAT(refusal("cache_line=48"), testing::HasSubstr("power of two"));
  EXPECT_THAT(refusal("cache_shares=vmem"), testing::HasSubstr("no scratchpad 'vmem'"));
}

}  // namespace
}  // namespace inflight
