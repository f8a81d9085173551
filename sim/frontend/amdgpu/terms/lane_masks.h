#pragma once

#include <boost/unordered_map.hpp>
#include <span>
#include "explore/terms.h"

namespace inflight::amdgpu {

/// The terms of scalar registers that hold a bit for each lane. Such a register is mostly taken
/// apart again, so it gets a term that only stands for its bits, until it is used as a number.
class LaneMasks {
 public:
  static constexpr unsigned kBits = 32;
  using Bits = std::array<explore::Term, kBits>;

  explicit LaneMasks(explore::Terms& terms) : terms_(terms) {}

  explore::Term pack(const Bits& bits);
  Bits unpack(explore::Term mask);
  bool is_packed(explore::Term term) const {
    return !term.is_literal() && packed_.count(term.id()) != 0;
  }
  /// A term that the solver can reason about.
  explore::Term as_number(explore::Term term);

 private:
  explore::Terms& terms_;
  boost::unordered_map<std::uint64_t, Bits> packed_;
};

}  // namespace inflight::amdgpu
