#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace inflight::report {

/// One HTML file that needs no other. `body` and `scripts` name files of sim/report/web/; the
/// scripts find `json` as `data`.
std::string page(std::string_view body, std::initializer_list<std::string_view> scripts,
                 std::string_view json);

}  // namespace inflight::report
