// The forms that AMDGPU code comes in besides a compiler's listing.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <zstd.h>

#include <cstdlib>

#include "frontend/amdgpu/asm/llvm_tools.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight::test::files {
namespace {

using check::Verdict;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// k(int* a, int n), which llvm-mc takes. Line 1 of `body` is line 5, and '|' also ends a line.
std::string kernel(std::string body, std::string_view chip = "gfx950",
                   std::string_view after = "") {
  body += fmt::format("|s_endpgm|{}", after);
  std::ranges::replace(body, '|', '\n');
  return fmt::format(R"(.amdgcn_target "amdgcn-amd-amdhsa--{}"
.globl k
.type k,@function
k:
{}
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 64
  {}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {{.name: k, .symbol: k.kd, .max_flat_workgroup_size: 64, .vgpr_count: 32, .sgpr_count: 64,
     .group_segment_fixed_size: 1024, .private_segment_fixed_size: 0, .wavefront_size: 64,
     .kernarg_segment_size: 16, .kernarg_segment_align: 8,
     .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer}},
             {{.offset: 8, .size: 4, .value_kind: by_value}}]}}
.end_amdgpu_metadata
)",
                     chip, body, chip == "gfx1250" ? "" : ".amdhsa_accum_offset 32");
}

std::string tool_output(const std::string& tool, const std::vector<std::string>& arguments,
                        std::string_view input) {
  const process::ToolOutput output = amdgpu::run_llvm_tool(tool, arguments, input, {});
  EXPECT_TRUE(output.succeeded()) << output.err;
  return output.out;
}

std::string object_of(const std::string& assembly, const std::string& chip = "gfx950") {
  return tool_output("llvm-mc", {"--triple=amdgcn-amd-amdhsa", "--mcpu=" + chip, "--filetype=obj"},
                     assembly);
}

Process check_file(const std::string& path, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"check", path});
  return inflight(flags);
}

Process check_bytes(std::string_view bytes, const std::vector<std::string>& flags = {}) {
  const TemporaryFolder folder;
  return check_file(folder.write("k.co", bytes), flags);
}

/// The wait is needed on the second trip, which needs n > 1.
const std::string kLoop =
    "s_load_dword s4, s[0:1], 8|v_lshlrev_b32 v1, 2, v0|s_waitcnt lgkmcnt(0)|again:|"
    "s_waitcnt lgkmcnt(1)|v_mov_b32 v3, v2|ds_read_b32 v2, v1|s_sub_u32 s4, s4, 1|"
    "s_cmp_lg_u32 s4, 0|s_cbranch_scc1 again";

TEST(AmdgpuFiles, ACodeObjectBringsItsTargetArgumentsAndLds) {
  const std::string object = object_of(kernel(kLoop));
  EXPECT_EQ(check_bytes(object, {"--arg", "1=1"}).status, 0);
  const Process loose = check_bytes(object, {"--arg", "1=2", "--findings"});
  EXPECT_EQ(loose.status, 1);
  EXPECT_THAT(loose.out, AllOf(HasSubstr("(k+0x14)"), HasSubstr("v_mov_b32_e32 v3, v2"),
                               HasSubstr("// 000000000014:")));
}

TEST(AmdgpuFiles, DisassemblyKeepsItsOwnLinesAndFollowsNumberedBranches) {
  const std::string object =
      object_of(replaced(replaced(kernel(kLoop), "again", ".L1"), "again", ".L1"));
  for (const char* const style : {"-d", "--symbolize-operands"}) {
    const std::string text = tool_output("llvm-objdump", {"-d", style, "-"}, object);
    const std::string flags = "--config gfx950 --block 64 --shared 256 --kernarg 8=";
    EXPECT_EQ(check_text(text, flags + "1").result.verdict, Verdict::clean) << text;
    const replay::Outcome loose = check_text(text, flags + "2");
    ASSERT_EQ(loose.result.verdict, Verdict::hazard) << report_of(loose);
    EXPECT_THAT(loose.program->source().line(loose.result.findings[0].line), HasSubstr("v3, v2"));
  }
}

TEST(AmdgpuFiles, NothingIsKeptOfADisassembledLineThatDecodesOnlyInPart) {
  const std::string text = tool_output(
      "llvm-objdump", {"-d", "-"},
      object_of(kernel("v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v3, v0", "gfx1250"), "gfx1250"));
  const auto verdict = [](const std::string& disassembly) {
    return check_text(disassembly, "--config gfx1250").result.verdict;
  };
  EXPECT_EQ(verdict(text), Verdict::clean);
  EXPECT_EQ(verdict(replaced(text, "v2, v1", "v2")), Verdict::incomplete);
  EXPECT_EQ(verdict(replaced(text, "v3, v0", "s3, v0")), Verdict::incomplete);
}

TEST(AmdgpuFiles, ABranchFindsATargetThatHasTwoNames) {
  const std::string object = object_of(kernel(replaced(kLoop, "again:", "again:|once_more:")));
  EXPECT_EQ(check_bytes(object, {"--arg", "1=1"}).status, 0);
  EXPECT_THAT(check_bytes(object, {"--arg", "1=2"}).out, HasSubstr("[raw"));
}

TEST(AmdgpuFiles, PaddingDoesNotCrowdOutTheArgumentThatARemedyNames) {
  std::string arguments;
  for (int i = 1; i <= 80; ++i) {
    arguments += fmt::format("{{.offset: {}, .size: 4, .value_kind: by_value}},", 4 + 4 * i);
  }
  const std::string text = replaced(kernel(replaced(kLoop, "s[0:1], 8", "s[0:1], 324")),
                                    "{.offset: 8, .size: 4, .value_kind: by_value}", arguments);
  EXPECT_THAT(report_of(check_text(text)), HasSubstr("give --arg 80=N: the loop"));
}

TEST(AmdgpuFiles, AResourceArgumentHasNoBoundUnlessOneIsGiven) {
  std::string text = kernel(
      "s_load_dwordx4 s[4:7], s[0:1], 0|s_waitcnt lgkmcnt(0)|"
      "buffer_store_dword v9, off, s[4:7], 0 offset:64");
  text = replaced(replaced(text, ".size: 8", ".size: 16"), ".offset: 8", ".offset: 16");
  EXPECT_THAT(kinds_in(check_text(text, "--grid 2")), testing::ElementsAre("waw"));
  EXPECT_EQ(check_text(text, "--grid 2 --kernarg 8=64").result.verdict, Verdict::clean);
}

TEST(AmdgpuFiles, ALongBranchTakesItsLabelFromTheLiteral) {
  const std::string text = kernel(
      "ds_read_b32 v2, v0|s_getpc_b64 s[4:5]|s_add_i32 s6, far, 4|s_add_u32 s4, s4, s6|"
      "s_addc_u32 s5, s5, 0|s_setpc_b64 s[4:5]|s_waitcnt lgkmcnt(0)|far:|v_mov_b32 v3, v2",
      "gfx950");
  EXPECT_THAT(kinds_in(check_text(text)), testing::ElementsAre("raw"));
  EXPECT_THAT(check_bytes(object_of(text)).out, HasSubstr("[raw"));
}

TEST(AmdgpuFiles, CallsAreFollowedByAddressAndThroughRelocations) {
  const std::string call =
      "s_getpc_b64 s[4:5]|s_add_u32 s4, s4, f@rel32@lo+4|s_addc_u32 s5, s5, f@rel32@hi+12|"
      "s_swappc_b64 s[30:31], s[4:5]|v_mov_b32 v3, v2";
  const std::string callee =
      "|.type f,@function|f:|s_nop 0|ds_read_b32 v2, v0|s_setpc_b64 s[30:31]";
  for (const std::string place : {"", ".globl f", ".section .text.f,\"ax\"|s_endpgm"}) {
    const Process process = check_bytes(object_of(kernel(call, "gfx950", place + callee)));
    EXPECT_THAT(process.out, AllOf(HasSubstr("[raw"), HasSubstr("(f+0x4)")))
        << place << process.err;
  }
  // Without -r the text does not say where the call goes.
  const std::string text = tool_output("llvm-objdump", {"-d", "-"},
                                       object_of(kernel(call, "gfx950", ".globl f" + callee)));
  EXPECT_EQ(check_text(text, "--config gfx950").result.verdict, Verdict::incomplete);
}

TEST(AmdgpuFiles, WordsThatLlvmMisreadsAreMendedAndOthersAreIncomplete) {
  const auto check_words = [](const std::string& words) {
    const std::string body = "s_mov_b32 s16, 0|ds_load_b32 v40, v0|.long " + words;
    return check_bytes(object_of(kernel(body, "gfx1250"), "gfx1250"), {"--block", "32"});
  };
  // A tensor copy whose descriptor, in s[16:19], has a count of 0.
  EXPECT_EQ(check_words("0xd0310000, 0, 0x7c7c1810").status, 0);
  // Each of these reads v40 while it is being loaded.
  const std::string f4 = "0xcc880000, 0x1c026128";
  for (const std::string& words :
       {f4, "0xcc350000, 0x00020301, " + f4, "0xcc3a0000, 0x00020502, " + f4}) {
    EXPECT_THAT(check_words(words).out, AllOf(HasSubstr("v_wmma_"), HasSubstr("[raw"))) << words;
  }
  EXPECT_THAT(check_words("0xffffffff").out, HasSubstr("could not decode this word"));
  EXPECT_THAT(report_of(check_text(kernel(".long 0xbf800000"))), HasSubstr("-filetype=obj"));
}

std::string field(std::uint64_t value, std::size_t size = 8) {
  return {reinterpret_cast<char*>(&value), size};
}

std::string bundle_of(const std::vector<std::string>& objects) {
  const std::string target = "hipv4-amdgcn-amd-amdhsa--gfx";
  std::string header = "__CLANG_OFFLOAD_BUNDLE__" + field(objects.size() + 1) + field(512) +
                       field(0) + field(4) + "host";
  std::string body;
  for (const std::string& object : objects) {
    header += field(512 + body.size()) + field(object.size()) + field(target.size()) + target;
    body += object;
  }
  header.resize(512);
  return header + body;
}

std::string compressed(const std::string& bundle) {
  std::string packed(ZSTD_compressBound(bundle.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bundle.data(), bundle.size(), 1));
  return "CCOB" + field(3, 2) + field(1, 2) + field(32 + packed.size()) + field(bundle.size()) +
         field(0) + packed;
}

/// A kernel with a descriptor, which races or not.
std::string object_named(const std::string& name, const std::string& chip, bool races) {
  return object_of(
      fmt::format(".globl {0}\n.type {0},@function\n{0}:\nds_read_b32 v1, v0\n{1}\ns_endpgm\n"
                  ".rodata\n.p2align 6\n.amdhsa_kernel {0}\n.amdhsa_next_free_vgpr "
                  "8\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 8\n"
                  ".amdhsa_group_segment_fixed_size 256\n.end_amdhsa_kernel\n",
                  name, races ? "v_mov_b32 v2, v1" : ""),
      chip);
}

TEST(AmdgpuFiles, ABundleWithOneGpuIsOpened) {
  const std::string bundle = bundle_of({object_of(kernel("s_nop 0"))});
  for (const std::string& bytes : {bundle, compressed(bundle)}) {
    EXPECT_EQ(check_bytes(bytes).status, 0);
    EXPECT_THAT(check_bytes(bytes.substr(0, bytes.size() - 9)).err, HasSubstr("cut short"));
  }
}

TEST(AmdgpuFiles, TheChipAndTheKernelChooseAmongTheObjectsOfAHostFile) {
  const TemporaryFolder folder;
  std::string first = compressed(bundle_of(
      {object_named("_Z4gemmPf", "gfx942", false), object_named("_Z4gemmPf", "gfx950", true)}));
  first.resize(first.size() + 100);
  const std::string bundles =
      folder.write("bundles", first + bundle_of({object_named("_Z8gemm_fp8Pc", "gfx950", false)}));
  const std::string host = folder.write(
      "host.o", tool_output("llvm-mc", {"--triple=x86_64", "--filetype=obj"},
                            fmt::format(".section .hip_fatbin\n.incbin \"{}\"\n", bundles)));

  const auto run = [&](const char* command, const char* chip, const char* name) {
    return inflight({command, host, "--config", chip, "--kernel", name, "--block", "64"});
  };
  EXPECT_EQ(run("check", "gfx942", "gemm").status, 0);
  EXPECT_EQ(run("check", "gfx950", "gemm").status, 1);
  EXPECT_EQ(run("check", "gfx950", "gemm(float*)").status, 1);
  EXPECT_EQ(run("check", "gfx950", "fp8").status, 0);
  EXPECT_THAT(run("check", "gfx950", "mm").err, HasSubstr("2 kernels like 'mm'"));
  EXPECT_THAT(run("check", "gfx1251", "gemm").err, HasSubstr("has code for gfx942, gfx950"));

  const std::string listing = run("disassemble", "gfx950", "gemm").out;
  const auto line = std::ranges::count(listing.substr(0, listing.find("v_mov_b32")), '\n') + 1;
  EXPECT_THAT(run("check", "gfx950", "gemm").out,
              HasSubstr(fmt::format("host.o:{}: error: a wait is missing", line)));
}

TEST(AmdgpuFiles, BinariesThatCannotBeReadSayWhy) {
  const std::string object = object_of(kernel("s_nop 0"));
  for (const std::size_t size : {std::size_t{4}, std::size_t{64}, object.size() / 2}) {
    EXPECT_THAT(check_bytes(object.substr(0, size)).err, HasSubstr("cut short")) << size;
  }
  EXPECT_THAT(check_file("/proc/self/exe").err, HasSubstr("no code for an AMD GPU"));
  EXPECT_THAT(check_bytes(object_of("s_endpgm\n", "gfx1100")).err, HasSubstr("not for gfx942"));

  const std::string path = std::getenv("PATH");
  setenv("PATH", "/nonexistent", 1);
  const Process without_tools = check_bytes(object);
  setenv("PATH", path.c_str(), 1);
  EXPECT_THAT(without_tools.err, AllOf(HasSubstr("llvm-objdump"), HasSubstr("install LLVM 22")));
}

TEST(AmdgpuFiles, MacrosKeepTheUsersLines) {
  const auto with_wait = [](int count) {
    return check_text(kernel(fmt::format(
        ".macro wait n|s_waitcnt lgkmcnt(\\n)|.endm|"                              // 5 to 7
        ".macro fetch|ds_read_b32 v[next], v0|.set next, next + 1|s_nop 0|.endm|"  // 8 to 12
        ".set next, 2|.rept 3|fetch|.endr|"                                        // 13 to 16
        "/* a comment|of two lines */ 1:|wait {}|v_mov_b32 v9, v3",                // 17 to 20
        count)));
  };
  EXPECT_EQ(with_wait(1).result.verdict, Verdict::clean);
  EXPECT_THAT(
      report_of(with_wait(2)),
      AllOf(HasSubstr("input:20: error"), HasSubstr("input:9: note"), HasSubstr("input:19: note")));
  EXPECT_THAT(refusal(kernel(".rept 2|s_nop 0|.endr|v_frob v0")),
              HasSubstr("input:8: error: llvm-mc: invalid instruction"));
}

TEST(AmdgpuFiles, IncludesAreFoundBesideTheFileWhichNeedNotNameItsChip) {
  const TemporaryFolder folder;
  folder.write("names.inc", ".set result, 2\n");
  const std::string path =
      folder.write("k.s",
                   ".include \"names.inc\"\ns_load_dword s[result], s[0:1], 0\ns_waitcnt vmcnt(0)\n"
                   "s_mov_b32 s3, s2\ns_endpgm\n");
  EXPECT_THAT(check_file(path, {"--config", "gfx942"}).out, HasSubstr("k.s:4: error"));
}

TEST(AmdgpuFiles, HandWrittenOperandsMeanWhatTheyDoToTheAssembler) {
  for (const char* const v5 : {"v[1 + 1 << 2]", "v[4 + 3 & 1]", "v[-four + 9]", "v[~-6]",
                               "v[010 - 3]", "v[-7 / 2 + 8]", "[v5]"}) {
    const std::string body = fmt::format(".set four, 4|ds_read_b32 v5, v0|v_mov_b32 v9, {}", v5);
    EXPECT_THAT(kinds_in(check_text(kernel(body))), testing::ElementsAre("raw")) << v5;
  }
}

/// As Triton 3.6 writes them, less the fields that are not read.
class TritonCache : public testing::Test {
 protected:
  TritonCache() {
    folder_.write("k.json", R"({"name": "k", "target": {"warp_size": 64}, "num_warps": 1,
                                "num_stages": 3, "num_ctas": 1, "shared": 2048})");
    folder_.write("k.ttir",
                  "module {\n  tt.func public @k(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32} "
                  "loc(\"a\"(#loc)), %K: i32 {tt.divisibility = 2 : i32} loc(\"K\"(#loc))) {\n");
  }

  TemporaryFolder folder_;
  std::string code_ = kernel(replaced(kLoop, "v2, v1", "v2, v1 offset:2048"));
  std::string path_ = folder_.write("k.amdgcn", code_);
};

TEST_F(TritonCache, GivesTheLaunchAndTheNames) {
  for (const std::string& path :
       {path_, folder_.write("k.hsaco", object_of(code_)), folder_.path()}) {
    const Process process = check_file(path, {"--arg", "K=2"});
    EXPECT_THAT(process.out, AllOf(HasSubstr("[raw"), Not(HasSubstr("lds-out-of-range")),
                                   Not(HasSubstr("--block"))))
        << process.err;
  }
  EXPECT_THAT(check_file(path_, {"--arg", "K=2", "--shared", "0"}).out,
              HasSubstr("lds-out-of-range"));
  EXPECT_THAT(inflight({"info", path_}).out, testing::ContainsRegex("num_stages.* 3"));
}

TEST_F(TritonCache, RemediesAndAssumptionsUseTheNames) {
  EXPECT_THAT(check_file(path_).out, HasSubstr("give --arg K=N"));
  EXPECT_THAT(check_file(path_, {"--assume"}).out, HasSubstr("--assume chose --arg K=4"));
}

TEST(TritonTensorMaps, TakeTheirBoxesFromTheCache) {
  const TemporaryFolder folder;
  // The copy fills the tile from its start, and nothing waits for it before byte 2,044 is read.
  const std::string path = folder.write("k.ptx", R"(.version 8.8
.target sm_90a
.visible .entry k(.param .u32 n, .param .align 64 .b8 map[128])
{
  .reg .pred %first; .reg .b32 %r<2>;
  .shared .align 1024 .b8 tile[4096]; .shared .b64 full;
  mov.u32 %r0, %tid.x; setp.eq.u32 %first, %r0, 0;
  @%first mbarrier.init.shared.b64 [full], 1;
  @%first cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [map, {0, 0}], [full];
  ld.shared.b32 %r1, [tile+2044];
})");
  folder.write("k.ttir", "tt.func public @k(%n: i32, %tiles: !tt.tensordesc<tensor<16x32xf32>>) {");
  const auto with_element_size = [&](int bytes, const std::vector<std::string>& flags = {}) {
    folder.write("k.json", fmt::format(R"({{"name": "k", "target": {{"warp_size": 32}},
        "num_warps": 1, "shared": 0,
        "tensordesc_meta": [{{"elem_size": {}, "block_size": [16, 32]}}]}})",
                                       bytes));
    return check_file(path, flags);
  };
  EXPECT_THAT(with_element_size(4).out, HasSubstr("[raw"));
  EXPECT_EQ(with_element_size(2).status, 0);
  EXPECT_EQ(with_element_size(4, {"--tensor-map", "tiles=8x32xf32"}).status, 0);
  EXPECT_THAT(with_element_size(-1).err, HasSubstr("\"elem_size\" must be a whole number"));
}

TEST_F(TritonCache, RefusesWhatTheKernelWasNotCompiledFor) {
  EXPECT_THAT(check_file(path_, {"--arg", "K=3"}).err, HasSubstr("multiples of 2"));
  EXPECT_THAT(check_file(path_, {"--arg", "1=3"}).err, HasSubstr("multiples of 2"));
  EXPECT_THAT(check_file(path_, {"--arg", "BLOCK=4"}).err, HasSubstr("k takes a, K"));
  EXPECT_THAT(check_file(path_, {"--arg", "K=2", "--arg", "1=4"}).err, HasSubstr("also given"));
}

TEST_F(TritonCache, DamagedFilesAreNamedAndStrangersIgnored) {
  folder_.write("k.ttir", "tt.func public @k(%a: i32,");
  EXPECT_THAT(check_file(path_).err, HasSubstr("k.ttir: error"));
  folder_.write("k.json", R"({"num_warps": 4, )");
  EXPECT_THAT(check_file(path_).err, HasSubstr("k.json: error"));
  folder_.write("k.json", R"({"verdict": "clean"})");
  EXPECT_THAT(check_file(path_, {"--arg", "1=1"}).out, HasSubstr("give a larger --shared"));
}

}  // namespace
}  // namespace inflight::test::files
