// What the text leaves out about windows: which are outputs, where they lie, and who shares them.

#include "frontend/mosaic/mosaic_text.h"
#include "support/files.h"
#include "support/witness.h"

namespace inflight::test::mosaic {
namespace {

using testing::HasSubstr;

const std::string kTwoCores = "--config tpu-v5p ";
const std::string kOneCore = "--config tpu-v5e ";

struct Windows {
  std::string body =
      "%v = vector.load %x[%c0, %c0] : $tile, vector<8x128xf32>\ntpu.vector_store %y[%c0, %c0], "
      "%v\n";
  std::string x_index = "%i, %j";
  std::string y_index = "%i, %j";
  std::string y_kind = "";
  std::string second_axis = "arbitrary";

  /// On a grid of 4 x 2 whose first axis is parallel. The maps have %zero, %next = i + 1, %half = 4
  /// i and %row = 8 i.
  operator std::string() const {
    const auto map = [](std::string_view name, const std::string& index) {
      return fmt::format(
          "func.func @{}(%i: i32, %j: i32) -> (i32, i32) {{\n%zero = arith.constant 0 : i32\n"
          "%one = arith.constant 1 : i32\n%four = arith.constant 4 : i32\n%next = arith.addi %i, "
          "%one : i32\n"
          "%half = arith.muli %i, %four : i32\n%row = arith.addi %half, %half : i32\nreturn {} : "
          "i32, i32\n}}\n",
          name, index);
    };
    return module(
        "%i: i32, %j: i32, %x: $tile, %y: $tile",
        fmt::format(
            "dimension_semantics = [#tpu.dimension_semantics<parallel>, "
            "#tpu.dimension_semantics<{}>], "
            "iteration_bounds = array<i64: 4, 2>, window_params = [{{transform_indices = @x}}, "
            "{{transform_indices = @y{}}}]",
            second_axis, y_kind),
        body, map("x", x_index) + map("y", y_index));
  }
};

std::string only_at(std::string_view id, std::string_view body) {
  return fmt::format("%p = arith.cmpi eq, {}, %c0 : i32\nscf.if %p {{\n{}}}\n", id, body);
}

std::string add_to(std::string_view ref) {
  return fmt::format(
      "%old = vector.load {0}[%c0, %c0] : $tile, vector<8x128xf32>\n"
      "%sum = arith.addf %old, %old : vector<8x128xf32>\ntpu.vector_store {0}[%c0, %c0], %sum\n",
      ref);
}

TEST(MosaicWindows, AKernelMustBeRightForEachParallelAxis) {
  Windows sum{.body = only_at("%j", write("%y")) + add_to("%y"), .y_index = "%i, %zero"};
  expect_clean(sum, kTwoCores);
  sum.second_axis = "parallel";
  expect_clean(sum, kOneCore);
  expect_clean(sum, kTwoCores + "--split-axis 0");
  EXPECT_EQ(witness_of(sum, "waw", kTwoCores), "--split-axis 1");
  EXPECT_THAT(refusal(std::string(Windows{}), kTwoCores + "--split-axis 1"),
              HasSubstr("no parallel axis"));
}

TEST(MosaicWindows, EachBlockOfAnOutputStartsUnwritten) {
  const auto sum_zeroed = [](const std::string& zeroing) {
    return Windows{.body = zeroing + add_to("%y"), .y_index = "%i, %zero"};
  };
  const std::string two_blocks = "%q = arith.shrsi %i, %c1 : i32\n" + only_at("%q", write("%y"));
  expect_cases(
      "",
      {{"never zeroed", sum_zeroed(""), "unwritten-read", kOneCore},
       {"only until each slot has been used", sum_zeroed(two_blocks), "unwritten-read", kOneCore},
       {"on several devices", sum_zeroed(""), "unwritten-read", kOneCore + "--devices 2"},
       {"left unwritten, and not read", Windows{.body = only_at("%i", write("%y"))}, "",
        kOneCore}});
}

TEST(MosaicWindows, ABlockThatMayBeRevisitedIsFetchedAgain) {
  const auto sum = [](const std::string& zeroing) {
    return Windows{.body = zeroing + add_to("%y"),
                   .y_index = "%zero, %j",
                   .y_kind =
                       ", pipeline_mode = #tpu.pipeline_mode<synchronous>, revisit_mode = "
                       "#tpu.revisit_mode<any>"};
  };
  expect_cases("", {{"zeroed at the first visit", sum(only_at("%i", write("%y"))), "", kOneCore},
                    {"never", sum(""), "unwritten-read", kOneCore}});
}

TEST(MosaicWindows, ElementWindowsGiveOffsets) {
  const std::string kind = ", window_kind = #tpu.element_window<[0, 0], [0, 0]>";
  expect_cases("",
               {{"side by side", Windows{.y_index = "%row, %zero", .y_kind = kind}, "", kTwoCores},
                {"half over one another", Windows{.y_index = "%half, %zero", .y_kind = kind}, "waw",
                 kTwoCores},
                {"as block numbers", Windows{.y_index = "%half, %zero"}, "", kTwoCores}});
}

TEST(MosaicWindows, AnInputMayBeChangedInPlace) {
  const std::string kernel = Windows{.body = add_to("%x") + Windows{}.body, .x_index = "%zero, %j"};
  expect_clean(kernel, kOneCore);
  EXPECT_THAT(report_of(check_text(kernel, kOneCore)), HasSubstr("%x is taken for an input"));
  EXPECT_THAT(kinds_in(check_text(kernel, kOneCore + "--outputs 2")),
              testing::Contains("output-revisited"));
  EXPECT_THAT(refusal(kernel, kOneCore + "--outputs 3"), HasSubstr("has 2 operands"));
}

TEST(MosaicWindows, AliasedOperandsShareTheirBlocks) {
  const std::string alias = kTwoCores + "--alias x=y";
  expect_clean(Windows{}, alias);
  expect_clean(Windows{.x_index = "%next, %j"}, kTwoCores);
  EXPECT_EQ(check_text(std::string(Windows{.x_index = "%next, %j"}), alias).result.verdict,
            check::Verdict::hazard);

  const std::string both = kernel(copy("%x", "%a", "%s") + write("%b") + copy("%b", "%y", "%t") +
                                  wait("%s") + wait("%t"));
  expect_cases(
      "", {{"apart", both, "", kOneCore}, {"one buffer", both, "war", kOneCore + "--alias 1=2"}});
  EXPECT_THAT(refusal(both, kOneCore + "--alias x=a"), HasSubstr("not an input or an output"));
  EXPECT_THAT(refusal(both, kOneCore + "--alias n=x"), HasSubstr("differ in rank"));
}

TEST(MosaicWindows, VmemHoldsWholeTiles) {
  const auto with_scratch = [](std::string_view shape) {
    return refusal(module(fmt::format("%a: memref<{}, $vmem>", shape),
                          "dimension_semantics = [], scratch_operands = 1 : i64", ""),
                   kOneCore);
  };
  // A v5e has 128 MiB.
  EXPECT_EQ(with_scratch("262144x1xf32"), "accepted");
  EXPECT_THAT(with_scratch("262145x1xf32"), HasSubstr("which whole tiles pad to"));
  EXPECT_EQ(with_scratch("65536x4x128xf32"), "accepted");
  EXPECT_THAT(with_scratch("32769x5x128xf32"), HasSubstr("which whole tiles pad to"));
}

}  // namespace
}  // namespace inflight::test::mosaic
