#include "model/signal_dump.h"

#include <cstdlib>
#include <fstream>
#include <system_error>

#include "model/observed_module.h"

namespace inflight::model {

namespace {

std::filesystem::path make_temporary_folder() {
  std::string name = std::filesystem::temp_directory_path() / "inflight-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), name);
  return name;
}

}  // namespace

SignalDump::SignalDump()
    : folder_(make_temporary_folder()),
      file_(sc_core::sc_create_vcd_trace_file((folder_ / "dump").c_str())) {
  // A copy, since the signals join the list.
  trace_within(std::vector(sc_core::sc_get_top_level_objects()));
}

SignalDump::~SignalDump() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void SignalDump::trace_within(const std::vector<sc_core::sc_object*>& objects) {
  for (sc_core::sc_object* const object : objects) {
    if (auto* const port = dynamic_cast<ObservedModule::Port*>(object)) {
      port->bind(signals_.emplace_back());
      sc_core::sc_trace(file_, signals_.back(), port->name());
    }
    trace_within(object->get_child_objects());
  }
}

void SignalDump::finish(const VcdSink& sink) {
  sc_core::sc_close_vcd_trace_file(file_);
  std::ifstream dump(folder_ / "dump.vcd");
  // The date and version before it would make equal runs differ.
  bool has_begun = false;
  for (std::string line; std::getline(dump, line);) {
    has_begun |= line.starts_with("$timescale");
    if (has_begun) sink(line + '\n');
  }
}

}  // namespace inflight::model
