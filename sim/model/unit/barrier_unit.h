#pragma once

#include <map>
#include <vector>

#include "config/machine.h"
#include "model/observed_module.h"
#include "model/unit/inbox.h"
#include "model/unit/wave.h"
#include "state/phase_counter.h"

namespace inflight::model {

/// The phase barriers of a unit's workgroups. The unit calls it in order of time.
/// Each member of a cluster has a copy of the barriers that the cluster owns, and an arrival goes
/// to every copy, so no wait leaves the unit.
///
/// If it is observed, it tells how many waves are waiting and how many phases have completed.
class BarrierUnit final : public ObservedModule {
 public:
  /// Where each workgroup is, or has been, resident. Empty unless the launch has clusters.
  using Directory = std::vector<BarrierUnit*>;

  struct Wiring {
    std::uint32_t unit;
    const Machine::Sync& config;
    const Launch& launch;
    Directory& directory;
    Inbox& inbox;
  };

  BarrierUnit(const sc_core::sc_module_name& name, Timebase& timebase, const Wiring& wiring,
              bool is_observed);

  /// How long before its time an arrival from another unit is posted.
  static Cycle notice(const Machine::Sync& config) {
    return std::max<Cycle>(1, config.cluster_latency);
  }

  void admit(WorkgroupIndex workgroup);
  /// The wave arrives, now or later. Returns the phases completed so far.
  std::uint64_t note_arrival(const Wave& wave, const Barrier& barrier);
  void arrive(const Wave& wave, const Arrive& arrival);
  /// For an arrival that an engine makes.
  void arrive_at(Cycle time, WorkgroupIndex from, const Arrive& arrival, const Issue& issue);
  /// Wakes the wave when it may pass, which may be at once.
  void await(Wave& wave, const AwaitPhase& await);
  /// Returns the number of completed phases.
  std::uint64_t manage(const Wave& wave, const ManageBarrier& manage);
  /// For a workgroup's last wave.
  void dismiss(Cycle time, const Wave& wave);

 private:
  enum PortNumber : std::uint8_t { kWaiting, kPhases };

  struct State {
    state::PhaseCounter counter;
    bool in_memory = false;
    Cycle counted = 0;  // when the latest arrival has been counted
    Cycle released = 0;
    Issue released_by;
    std::vector<std::uint64_t> heard;       // by wave
    std::vector<std::uint64_t> arrived_in;  // by wave
    std::vector<Wave*> waiters;
  };

  State& find(WorkgroupIndex workgroup, const Barrier& barrier);
  bool leaves_unit(WorkgroupIndex from, const Barrier& barrier) const;
  void send(Cycle time, WorkgroupIndex from, const Arrive& arrival, const Issue& issue);
  void post(BarrierUnit& to, Cycle time, WorkgroupIndex workgroup, const Arrive& arrival,
            const Issue& issue);
  /// If that completes a phase, its waiters go on `latency` after the arrival has been counted.
  void count(State& barrier, const Arrive& arrival, Cycle time, Cycle latency, const Issue& issue);
  void release(State& barrier, Cycle time, const Issue& by);
  bool try_to_pass(State& barrier, Wave& wave, Cycle earliest);

  Wiring wiring_;
  const Machine::Sync& config_;
  const Launch& launch_;
  std::map<WorkgroupIndex, std::map<std::uint32_t, State>> workgroups_;
  std::uint64_t posted_ = 0;
};

}  // namespace inflight::model
