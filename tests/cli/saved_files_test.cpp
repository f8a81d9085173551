#include <gtest/gtest.h>

#include <boost/algorithm/string/replace.hpp>

#include "support/files.h"
#include "support/replay.h"
#include "text/strings.h"

namespace inflight::test {
namespace {

using boost::algorithm::replace_all_copy;

struct Sample {
  std::string file;
  std::string comment_mark;
  /// "{}" stands for the file.
  std::vector<std::string> command;
  std::size_t tab_width = 2;
};

std::vector<Sample> samples() {
  const std::string gemm = project_path("traces/gemm.trace");
  const auto options = [](const std::string& file) { return "@" + project_path(file); };
  return {
      {"traces/gemm_loose_wait.trace", "#", {"run", "{}"}},
      {"traces/triton/gluon_tdm_gemm_b3_gfx1250.s",
       ";",
       {"run", "{}", options("traces/triton/gemm.options"), "--arg", "5=256"},
       8},
      {"traces/ptx/h100_gemm_s2.ptx",
       "//",
       {"run", "{}", options("traces/ptx/h100_gemm_s2.options")}},
      {"traces/mosaic/stream_d2.mlir", "//", {"run", "{}", "--config", "tpu-v5e", "--data", "0=8"}},
      {"configs/gfx1250.yaml", "#", {"run", gemm, "--config", "{}"}},
      {"tests/cli/study.yaml", "#", {"sweep", "{}"}},
  };
}

/// The same file, with the same line numbers, as different editors save it.
std::vector<std::pair<std::string, std::string>> variants_of(const std::string& text,
                                                             const Sample& sample) {
  return {{"CRLF", replace_all_copy(text, "\n", "\r\n")},
          {"byte-order mark", "\xEF\xBB\xBF" + text},
          {"spaces for tabs", replace_all_copy(text, "\t", "    ")},
          {"tabs for spaces", replace_all_copy(text, std::string(sample.tab_width, ' '), "\t")},
          {"trailing blanks", replace_all_copy(text, "\n", " \t\n")},
          {"no final newline", text.substr(0, text.find_last_not_of('\n') + 1)},
          {"blank lines at the end", text + "\n \n\n"},
          {"a UTF-8 comment", text + sample.comment_mark + " größe → 大小\n"}};
}

TEST(SavedFiles, GiveTheSameReportHoweverTheyWereSaved) {
  for (const Sample& sample : samples()) {
    const auto report_for = [&](const std::string& folder_name, const std::string& bytes) {
      const TemporaryFolder folder;
      folder.write(folder_name + "/gemm.trace", project_file("traces/gemm.trace"));
      const std::string path =
          folder.write(folder_name + sample.file.substr(sample.file.rfind('/')), bytes);
      std::vector<std::string> command = sample.command;
      std::ranges::replace(command, std::string("{}"), path);
      command.insert(command.end(), {"--format", "json"});
      const Process process = inflight(command);
      EXPECT_LE(process.status, 1) << process.err;
      return replace_all_copy(process.out, folder.path(folder_name), "");
    };
    const std::string text = project_file(sample.file);
    const std::string expected = report_for("plain", text);
    for (const auto& [how, bytes] : variants_of(text, sample)) {
      EXPECT_TRUE(report_for("mes données", bytes) == expected) << sample.file << " with " << how;
    }
  }
}

}  // namespace
}  // namespace inflight::test
