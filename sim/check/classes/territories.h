#pragma once

#include <vector>

#include "op/footprint.h"

namespace inflight::check {

/// The global bytes that each workgroup reads or writes, of the buffers that are written.
class Territories {
 public:
  void add(WorkgroupIndex workgroup, const Footprint& bytes, bool writes);
  bool is_full() const { return claims_.size() > kMostClaims; }
  /// Whether a byte that one workgroup writes is touched by another.
  bool overlap();

 private:
  static constexpr std::size_t kMostClaims = 1 << 23;

  struct Claim {
    ByteRange bytes;
    WorkgroupIndex workgroup = 0;
    bool writes = false;
  };

  std::vector<Claim> claims_;
};

}  // namespace inflight::check
