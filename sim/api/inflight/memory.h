#pragma once

#include <inflight/inflight.h>

#include <functional>
#include <tlm>

namespace inflight {
inline namespace v1 {

/// Makes one device's off-chip memory, which must outlive the call, and binds `socket` to it.
///
/// It is called in the forked child, during elaboration, so what the memory records is not seen by
/// the parent. Any target of TLM-2.0's base protocol will do. It gets a transaction for each
/// contiguous piece that the last cache passes on, in order of time. Buffers lie 2^38 bytes apart,
/// and the data means nothing.
using BindMemory = std::function<void(unsigned device, tlm::tlm_initiator_socket<>& socket)>;

struct Binding {
  /// Otherwise `b_transport` is called, from threads, unless the target turns out to have none.
  bool non_blocking = false;
  /// If not 0, pieces are cut to aligned powers of two of at most this size, as a DRAM needs.
  std::uint32_t burst_bytes = 0;
  /// If not 0, addresses are folded into so many bytes.
  std::uint64_t size = 0;
  /// So many of the first units get ports for their signals, which the BindMemory may bind too.
  std::uint32_t observed_units = 0;
};

/// As `run_file`, with a memory of your own in place of the config's.
Report run_file(const std::string& path, const std::vector<std::string>& options,
                const BindMemory& bind_memory);
Report run_file(const std::string& path, const std::vector<std::string>& options,
                const BindMemory& bind_memory, const Binding& binding);

}  // namespace v1
}  // namespace inflight
