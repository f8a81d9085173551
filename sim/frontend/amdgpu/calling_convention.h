#pragma once

#include <cstdint>

/// What is owed to, and can be expected of, functions that are not replayed.
namespace inflight::amdgpu {

class Listing;
class Wave;
struct Instruction;

/// Whether a wait is among those with which a function begins, on behalf of any caller.
bool opens_function(const Listing& listing, std::uint32_t statement);

/// Ends a function that was replayed alone. Its caller may use any vector register at once.
void return_to_unseen_caller(Wave& wave, const Instruction& instruction);

/// A call or jump to code that is not in the file. Under `--assume`, the callee does the waits that
/// every function does, spoils the registers of arguments and results, and touches no memory.
void leave_file(Wave& wave, const Instruction& instruction);

}  // namespace inflight::amdgpu
