#include <random>

#include "frontend/mosaic/mosaic_text.h"
#include "frontend/ptx/ptx_text.h"
#include "support/assembly.h"
#include "support/reports.h"
#include "support/witness.h"

namespace inflight::test {
namespace {

using testing::HasSubstr;

/// A ring of four slots with a prologue, and perhaps a slip that shows only at some trip counts.
std::string random_pipeline(std::mt19937& random) {
  const auto pick = [&](unsigned count) { return static_cast<unsigned>(random() % count); };
  const unsigned ahead = 1 + pick(3);
  const auto copy = [](const std::string& trip) {
    return "s_and_b32 s12, " + trip +
           ", 3|v_lshl_add_u32 v2, s12, 7, v1|global_load_async_to_lds_b32 v2, v1, s[4:5]|";
  };
  std::string body = fmt::format(
      "s_add_co_i32 s10, s8, {}|s_lshr_b32 s10, s10, {}|s_mov_b32 s11, 0|", 3 + pick(4), pick(3));
  for (unsigned trip = 0; trip < ahead; ++trip) {
    const std::string guard =
        fmt::format("s_cmp_le_u32 s10, {0}|s_cbranch_scc1 .Lp{0}|", trip + (pick(8) == 0 ? 1 : 0));
    body += (pick(2) == 0
                 ? replaced(guard, guard.substr(guard.find(".Lp"), 4), fmt::format(".Lp{}", trip))
                 : "") +
            copy(std::to_string(trip)) + fmt::format(".Lp{}:|", trip);
  }
  const std::string tails[] = {
      "s_wait_asynccnt 0|", "s_wait_asynccnt 0|",
      fmt::format(
          "s_and_b32 s13, s8, 7|s_cmp_eq_u32 s13, {}|s_cbranch_scc1 .Lread|s_wait_asynccnt 0|",
          pick(10)),
      fmt::format("s_cmp_eq_u32 s8, {}|s_cbranch_scc1 .Lread|s_wait_asynccnt 0|", pick(60)),
      fmt::format("s_cmp_gt_u32 s11, {}|s_cbranch_scc1 .Lread|s_wait_asynccnt 0|", pick(4))};
  return gfx1250_kernel(
      body +
      fmt::format(".Lloop:|s_cmp_ge_u32 s11, s10|s_cbranch_scc1 .Lend|s_add_co_i32 s13, s11, {0}|"
                  "s_cmp_ge_u32 s13, s10|s_cbranch_scc1 .Ltail|{1}s_wait_asynccnt {0}|s_branch "
                  ".Lread|.Ltail:|{2}"
                  ".Lread:|s_and_b32 s12, s11, 3|v_lshl_add_u32 v2, s12, 7, v1|ds_load_b32 v3, "
                  "v2|s_wait_dscnt 0|"
                  "s_add_co_i32 s11, s11, 1|s_branch .Lloop|.Lend:",
                  ahead, copy("s13"), tails[pick(std::size(tails))]));
}

TEST(Ranges, GiveTheVerdictAndTheFirstFailureOfReplayingEveryValue) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat
  std::mt19937 random(1);
  std::set<std::string> outcomes;
  for (int i = 0; i < 60; ++i) {
    const std::string text = random_pipeline(random);
    const unsigned step = 1 + random() % 3;
    const unsigned least = random() % 8;
    std::string first_failure;
    for (unsigned n = least; n <= 40 && first_failure.empty(); n += step) {
      const std::string option = fmt::format("--arg n={}", n);
      if (!kinds_in(check_text(text, "--block 32 " + option)).empty()) first_failure = option;
    }
    const replay::Outcome all =
        check_text(text, fmt::format("--block 32 --arg n=any:{}..40:{}", least, step));
    const std::vector<check::Finding>& findings = all.result.findings;
    ASSERT_EQ(findings.empty() ? "" : launch::join_words(findings.front().witness), first_failure)
        << report_of(all) << text;
    outcomes.insert(first_failure);
  }
  EXPECT_TRUE(outcomes.contains(""));
  EXPECT_GT(outcomes.size(), 10);
}

TEST(Ranges, FindOneValueInAMillionInEachFrontEnd) {
  const std::string assembly = gfx1250_kernel(
      "global_load_async_to_lds_b32 v1, v1, s[4:5]|s_mul_i32 s10, s8, 3|s_cmp_eq_u32 s10, 2333331|"
      "s_cbranch_scc1 .La|s_wait_asynccnt 0|.La:|ds_load_b32 v2, v1");
  const std::string ptx =
      nvidia::ptx_kernel(nvidia::kLaneCopy +
                         "ld.param.u32 %r2, [n]; div.u32 %r3, %r2, 7; setp.ne.u32 %p1, %r3, "
                         "111111;\n@%p1 cp.async.wait_all;\n" +
                         nvidia::kReadOwn);
  const std::string module = mosaic::kernel(
      "%i = memref.load %n[%c0] : memref<8xi32, $smem>\n%k = arith.constant 777777 : i32\n%p = "
      "arith.cmpi sge, %i, %k : i32\n" +
      mosaic::copy("%x", "%a", "%s") + "scf.if %p {\n" + mosaic::read("%a") + "}\n" +
      mosaic::wait("%s"));
  for (const auto& [text, option] :
       {std::pair(assembly, "--arg 2"), {ptx, "--arg 1"}, {module, "--config tpu-v5e --arg 0"}}) {
    EXPECT_THAT(witness_of(text, "raw", option + std::string("=any:1..1000000")),
                testing::EndsWith("=777777"));
    expect_clean(text, option + std::string("=any:1..777776"));
  }
}

TEST(Ranges, ProveACompiledPipelineForEveryK) {
  const auto gemm = [](const std::string& name) {
    return project_file("traces/triton/gluon_tdm_gemm_" + name + "_gfx1250.s");
  };
  const std::string flags =
      "--shared 58320 --grid 1 --arg 3=64 --arg 4=64 --search-budget 3000000 --arg "
      "5=any:128..67108864:64";
  expect_clean(gemm("b3"), flags);
  EXPECT_EQ(witness_of(gemm("wait_high"), "raw", flags), "--arg 5=192");
}

TEST(Ranges, TheGridFollowsItsFormula) {
  // Workgroup 2 stores where workgroup 0 does.
  const std::string text = gfx1250_kernel(
      "s_and_b32 s10, ttmp9, 1|v_lshl_add_u32 v2, s10, 7, v1|v_mov_b32 v3, ttmp9|global_store_b32 "
      "v2, v3, s[4:5]");
  EXPECT_EQ(witness_of(text, "waw", "--block 32 --grid 'cdiv(n, 32)' --arg n=any:1..100000"),
            "--arg n=65");
  expect_clean(text, "--block 32 --grid 'cdiv(arg2, 32)' --arg n=any:1..64");
  EXPECT_EQ(report_on(text, "--block 32 --grid n/2,1 --arg n=4")["workgroups"], 2);
}

TEST(Ranges, AStrideAtWhichRowsMeetIsFound) {
  const std::string text = gfx1250_kernel(
      "s_sub_co_i32 s10, 5000, s8|s_mul_i32 s10, s10, s9|v_and_b32 v2, 127, v1|v_add_nc_u32 v2, "
      "s10, v2|global_store_b32 v2, v0, s[4:5]");
  EXPECT_EQ(witness_of(text, "waw", "--block 64 --arg n=any:0..5000:4"), "--arg n=4876");
}

TEST(Ranges, BadOnesAreRefused) {
  const std::string text = gfx1250_kernel("");
  EXPECT_THAT(refusal(text, "--arg n=any:5..1"), HasSubstr("ends before it begins"));
  EXPECT_THAT(refusal(text, "--arg n=any:5"), HasSubstr("FIRST..LAST"));
  EXPECT_THAT(refusal(text, "--grid 'cdiv(m, 2)' --arg n=4"), HasSubstr("m"));
  const TemporaryFolder folder;
  EXPECT_EQ(inflight({"run", folder.write("k.s", text), "--arg", "n=any:1..9"}).status, 2);
}

TEST(Neighbours, AreTriedIfNoGridIsGiven) {
  const auto shifted = [](int bytes) {
    return gfx1250_kernel(fmt::format(
        "v_mov_b32 v3, ttmp9|v_mad_u32_u24 v2, v3, {}, v1|global_store_b32 v2, v3, s[4:5]", bytes));
  };
  EXPECT_EQ(check_saved(shifted(64), "--block 32").status, 3);
  EXPECT_EQ(report_on(shifted(64), "--block 32")["findings"][0]["witness"],
            nlohmann::json({"--grid", "2"}));
  EXPECT_EQ(check_saved(shifted(64), "--block 32 --grid 2").status, 1);
  expect_clean(shifted(64), "--block 32 --grid 1");
  expect_clean(shifted(128), "--block 32");

  const std::string store =
      "mov.u32 %r2, %ctaid.x; mad.wide.u32 %rd1, %r2, {}, %from; st.global.b32 [%rd1], %r2;";
  nvidia::expect_ptx({{"overlapping", fmt::format(fmt::runtime(store), 16), "open-grid"},
                      {"apart", fmt::format(fmt::runtime(store), 2048)}});
}

TEST(Ranges, ALoopThatWalksThroughAScratchpadNeedsOnlyItsFirstTrips) {
  const auto walk = [](const std::string& last_wait) {
    return gfx1250_kernel(
        "s_mov_b32 s10, 0|global_load_async_to_lds_b32 v1, v1, s[4:5]|.La:|v_lshl_add_u32 v2, s10, "
        "7, v1|"
        "global_load_async_to_lds_b32 v2, v1, s[4:5] offset:128|s_wait_asynccnt 1|ds_load_b32 v3, "
        "v2|s_wait_dscnt 0|"
        "s_add_co_i32 s10, s10, 1|s_cmp_lt_u32 s10, s8|s_cbranch_scc1 .La|" +
        last_wait + "|v_lshl_add_u32 v2, s8, 7, v1|ds_load_b32 v3, v2");
  };
  const std::string flags = "--block 32 --shared 300000 --arg n=any:1..2000";
  expect_clean(walk("s_wait_asynccnt 0"), flags);
  EXPECT_EQ(witness_of(walk("s_nop 0"), "raw", flags), "--arg n=1");
}

}  // namespace
}  // namespace inflight::test
