#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "op/program.h"

namespace inflight::amdgpu {

/// Where a buffer resource's fields lie in its 128 bits, and how its size is enforced.
struct BufferFormat {
  struct Field {
    unsigned first = 0;
    unsigned width = 0;
  };
  Field base, records, stride, stride_scale, swizzle;
  /// If this is set, the lane's number adds to the index, and the stride has further bits.
  Field adds_lane, stride_top;
  bool checks_whole_dwords = false;  ///< And the scalar offset; else a dword's first byte.
  bool counts_records = false;       ///< An indexed access is held to a number of records.
};

/// All that differs between the generations of the instruction set.
struct Generation {
  std::string_view prefix;  ///< Of its chips' names.
  unsigned family_length;   ///< Chips whose names agree this far run one another's code.
  unsigned lanes;
  unsigned largest_cluster;
  unsigned register_step;   ///< Of the count in a kernel descriptor.
  unsigned user_sgpr_bits;  ///< The same.
  BufferFormat buffers;
  std::array<std::string_view, 5> scope_modifiers;  ///< By MemoryScope.
  std::string_view invalidation;
  std::string_view write_back;
  bool has_accumulators = false;
  bool has_register_banks = false;  ///< Else it has modes that index or skip vector instructions.
  bool has_ids_in_trap_temporaries = false;
  bool has_one_wait_for_all_counters = false;
  bool has_signed_offsets = false;
  bool cmpx_writes_mask = false;
  bool runs_one_instruction_at_once = false;  ///< In each wave, matrix ones aside.
  bool pads_short_matrices = false;
};

constexpr Generation kGenerations[] = {
    {.prefix = "gfx9",
     .family_length = 4,
     .lanes = 64,
     .largest_cluster = 1,
     .register_step = 8,
     .user_sgpr_bits = 5,
     .buffers = {{0, 48}, {64, 32}, {48, 14}, {}, {63, 1}, {119, 1}, {111, 4}, false, true},
     .scope_modifiers = {"", "sc0", "sc1", "sc1", "sc0 sc1"},
     .invalidation = "buffer_inv",
     .write_back = "buffer_wbl2",
     .has_accumulators = true,
     .has_one_wait_for_all_counters = true,
     .cmpx_writes_mask = true,
     .runs_one_instruction_at_once = true,
     .pads_short_matrices = true},
    {.prefix = "",
     .family_length = 6,
     .lanes = 32,
     .largest_cluster = Launch::kMaxCluster,
     .register_step = 16,
     .user_sgpr_bits = 6,
     .buffers = {{0, 57}, {57, 45}, {108, 14}, {122, 2}, {124, 1}, {}, {}, true, false},
     .scope_modifiers = {"", "scope:SCOPE_SE", "scope:SCOPE_SE", "scope:SCOPE_DEV",
                         "scope:SCOPE_SYS"},
     .invalidation = "global_inv",
     .write_back = "global_wb",
     .has_register_banks = true,
     .has_ids_in_trap_temporaries = true,
     .has_signed_offsets = true},
};

/// The last row is gfx1250's, and serves any chip that no other names.
inline const Generation& generation_of(std::string_view isa) {
  return *std::ranges::find_if(kGenerations,
                               [&](const Generation& row) { return isa.starts_with(row.prefix); });
}

}  // namespace inflight::amdgpu
