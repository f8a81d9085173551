#include "model/unit/scratchpad.h"

#include "model/names.h"

namespace inflight::model {

Scratchpad::Scratchpad(const sc_core::sc_module_name& name, Timebase& timebase,
                       const Machine::Space& config, BankCosts& costs, bool is_observed)
    : ObservedModule(name, timebase), config_(config), costs_(costs), ports_(config.ports) {
  for (std::uint32_t port = 0; is_observed && port < config.ports; ++port)
    add_port(object_name("accesses", port));
}

Cycle Scratchpad::serve(const Footprint& bytes, std::uint32_t simd, Cycle now, Cycle start) {
  const std::size_t number = simd % ports_.size();
  DataPort& port = ports_[number];
  port.bytes += bytes.bytes();
  const Cycle cycles = costs_.cycles(*bytes.shape);
  const Cycle end = port.calendar.book(now - std::min(now, hindsight_), start, cycles);
  if (is_observed()) [[unlikely]] {
    const Cycle late = now - std::min(now, start);
    change(number, start + late, 1);
    change(number, end + late, -1);
  }
  return end;
}

Cycle Scratchpad::receive(const Footprint& bytes, std::uint32_t simd, Cycle now, Cycle arrival) {
  if (config_.has_fill_port) return arrival;
  const Cycle start = arrival - std::min(arrival, costs_.cycles(*bytes.shape));
  hindsight_ = std::max(hindsight_, now - std::min(now, start));
  return serve(bytes, simd, now, start);
}

void Scratchpad::report(Listener& listener) const {
  for (const DataPort& port : ports_) {
    listener.on(Usage{Usage::Kind::scratchpad, config_.name,
                      static_cast<double>(port.calendar.busy_cycles()), port.bytes});
  }
}

}  // namespace inflight::model
