#pragma once

#include <optional>
#include <unordered_map>
#include "model/events.h"
#include "model/memory/bandwidth.h"
#include "model/memory/torus.h"
#include "model/timed_module.h"
#include "op/program.h"

namespace inflight::model {

/// All the links, which take what is sent in order of time. Between devices on a torus, a packet
/// goes from hop to hop, and shares each with others. Otherwise a unit has a link of its own to
/// each workgroup.
class Links final : public TimedModule {
 public:
  /// It is told before the time comes.
  class Sender {
   public:
    virtual ~Sender() = default;
    /// When the last byte has left, and when it has arrived.
    virtual void on_sent(void* purpose, Cycle time) = 0;
    virtual void on_delivered(void* purpose, Cycle time) = 0;
  };

  struct Packet {
    Sender* sender = nullptr;
    void* purpose = nullptr;
    std::uint32_t unit = 0;
    WorkgroupIndex from = 0;
    WorkgroupIndex to = 0;
    std::uint64_t bytes = 0;
  };

  Links(const sc_core::sc_module_name& name, Timebase& timebase, const Machine::Link& config,
        const Launch& launch);

  void send(Cycle time, const Packet& packet);
  /// Of all the hops between two workgroups.
  Cycle latency(WorkgroupIndex from, WorkgroupIndex to) const;
  void report(Listener& listener) const;

 private:
  struct Journey {
    Packet packet;
    std::uint64_t rank = 0;
    std::uint32_t device = 0;  // that its first byte has reached
    Cycle last_byte = 0;       // when that does too; 0 at the start
  };
  struct Link {
    Bandwidth bandwidth;
    std::uint64_t bytes = 0;
  };

  Cycle run(Cycle now) override;
  void hop(Journey journey, Cycle now);

  const Machine::Link& config_;
  std::uint32_t workgroups_;  // on each device
  std::optional<Torus> torus_;
  Agenda<Journey> journeys_;
  std::uint64_t sent_ = 0;
  std::unordered_map<std::uint64_t, Link> links_;
  /// The port through which each workgroup takes in what all others send it.
  std::unordered_map<WorkgroupIndex, Bandwidth> inlets_;
};

}  // namespace inflight::model
