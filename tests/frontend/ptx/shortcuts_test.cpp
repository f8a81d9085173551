#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "support/files.h"
#include "support/shortcuts.h"

namespace inflight::test {
namespace {

TEST(PtxShortcuts, ChangeNothingInCompilerOutput) {
  for (const std::string name : {"traces/ptx/h100_gemm_s2", "traces/ptx/b200_gemm_ws"}) {
    expect_same_trace_without_shortcuts(project_path(name + ".ptx"),
                                        stored_options(name + ".options"));
  }
}

/// Arithmetic on values near the ends of their range, with each result used as an address.
std::string random_ptx_addresses(std::minstd_rand& random) {
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return std::string(std::data(choices)[random() % choices.size()]);
  };
  const auto word = [&] { return pick({"%r1", "%r2", "%r3"}); };
  const auto source = [&] { return pick({"%r0", "%r1", "%r2", "%r3", "3", "-40", "0x7fffffe0"}); };
  const auto wide = [&] { return pick({"%rd1", "%rd2", "-40", "0xffffffe0"}); };
  std::string code = R"(.version 8.8
.target sm_90a
.address_size 64
.visible .entry k(.param .u64 data) .reqntid 64 {
.reg .b32 %r<5>; .reg .b64 %rd<4>;
ld.param.u64 %rd0, [data];
mov.u32 %r0, %tid.x; mov.u32 %r1, %r0; mov.u32 %r2, 8; mov.u32 %r3, -16;
mov.u64 %rd1, 0; mov.u64 %rd2, 64;
)";
  for (int i = 0; i < 40; ++i) {
    const std::string steps[] = {
        fmt::format("{} {}, {}, {};",
                    pick({"add.s32", "add.u32", "sub.s32", "and.b32", "mul.lo.s32", "max.s32"}),
                    word(), source(), source()),
        fmt::format("mad.lo.s32 {}, {}, {}, {};", word(), source(), source(), source()),
        fmt::format("{} %rd1, {}, {};", pick({"mul.wide.s32", "mul.wide.u32"}), source(),
                    pick({"4", "0", "-2", "0x2000000", "%r2"})),
        fmt::format("add.s64 {}, {}, {};", pick({"%rd1", "%rd2"}), wide(), wide())};
    code += fmt::format("{}\nadd.s64 %rd3, %rd0, {};\nld.global.b8 %r4, [%rd3];\n",
                        steps[random() % std::size(steps)], pick({"%rd1", "%rd2"}));
  }
  return code + "}\n";
}

TEST(PtxShortcuts, ChangeNothingInRandomAddressCode) {
  const TemporaryFolder folder;
  for (unsigned seed = 1; seed <= 100; ++seed) {
    std::minstd_rand random(seed);
    expect_same_trace_without_shortcuts(folder.write("k.ptx", random_ptx_addresses(random)), "");
  }
}

}  // namespace
}  // namespace inflight::test
