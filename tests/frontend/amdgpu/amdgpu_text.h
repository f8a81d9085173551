#pragma once

#include "check/cases.h"
#include "support/assembly.h"
#include "support/files.h"

/// Writes small AMD kernels.
namespace inflight::test {

/// The same kernel as on gfx1250, but s2 is the workgroup's number and s9 is not set.
inline std::string gfx9_kernel(const std::string& body) {
  std::string text = replaced(gfx1250_kernel(body), "gfx1250", "gfx950");
  text = replaced(text, "s_load_b128", "s_load_dwordx4");
  text = replaced(text, "s_load_b32", "s_load_dword");
  text = replaced(text, "s_bfe_u32 s9, ttmp8, 0x50019", "s_mov_b32 m0, 0");
  return replaced(text, "s_wait_kmcnt 0x0", "s_waitcnt lgkmcnt(0)");
}

inline std::string with_directive(const std::string& kernel, const std::string& directive) {
  return replaced(kernel, ".end_amdhsa_kernel", directive + "\n.end_amdhsa_kernel");
}

inline void expect_gfx1250(const std::string& flags, std::vector<Case> cases) {
  for (Case& one : cases)
    one = {one.name, gfx1250_kernel(one.trace), one.kinds, flags + " " + one.flags};
  expect_cases("", cases);
}

inline void expect_gfx9(const std::string& flags, std::vector<Case> cases) {
  for (Case& one : cases)
    one = {one.name, gfx9_kernel(one.trace), one.kinds, flags + " " + one.flags};
  expect_cases("", cases);
}

}  // namespace inflight::test
