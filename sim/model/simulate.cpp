#include "model/simulate.h"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <deque>

#include "config/occupancy.h"
#include "model/memory/memory_binder.h"
#include "model/names.h"
#include "model/signal_dump.h"
#include "model/unit/compute_unit.h"

namespace inflight::model {
namespace {

/// One chip: as many units as the launch can use, and its memory side.
class Device : public sc_core::sc_module {
 public:
  /// `units` counts those of all devices so far.
  Device(const sc_core::sc_module_name& name, std::uint32_t index, const Context& context,
         const Options& options, std::uint32_t& units)
      : sc_module(name),
        dispatcher_("dispatcher", context.timebase, context.machine, context.launch, index,
                    context.workgroups_per_unit),
        levels_(context.machine, dispatcher_.units().back() + 1, context.timebase,
                context.transactions, options.own_memory) {
    const std::uint32_t observed =
        options.own_memory != nullptr ? options.own_memory->observed_units : options.observed_units;
    for (const std::uint32_t number : dispatcher_.units()) {
      units_.emplace_back(
          object_name("unit", number).c_str(), context,
          ComputeUnit::Place{units, number, dispatcher_, levels_, units < observed});
      ++units;
    }
  }

  bool finished() const { return dispatcher_.all_finished(); }
  ExternalMemory* external_memory() const { return levels_.external(); }
  void report(Listener& listener) const {
    for (const ComputeUnit& unit : units_) unit.report();
    levels_.report(listener);
  }

 private:
  Dispatcher dispatcher_;
  Levels levels_;
  std::deque<ComputeUnit> units_;
};

/// SystemC would print into the report.
void handle_report(const sc_core::sc_report& report, const sc_core::sc_actions& /*actions*/) {
  // The kernel expects this type.
  // NOLINTNEXTLINE(bugprone-exception-copy-constructor-throws)
  if (report.get_severity() >= sc_core::SC_ERROR) throw report;
  spdlog::log(
      report.get_severity() == sc_core::SC_WARNING ? spdlog::level::warn : spdlog::level::debug,
      "{}: {}", report.get_msg_type(), report.get_msg());
}

/// Someone else's memory may have a clock or a refresh, and then events never run out.
void run_with_own_memory(const std::deque<Device>& devices, Timebase& timebase) {
  constexpr Cycle kSlice = 4096;
  constexpr Cycle kLongestSilence = Cycle{1} << 24;
  const auto is_waiting = [](const Device& device) {
    return device.external_memory()->is_waiting();
  };
  do {
    sc_core::sc_start(timebase.time_of(kSlice));
    timebase.rethrow_failure();
    if (timebase.now() > timebase.latest() + kLongestSilence) {
      throw std::runtime_error(
          fmt::format("the memory has not answered for {} cycles", kLongestSilence));
    }
  } while (timebase.latest() >= timebase.now() || std::ranges::any_of(devices, is_waiting));
}

}  // namespace

bool simulate(const Launch& launch, Execution& execution, const Machine& machine,
              Listener& listener, const Options& options) {
  sc_core::sc_report_handler::set_handler(handle_report);
  Timebase timebase(machine.clock_hz);
  Transactions transactions;
  IdVector<SpaceId, BankCosts> bank_costs(machine.spaces.begin(), machine.spaces.end());
  SignalHub hub("hub", timebase, machine);
  Links links("links", timebase, machine.link, launch);
  BarrierUnit::Directory barrier_units(launch.cluster > 1 ? launch.all_workgroups() : 0);
  StallSums sums(machine.pipes.size());
  const Context context{.machine = machine,
                        .launch = launch,
                        .workgroups_per_unit = occupancy_of(launch, machine).workgroups,
                        .run_ahead = options.run_ahead,
                        .execution = execution,
                        .timebase = timebase,
                        .transactions = transactions,
                        .bank_costs = bank_costs,
                        .hub = hub,
                        .links = links,
                        .barrier_units = barrier_units,
                        .listener = listener,
                        .sums = listener.accepts_sums() ? &sums : nullptr};

  std::deque<Device> devices;
  for (std::uint32_t i = 0, units = 0; i < launch.devices; ++i)
    devices.emplace_back(object_name("device", i).c_str(), i, context, options, units);
  for (std::uint32_t i = 0; options.own_memory != nullptr && i < launch.devices; ++i) {
    options.own_memory->bind(i, devices[i].external_memory()->onward.socket);
  }
  std::optional<SignalDump> dump;
  if (options.vcd) dump.emplace();

  options.own_memory != nullptr ? run_with_own_memory(devices, timebase) : sc_core::sc_start();
  timebase.rethrow_failure();
  if (dump) dump->finish(options.vcd);
  sums.report(listener);
  for (const Device& device : devices) device.report(listener);
  links.report(listener);
  return std::ranges::all_of(devices, &Device::finished);
}

}  // namespace inflight::model

// The SystemC library refers to sc_main even from a program with a main of its own. This one is
// weak, so that it gives way to a SystemC program's.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char** /*argv*/) { return EXIT_FAILURE; }
