#pragma once

#include <string>
#include <string_view>

namespace inflight {

/// With a blank for each control character that is not among `kept`, so that the text cannot steer
/// a terminal.
std::string without_controls(std::string_view text, std::string_view kept = {});

}  // namespace inflight
