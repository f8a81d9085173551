#pragma once

#include <string>
#include <vector>

#include "sweep/answer.h"

namespace inflight::sweep {

struct FileLabel {
  Column column;
  std::vector<std::string> values;  ///< One for each file.
};

/// What tells several files apart: their chips, kernels and compile options and, where those do
/// not suffice, their names.
std::vector<FileLabel> label_files(const std::vector<std::string>& files,
                                   const std::vector<Row>& rows);

}  // namespace inflight::sweep
