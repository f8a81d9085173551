// What the descriptors of a kernel and of a buffer change.

#include <fmt/core.h>

#include "frontend/amdgpu/amdgpu_text.h"

namespace inflight::test::descriptors {
namespace {

using testing::HasSubstr;

TEST(Descriptors, ANamedBarrierWorksOnlyIfItIsAllocated) {
  const auto kernel = [](int signalled, int fours) {
    return with_directive(
        gfx1250_kernel(fmt::format(
            "s_mov_b32 m0, 0x20003|s_barrier_init m0|s_barrier_join 3|s_barrier_signal -1|"
            "s_barrier_wait -1|ds_store_b32 v1, v0|s_wait_dscnt 0|s_barrier_signal "
            "{}|s_barrier_wait 1|"
            "v_xor_b32 v2, 128, v1|ds_store_b32 v2, v0",
            signalled)),
        fmt::format(".amdhsa_named_barrier_count {}", fours));
  };
  expect_cases("", {{"allocated", kernel(3, 1), "", "--block 64"},
                    {"the wrong one", kernel(4, 1), "deadlock", "--block 64"},
                    {"not allocated", kernel(3, 0), "waw", "--block 64"},
                    {"one wave never waits", kernel(4, 1), "", "--block 32"}});
}

TEST(Descriptors, AnotherWaveSizeIsRefused) {
  EXPECT_EQ(refusal(with_directive(gfx1250_kernel(""), ".amdhsa_wavefront_size32 1")), "accepted");
  EXPECT_THAT(refusal(with_directive(gfx1250_kernel(""), ".amdhsa_wavefront_size32 0")),
              HasSubstr("waves of 64 lanes"));
}

TEST(Descriptors, ABufferMayAddEachLanesNumber) {
  // With a stride of 4, lane 63 of wave 0 reaches the word that wave 1 starts at.
  const auto stores = [](std::uint32_t fourth_word) {
    return fmt::format(
        "s_mov_b32 s12, s4|s_or_b32 s13, s5, 0x40000|s_mov_b32 s14, -1|s_mov_b32 s15, {:#x}|"
        "v_readfirstlane_b32 s10, v0|buffer_store_dword v0, off, s[12:15], s10",
        fourth_word);
  };
  expect_gfx9("--block 128", {{"each wave has a word", stores(0)},
                              {"their rows overlap", stores(1 << 23), "waw"}});
}

TEST(Descriptors, M0HasTheBitsOfAnAddressInLds) {
  const std::string body =
      "s_mov_b32 m0, 0x10000|global_load_lds_dword v1, s[4:5]|ds_read_b32 v2, v1";
  expect_gfx9("--block 64", {{"17 bits", body, "", "--shared 65536"},
                             {"16 bits", body, "raw", "--config gfx942"}});
}

TEST(Descriptors, ACopyStaysInItsAllocationUnlessItIsMasked) {
  const auto copy_at = [](int address) {
    return fmt::format("v_add_nc_u32 v2, {}, v1|global_load_async_to_lds_b32 v2, v1, s[4:5]",
                       address);
  };
  expect_gfx1250("--block 32", {{"up to the end", copy_at(4096 - 128)},
                                {"a word further", copy_at(4096 - 124), "lds-out-of-range"},
                                {"far out, as a mask", copy_at(0x7fff0000)}});
  EXPECT_EQ(check_text(gfx1250_kernel(copy_at(4096 - 124)), "--block 32").result.verdict,
            check::Verdict::hazard);
}

TEST(ClusterPhases, EachWaveWaitsOnceForEachSignalOfItsWorkgroup) {
  const std::string meet = "s_barrier_signal -1|s_barrier_wait -1|";
  const std::string wait = "s_barrier_wait -3|";
  const auto signal = [](int label) {
    return fmt::format("s_cmp_eq_u32 s9, 0|s_cbranch_scc0 .L{0}|s_barrier_signal -3|.L{0}:|",
                       label);
  };
  expect_gfx1250(
      "--block 64 --cluster 2 --grid 2",
      {{"two rounds", meet + signal(1) + wait + meet + signal(2) + wait},
       {"a signal overtakes a slow wave", meet + signal(1) + wait + signal(2) + wait,
        "missed-phase"},
       {"a wait is skipped", meet + signal(1) + meet + signal(2) + wait,
        "barrier-misuse missed-phase"},
       {"both waves signal", "s_barrier_signal -3|" + wait, "barrier-misuse missed-phase"},
       {"it ends before it waits", meet + signal(1), "barrier-misuse"}});
}

TEST(ClusterPhases, OneWorkgroupOfAClusterIsFirst) {
  const std::string store_if_first =
      "s_cmp_eq_u32 0, 1|s_barrier_signal_isfirst -3|s_barrier_wait -3|s_cbranch_scc0 .Lend|"
      "v_and_b32 v2, ttmp6, 15|v_lshl_add_u32 v2, ttmp9, 4, v2|global_store_b32 v1, v2, "
      "s[4:5]|.Lend:";
  expect_gfx1250("--block 32 --cluster 2", {{"one cluster", store_if_first, "", "--grid 2"},
                                            {"two", store_if_first, "waw", "--grid 4"}});
}

}  // namespace
}  // namespace inflight::test::descriptors
