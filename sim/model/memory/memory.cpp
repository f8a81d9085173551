#include "model/memory/memory.h"

#include <algorithm>
#include <cmath>

namespace inflight::model {

Memory::Memory(const sc_core::sc_module_name& name, Timebase& timebase, const Machine& machine)
    : Target(name, timebase, step::kMemory, machine.memory.backlog.has_value()),
      config_(machine.memory),
      posts_writes_(!machine.caches.empty()) {}

void Memory::serve(const Request& request, const Access& access, Cycle now) {
  const bool reads = request.payload->is_read();
  const double load = load_at(now);
  const double jitter = reads ? jitter_for(access, load) : 0;
  const auto extra = static_cast<Cycle>(load * static_cast<double>(config_.load_latency) + jitter);
  Cycle done = bandwidth_.serve(now, static_cast<double>(access.bytes) / config_.bandwidth);
  // Behind a cache, a write is acknowledged by the cache.
  if (reads || !posts_writes_) done += config_.latency + extra;
  bytes_ += access.bytes;
  respond(request, done);
}

double Memory::jitter_for(const Access& access, double load) const {
  constexpr double kPieceBytes = 512;
  // Only the last pieces of a long read can be the ones that end it.
  constexpr double kMostPieces = 32;
  const double mean = std::lerp(static_cast<double>(config_.jitter),
                                static_cast<double>(config_.loaded_jitter), load * load);
  if (mean == 0) return 0;
  // SplitMix64 of the transfer's name, so that a transfer has the same luck in every run, whatever
  // else has changed.
  std::uint64_t bits = (access.origin + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  const double uniform = static_cast<double>(bits >> 32) / 0x1p32;
  // The largest of several exponential delays.
  const double pieces =
      std::clamp(static_cast<double>(access.bytes) / access.waves / kPieceBytes, 1.0, kMostPieces);
  return -mean * std::log1p(-std::pow(uniform, 1 / pieces));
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
