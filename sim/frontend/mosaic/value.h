#pragma once

#include <memory>
#include <vector>

#include "explore/term.h"
#include "frontend/mosaic/view.h"

namespace inflight::mosaic {

/// The contents of an SSA value, as far as they are known.
struct Value {
  /// An integer, or every lane of a vector that has no `lanes`.
  Scalar scalar = {.unknown = kNotModelled};
  std::shared_ptr<const std::vector<Scalar>> lanes = nullptr;
  View view = {};  ///< For a memref.
  /// In a search: an integer's bits, a digest of any other value, or what options add to a view's
  /// address.
  explore::Term term = explore::kFalse;

  const Scalar& lane(std::int64_t index) const {
    return lanes && index < std::ssize(*lanes) ? (*lanes)[static_cast<std::size_t>(index)] : scalar;
  }
  void set(const Scalar& every_lane) {
    scalar = every_lane;
    lanes = nullptr;
  }
  /// Fills a vector of `count` lanes from `lane_at(index)`. With none, it is not known.
  template <typename LaneAt>
  void fill(std::int64_t count, const LaneAt& lane_at) {
    set({.unknown = kNotModelled});
    if (count == 0) return;
    auto filled = std::make_shared<std::vector<Scalar>>();
    filled->reserve(static_cast<std::size_t>(count));
    for (std::int64_t i = 0; i < count; ++i) filled->push_back(lane_at(i));
    lanes = std::move(filled);
  }
};

/// Integers are kept sign-extended, so a true `i1` is -1.
inline std::int64_t wrapped(std::uint64_t value, unsigned bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

inline std::uint64_t zero_extended(std::int64_t value, unsigned bits) {
  return static_cast<std::uint64_t>(value) << (64 - bits) >> (64 - bits);
}

/// The position in each dimension of the `index`-th element of a row-major array.
inline Sizes coordinates_of(std::int64_t index, const std::vector<std::int64_t>& shape) {
  Sizes coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    coordinates[axis] = index % shape[axis];
  }
  return coordinates;
}

}  // namespace inflight::mosaic
