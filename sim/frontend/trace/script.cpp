#include "frontend/trace/script.h"

#include <fmt/core.h>

#include "text/strings.h"

namespace inflight::trace {

std::int64_t require_within(std::int64_t value, std::int64_t least, std::int64_t most,
                            std::string_view what) {
  if (value >= least && value <= most) return value;
  throw TextError(fmt::format("{} is {}, and must be from {} to {}", what, value, least, most));
}

InitialData listed_data(std::vector<std::int32_t> words, std::uint64_t room,
                        std::string_view name) {
  if (words.size() <= room) return {.listed = std::move(words)};
  throw TextError(
      fmt::format("{} given for '{}', which holds {}", counted(words.size(), "word"), name, room));
}

std::uint64_t require_index(std::int64_t index, std::uint64_t count, std::string_view array) {
  if (index >= 0 && static_cast<std::uint64_t>(index) < count) return index;
  throw TextError(fmt::format("index {} is outside '{}', which has {}", index, array, count));
}

}  // namespace inflight::trace
