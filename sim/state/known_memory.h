#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>

#include "op/footprint.h"

namespace inflight::state {

/// Up to four bytes of memory.
struct Datum {
  std::uint32_t bits = 0;
  bool known = false;
  InputSet inputs = 0;  ///< What it depends on, as far as that was recorded.
};

/// The few bytes of a memory whose values are known: spills, descriptors, indices and flags.
class KnownMemory {
 public:
  bool empty() const { return pages_.empty(); }
  /// False if nothing at all is recorded between the two addresses. Cheap.
  bool may_hold(Address begin, Address end) const {
    const auto page = pages_.lower_bound(begin / kPageSize);
    return page != pages_.end() && page->first * kPageSize < end;
  }

  Datum load(Address address, unsigned size) const;
  void store(Address address, unsigned size, const Datum& datum);
  /// Of one that is not located, its whole region.
  void forget(const Footprint& footprint);
  /// The n-th byte of `from` in `source` becomes the n-th byte of `to`. They have the same size.
  void copy(const KnownMemory& source, const Footprint& from, const Footprint& to);
  void copy(const KnownMemory& source, Address from, Address to, std::uint64_t size);

 private:
  static constexpr unsigned kPageSize = 256;
  struct Page {
    std::array<std::uint8_t, kPageSize> bytes{};
    std::bitset<kPageSize> known;
    std::array<InputSet, kPageSize / 4> inputs{};
  };

  void forget(Address begin, Address end);

  std::map<Address, Page> pages_;  // by page number
};

}  // namespace inflight::state
