#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace inflight::mosaic {

/// A cursor over MLIR text. It skips blanks and comments between tokens but stops at the end of a
/// line, since that is all that ends an operation in custom syntax. Failures throw TextError.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) { advance(0); }

  unsigned line() const { return line_; }
  bool at_end() const { return rest_.empty(); }
  bool at_line_end() const { return at_end() || peek() == '\n'; }
  char peek() const { return at_end() ? '\0' : rest_.front(); }
  bool looking_at(std::string_view symbol) const { return rest_.starts_with(symbol); }
  std::string_view peek_word() const;

  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);
  /// Moves to the next token, on whatever line it is.
  void skip_line_ends();
  void skip_line();

  /// A name or number, with its sigil: `%c-1_i32`, `#loc3`, `arith.addi`, `1.0e+00`.
  std::string_view word();
  /// What stands between double quotes.
  std::string_view quoted();
  /// What stands between the bracket under the cursor and its partner.
  std::string_view group();
  /// A word together with the `<...>` that may follow it.
  std::string_view term();
  /// Everything before the next comma outside brackets, which is skipped.
  std::string_view item();

  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  std::string_view advance(std::size_t length);
  std::size_t end_of_string(std::size_t quote) const;
  std::size_t end_of_group(std::size_t bracket) const;

  std::string_view rest_;
  unsigned line_ = 1;
};

/// Attribute values stay text until something asks for them.
using Attributes = std::map<std::string_view, std::string_view>;

std::vector<std::string_view> items_in(std::string_view list);
/// What stands in the first pair of brackets: `a, b` for `[a, b]`, `vmem` for `#tpu.space<vmem>`.
std::string_view inside(std::string_view text);
/// Adds the entries of `a = 1, b` to `attributes`.
void read_dictionary(std::string_view entries, Attributes& attributes);
/// The value of `7`, `7 : i32` or `true`.
std::int64_t integer_in(std::string_view attribute);
/// The values of `array<i64: 1, 2>`, `[1, 2]`, `dense<[[1], [2]]>` or a lone integer.
std::vector<std::int64_t> integers_in(std::string_view attribute);

}  // namespace inflight::mosaic
