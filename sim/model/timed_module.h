#pragma once

#include <algorithm>
#include <exception>
#include <systemc>
#include "config/machine.h"
#include "model/agenda.h"

namespace inflight::model {

/// The steps of one cycle. Whoever posts a request acts in an earlier step than whoever serves it,
/// so a server has seen all the requests for a cycle before it takes the first.
namespace step {
constexpr unsigned kUnits = 0;
constexpr unsigned kDispatcher = 1;
constexpr unsigned kLinks = 1;
constexpr unsigned kHub = 1;
constexpr unsigned kFirstCache = 1;
constexpr unsigned kMemory = kFirstCache + Machine::Cache::kMaxLevels;
}  // namespace step

/// What the processes of a run share: the length of a cycle, and what has gone wrong. The period is
/// rounded to SystemC's resolution, so results are always counted in cycles.
class Timebase {
 public:
  explicit Timebase(double clock_hz)
      : period_(std::max<std::uint64_t>(step::kMemory + 1,
                                        sc_core::sc_time(1 / clock_hz, sc_core::SC_SEC).value())) {}

  Cycle now() const { return cycle_of(sc_core::sc_time_stamp()); }
  Cycle cycle_of(const sc_core::sc_time& time) const { return time.value() / period_; }
  sc_core::sc_time time_of(Cycle cycle, unsigned step = 0) const {
    return sc_core::sc_time::from_value(cycle * period_ + step);
  }
  /// The first cycle whose `step` is not before `time`.
  Cycle round_up(const sc_core::sc_time& time, unsigned step) const {
    return (time.value() + period_ - 1 - step) / period_;
  }

  /// Has `event` come in a step of a cycle, or at once if that is past.
  void notify(sc_core::sc_event& event, Cycle cycle, unsigned step);
  /// The latest cycle for which something has been notified.
  Cycle latest() const { return latest_; }

  /// Runs the body of a process. SystemC would turn an exception into a report on its own workings,
  /// so this keeps it and stops the simulation.
  template <typename Body>
  void guard(const Body& body) try {
    body();
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
    sc_core::sc_pause();
  }
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::uint64_t period_;
  Cycle latest_ = 0;
  std::exception_ptr failure_;
};

/// The delay from now to `time`, as TLM annotates it; none if that is past.
inline sc_core::sc_time delay_until(const sc_core::sc_time& time) {
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  return time > now ? time - now : sc_core::SC_ZERO_TIME;
}

inline void Timebase::notify(sc_core::sc_event& event, Cycle cycle, unsigned step) {
  latest_ = std::max(latest_, cycle);
  event.notify(delay_until(time_of(cycle, step)));
}

/// A module with one process, which sleeps until the earliest cycle that it is asked to wake in.
class TimedModule : public sc_core::sc_module {
 protected:
  SC_HAS_PROCESS(TimedModule);
  TimedModule(const sc_core::sc_module_name& name, Timebase& timebase, unsigned step)
      : sc_module(name), timebase_(timebase), step_(step) {
    SC_METHOD(activate);
    sensitive << due_;
    dont_initialize();
  }

  /// Returns the next cycle in which it has something to do.
  virtual Cycle run(Cycle now) = 0;

  void wake_at(Cycle cycle) {
    if (cycle >= wakes_at_) return;
    wakes_at_ = cycle;
    timebase_.notify(due_, cycle, step_);
  }
  Timebase& timebase() const { return timebase_; }

 private:
  void activate() {
    wakes_at_ = 0;  // `run` answers for whatever it gives itself to do
    timebase_.guard([this] {
      const Cycle next = run(timebase_.now());
      wakes_at_ = kNever;
      wake_at(next);
    });
  }

  Timebase& timebase_;
  unsigned step_;
  Cycle wakes_at_ = kNever;
  sc_core::sc_event due_;
};

}  // namespace inflight::model
