#pragma once

#include <inflight/inflight.h>

#include <functional>
#include <tlm>

namespace inflight {
inline namespace v1 {

/// Makes one device's off-chip memory, which must outlive the call, and binds `socket` to it.
///
/// It is called in the forked child, during elaboration, so what the memory records is not seen by
/// the parent. The memory gets one `b_transport` for each transfer that L2 passes on, and answers
/// by adding to the delay: it must not call `wait`. The address is that of the first byte, with
/// buffers 2^38 apart; the length counts all bytes; the data means nothing. Start times, which are
/// `sc_time_stamp()` plus the delay, come only roughly in order.
using BindMemory = std::function<void(unsigned device, tlm::tlm_initiator_socket<>& socket)>;

/// As `run_file`, with a memory of your own in place of the config's.
Report run_file(const std::string& path, const std::vector<std::string>& options,
                const BindMemory& bind_memory);

}  // namespace v1
}  // namespace inflight
