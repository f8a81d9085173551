#pragma once

#include <cstdint>
#include <vector>

#include "op/ids.h"

namespace inflight::model {

/// A port that serves one access at a time. Engines book it for when they will get to an access, so
/// bookings do not come in order of time. Each takes the earliest gaps from its start on.
class Calendar {
 public:
  /// Books `cycles` of service from `start` on, and returns when it ends.
  /// No later request will start before `now`.
  Cycle book(Cycle now, Cycle start, Cycle cycles);
  Cycle busy_cycles() const { return busy_; }

 private:
  struct Booking {
    Cycle begin;
    Cycle end;
  };

  void forget_until(Cycle time);

  std::vector<Booking> bookings_;  // ascending and apart
  std::size_t first_live_ = 0;
  Cycle busy_ = 0;
};

}  // namespace inflight::model
