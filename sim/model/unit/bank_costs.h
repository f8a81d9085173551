#pragma once

#include <cstdint>
#include <vector>

#include "config/machine.h"
#include "op/footprint.h"

namespace inflight::model {

/// The cycles that a scratchpad needs for a shape: the most words that any one bank must serve.
class BankCosts {
 public:
  explicit BankCosts(const Machine::Space& space)
      : banks_(space.banks), width_(space.bank_width), is_conflict_free_(space.is_conflict_free) {}

  std::uint64_t cycles(const Shape& shape) { return cost_of(shape).cycles; }
  /// Of those, the ones that it would not need if its words were spread evenly.
  std::uint64_t conflict_cycles(const Shape& shape) { return cost_of(shape).conflict_cycles; }

 private:
  struct Cost {
    std::uint64_t cycles = 0;
    std::uint64_t conflict_cycles = 0;
  };

  const Cost& cost_of(const Shape& shape) {
    if (shape.id >= by_shape_.size()) by_shape_.resize(shape.id + 1);
    if (by_shape_[shape.id].cycles == 0) by_shape_[shape.id] = count(shape);
    return by_shape_[shape.id];
  }
  Cost count(const Shape& shape) const;

  std::uint32_t banks_;
  std::uint32_t width_;
  bool is_conflict_free_;
  std::vector<Cost> by_shape_;
};

}  // namespace inflight::model
