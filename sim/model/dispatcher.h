#pragma once

#include <optional>

#include "op/program.h"

namespace inflight::model {

/// Hands out one device's workgroups, in order.
class Dispatcher {
 public:
  Dispatcher(const Launch& launch, std::uint32_t device)
      : next_(device * launch.workgroups),
        end_(next_ + launch.workgroups),
        unfinished_(launch.workgroups) {}

  std::optional<WorkgroupIndex> take() {
    return next_ < end_ ? std::optional(next_++) : std::nullopt;
  }
  void finish_one() { --unfinished_; }
  bool all_finished() const { return unfinished_ == 0; }

 private:
  WorkgroupIndex next_;
  WorkgroupIndex end_;
  std::uint32_t unfinished_;
};

}  // namespace inflight::model
