#include "check/repetition.h"

#include <algorithm>

namespace inflight::check {

bool Repetition::add(WaveIndex wave, const Op& latest, Stream& stream) {
  std::vector<std::uint64_t>& states = states_[wave];
  if (latest.compact || states.size() == kRounds * kLongestCircle) return true;
  // Another wave may yet change what this one sees.
  const auto* const signal = std::get_if<Signal>(&latest.action);
  if (std::holds_alternative<Peek>(latest.action) || (signal != nullptr && signal->fetches))
    return false;
  const std::optional<std::uint64_t> state = stream.state_digest();
  if (!state) return false;
  states.push_back(*state);
  if (states.size() == kLongestCircle + 1)
    return std::count(states.begin(), states.end(), states.front()) > 1;
  if (states.size() < kRounds * kLongestCircle) return true;
  for (std::ptrdiff_t period = 1; period <= static_cast<std::ptrdiff_t>(kLongestCircle); ++period) {
    if (!std::equal(states.begin() + period, states.end(), states.begin())) continue;
    ++circling_;
    return true;
  }
  return false;
}

}  // namespace inflight::check
