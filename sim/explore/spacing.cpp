#include "explore/spacing.h"

#include <tuple>

namespace inflight::explore {
namespace {

/// Values spread over each range, from small ones to the largest.
std::vector<Model> samples_of(std::span<const Variable> variables) {
  constexpr unsigned kSamples = 12;
  std::vector<Model> models(kSamples);
  for (unsigned i = 0; i < kSamples; ++i) {
    for (const auto& [range, term] : variables) {
      const std::uint64_t span =
          i % 2 == 0 ? range.count() : std::min<std::uint64_t>(range.count(), 32U << i);
      models[i][term.id()] = range.at(i == 0 ? span - 1 : (mix(term.id(), i) >> 16) % span);
    }
  }
  return models;
}

}  // namespace

void Spacing::add(unsigned line, ByteRange bytes, bool writes, Term moving, std::uint64_t now) {
  Buffer& buffer = buffers_[region_of(bytes.begin)];
  buffer.is_written |= writes;
  buffer.moves |= !moving.is_literal();
  buffer.ends.push_back({bytes.begin, true, moving, bytes.begin - now, line});
  buffer.ends.push_back({bytes.end, false, moving, bytes.end - now, line});
}

std::vector<std::pair<unsigned, Term>> Spacing::reorderings(
    Terms& terms, std::span<const Variable> variables) const {
  const std::vector<Model> samples = samples_of(variables);
  std::vector<Model> memos(samples.size());
  // A tile has thousands of gaps and few ways in which they change. The narrowest stands for each.
  std::map<std::uint64_t, std::pair<End, End>> narrowest;
  const auto width = [](const std::pair<End, End>& gap) {
    return gap.second.address - gap.first.address;
  };
  for (const auto& [region, buffer] : buffers_) {
    if (!buffer.is_written || !buffer.moves) continue;
    std::vector<End> ends = buffer.ends;
    std::ranges::stable_sort(ends, {},
                             [](const End& end) { return std::pair(end.address, end.begins); });
    for (std::size_t i = 1; i < ends.size(); ++i) {
      const std::pair gap(ends[i - 1], ends[i]);
      if (gap.first.moving == gap.second.moving) continue;
      std::uint64_t change = 0;
      for (std::size_t n = 0; n < samples.size(); ++n) {
        const auto place = [&](const End& end) {
          return terms.evaluate(end.moving, samples[n], memos[n]) + end.rest;
        };
        change = mix(change, place(gap.second) - place(gap.first) - width(gap));
      }
      auto& kept = narrowest.try_emplace(change, gap).first->second;
      if (width(gap) < width(kept)) kept = gap;
    }
  }
  std::vector<std::pair<unsigned, Term>> tests;
  tests.reserve(narrowest.size());
  const auto term_of = [&](const End& end) {
    return terms.make(Operator::add, end.moving, terms.constant(end.rest));
  };
  for (const auto& [change, gap] : narrowest)
    tests.emplace_back(gap.second.line,
                       terms.make(Operator::less, term_of(gap.second), term_of(gap.first)));
  return tests;
}

}  // namespace inflight::explore
