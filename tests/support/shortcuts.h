#pragma once

#include <string>
#include <string_view>

namespace inflight::test {

/// The trace shows every footprint of every Op, so it shows any slip in an address.
void expect_same_trace_without_shortcuts(const std::string& path, std::string_view flags);

}  // namespace inflight::test
