#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "check/findings/findings.h"
#include "check/findings/wording.h"
#include "check/order/wave_order.h"
#include "state/phase_counter.h"

namespace inflight::check {

/// What one phase barrier proves to the waves that pass it.
///
/// The waves run in one order here, but the answer must hold for all. So a waiter learns only the
/// earliest phase that could let it pass, and the barrier reports any arrival that could land in
/// another phase and any phase that a waiter could miss.
class BarrierOrder {
 public:
  /// `nothing_known` is an empty clock of the barrier's cluster. Its phases are numbered on from
  /// those of `earlier` launches.
  BarrierOrder(WorkgroupIndex workgroup, std::uint32_t id, Clock nothing_known,
               const SparseClock& earlier, const Wording& wording, Findings& findings);

  const state::PhaseCounter& counter() const { return counter_; }

  /// The completion of the phase that is now open.
  Stamp open_phase() const {
    return {phases_, static_cast<Epoch>(earlier_lives_ + counter_.completed() + 1)};
  }

  void init(const Barrier& barrier, const WaveOrder& wave, const Site& site);
  /// The arrival happens at the event `when`.
  void arrive(const Arrive& arrival, Stamp when, const WaveOrder& wave, const Site& site);
  void leave(const Barrier& barrier, const WaveOrder& wave, const Site& site);
  void join(const WaveOrder& wave, const Site& site);
  void peek(WaveOrder& wave) const;
  /// The number of phases that are surely complete for whoever knows this much.
  std::uint64_t phases_known(const Clock& clock) const;
  /// The number of completed phases that the wave sees, or nothing while it must block.
  std::optional<std::uint64_t> await(const AwaitPhase& await, WaveOrder& wave, const Site& site);

 private:
  static constexpr std::size_t kPhasesKept = 16;

  struct Event {
    Stamp when;
    const Site* site = nullptr;
    WaveIndex wave = 0;
  };
  struct Phase {
    Clock proves;  // includes all earlier phases
    std::vector<Event> arrivals;
  };
  /// A step of a waiter that must come before phase number `phase` completes.
  struct Deadline {
    Event event;
    std::uint64_t phase = 0;
  };
  struct Member {
    std::uint64_t heard = 0;
    std::uint64_t arrived_in = 0;
    const Site* last_arrival = nullptr;
    std::optional<Deadline> joined;
  };

  Member& member(const WaveOrder& wave) { return members_[wave.index() % members_.size()]; }
  /// Phase `number`, from 1, or the oldest kept if that is gone.
  const Phase& phase(std::uint64_t number) const;

  void record(const Event& event, std::uint64_t phases_completed);
  void restart(const Barrier& barrier);
  void require_after(const std::vector<Event>& earlier, const Event& arrival, const Clock& clock,
                     std::string_view problem);
  void meet(const Deadline& deadline);
  void misuse(const Event& event, const Event& other, std::string_view problem);

  std::uint32_t id_;
  Component phases_;
  std::uint64_t earlier_lives_ = 0;  // phases before the latest restart
  const Wording& wording_;
  Findings& findings_;
  state::PhaseCounter counter_;
  Phase open_;
  std::deque<Phase> completed_;
  std::vector<Event> inits_;
  std::vector<Deadline> deadlines_;
  std::vector<Member> members_;
};

}  // namespace inflight::check
