#include "report/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "report/page_files.h"

namespace inflight::report {
namespace {

std::string_view file(std::string_view name) {
  return std::ranges::find(page_files(), name, &EmbeddedFile::name)->bytes;
}

}  // namespace

std::string page(std::string_view body, std::initializer_list<std::string_view> scripts,
                 std::string_view json) {
  std::string script(file("page.js"));
  for (const std::string_view name : scripts) script += file(name);
  // With no '<' in it, no text of a user's can end the element that holds it.
  const std::string data = boost::replace_all_copy(std::string(json), "<", "\\u003c");
  return fmt::format(fmt::runtime(file("page.html")), fmt::arg("style", file("page.css")),
                     fmt::arg("body", file(body)), fmt::arg("data", data),
                     fmt::arg("library", file("d3.min.js")), fmt::arg("script", script));
}

}  // namespace inflight::report
