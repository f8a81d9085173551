#pragma once

#include <string>
#include <vector>

#include "frontend/ptx/exec/code.h"

namespace inflight::ptx {

/// How the barriers of a workgroup are numbered.
namespace barrier_id {
constexpr std::uint32_t kNamed = 16;
constexpr std::uint32_t kFirstCounted = 1;  ///< "bar.sync n, threads".
constexpr std::uint32_t kFirstWhole = kFirstCounted + kNamed;
constexpr std::uint32_t kCluster = kFirstWhole + kNamed;
constexpr std::uint32_t kFirstWarpgroup = kCluster + 1;
constexpr std::uint32_t kPair = 63;  ///< Where two workgroups allocate tensor memory together.
constexpr std::uint32_t kFirstInMemory = 64;  ///< Then one for every 8 bytes.
}  // namespace barrier_id

std::string name_of_barrier(std::uint32_t id);
/// The barriers that the code uses without a count of threads.
std::vector<std::uint32_t> find_whole_barriers(const Code& code);
/// Those barriers stop waiting for a warp that exits.
void leave_barriers(Warp& warp);

}  // namespace inflight::ptx
