#include "model/l2_cache.h"

#include "text/numbers.h"

namespace inflight::model {

L2Cache::L2Cache(const sc_core::sc_module_name& name, const Machine& machine)
    : sc_module(name),
      config_(machine.l2),
      always_hits_(machine.memory.starts_cached),
      time_(machine.clock_hz),
      tags_(machine.l2) {
  from_units.register_b_transport(this, &L2Cache::b_transport);
}

void L2Cache::b_transport(int /*initiator*/, tlm::tlm_generic_payload& payload,
                          sc_core::sc_time& delay) {
  const Footprint& footprint = payload.get_extension<FootprintExtension>()->footprint;
  const Cycle start = time_.after(delay);
  const bool located = footprint.unknown == 0;
  const std::uint64_t fewest_lines = divide_up(footprint.bytes(), config_.line);
  const CacheTags::Lookup lookup =
      located ? tags_.access(footprint, start) : CacheTags::Lookup{fewest_lines, fewest_lines};

  const std::uint64_t bytes = payload.is_read() ? lookup.lines * config_.line : footprint.bytes();
  bytes_ += bytes;
  Cycle done = bandwidth_.book(time_.now(), start, static_cast<double>(bytes) / config_.bandwidth) +
               config_.latency;
  const std::uint64_t passed_on = payload.is_read() ? lookup.missed_lines * config_.line : bytes;
  if (passed_on > 0 && !always_hits_) {
    done = std::max(done, transaction_.send(to_memory, time_, payload.get_command(), footprint,
                                            passed_on, start));
    if (located && payload.is_read()) tags_.fill_at(done);
  }
  delay = time_.until(std::max(done, lookup.filled));
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

void L2Cache::report(Listener& listener) const {
  listener.on(Usage{Usage::Kind::cache, "l2", bandwidth_.busy_cycles(), bytes_});
}

}  // namespace inflight::model
