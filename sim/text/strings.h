#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace inflight {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// The trimmed pieces between separators.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");
/// Removes the first blank-delimited word from `text` and returns it.
std::string_view take_word(std::string_view& text);
/// Removes `prefix` from `text` if it is there.
bool consume_prefix(std::string_view& text, std::string_view prefix);
bool consume_suffix(std::string_view& text, std::string_view suffix);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

/// "; did you mean 'x'?" for the candidate nearest to `word`; empty if there are no candidates.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// "1 wave", "2 waves".
std::string counted(std::uint64_t count, std::string_view noun);
/// "1st", "2nd", "11th".
std::string ordinal(std::uint64_t number);

}  // namespace inflight
