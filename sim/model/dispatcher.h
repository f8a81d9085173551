#pragma once

#include <set>
#include <vector>

#include "config/machine.h"
#include "model/agenda.h"
#include "model/timed_module.h"
#include "op/program.h"

namespace inflight::model {

/// Hands out one device's workgroups in order, a whole cluster at a time, each to the unit that
/// holds the fewest.
class Dispatcher final : public TimedModule {
 public:
  class Unit {
   public:
    virtual ~Unit() = default;
    /// It is told `notice()` before the time.
    virtual void receive(WorkgroupIndex workgroup, Cycle time) = 0;
  };

  Dispatcher(const sc_core::sc_module_name& name, Timebase& timebase, const Machine& machine,
             const Launch& launch, std::uint32_t device, std::uint32_t slots_per_unit);

  /// The numbers of the units that may get work, in ascending order. Each must be attached.
  std::vector<std::uint32_t> units() const;
  void attach(std::uint32_t number, Unit& unit);

  /// `time` is the workgroup's last cycle.
  void finish(std::uint32_t unit, WorkgroupIndex workgroup, Cycle time);
  /// Whether the unit could get another workgroup before it finishes one more.
  bool may_send_to(std::uint32_t unit) const;
  Cycle notice() const { return 1 + latency_; }
  bool all_finished() const { return unfinished_ == 0; }

 private:
  struct Place {
    Unit* unit = nullptr;
    std::uint32_t held = 0;
    std::uint32_t held_of_last_round = 0;
    std::uint32_t finishing = 0;  // posted, and not yet taken
    std::uint64_t turn = 0;
  };
  /// Some units, and the clusters that go to them.
  struct Partition {
    std::uint32_t units = 0;
    std::uint32_t next = 0;  // a workgroup, counted within the device
    /// Left to itself, the first unit to empty would take as much of a last, partial round as it
    /// has room for, and others none. So it has a share.
    std::uint32_t last_round = 0;
    std::uint32_t share = 0;
    std::set<std::tuple<std::uint32_t, std::uint64_t, std::uint32_t>> by_load;
  };
  struct Finish {
    std::uint32_t unit;
    std::uint32_t workgroup;
  };

  void start_of_simulation() override;
  Cycle run(Cycle now) override;
  /// Returns false if there is no cluster left, or no room for it.
  bool start_cluster(Partition& partition, Cycle time);
  /// Changes what a unit holds by a workgroup, 1 or -1.
  void load(std::uint32_t unit, std::uint32_t workgroup, int by);
  std::uint32_t room_in(const Place& place, const Partition& partition) const;

  const Launch& launch_;
  WorkgroupIndex first_;
  Cycle latency_;
  std::uint32_t slots_;
  std::uint32_t unfinished_;
  std::uint64_t turns_ = 0;
  std::vector<Partition> partitions_;
  std::vector<Place> places_;  // by unit
  Agenda<Finish> finishes_;
};

}  // namespace inflight::model
