#pragma once

#include <map>

#include "config/machine.h"
#include "model/agenda.h"
#include "model/timed_module.h"
#include "model/unit/wave.h"
#include "state/sync_variables.h"

namespace inflight::model {

/// All semaphores and flags. Units run ahead of SystemC time, so they post what they do with its
/// time, and the hub carries it out when that time comes.
class SignalHub final : public TimedModule {
 public:
  SignalHub(const sc_core::sc_module_name& name, Timebase& timebase, const Machine& machine)
      : TimedModule(name, timebase, step::kHub),
        latency_(std::max<Cycle>(1, machine.sync.flag_latency)) {}

  void signal(Cycle time, std::uint32_t unit, const Signal& signal, const Issue& issue);
  /// The wave is blocked on an AwaitValue, a Peek or a Signal that fetches.
  void serve(std::uint32_t unit, Wave& wave);
  /// How long before its time the answer to that is given, at least. An Op that continues a load
  /// leaves the trip to the variable to that load.
  Cycle notice(const Op& op) const { return op.continues ? 1 : latency_; }

 private:
  struct Request {
    Signal signal;
    Issue issue;
    Wave* wave = nullptr;
  };
  struct State {
    std::int64_t value = 0;
    Issue changed_by;
    state::Waiters<Wave> waiters;
  };

  void post(Cycle time, std::uint32_t unit, const Request& request);
  Cycle run(Cycle now) override;
  void answer(Wave& wave, Cycle now);
  void apply(const Signal& signal, const Issue& issue, Cycle now);
  static void pass_or_block(State& variable, Wave& wave, Cycle resume);
  State& find(const SyncVariable& variable);

  Cycle latency_;
  Agenda<Request> requests_;
  std::uint64_t posted_ = 0;
  std::map<state::VariableKey, State> variables_;
};

}  // namespace inflight::model
