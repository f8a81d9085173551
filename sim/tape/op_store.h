#pragma once

#include <deque>
#include <vector>

#include "op/op.h"

namespace inflight::tape {

/// Calls `visit` with each side of a transfer that lies in global memory, and a key for that side.
template <typename AnyTransfer, typename Visit>
void for_each_global_side(const Site& site, AnyTransfer& transfer, const Visit& visit) {
  std::uint32_t key = 2 * site.id;
  for (auto* side : {&transfer.source, &transfer.destination}) {
    if (side->space == SpaceId::global && !side->empty()) visit(*side, key);
    ++key;
  }
}

/// Keeps one copy of each Op that a stream made up on the way.
class OpStore {
 public:
  /// Null if there is no room for it. The copy of a transfer has no contents and no global
  /// addresses; one that is thus not complete says that it does not last.
  const Op* keep(const Op& op);

 private:
  static constexpr unsigned kSlotBits = 16;
  static constexpr std::size_t kMaxOps = std::size_t{1} << (kSlotBits - 1);
  static constexpr unsigned kMaxProbes = 64;

  struct Kept {
    Op op;
    std::vector<RegisterRange> registers;
  };

  const Op* find_or_add(const Op& op, bool is_complete);
  const Op& add(const Op& op, bool is_complete);

  std::deque<Kept> kept_;
  std::vector<const Op*> slots_{std::size_t{1} << kSlotBits};
};

}  // namespace inflight::tape
