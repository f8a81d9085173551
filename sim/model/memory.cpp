#include "model/memory.h"

namespace inflight::model {

Memory::Memory(const sc_core::sc_module_name& name, const Machine& machine)
    : sc_module(name),
      config_(machine.memory),
      posts_writes_(machine.l2.size > 0),
      time_(machine.clock_hz) {
  socket.register_b_transport(this, &Memory::b_transport);
}

void Memory::b_transport(int /*initiator*/, tlm::tlm_generic_payload& payload,
                         sc_core::sc_time& delay) {
  const Cycle now = time_.now();
  const auto extra = static_cast<Cycle>(load_at(now) * static_cast<double>(config_.load_latency));
  Cycle done =
      bandwidth_.book(now, time_.after(delay), payload.get_data_length() / config_.bandwidth);
  // Behind a cache, a write is acknowledged by the cache.
  if (payload.is_read() || !posts_writes_) done += config_.latency + extra;
  bytes_ += payload.get_data_length();
  delay = time_.until(done);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

double Memory::load_at(Cycle now) {
  constexpr Cycle kLatenciesPerWindow = 4;
  if (const Cycle elapsed = now - window_begin_; elapsed >= kLatenciesPerWindow * config_.latency) {
    load_ = std::min(
        1.0, (bandwidth_.busy_cycles() - busy_before_window_) / static_cast<double>(elapsed));
    window_begin_ = now;
    busy_before_window_ = bandwidth_.busy_cycles();
  }
  return load_;
}

void Memory::report(Listener& listener) const {
  listener.on(Usage{Usage::Kind::memory, "memory", bandwidth_.busy_cycles(), bytes_});
}

}  // namespace inflight::model
