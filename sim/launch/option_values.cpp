#include "launch/option_values.h"

#include <fmt/core.h>

#include <boost/tokenizer.hpp>

#include <boost/algorithm/string/replace.hpp>
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::launch {
namespace {

/// The items between commas. Refuses "1,024", which is meant as one number.
std::vector<std::string_view> split_items(std::string_view text) {
  const auto is_digits = [](std::string_view item) {
    return !item.empty() && item.find_first_not_of("0123456789") == item.npos;
  };
  std::vector<std::string_view> items = split(text, ',');
  for (std::size_t i = 1; i < items.size(); ++i) {
    const std::string_view before = items[i - 1].substr(items[i - 1].find_last_of("-.*: ") + 1);
    const std::string_view group = items[i].substr(0, items[i].find_first_of(".*: "));
    if (is_digits(group) && group.size() == 3 && group[0] == '0' && is_digits(before) &&
        before.size() <= 3 && before[0] != '0') {
      throw TextError(fmt::format(
          "'{}' would be an item of its own; write {}{} with no comma, if it is one number", group,
          before, group));
    }
  }
  return items;
}

void append_item(std::string_view item, std::vector<std::int32_t>& values) {
  const std::size_t mark = item.find_first_of(".*");
  const auto first = static_cast<std::int32_t>(parse_word(item.substr(0, mark)));
  std::string_view rest = item.substr(std::min(mark, item.size()));
  std::int64_t count = 1;
  std::int64_t step = 0;
  if (consume_prefix(rest, "*")) {
    count = parse_count(rest);
  } else if (consume_prefix(rest, "..")) {
    const std::int64_t distance = parse_bounded(rest, INT32_MIN, INT32_MAX) - first;
    count = std::abs(distance) + 1;
    step = distance < 0 ? -1 : 1;
  } else if (!rest.empty()) {
    throw TextError(fmt::format("'{}' is not an integer", item));
  }
  if (values.size() + count > kMaxDataValues) {
    throw TextError(fmt::format("more than the limit of {} values", with_commas(kMaxDataValues)));
  }
  for (std::int64_t i = 0; i < count; ++i) {
    values.push_back(static_cast<std::int32_t>(first + i * step));
  }
}

void append_items(std::string_view text, std::vector<std::int32_t>& values) {
  for (std::string_view items : split_items(text)) {
    while (!items.empty()) append_item(take_word(items), values);
  }
}

/// An integer, or a size such as 16KiB.
std::int64_t parse_range_term(std::string_view text) {
  constexpr std::int64_t kLargest = INT64_MAX / 4;  // so that no distance overflows
  const std::optional<std::uint64_t> size = parse_size(trim(text));
  if (size && *size <= kLargest) return static_cast<std::int64_t>(*size);
  return parse_bounded(trim(text), -kLargest, kLargest);
}

Range bounds_of(std::string_view item) {
  const std::size_t dots = item.find("..");
  const std::vector<std::string_view> rest =
      split(dots == item.npos ? item : item.substr(dots + 2), ':');
  if (dots == item.npos || rest.size() > 2)
    throw TextError(fmt::format("'{}' is not FIRST..LAST:STEP", item));
  const std::int64_t first = parse_range_term(item.substr(0, dots));
  const std::int64_t last = parse_range_term(rest.front());
  const std::int64_t step = rest.size() == 2 ? parse_range_term(rest.back()) : 1;
  if (step < 1) throw TextError(fmt::format("the step of '{}' must be at least 1", item));
  if (last < first) throw TextError(fmt::format("the range '{}' ends before it begins", item));
  return {.least = first, .most = last - (last - first) % step, .step = step};
}

void append_range(std::string_view item, std::vector<std::string>& values) {
  const Range range = bounds_of(item);
  if (values.size() + range.count() > kMaxListValues) {
    throw TextError(fmt::format("more than the limit of {} values", with_commas(kMaxListValues)));
  }
  for (std::uint64_t i = 0; i < range.count(); ++i) values.push_back(std::to_string(range.at(i)));
}

/// "0*3,5": equal neighbours are written once.
template <typename T, typename Spell>
std::string spell_runs(const std::vector<T>& values, const Spell& spell) {
  std::vector<std::string> items;
  for (auto first = values.begin(); first != values.end();) {
    const auto end = std::find_if(first, values.end(), [&](T value) { return value != *first; });
    items.push_back(spell(*first) + (end - first > 1 ? fmt::format("*{}", end - first) : ""));
    first = end;
  }
  return join(items, ",");
}

}  // namespace

std::pair<std::string, std::string> parse_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == text.size()) {
    throw TextError("expected KEY=VALUE");
  }
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

std::int64_t parse_bounded(std::string_view text, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> value = parse_integer(text);
  if (!value) throw TextError(fmt::format("'{}' is not an integer", text));
  if (*value < least || *value > most) {
    throw TextError(fmt::format("{} is not between {} and {}", text, least, most));
  }
  return *value;
}

std::uint32_t parse_count(std::string_view text, std::uint32_t least) {
  return static_cast<std::uint32_t>(parse_bounded(text, least, INT32_MAX));
}

std::uint32_t parse_word(std::string_view text) {
  return static_cast<std::uint32_t>(parse_bounded(text, INT32_MIN, UINT32_MAX));
}

std::uint64_t parse_bytes(std::string_view text) {
  const std::optional<std::uint64_t> size = parse_size(text);
  if (!size || *size > UINT32_MAX) throw TextError("expected a size below 4 GiB, such as 64KiB");
  return *size;
}

bool is_size_with_x(std::string_view text) {
  return contains(text, "x") && !text.starts_with('0') &&
         text.find_first_not_of("0123456789x") == std::string_view::npos && !text.starts_with('x');
}

Dim3 parse_dim3(std::string_view text, std::uint32_t least) {
  const std::vector<std::string_view> parts =
      is_size_with_x(text) ? split(text, 'x') : split_items(text);
  Dim3 size = {1, 1, 1};
  if (parts.size() > size.size()) throw TextError("expected X, X,Y or X,Y,Z");
  for (std::size_t i = 0; i < parts.size(); ++i) {
    size[i] = static_cast<std::uint32_t>(parse_bounded(parts[i], least, Launch::kMaxWorkgroups));
  }
  return size;
}

std::vector<std::int32_t> parse_data(std::string_view text) {
  std::vector<std::int32_t> values;
  if (!consume_prefix(text, "@")) {
    append_items(text, values);
    if (values.empty()) throw TextError("there are no values");
    return values;
  }
  const SourcePtr file = read_source(std::string(text));
  for (unsigned line = 1; line <= file->line_count(); ++line) {
    read_at(file->at(line), [&] { append_items(file->line(line), values); });
  }
  if (values.empty()) throw InputError(file->at(0), "the file holds no values");
  return values;
}

std::vector<std::int32_t> pack_data(const std::vector<std::int32_t>& values,
                                    std::string_view type) {
  if (!is_one_of(type, {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"}))
    throw TextError(fmt::format("'{}' is none of i8, i16, i32 and i64, or u8 to u64", type));
  const auto bits = static_cast<unsigned>(parse_count(type.substr(1)));
  const bool is_signed = type.starts_with('i');
  std::vector<std::int32_t> words(divide_up(values.size() * bits, 32));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::int32_t value = values[i];
    if (bits < 32 && (is_signed ? value + std::int64_t{1 << (bits - 1)} : value) >> bits != 0)
      throw TextError(fmt::format("{} does not fit in {}", value, type));
    const std::uint32_t field = bits < 32 ? value & ((1 << bits) - 1) : value;
    words[i * bits / 32] |= static_cast<std::int32_t>(field << i * bits % 32);
    if (bits == 64) words[2 * i + 1] = is_signed && value < 0 ? -1 : 0;
  }
  return words;
}

bool is_list(std::string_view text) {
  return !contains(text, "(") && (contains(text, ",") || contains(text, ".."));
}

std::vector<std::string> parse_list(std::string_view text) {
  std::vector<std::string> values;
  for (const std::string_view item : split_items(text)) {
    if (item.empty()) throw TextError("the list has an empty item");
    if (contains(item, "..") && !contains(item, "/")) {
      append_range(item, values);
    } else {
      values.emplace_back(item);
    }
  }
  return values;
}

bool is_range(std::string_view text) { return lower_case(text).starts_with("any:"); }

Range parse_range(std::string_view text) {
  return bounds_of(trim(text.substr(text.find(':') + 1)));
}

BranchSides parse_sides(std::string_view text) {
  BranchSides sides;
  for (const std::string_view item : split(text, ',')) {
    const std::size_t star = item.find('*');
    const std::string word = lower_case(trim(item.substr(0, star)));
    const std::optional<std::int64_t> mask =
        word.starts_with("0x") ? parse_integer(word) : std::nullopt;
    if (!mask && !is_one_of(word, {"taken", "not-taken"}))
      throw TextError("expected taken or not-taken");
    const std::uint32_t count = star == item.npos ? 1 : parse_count(trim(item.substr(star + 1)));
    if (sides.size() + count > kMaxListValues)
      throw TextError(fmt::format("more than the limit of {} values", with_commas(kMaxListValues)));
    sides.insert(sides.end(), count, mask ? *mask : word == "taken" ? kAllTaken : 0);
  }
  return sides;
}

std::string spell_sides(const BranchSides& sides) {
  const auto last_run = std::find_if(sides.rbegin(), sides.rend(),
                                     [&](std::uint64_t side) { return side != sides.back(); });
  return spell_runs(BranchSides(sides.begin(), last_run.base() + 1), [](std::uint64_t side) {
    return side == 0 ? "not-taken" : side == kAllTaken ? "taken" : fmt::format("{:#x}", side);
  });
}

std::string spell_data(const std::vector<std::int32_t>& values) {
  return spell_runs(values, [](std::int32_t value) { return std::to_string(value); });
}

std::vector<std::string> split_formulas(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char c : text) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    c == ',' && depth == 0 ? items.push_back("") : items.back().push_back(c);
  }
  return items;
}

std::vector<std::string> split_words(std::string_view line) {
  using Separator = boost::escaped_list_separator<char>;
  std::vector<std::string> words;
  try {
    for (const std::string& word : boost::tokenizer<Separator, std::string_view::const_iterator>(
             line, Separator("\\", " \t", "\"'"))) {
      if (!word.empty()) words.push_back(word);
    }
  } catch (const boost::escaped_list_error& error) {
    throw TextError(error.what());
  }
  return words;
}

std::vector<std::string> read_words(const std::string& path) {
  const SourcePtr file = read_source(path);
  std::vector<std::string> words;
  for (unsigned line = 1; line <= file->line_count(); ++line) {
    if (trim(file->line(line)).starts_with('#')) continue;
    read_at(file->at(line),
            [&] { std::ranges::move(split_words(file->line(line)), std::back_inserter(words)); });
  }
  return words;
}

std::string join_words(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) {
    const bool is_plain =
        !word.empty() && word.find_first_of(" \t\n'\"\\$`;&|<>()*?#") == std::string::npos;
    quoted.push_back(is_plain ? word : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

}  // namespace inflight::launch
