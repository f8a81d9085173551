#pragma once

#include "config/machine.h"
#include "model/memory/bandwidth.h"
#include "model/memory/target.h"

namespace inflight::model {

/// Off-chip memory: one bandwidth, and a latency that varies and rises with load.
class Memory final : public Target {
 public:
  Memory(const sc_core::sc_module_name& name, Timebase& timebase, const Machine& machine);

  Cycle least_latency(tlm::tlm_command command) const override {
    return 1 + (command == tlm::TLM_WRITE_COMMAND && posts_writes_ ? 0 : config_.latency);
  }
  void report(Listener& listener) const override;

 private:
  Cycle accepts_at() const override { return bandwidth_.drained_to(*config_.backlog); }
  void serve(const Request& request, const Access& access, Cycle now) override;
  /// The share of the bandwidth that has been asked for lately.
  double load_at(Cycle now);
  /// How much later than the least latency the slowest piece of a read arrives.
  double jitter_for(const Access& access, double load) const;

  const Machine::Memory& config_;
  bool posts_writes_;
  Bandwidth bandwidth_;
  std::uint64_t bytes_ = 0;
  Cycle window_begin_ = 0;
  double busy_before_window_ = 0;
  double load_ = 0;
};

}  // namespace inflight::model
