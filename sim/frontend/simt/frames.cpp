#include "frontend/simt/frames.h"

#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::simt {

std::vector<Frame> callers_in(std::string_view directive) {
  std::vector<Frame> callers;
  for (std::size_t mark = directive.find("@["); mark != std::string_view::npos;
       mark = directive.find("@[")) {
    directive.remove_prefix(mark + 2);
    const std::vector<std::string_view> parts =
        split(directive.substr(0, directive.find_first_of("@]")), ':');
    if (const auto line = parts.size() > 1 ? parse_integer(parts[1]) : std::nullopt; line > 0)
      callers.push_back({std::string(parts[0]), static_cast<unsigned>(*line)});
  }
  return callers;
}

}  // namespace inflight::simt
