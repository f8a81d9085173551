#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "op/op.h"

namespace inflight::state {

/// What identifies a semaphore or flag, as a key for maps.
using WordKey = std::tuple<Word::Kind, WorkgroupIndex, std::uint64_t>;

inline WordKey key_of(const Word& word) { return {word.kind, word.owner, word.index}; }

/// The value that `signal` leaves in a word that held `old`.
inline std::int64_t updated(std::int64_t old, const Signal& signal) {
  switch (signal.update) {
    case Signal::Update::add: return old + signal.value;
    case Signal::Update::set: return signal.value;
    case Signal::Update::min: return std::min(old, signal.value);
    case Signal::Update::max: return std::max(old, signal.value);
    case Signal::Update::bit_and: return old & signal.value;
    case Signal::Update::bit_or: return old | signal.value;
    case Signal::Update::bit_xor: return old ^ signal.value;
    case Signal::Update::swap_if_equal: return old == signal.expected ? signal.value : old;
  }
  return old;
}

}  // namespace inflight::state
