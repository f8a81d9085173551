#include "frontend/mosaic/mosaic_text.h"
#include "frontend/ptx/ptx_text.h"
#include "support/assembly.h"
#include "support/reports.h"
#include "support/witness.h"

namespace inflight::test {
namespace {

TEST(Values, UnorderedWritesRaceOnlyIfTheyAreComputedDifferently) {
  for (const std::string store : {"ds_store_b32 v2, v3", "global_store_b32 v2, v3, s[6:7]"}) {
    const auto from = [&](const std::string& address) {
      return gfx1250_kernel("v_and_b32 v2, 127, v1|global_load_b32 v3, " + address +
                            ", s[4:5]|s_wait_loadcnt 0|v_mul_f32 v3, v3, v3|" + store);
    };
    expect_clean(from("v2"), "--block 64");
    EXPECT_EQ(check_text(from("v1"), "--block 64").result.verdict, check::Verdict::hazard);
  }
  const auto ptx = [](const std::string& address) {
    return "ld.global.f32 %r2, [" + address +
           "]; add.f32 %r2, %r2, %r2; and.b32 %r3, %own, 511; st.shared.b32 [%r3], %r2;";
  };
  nvidia::expect_ptx({{"alike", ptx("%rd0")}, {"different", ptx("%from"), "replicated-store"}});
}

TEST(Values, BytesThatNothingWroteAreAnErrorOnlyIfTheyAreUsed) {
  // Sixteen lanes write, and all read.
  const auto assembly = [](const std::string& use) {
    return gfx1250_kernel(
        "v_cmp_gt_u32 vcc_lo, 16, v0|s_and_saveexec_b32 s10, vcc_lo|ds_store_b32 v1, v0|s_mov_b32 "
        "exec_lo, s10|"
        "ds_load_b32 v2, v1|s_wait_dscnt 0|v_add_f32 v2, v2, v2|" +
        use);
  };
  const std::string store = "global_store_b32 v1, v2, s[4:5]";
  expect_cases(
      "",
      {{"unused", assembly(""), "", "--block 32"},
       {"stored", assembly(store), "unwritten-read", "--block 32"},
       {"an address", assembly("global_load_b32 v3, v2, s[4:5]"), "unwritten-read", "--block 32"},
       {"selected away", assembly("v_cndmask_b32 v2, 0, v2, vcc_lo|" + store), "", "--block 32"},
       {"masked off", assembly("s_mov_b32 exec_lo, vcc_lo|" + store), "", "--block 32"}});

  const std::string read = "@%warp0 " + nvidia::kWriteOwn + nvidia::kReadOwn;
  const std::string use = "st.global.b32 [%from], %r1;";
  nvidia::expect_ptx({{"stored", read + use, "unwritten-read"},
                      {"guarded", read + "@%warp0 " + use},
                      {"selected away", read + "selp.b32 %r1, %r1, 0, %warp0;" + use}});

  const std::string out = mosaic::copy("%a", "%y", "%s") + mosaic::wait("%s");
  expect_cases("",
               {{"scratch", mosaic::kernel(out), "unwritten-read", "--config tpu-v5e"},
                {"written", mosaic::kernel(mosaic::write("%a") + out), "", "--config tpu-v5e"}});
}

TEST(Values, InALargeLaunchAreComparedWhereOnlyOneWorkgroupDiffers) {
  const auto verdict = [](const std::string& odd_one) {
    const std::string text =
        nvidia::ptx_kernel("mov.u32 %r4, %ctaid.x; setp.eq.u32 %p1, %r4, " + odd_one +
                           "; selp.b64 %rd1, %from, %rd0, %p1; ld.global.f32 %r2, [%rd1]; add.f32 "
                           "%r2, %r2, %r2; and.b32 %r3, %own, 511; st.shared.b32 [%r3], %r2;");
    return check_saved(text, "--grid 40").status;
  };
  EXPECT_EQ(verdict("99"), 0);
  EXPECT_EQ(verdict("0"), 1);
  EXPECT_EQ(verdict("23"), 1);
}

}  // namespace
}  // namespace inflight::test
