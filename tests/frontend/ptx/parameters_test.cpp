// Tensor maps and other contents of parameters.

#include "frontend/ptx/ptx_text.h"
#include "support/files.h"

namespace inflight::test::nvidia {
namespace {

using testing::HasSubstr;

std::string load_through(int offset, int bytes) {
  return replaced(
      ptx_kernel(
          expect_bytes(bytes) +
          fmt::format(
              "mov.b64 %rd1, map; cvta.param.u64 %rd1, %rd1; add.u64 %rd1, %rd1, {};\n"
              "@%first cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
              "[tile], [%rd1, {{%r0, %r0}}], [full];\n",
              offset) +
          await_parity("full")),
      "map[128]", "map[384]");
}

TEST(PtxParameters, AStructureMayHoldSeveralTensorMaps) {
  const std::string maps = "--tensor-map 2=16x64xf16 --tensor-map map+192=8x64xf16";
  expect_cases("", {{"the first", load_through(0, 2048), "", maps},
                    {"the second", load_through(192, 1024), "", maps},
                    {"with the first's size", load_through(192, 2048), "deadlock", maps}});
  EXPECT_THAT(report_of(check_text(load_through(192, 1024))),
              HasSubstr("give --tensor-map 2+192=BOX"));
  EXPECT_THAT(refusal(load_through(0, 0), "--tensor-map 2+320=8x8xf16"),
              HasSubstr("holds none there"));
}

TEST(PtxParameters, AnMbarrierIsNotPaidABoxsPadding) {
  for (const auto& [type, bytes] :
       {std::pair("b4x16", 1024), std::pair("b4x16_p64", 1024), std::pair("b6x16_p32", 1536)}) {
    const std::string flags = fmt::format("--tensor-map 2=16x128x{}", type);
    expect_cases("", {{type, load_through(0, bytes), "", flags},
                      {type, load_through(0, bytes + 16), "deadlock", flags}});
  }
  const std::string overwrite = replaced(load_through(0, 1024), "{ .reg .pred p;",
                                         "@%first st.shared.b32 [tile+2044], 0; { .reg .pred p;");
  expect_cases("", {{"packed", overwrite, "", "--tensor-map 2=16x128xb4x16"},
                    {"padded", overwrite, "waw", "--tensor-map 2=16x128xb4x16_p64"}});
}

TEST(PtxParameters, AFileGivesAParametersBytes) {
  const TemporaryFolder folder;
  const std::string kernel = ptx_kernel(
      kLaneCopy +
      "ld.param.u32 %r2, [map+4]; setp.eq.u32 %p0, %r2, 0x78787878; @%p0 cp.async.wait_all;" +
      kReadOwn);
  const auto with = [&](const std::string& bytes) {
    return "--arg 2=@" + folder.write("bytes", bytes);
  };
  expect_cases("", {{"it waits", kernel, "", with(std::string(128, 'x'))}});
  expect_cases("", {{"it does not", kernel, "raw", with(std::string(128, 'y'))}});
  EXPECT_THAT(refusal(kernel, with("short")),
              HasSubstr("the file has 5 bytes, and that argument has 128"));
}

TEST(PtxParameters, AChipWithNoConfigNamesTheNearest) {
  EXPECT_THAT(refusal(ptx_kernel("", "sm_120a")), HasSubstr("--config h100 is the nearest"));
  EXPECT_THAT(refusal(ptx_kernel("", "sm_103a")), HasSubstr("--config b200 is the nearest"));
  EXPECT_EQ(refusal(ptx_kernel("", "sm_120a"), "--config h100"), "accepted");
}

}  // namespace
}  // namespace inflight::test::nvidia
