#include "frontend/ptx/ptx_text.h"
#include "support/files.h"

namespace inflight::test::nvidia {
namespace {

const std::string kFunctions = R"(
.extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 values);
.extern .func __assertfail(.param .b64 message);
.func (.param .b32 result) twice(.param .b32 value) {
  .reg .b32 %r<2>; .reg .pred %p;
  ld.param.b32 %r0, [value]; st.param.b32 [result], 0; setp.eq.u32 %p, %r0, 0; @%p ret;
  add.u32 %r1, %r0, %r0; st.param.b32 [result+0], %r1;
}
.func await(.param .b32 half) {
  .reg .b32 %r<2>; .reg .pred %p;
  ld.param.b32 %r0, [half];
  { .param .b32 param0; .param .b32 retval0; st.param.b32 [param0], %r0;
    call.uni (retval0), twice, (param0); ld.param.b32 %r1, [retval0]; }
  setp.ne.u32 %p, %r1, 6; @%p bra DONE; cp.async.wait_all; DONE: ret;
}
.func again() { call.uni again; }
.visible .entry)";

std::string call(std::string_view function, int argument, std::string_view guard = "") {
  return fmt::format("{{ .param .b32 param0; st.param.b32 [param0], {}; {} call {}, (param0); }}\n",
                     argument, guard, function);
}

TEST(PtxCalls, AreFollowedWithTheirArgumentsAndResults) {
  std::vector<Case> cases = {
      {"it waits", kLaneCopy + call("await", 3) + kReadOwn},
      {"it does not", kLaneCopy + call("await", 2) + kReadOwn, "raw"},
      {"at the second call", kLaneCopy + call("await", 0) + call("await", 3) + kReadOwn},
      {"only one warp calls", kLaneCopy + call("await", 3, "@%warp0") + kReadOwn, "raw"},
      {"and only that reads", kLaneCopy + call("await", 3, "@%warp0") + "@%warp0 " + kReadOwn},
      {"a print",
       kLaneCopy + "{ .param .b64 a; .param .b32 s; call (s), vprintf, (a, a); }" + kReadOwn,
       "raw"},
      {"an assertion on data",
       "ld.global.b32 %r1, [%rd0]; setp.eq.u32 %p0, %r1, 7;\n" + call("__assertfail", 0, "@%p0")},
      {"recursion", "call.uni again;", "not-understood"}};
  for (Case& one : cases)
    one.trace = replaced(ptx_kernel(one.trace), ".visible .entry", kFunctions);
  expect_cases("", cases);
}

}  // namespace
}  // namespace inflight::test::nvidia
