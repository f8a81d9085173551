#pragma once

#include <deque>
#include <filesystem>
#include <systemc>

#include "model/simulate.h"

namespace inflight::model {

/// A value change dump of the ports of every observed module. Make it at the end of elaboration.
class SignalDump {
 public:
  SignalDump();
  SignalDump(const SignalDump&) = delete;
  SignalDump& operator=(const SignalDump&) = delete;
  ~SignalDump();

  void finish(const VcdSink& sink);

 private:
  void trace_within(const std::vector<sc_core::sc_object*>& objects);

  std::filesystem::path folder_;  // SystemC writes only to a file that it names itself
  sc_core::sc_trace_file* file_;
  std::deque<sc_core::sc_signal<unsigned>> signals_;
};

}  // namespace inflight::model
