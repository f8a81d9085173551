#pragma once

#include <vector>

#include "config/machine.h"
#include "model/events.h"
#include "model/observed_module.h"
#include "model/unit/bank_costs.h"
#include "model/unit/calendar.h"

namespace inflight::model {

/// A unit's banked on-chip memory. SIMDs take turns at its ports. If it is observed, it tells how
/// many accesses each of those has before it.
class Scratchpad final : public ObservedModule {
 public:
  Scratchpad(const sc_core::sc_module_name& name, Timebase& timebase, const Machine::Space& config,
             BankCosts& costs, bool is_observed);

  /// Serves `bytes` from `start` on, and returns when that ends.
  Cycle serve(const Footprint& bytes, std::uint32_t simd, Cycle now, Cycle start);
  /// Takes in data that streams in until `arrival`, and returns when the last of it is stored.
  Cycle receive(const Footprint& bytes, std::uint32_t simd, Cycle now, Cycle arrival);
  /// What bank conflicts add to serving `bytes`, or to taking them in from a copy.
  Cycle conflict_cycles(const Footprint& bytes, bool is_received) const {
    return is_received && config_.has_fill_port ? 0 : costs_.conflict_cycles(*bytes.shape);
  }
  void report(Listener& listener) const;

 private:
  struct DataPort {
    Calendar calendar;
    std::uint64_t bytes = 0;
  };

  const Machine::Space& config_;
  BankCosts& costs_;
  std::vector<DataPort> ports_;
  /// The unit learns of a stream only at its end, so bookings are remembered for this long.
  Cycle hindsight_ = 0;
};

}  // namespace inflight::model
