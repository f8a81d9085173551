#pragma once

#include <string>
#include <vector>

namespace inflight::report {

/// One record, as RFC 4180 has it but for the line ending. A field that a spreadsheet would take
/// for a formula gets a leading apostrophe.
std::string csv_record(const std::vector<std::string>& fields);

}  // namespace inflight::report
