// What a listing says of the source that it was compiled from.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "frontend/amdgpu/asm/listing.h"
#include "frontend/simt/frames.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::amdgpu {

const Listing::Statement* Listing::statement_on(unsigned line) const {
  const auto found = lines_ascend_
                         ? std::ranges::lower_bound(statements_, line, {}, &Statement::line)
                         : std::ranges::find(statements_, line, &Statement::line);
  return found == statements_.end() || found->line != line ? nullptr : &*found;
}

std::string Listing::origin(unsigned line) const {
  const Statement* const statement = statement_on(line);
  if (statement != nullptr && is_disassembly()) {
    const auto index = static_cast<std::uint32_t>(statement - statements_.data());
    const Function& function = function_at(index);
    return fmt::format(
        "{}+{:#x}", function.name,
        address_of(index) - address_of(label(function.name).value_or(function.begin)));
  }
  const std::vector<Frame> all = frames(line);
  return all.empty()
             ? ""
             : fmt::format("{}:{}", std::filesystem::path(all.front().path).filename().string(),
                           all.front().line);
}

std::vector<Frame> Listing::frames(unsigned line) const {
  const Statement* const statement = statement_on(line);
  if (statement == nullptr || statement->loc == 0) return {};
  std::string_view directive = assembly_->line(statement->loc);
  directive.remove_prefix(lower_case(directive).find(".loc"));
  take_word(directive);
  const auto file = origin_files_.find(parse_integer(take_word(directive)).value_or(0));
  const std::int64_t number = parse_integer(take_word(directive)).value_or(0);
  if (file == origin_files_.end() || number <= 0) return {};

  const auto path_of = [](const auto& entry) {
    return (std::filesystem::path(entry.second.first) / entry.second.second)
        .lexically_normal()
        .string();
  };
  std::vector<Frame> all = {{path_of(*file), static_cast<unsigned>(number)}};
  for (Frame& caller : simt::callers_in(directive)) {
    const auto named = std::ranges::find(origin_files_, caller.path,
                                         [](const auto& entry) { return entry.second.second; });
    all.push_back({named == origin_files_.end() ? caller.path : path_of(*named), caller.line});
  }
  return all;
}

std::vector<std::string_view> Listing::lines_above(unsigned line) const {
  const Statement* const statement = statement_on(line);
  std::vector<std::string_view> lines;
  if (statement == nullptr || statement == statements_.data()) return lines;
  while (--line > statement[-1].line) lines.push_back(trim(source_->line(line)));
  return lines;
}

bool Listing::follows_wait_for_marks(unsigned line) const {
  return std::ranges::any_of(lines_above(line), [](std::string_view text) {
    return text.starts_with("; wait_asyncmark");
  });
}

unsigned Listing::marks_between(unsigned from, unsigned to) const {
  const bool has_jumped =
      statement_on(from) == nullptr || statement_on(from) + 1 != statement_on(to);
  unsigned marks = 0;
  for (std::string_view text : lines_above(to)) {
    marks += text == "; asyncmark" ? 1 : 0;
    if (has_jumped && text.starts_with(".LBB")) break;
  }
  return marks;
}

}  // namespace inflight::amdgpu
