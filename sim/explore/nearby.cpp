#include "explore/nearby.h"

#include <algorithm>

namespace inflight::explore {
namespace {

constexpr std::int64_t kTried = 256;
/// With more leaves than this, a test is of a tile, and seldom turns on one of them.
constexpr std::size_t kMostLeaves = 4;

std::vector<std::int64_t> sizes_near(const Range& range, std::int64_t now) {
  std::vector<std::int64_t> sizes = {now};
  // Compilers are often promised that sizes are multiples of 16.
  for (const std::int64_t step : {std::int64_t{16}, range.step}) {
    for (const std::int64_t way : {step, -step}) {
      for (std::int64_t i = 0; i <= kTried; ++i) sizes.push_back(now / step * step + i * way);
    }
  }
  std::erase_if(sizes, [&](std::int64_t size) {
    return size <= 0 || size < range.least || size > range.most;
  });
  return sizes;
}

std::vector<std::int64_t> values_for(Term leaf, std::span<const Variable> variables,
                                     std::int64_t now) {
  const auto variable = std::ranges::find(variables, leaf, &Variable::term);
  const Range range =
      variable != variables.end()
          ? variable->range
          : Range{.flag = "", .key = "", .most = leaf.width() == 1 ? 1 : kTried - 1};
  if (range.is_assumed) return sizes_near(range, now);
  std::vector<std::int64_t> values(std::min<std::uint64_t>(range.count(), kTried));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = range.at(i);
  return values;
}

}  // namespace

bool find_nearby(const Terms& terms, std::span<const Term> conditions,
                 std::span<const Variable> variables, Model& model) {
  const std::vector<Term> leaves = terms.leaves_of(conditions.front());
  if (leaves.size() > kMostLeaves) return false;
  Model memo;
  const auto holds = [&](Term test) { return terms.evaluate(test, model, memo) != 0; };
  for (const Term leaf : leaves) {
    const std::uint64_t before = model[leaf.id()];
    for (const std::int64_t value :
         values_for(leaf, variables, static_cast<std::int64_t>(before))) {
      model[leaf.id()] = static_cast<std::uint64_t>(value);
      memo.clear();
      if (std::ranges::all_of(conditions, holds)) return true;
    }
    model[leaf.id()] = before;
  }
  return false;
}

}  // namespace inflight::explore
