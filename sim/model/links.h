#pragma once

#include <map>
#include <systemc>

#include "config/machine.h"
#include "model/bandwidth.h"
#include "model/events.h"

namespace inflight::model {

/// A unit's outgoing links: one for each peer that it sends to.
class Links : public sc_core::sc_module {
 public:
  Links(const sc_core::sc_module_name& name, const Machine::Link& config)
      : sc_module(name), config_(config) {}

  /// Returns when the last byte has left. It arrives `latency()` later.
  Cycle send(WorkgroupIndex peer, std::uint64_t bytes, Cycle now, Cycle start) {
    Link& link = links_[peer];
    link.bytes += bytes;
    return link.bandwidth.book(now, start, static_cast<double>(bytes) / config_.bandwidth);
  }
  Cycle latency() const { return config_.latency; }

  void report(Listener& listener) const {
    for (const auto& [peer, link] : links_) {
      listener.on(Usage{Usage::Kind::link, "link", link.bandwidth.busy_cycles(), link.bytes});
    }
  }

 private:
  struct Link {
    Bandwidth bandwidth;
    std::uint64_t bytes = 0;
  };

  const Machine::Link& config_;
  std::map<WorkgroupIndex, Link> links_;
};

}  // namespace inflight::model
