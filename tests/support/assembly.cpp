#include "support/assembly.h"

#include <algorithm>

namespace inflight::test {

std::string gfx1250_kernel(std::string_view body) {
  std::string lines(body);
  std::ranges::replace(lines, '|', '\n');
  return R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
k:
s_load_b128 s[4:7], s[0:1], 0x0
s_load_b32 s8, s[0:1], 0x10
s_bfe_u32 s9, ttmp8, 0x50019
v_lshlrev_b32 v1, 2, v0
s_wait_kmcnt 0x0
)" + lines +
         R"(
s_endpgm
.section .rodata
.amdhsa_kernel k
  .amdhsa_group_segment_fixed_size 4096
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .max_flat_workgroup_size: 1024
    .vgpr_count: 32
    .args:
      - {.name: a, .offset: 0, .size: 8, .value_kind: global_buffer}
      - {.name: b, .offset: 8, .size: 8, .value_kind: global_buffer}
      - {.name: n, .offset: 16, .size: 4, .value_kind: by_value}
.end_amdgpu_metadata
)";
}

}  // namespace inflight::test
