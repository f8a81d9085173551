#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

#include "launch/option_values.h"
#include "support/assembly.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

Process fix_text(const std::string& text, const std::string& flags) {
  const TemporaryFolder folder;
  std::vector<std::string> arguments = launch::split_words(flags);
  arguments.insert(arguments.begin(), {"fix", folder.write("input", text)});
  return inflight(arguments);
}

/// `text` has a "{}" that is `before` in the input and must be `after` in the output.
struct Mend {
  std::string text;
  std::string before;
  std::string after;
  std::string flags = {};
};

std::string filled(const std::string& text, const std::string& filling) {
  return boost::replace_all_copy(replaced(text, "{}", filling), "|", "\n");
}

const std::string kFirstCopy = "global_load_async_to_lds_b32 v1, v1, s[4:5]";
const std::string kTwoCopiesToMend = kFirstCopy + "|" + kFirstCopy + " offset:256|";
const std::string kLoads = "global_load_b32 v2, v1, s[4:5]|global_load_b32 v3, v1, s[6:7]|";
const std::string kOtherWaves = "|s_barrier_wait -1|v_xor_b32 v9, 128, v1|ds_load_b32 v2, v9";

const std::vector<Mend> kAssemblyMends = {
    // A count becomes the loosest that is safe, in the style that it had.
    {kTwoCopiesToMend + "{}|ds_load_b32 v2, v1", "\ts_wait_asynccnt  0x5 ; why",
     "\ts_wait_asynccnt  0x1 ; why"},
    {kTwoCopiesToMend + "{}|ds_load_b32 v2, v1", "here: S_WAIT_ASYNCCNT 2",
     "here: S_WAIT_ASYNCCNT 1"},
    {kLoads + "{}|v_mov_b32 v4, v2", "s_wait_loadcnt_dscnt 0x207", "s_wait_loadcnt_dscnt 0x107"},
    // One wait that is too loose is mended, and the innocent one after it is left alone.
    {kLoads + "{}|v_mov_b32 v4, v2|s_wait_loadcnt 0|v_mov_b32 v4, v3", "s_wait_loadcnt 2",
     "s_wait_loadcnt 1"},
    // A missing wait goes before the first use, and serves the later ones too.
    {kLoads + "{}|v_mov_b32 v4, v3", "  v_mov_b32 v4, v2",
     "  s_wait_loadcnt 0x0|  v_mov_b32 v4, v2"},
    {kLoads + "{}", "v_mov_b32_x: v_mov_b32 v4, v2",
     "v_mov_b32_x: s_wait_loadcnt 0x1|\tv_mov_b32 v4, v2"},
    {kLoads + "{}|global_store_b32 v1, v0, s[6:7] offset:512|global_store_b32 v1, v2, s[6:7] "
              "offset:1024",
     "s_clause 0x1", "s_wait_loadcnt 0x1|s_clause 0x1"},
    // For another wave's sake it goes before the signal.
    {kTwoCopiesToMend + "{}" + kOtherWaves, "s_barrier_signal -1",
     "s_wait_asynccnt 0x1|s_barrier_signal -1"},
    {kTwoCopiesToMend + "{}|ds_load_b32 v2, v1", "s_wait_asynccnt 0x0", "s_wait_asynccnt 0x0"},
    {kTwoCopiesToMend + "{}|ds_load_b32 v2, v1", "s_wait_asynccnt 0x0", "s_wait_asynccnt 0x1",
     "--relax"},
    {kLoads + "{}|v_mov_b32 v4, v2", "s_wait_loadcnt_dscnt 0x0", "s_wait_loadcnt 0x1", "--relax"},
    // Each of these could go, but not both.
    {kLoads + "{}|v_mov_b32 v4, v3", "s_wait_loadcnt 0|s_wait_loadcnt 0x0", "s_wait_loadcnt 0x0",
     "--relax"},
    // Only the launch with n = 1 reads the second copy.
    {kTwoCopiesToMend +
         "{}|s_cmp_eq_u32 s8, 1|s_cbranch_scc0 .Lend|ds_load_b32 v2, v1 offset:256|.Lend:|"
         "ds_load_b32 v3, v1",
     "s_wait_asynccnt 2", "s_wait_asynccnt 0", "--relax --arg n=0..2"},
    // The branch is still the one that the user named once a line has gone in above it.
    {"s_load_b32 s10, s[6:7], 0|{}|s_cbranch_scc0 .Lend|v_mov_b32 v3, v4|.Lend:|" + kFirstCopy,
     "s_cmp_eq_u32 s10, 1", "s_wait_kmcnt 0x0|s_cmp_eq_u32 s10, 1", "--branch 10=taken"},
};

TEST(Fix, ChangesAsLittleAssemblyAsItCan) {
  for (const Mend& mend : kAssemblyMends) {
    const Process result =
        fix_text(gfx1250_kernel(filled(mend.text, mend.before)), "--block 64 -o - " + mend.flags);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.out, gfx1250_kernel(filled(mend.text, mend.after)));
  }
}

TEST(Fix, KeepsTheOtherFieldsOfACombinedWait) {
  const std::string text =
      "k:|s_load_dwordx2 s[4:5], s[0:1], 0|s_waitcnt lgkmcnt(0)|global_load_dword v2, v0, s[4:5]|"
      "global_load_dword v3, v0, s[4:5]|{}|v_mov_b32 v4, v2|s_endpgm|";
  for (const Mend& mend :
       std::vector<Mend>{{text, "s_waitcnt vmcnt(2) & expcnt(3) & lgkmcnt(1)",
                          "s_waitcnt vmcnt(1) expcnt(3) lgkmcnt(1)"},
                         {text, "s_waitcnt 0xf72", "s_waitcnt vmcnt(1)"},
                         {text, "s_waitcnt vmcnt(0) lgkmcnt(0)", "s_waitcnt vmcnt(1)", "--relax"},
                         {text, "s_waitcnt lgkmcnt(0)|s_waitcnt vmcnt(1)",
                          "s_nop 0|s_waitcnt vmcnt(1)", "--relax"}}) {
    const Process result =
        fix_text(filled(text, mend.before), "--config gfx942 --block 64 -o - " + mend.flags);
    EXPECT_EQ(result.out, filled(text, mend.after)) << result.err;
  }
}

TEST(Fix, KeepsTheFormOfATracesWaits) {
  const std::string text =
      "chip gfx1250|param N = 4|buffer a global N x 256|buffer ring lds N x 256|"
      "for i in 0 .. N:|  copy.async ring[i], a[i]|  asyncmark|for i in 0 .. N:|{}  load v[i], "
      "ring[i]|";
  for (const Mend& mend : std::vector<Mend>{
           {text, "  wait async, N - i # why|", "  wait async, max(N - i - 1, 0) # why|"},
           {text, "  wait async, N - i|", "  wait async, max(N - i - 1, 0)|", "-D N=2..6"},
           {text, "  wait async, 3|", "  wait async, 0|"},
           {text, "  wait_asyncmark 1|", "  wait_asyncmark 0|"},
           {text, "", "  wait async, 0|"},
           {text, "  wait async, N - i - 1|  wait ds, 0|", "  wait async, N - i - 1|", "--relax"},
           {replaced(text, "0 .. N:|{}", "0 .. 2:|{}"), "  wait async, 1 - i|",
            "  wait async, 1 - i + 2|", "--relax"}}) {
    const Process result = fix_text(filled(mend.text, mend.before), "-o - " + mend.flags);
    EXPECT_EQ(result.out, filled(mend.text, mend.after)) << result.err;
  }
}

TEST(Fix, WritesNothingWhereNoWaitCanMendIt) {
  const TemporaryFolder folder;
  const std::string output = folder.write("out.s", "precious");
  const auto outcome_of = [&](const std::string& body) {
    return fix_text(gfx1250_kernel(body), "--block 64 -o " + output);
  };
  const Process no_barrier =
      outcome_of(kFirstCopy + "|s_wait_asynccnt 0|v_xor_b32 v9, 128, v1|ds_load_b32 v2, v9");
  EXPECT_EQ(no_barrier.status, 1);
  EXPECT_THAT(no_barrier.err, HasSubstr("a barrier is missing before this line"));
  EXPECT_THAT(no_barrier.err, HasSubstr("no wait can mend this, so nothing was written"));
  EXPECT_EQ(outcome_of("s_barrier_wait -1").status, 1);

  // The first line needs a wait, and the report still goes by the file as it came.
  const Process unknown =
      outcome_of("s_load_b32 s10, s[6:7], 0|s_cmp_eq_u32 s10, 1|ds_no_such_thing v1");
  EXPECT_EQ(unknown.status, 3);
  EXPECT_THAT(unknown.err, HasSubstr("input:10: incomplete"));
  EXPECT_EQ(read_bytes(output), "precious");
}

TEST(Fix, RefusesAFileWhoseLinesAreNotItsInstructions) {
  const Process result = fix_text(
      ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"\nk:\n.rept 2\ns_wait_dscnt "
      "0\n.endr\ns_endpgm\n",
      "");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("its waits cannot be rewritten"));
}

TEST(Fix, PrintsADiffThatPatchTakesAndKeepsEveryOtherByte) {
  const auto as_saved = [](const std::string& waits) {
    const std::string text =
        gfx1250_kernel(kLoads + waits + "v_mov_b32 v4, v2||||||||" + kTwoCopiesToMend +
                       "s_wait_asynccnt {}|ds_load_b32 v5, v1");
    return "\xEF\xBB\xBF" + boost::replace_all_copy(text.substr(0, text.size() - 1), "\n", "\r\n");
  };
  const std::string mended = replaced(as_saved("s_wait_loadcnt 0x1|"), "{}", "1");
  const TemporaryFolder folder;
  const std::string path = folder.write("my kernel.s", replaced(as_saved(""), "{}", "2"));
  const Process diff = inflight({"fix", path, "--block", "32"});
  EXPECT_THAT(diff.err, HasSubstr("1 wait tightened, 1 wait inserted; clean for this launch"));
  const std::string command =
      fmt::format("patch -s --binary -F0 -o '{}' '{}' '{}'", folder.path("patched"), path,
                  folder.write("diff", diff.out));
  // NOLINTNEXTLINE(bugprone-command-processor)
  ASSERT_EQ(std::system(command.c_str()), 0) << diff.out;
  EXPECT_EQ(read_bytes(folder.path("patched")), mended);

  EXPECT_THAT(inflight({"fix", path, "--block", "32", "-o", path}).out, IsEmpty());
  EXPECT_EQ(read_bytes(path), mended);
  EXPECT_THAT(inflight({"fix", path, "--block", "32"}).out, IsEmpty());
}

TEST(Fix, MendsAndRelaxesCompilerOutputIntoWhatAssembles) {
  const TemporaryFolder folder;
  const std::string output = folder.path("mended.s");
  const std::string flags = "--block 128 --shared 77776 --arg 3=64 --arg 4=64 --arg 5=";
  const Process result = fix_text(project_file("traces/triton/gluon_tdm_gemm_wait_high_gfx1250.s"),
                                  flags + "256,320 --relax -o " + output);
  EXPECT_THAT(result.err, HasSubstr("the loosening holds for these 2 launches only"));
  EXPECT_EQ(check_text(read_bytes(output), flags + "320").result.verdict, check::Verdict::clean);
  const std::string command =
      "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1250 -filetype=null '" + output + "'";
  // NOLINTNEXTLINE(bugprone-command-processor)
  EXPECT_EQ(std::system(command.c_str()), 0);
}

TEST(Fix, RelaxesALongFileAsFarAsAShortOne) {
  const auto relaxed = [](std::size_t steps) {
    std::string text = "chip gfx1250\nbuffer g global 2 x 256\nbuffer t lds 2 x 256\n";
    for (std::size_t i = 0; i < steps; ++i)
      text +=
          "copy.async t[0], g[0]\nwait async, 0\nwait async, 0\nload v0, t[0]\nwait ds, 0\nwait "
          "load, 0\n";
    const TemporaryFolder folder;
    const std::string out =
        inflight({"fix", folder.write("k.trace", text), "--relax", "-o", "-"}).out;
    EXPECT_EQ(check_text(out).result.verdict, check::Verdict::clean);
    return std::ranges::count(out, '\n');
  };
  EXPECT_EQ(relaxed(100) - relaxed(2), 98 * 4);
}

}  // namespace
}  // namespace inflight::test
