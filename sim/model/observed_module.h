#pragma once

#include <deque>
#include <string>

#include "model/agenda.h"
#include "model/timed_module.h"

namespace inflight::model {

/// A module whose levels others can watch. Its unit runs ahead of SystemC time, so changes are
/// noted with their cycles, and the module's process writes each to its port when that cycle comes.
class ObservedModule : public TimedModule {
 public:
  using Port =
      sc_core::sc_port<sc_core::sc_signal_inout_if<unsigned>, 0, sc_core::SC_ZERO_OR_MORE_BOUND>;

 protected:
  ObservedModule(const sc_core::sc_module_name& name, Timebase& timebase)
      : TimedModule(name, timebase, step::kUnits) {}

  /// Ports are numbered as they are added. A module that nobody watches adds none.
  void add_port(const std::string& name) { outputs_.emplace_back(name); }
  bool is_observed() const { return !outputs_.empty(); }
  void change(std::size_t port, Cycle time, int by) {
    if (is_observed()) [[unlikely]]
      note({port, by}, time);
  }

 private:
  struct Output {
    explicit Output(const std::string& name) : port(name.c_str()) {}
    Port port;
    unsigned level = 0;
  };
  struct Change {
    std::size_t port;
    int by;
  };

  void note(Change change, Cycle time);
  Cycle run(Cycle now) final;

  std::deque<Output> outputs_;
  Agenda<Change> changes_;
};

}  // namespace inflight::model
