#include "state/unshaped_array.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace inflight::test {
namespace {

TEST(UnshapedArray, BoxesShareAsManyBytesAsTheirCommonElementsHave) {
  using Span = state::UnshapedArray::Span;
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const auto span = [&] {
    return Span{static_cast<int>(random() % 12) - 3, static_cast<int>(random() % 7) + 1};
  };
  const auto common = [](Span a, Span b) {
    return std::max<std::int64_t>(0, std::min(a.first + a.size, b.first + b.size) -
                                         std::max({a.first, b.first, std::int64_t{0}}));
  };
  for (int round = 0; round < 500; ++round) {
    state::UnshapedArray array;
    const auto bytes_of = [&](const std::array<Span, 3>& box) {
      std::set<Address> bytes;
      for (const ByteRange& run : array.bytes_of(box, 16)) {
        for (Address at = run.begin; at < run.end; ++at) bytes.insert(at);
      }
      return bytes;
    };
    const std::array<Span, 3> a = {span(), span(), span()};
    const std::array<Span, 3> b = {span(), span(), span()};
    const std::set<Address> first = bytes_of(a);
    EXPECT_EQ(std::ranges::count_if(bytes_of(b), [&](Address at) { return first.contains(at); }),
              2 * common(a[0], b[0]) * common(a[1], b[1]) * common(a[2], b[2]));
  }
}

}  // namespace
}  // namespace inflight::test
