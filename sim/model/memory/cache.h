#pragma once

#include <deque>
#include <vector>
#include "model/memory/bandwidth.h"
#include "model/memory/cache_tags.h"
#include "model/memory/initiator.h"
#include "model/memory/target.h"

namespace inflight::model {

/// One instance of a level of cache. It passes on the lines that reads miss, and what is written.
class Cache final : public Target, private Initiator::Client {
 public:
  Initiator to_next_level;

  /// `level` counts from the units.
  Cache(const sc_core::sc_module_name& name, Timebase& timebase, const Machine::Cache& config,
        unsigned level, Transactions& transactions);

  Cycle least_latency(tlm::tlm_command command) const override {
    return 1 + (command == tlm::TLM_READ_COMMAND ? config_.latency : config_.write_latency);
  }
  void report(Listener& listener) const override;

 private:
  /// A request that has not been answered.
  struct Job {
    Request request;
    Cycle done = 0;
    std::uint32_t unknown = 0;  // the times that `done` has yet to take in
    CacheTags::MissId miss = 0;
  };
  struct Miss {
    Cycle arrival = kNever;
    std::vector<Job*> hits;  // that wait for it to be known
  };

  Cycle accepts_at() const override;
  void serve(const Request& request, const Access& access, Cycle now) override;
  void on_accepted(Transaction& transaction, const sc_core::sc_time& time) override;
  void on_response(Transaction& transaction, const sc_core::sc_time& time) override;

  /// Each returns when the cache's own part is done.
  Cycle read(const CacheTags::Lookup& lookup, Cycle now);
  Cycle write(std::uint64_t bytes, Cycle now);
  double cycles_for(std::uint64_t bytes, double rate_of_level) const {
    return static_cast<double>(bytes * config_.instances) / rate_of_level;
  }
  void pass_on(Job& job, tlm::tlm_command command, const Access& access, Cycle now);
  void settle(Job& job, Cycle time);

  const Machine::Cache& config_;
  Transactions& transactions_;
  CacheTags tags_;
  Bandwidth bandwidth_;
  Bandwidth arrays_;
  Pool<Job> jobs_;
  CacheTags::RecentMisses recent_;
  std::deque<Miss> misses_;  // the recent ones
  std::uint64_t bytes_ = 0;
};

}  // namespace inflight::model
