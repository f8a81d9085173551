#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <random>

#include "replay/replay.h"
#include "report/json_report.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight::test {
namespace {

/// Workgroup FAULTY takes another way, which the test fills in. Each has 512 bytes of the output.
constexpr std::string_view kPtxWithFault = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 in, .param .u64 out) {
.reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p;
.shared .align 16 .b8 tile[512];
ld.param.u64 %rd1, [in]; ld.param.u64 %rd2, [out];
mov.u32 %r1, %ctaid.x; mov.u32 %r2, %ctaid.y; mov.u32 %r3, %tid.x;
mad.lo.u32 %r1, %r2, 10, %r1;
setp.eq.u32 %p, %r1, FAULTY;
shl.b32 %r3, %r3, 2; mad.lo.u32 %r4, %r1, 512, %r3;
mov.u32 %r5, tile; add.u32 %r6, %r5, %r3; mov.u32 %r8, %r6;
cvt.u64.u32 %rd3, %r4; add.u64 %rd1, %rd1, %rd3; add.u64 %rd2, %rd2, %rd3;
cp.async.ca.shared.global [%r6], [%rd1], 4;
FAULT
ld.shared.u32 %r7, [%r8];
st.global.u32 [%rd2], %r7;
ret;
})";

const std::vector<std::string> kPtxFaults = {
    "@!%p cp.async.wait_all;",
    "cp.async.wait_all; @%p xor.b32 %r8, %r8, 128;",
    "cp.async.wait_all; @%p xor.b64 %rd2, %rd2, 512;",
    "cp.async.wait_all; selp.b64 %rd4, 516, 0, %p; xor.b64 %rd2, %rd2, %rd4;",
    "cp.async.wait_all; @%p and.b64 %rd2, %rd2, -256;",
    "cp.async.wait_all; xor.b64 %rd4, %rd2, 512; @%p ld.global.u32 %r7, [%rd4];",
    "cp.async.wait_all; @%p bar.sync 1, 128;"};

constexpr std::string_view kAmdgpuWithFault = R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
k:
s_load_dwordx2 s[4:5], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
v_lshl_add_u32 v2, s2, 9, v1
s_cmp_eq_u32 s2, FAULTY
s_waitcnt lgkmcnt(0)
global_load_dword v3, v2, s[4:5]
FAULT
global_store_dword v2, v3, s[4:5]
s_endpgm
.amdhsa_kernel k
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_system_sgpr_workgroup_id_x 1
.amdhsa_kernarg_size 8
.amdhsa_next_free_vgpr 4
.amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
)";

const std::vector<std::string> kAmdgpuFaults = {
    "s_cbranch_scc1 .Lon\ns_waitcnt vmcnt(0)\n.Lon:",
    "s_waitcnt vmcnt(0)\ns_cselect_b32 s6, 512, 0\nv_xor_b32 v2, s6, v2",
    "s_waitcnt vmcnt(0)\ns_cselect_b32 s6, 256, 0\nv_or_b32 v2, s6, v2"};

/// The verdict, which must come with the same report as that of interpreting every workgroup.
check::Verdict verdict_either_way(const std::string& text, const std::string& flags) {
  const auto checked = [&](std::uint32_t fewest) {
    replay::Outcome outcome = bind_text(text, flags);
    replay::add_check(outcome, {.fewest_for_classes = fewest});
    return outcome;
  };
  const replay::Outcome by_classes = checked(2);
  EXPECT_EQ(report::json_report(by_classes), report::json_report(checked(UINT32_MAX))) << text;
  return by_classes.result.verdict;
}

void expect_faults_found(std::string_view kernel, const std::vector<std::string>& faults,
                         const std::string& flags) {
  for (const std::string& fault : faults) {
    std::minstd_rand random(std::hash<std::string>()(fault));
    const auto in_workgroup = [&](unsigned number) {
      return replaced(replaced(std::string(kernel), "FAULTY", std::to_string(number)), "FAULT",
                      fault);
    };
    EXPECT_EQ(verdict_either_way(in_workgroup(1000), flags), check::Verdict::clean) << fault;
    for (const std::size_t faulty :
         {std::size_t{0}, std::size_t{59}, random() % 60, random() % 60, random() % 60}) {
      EXPECT_NE(verdict_either_way(in_workgroup(static_cast<unsigned>(faulty)), flags),
                check::Verdict::clean)
          << fault << " in " << faulty;
    }
  }
}

TEST(Classes, HideNoFaultInOneWorkgroupOfPtx) {
  expect_faults_found(kPtxWithFault, kPtxFaults, "--grid 10,6 --block 96");
}

TEST(Classes, HideNoFaultInOneWorkgroupOfAmdgpuCode) {
  expect_faults_found(kAmdgpuWithFault, kAmdgpuFaults, "--grid 60 --block 128");
}

/// The address goes to the frame, and comes back by `reload`.
std::string amdgpu_with_spills(const std::string& reload) {
  return replaced(replaced(std::string(kAmdgpuWithFault), "global_load_dword v3",
                           "scratch_store_dwordx2 off, v[2:3], off offset:8\n"
                           "s_waitcnt vmcnt(0)\nv_mov_b32 v2, s2\n" +
                               reload + "\ns_waitcnt vmcnt(0)\nglobal_load_dword v3"),
                  ".amdhsa_kernarg_size",
                  ".amdhsa_private_segment_fixed_size 64\n.amdhsa_kernarg_size");
}

TEST(Classes, HideNoFaultBehindAnAddressThatIsSpilled) {
  for (const std::string reload :
       {"scratch_load_dword v2, off, off offset:8",
        "s_mov_b32 s7, 8\nscratch_load_dword v2, off, s7",
        "s_mov_b32 exec_lo, 0\nscratch_load_dword v2, off, off offset:8\ns_waitcnt vmcnt(0)\n"
        "s_mov_b32 exec_hi, 0\ns_mov_b32 exec_lo, -1\nscratch_load_dword v2, off, off "
        "offset:8\ns_mov_b64 exec, -1"})
    expect_faults_found(amdgpu_with_spills(reload), kAmdgpuFaults, "--grid 60 --block 128");
  expect_faults_found(kPtxWithFault, kPtxFaults,
                      "--grid 10,6 --block 96 --registers 32 --spills 16");
}

TEST(Classes, SpareAllButOneOfWorkgroupsThatAreAlike) {
  const auto followers = [](std::string_view kernel, std::string_view wait,
                            const std::string& flags) {
    return check_text(replaced(replaced(std::string(kernel), "FAULTY", "1000"), "FAULT", wait),
                      flags)
        .result.followers;
  };
  for (const std::string spills : {"0", "16"})
    EXPECT_EQ(followers(kPtxWithFault, "cp.async.wait_all;",
                        "--grid 10,6 --block 96 --registers 32 --spills " + spills),
              59);
  for (const std::string& kernel : {std::string(kAmdgpuWithFault),
                                    amdgpu_with_spills("scratch_load_dword v2, off, off offset:8")})
    EXPECT_EQ(followers(kernel, "s_waitcnt vmcnt(0)", "--grid 60 --block 128"), 59);
}

TEST(Classes, ChangeNothingInCompiledKernelsWithEdgesOrLoopsThatDiffer) {
  const std::string gemm = "--shared 58320 --grid 4,3 --arg 3=250 --arg 5=256 --arg 4=";
  for (const auto& [file, flags, verdict] :
       std::vector<std::tuple<std::string, std::string, check::Verdict>>{
           {"triton/gluon_tdm_gemm_b3_gfx1250.s", gemm + "192", check::Verdict::clean},
           {"triton/gluon_tdm_gemm_b3_gfx1250.s", gemm + "128", check::Verdict::hazard},
           {"triton/gluon_tdm_gemm_wait_high_gfx1250.s", gemm + "192", check::Verdict::hazard},
           {"ptx/h100_causal_attention.ptx", "--grid 4,3 --shared 40960 --arg 4=256",
            check::Verdict::clean}}) {
    EXPECT_EQ(verdict_either_way(project_file("traces/" + file), flags), verdict) << file << flags;
  }
}

TEST(Classes, GiveTheModelEachWorkgroupsOwnAddresses) {
  const auto cycles = [](std::uint32_t fewest, const std::string& spills) {
    replay::Outcome outcome =
        bind_text(project_file("traces/ptx/h100_causal_attention.ptx"),
                  "--grid 4,3 --shared 40960 --arg 4=256 --registers 128 --spills " + spills);
    replay::add_check_and_timing(outcome, {.fewest_for_classes = fewest});
    return outcome.profile->wave_cycles;
  };
  for (const std::string spills : {"0", "64"})
    EXPECT_EQ(cycles(2, spills), cycles(UINT32_MAX, spills));
}

}  // namespace
}  // namespace inflight::test
