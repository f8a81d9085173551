// Scopes and cache maintenance round a flag.

#include <fmt/core.h>

#include "frontend/amdgpu/amdgpu_text.h"

namespace inflight::test::caches {
namespace {

using testing::HasSubstr;

/// Workgroup 1 stores a row of a and raises b[0]. Workgroup 0 polls that, and loads the row.
struct Handover {
  std::string store = "";
  std::string release = "global_wb scope:SCOPE_DEV|s_wait_storecnt 0";
  std::string raise = "global_store_b32 v2, v3, s[6:7] scope:SCOPE_DEV";
  std::string early_read = "global_load_b32 v5, v1, s[4:5] offset:64|s_wait_loadcnt 0";
  std::string poll = "global_load_b32 v4, v2, s[6:7] scope:SCOPE_DEV";
  std::string acquire = "global_inv scope:SCOPE_DEV|s_wait_loadcnt 0";
  std::string load = "";

  operator std::string() const {
    return fmt::format(
        "s_mov_b32 exec_lo, 1|v_mov_b32 v2, 0|v_mov_b32 v3, 1|s_or_b32 s10, ttmp9, ttmp6|"
        "s_bitcmp0_b32 s10, 0|s_cbranch_scc1 .Lconsumer|global_store_b32 v1, v0, s[4:5] {}|"
        "s_wait_storecnt 0|{}|{}|s_endpgm|.Lconsumer:|{}|.Lpoll:|{}|s_wait_loadcnt 0|"
        "v_cmp_eq_u32 vcc_lo, 0, v4|s_cbranch_vccnz .Lpoll|{}|global_load_b32 v6, v1, s[4:5] {}",
        store, release, raise, early_read, poll, acquire, load);
  }
};

const std::string kTwoWorkgroups = "--block 32 --grid 2 --data b=0";
const std::string kDevice = "scope:SCOPE_DEV";

TEST(Caches, AStoreIsWrittenBackOrGoesPastTheCache) {
  expect_gfx1250(
      kTwoWorkgroups,
      {{"written back", Handover{}},
       {"written through", Handover{.store = kDevice, .release = ""}},
       {"neither", Handover{.release = ""}, "missing-write-back"},
       {"too narrowly", Handover{.release = "global_wb scope:SCOPE_SE|s_wait_storecnt 0"},
        "missing-write-back"},
       {"not waited for", Handover{.release = "global_wb scope:SCOPE_DEV"}, "missing-write-back"},
       {"only the load goes past", Handover{.release = "", .load = kDevice},
        "missing-write-back"}});
}

TEST(Caches, ALoadFollowsAnInvalidationOrGoesPastTheCache) {
  expect_gfx1250(
      kTwoWorkgroups,
      {{"read through", Handover{.acquire = "", .load = kDevice}},
       {"neither", Handover{.acquire = ""}, "missing-invalidation"},
       {"too narrowly", Handover{.acquire = "global_inv|s_wait_loadcnt 0"}, "missing-invalidation"},
       {"only the store goes past", Handover{.store = kDevice, .release = "", .acquire = ""},
        "missing-invalidation"}});
}

TEST(Caches, AMissingInvalidationIsAnErrorOnceTheLineMayBeCached) {
  const auto verdict = [](const Handover& kernel) {
    return check_text(gfx1250_kernel(std::string(kernel)), kTwoWorkgroups).result.verdict;
  };
  EXPECT_EQ(verdict({.acquire = ""}), check::Verdict::hazard);
  EXPECT_EQ(verdict({.early_read = "", .acquire = ""}), check::Verdict::clean);
  EXPECT_EQ(verdict({.early_read = "global_load_b32 v5, v1, s[4:5] offset:128", .acquire = ""}),
            check::Verdict::clean);
}

TEST(Caches, TheFindingNamesWhatIsMissing) {
  const auto report = [](const Handover& kernel) {
    return report_of(check_text(gfx1250_kernel(std::string(kernel)), kTwoWorkgroups));
  };
  EXPECT_THAT(report({.release = ""}), HasSubstr("global_wb scope:SCOPE_DEV"));
  EXPECT_THAT(report({.acquire = ""}), HasSubstr("global_inv scope:SCOPE_DEV"));
  EXPECT_THAT(report({.poll = "global_load_b32 v4, v2, s[6:7]"}),
              HasSubstr("it needs scope:SCOPE_DEV"));
}

TEST(Caches, AFlagNeedsAScopeThatTakesInBothSides) {
  const std::string plain = "global_load_b32 v4, v2, s[6:7]";
  const Handover in_cluster{.release = "",
                            .raise = "global_store_b32 v2, v3, s[6:7] scope:SCOPE_SE",
                            .poll = plain + " scope:SCOPE_SE",
                            .acquire = "global_inv scope:SCOPE_SE|s_wait_loadcnt 0"};
  expect_gfx1250(kTwoWorkgroups,
                 {{"a poll that can hit for ever", Handover{.poll = plain}, "flag-scope"},
                  {"an invalidation before each",
                   Handover{.poll = "global_inv scope:SCOPE_DEV|s_wait_loadcnt 0|" + plain}},
                  {"a signal that stays behind",
                   Handover{.raise = "global_store_b32 v2, v3, s[6:7]"}, "flag-scope"},
                  {"within a cluster", in_cluster, "", "--cluster 2"},
                  {"between clusters", in_cluster, "flag-scope missing-write-back"}});
}

TEST(Caches, ScalarAndVectorAccessesDoNotKeepTheirOrder) {
  const std::string store = "global_store_b32 v1, v0, s[4:5]|";
  const std::string load = "s_load_b32 s10, s[4:5], 0|";
  expect_gfx1250("--block 32", {{"a store behind a load", load + store, "war"},
                                {"with a wait", load + "s_wait_kmcnt 0|" + store},
                                {"a load behind a store", store + load, "raw"},
                                {"with a wait and an invalidation",
                                 store + "s_wait_storecnt 0|s_dcache_inv|" + load},
                                {"a vector load", store + "global_load_b32 v2, v1, s[4:5]"}});
}

TEST(Caches, TheWavesOfASplitWorkgroupShareNone) {
  const auto exchange = [](const std::string& between, int is_split) {
    return with_directive(gfx9_kernel("global_store_dword v1, v0, s[4:5]|" + between +
                                      "|v_xor_b32 v2, 256, v1|global_load_dword v3, v2, s[4:5]"),
                          fmt::format(".amdhsa_tg_split {}", is_split));
  };
  const std::string flags = "--block 128";
  expect_cases("", {{"whole", exchange("s_barrier", 0), "", flags},
                    {"split", exchange("s_barrier", 1), "raw", flags},
                    {"with a release and an acquire",
                     exchange("s_waitcnt vmcnt(0)|s_barrier|buffer_inv sc0", 1), "", flags}});
}

TEST(Caches, AWrittenTraceKeepsScopesAndMaintenance) {
  for (const Handover& kernel : {Handover{}, Handover{.release = ""}, Handover{.acquire = ""}})
    expect_same_when_written(gfx1250_kernel(std::string(kernel)), kTwoWorkgroups);
}

}  // namespace
}  // namespace inflight::test::caches
