#pragma once

#include <cstdint>
#include <functional>
#include <tlm>

namespace inflight::model {

/// Binds each device's socket to a memory that someone else has modelled. inflight/memory.h has the
/// contract.
struct MemoryBinder {
  std::function<void(unsigned device, tlm::tlm_initiator_socket<>&)> bind;
  bool non_blocking = false;
  std::uint32_t burst_bytes = 0;
  std::uint64_t size = 0;
  std::uint32_t observed_units = 0;
};

}  // namespace inflight::model
