#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "op/input.h"

/// The values that options take. Each function throws TextError.
namespace inflight::launch {

constexpr std::size_t kMaxDataValues = std::size_t{1} << 24;
constexpr std::size_t kMaxListValues = std::size_t{1} << 20;

/// "KEY=VALUE".
std::pair<std::string, std::string> parse_assignment(std::string_view text);
std::int64_t parse_bounded(std::string_view text, std::int64_t least, std::int64_t most);
std::uint32_t parse_count(std::string_view text, std::uint32_t least = 1);
/// 32 bits, signed or not.
std::uint32_t parse_word(std::string_view text);
std::uint64_t parse_bytes(std::string_view text);
/// Whether it is "XxY" or "XxYxZ", as a size is written where commas make a list.
bool is_size_with_x(std::string_view text);
/// "X[,Y,Z]", or that.
Dim3 parse_dim3(std::string_view text, std::uint32_t least = 1);
/// The items between those commas that no parentheses enclose.
std::vector<std::string> split_formulas(std::string_view text);
/// Items "5", "0..7" (both ends included) and "0*128" between commas or blanks, or "@FILE".
std::vector<std::int32_t> parse_data(std::string_view text);
/// The words that hold these values as an integer type such as "i8". Zeros fill up the last.
std::vector<std::int32_t> pack_data(const std::vector<std::int32_t>& values, std::string_view type);

/// Whether it is a list or a range. The commas of an expression such as min(A, 4) make none.
bool is_list(std::string_view text);
/// The values of "64,96,128..512:64", as text. A range includes both its ends, and its step is 1
/// unless one is given. An item that is no range is kept as written, so "l2,hbm" is a list too.
std::vector<std::string> parse_list(std::string_view text);

/// Whether it is "any:LO..HI[:STEP]".
bool is_range(std::string_view text);
/// Leaves the flag and the key empty.
Range parse_range(std::string_view text);
/// Items "taken", "not-taken" or a lane mask between commas, each perhaps with "*N" after it.
BranchSides parse_sides(std::string_view text);

// The texts that parse to these values.
std::string spell_sides(const BranchSides& sides);
std::string spell_data(const std::vector<std::int32_t>& values);

/// Splits a line at blanks, as a shell would: quotes and backslashes keep words together.
std::vector<std::string> split_words(std::string_view line);
/// The words of all the lines of a file, but for those that start with '#'. Throws InputError.
std::vector<std::string> read_words(const std::string& path);
/// The line that splits into these words.
std::string join_words(const std::vector<std::string>& words);

}  // namespace inflight::launch
