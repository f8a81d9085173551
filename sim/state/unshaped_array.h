#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <span>
#include <vector>

#include "op/op.h"

namespace inflight::state {

/// Gives offsets to the elements of an array whose shape is not known. It is laid out in tiles,
/// each the size of the first box asked for, in the order of their first use. So two boxes share
/// bytes just if they share elements.
class UnshapedArray {
 public:
  /// Along one axis.
  struct Span {
    std::int64_t first = 0;
    std::int64_t size = 1;
  };
  /// Innermost axis first.
  using Box = std::span<const Span>;

  /// Whether the box has the rank and the elements of those before it.
  bool admits(Box box, unsigned element_bits) const {
    return element_bits_ == 0 || (box.size() == sides_.size() && element_bits == element_bits_);
  }
  /// Of the elements whose coordinates are not negative.
  std::vector<ByteRange> bytes_of(Box box, unsigned element_bits);

 private:
  using Coordinates = boost::container::small_vector<std::int64_t, 5>;

  void append_part(Box box, const Coordinates& tile, std::vector<ByteRange>& runs);

  Coordinates sides_;
  unsigned element_bits_ = 0;
  std::map<Coordinates, std::uint64_t> places_;
};

}  // namespace inflight::state
