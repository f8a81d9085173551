#include "frontend/ptx/parse/body.h"

#include <fmt/core.h>

#include <bit>
#include <cctype>
#include <charconv>
#include <utility>

#include "frontend/ptx/parse/declarations.h"
#include "frontend/ptx/parse/scopes.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;

std::optional<std::int64_t> parse_digits(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

/// The bits of an integer, or of a float given in hexadecimal.
std::optional<std::int64_t> parse_literal(std::string_view text) {
  consume_suffix(text, "U");
  if (text.size() < 2 || text[0] != '0') return parse_digits(text, 10);
  if (contains("xXfFdD", text.substr(1, 1))) return parse_digits(text.substr(2), 16);
  if (contains("bB", text.substr(1, 1))) return parse_digits(text.substr(2), 2);
  return parse_digits(text, 8);
}

class BodyReader {
 public:
  BodyReader(Lexer& lexer, Module& module, Function& function)
      : lexer_(lexer), module_(module), function_(function), scopes_(lexer, function) {}

  void read() {
    module_.origins[lexer_.line()] = {};
    scopes_.open();
    while (scopes_.depth() > 0) {
      if (lexer_.accept("{")) {
        scopes_.open();
      } else if (lexer_.peek() == "}") {
        close_scope();
      } else if (lexer_.peek().starts_with('.')) {
        read_directive();
      } else {
        read_statement();
      }
    }
  }

 private:
  void close_scope() {
    // A kernel may fall off its end.
    if (scopes_.depth() == 1) function_.statements.push_back({lexer_.line(), {}, "ret", {}});
    scopes_.close();
    lexer_.take();
  }

  void read_directive() {
    const unsigned line = lexer_.line();
    const std::string_view directive = lexer_.peek();
    if (directive == ".reg" || directive.starts_with(".reg.")) {
      read_registers();
    } else if (lexer_.accept(".loc")) {
      Module::Origin& origin = module_.origins[line];
      origin.file = static_cast<std::int64_t>(read_count(lexer_, INT32_MAX));
      origin.line = static_cast<std::int64_t>(read_count(lexer_, INT32_MAX));
      lexer_.skip_line(line);
    } else if (lexer_.accept(".file")) {
      read_file_directive(lexer_, module_, line);
    } else if (is_one_of(directive, {".shared", ".local", ".global", ".const"})) {
      read_variables(lexer_, function_.variables);
    } else if (directive == ".param") {
      read_variables(lexer_, function_.call_parameters);
    } else if (lexer_.accept(".pragma")) {
      stays_rolled_ |= read_nounroll(lexer_);
    } else if (is_one_of(directive, {".callprototype", ".calltargets"})) {
      lexer_.skip_past(";");
    } else {
      lexer_.fail(fmt::format("unknown directive '{}'", directive));
    }
  }

  void read_registers() {
    const Variable type = read_specifiers(lexer_);
    do {
      const std::string_view name = lexer_.word("a register's name");
      if (lexer_.accept("<")) {
        scopes_.declare_family(name, type, read_count(lexer_, INT32_MAX));
        lexer_.expect(">");
      } else {
        scopes_.declare_register(name, type);
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void read_statement() {
    Statement statement{.line = lexer_.line()};
    if (lexer_.accept("@")) {
      statement.guard = read_term();
      if (!statement.guard.is(Kind::reg)) lexer_.fail("a guard must be a predicate register");
    }
    statement.opcode = lexer_.word("an instruction");
    if (statement.guard.is(Kind::sink) && lexer_.accept(":")) {
      read_label(statement.opcode);
      return;
    }
    has_doubles_ = statement.opcode.ends_with("f64");
    if (lexer_.peek() != ";") statement.operands = read_operands(0);
    lexer_.expect(";");
    statement.stays_rolled = std::exchange(stays_rolled_, false);
    function_.statements.push_back(std::move(statement));
  }

  void read_label(std::string_view name) {
    Operand label{.kind = Kind::label,
                  .value = static_cast<std::int64_t>(function_.statements.size())};
    if (scopes_.has_label(name)) {
      lexer_.fail(fmt::format("the label '{}' is defined twice", name));
    }
    if (lexer_.accept(".branchtargets")) {
      label = {.kind = Kind::list, .parts = read_operands(0)};
      lexer_.expect(";");
    }
    scopes_.define_label(name, std::move(label));
  }

  std::vector<Operand> read_operands(std::size_t depth) {
    if (depth == Scopes::kMaxNesting) {
      lexer_.fail(fmt::format("operands nest deeper than the limit of {}", Scopes::kMaxNesting));
    }
    std::vector<Operand> operands;
    do {
      operands.push_back(read_operand(depth));
    } while (lexer_.accept(","));
    return operands;
  }

  Operand read_operand(std::size_t depth) {
    if (lexer_.peek() == "{" || lexer_.peek() == "(") {
      const std::string_view closer = lexer_.take() == "{" ? "}" : ")";
      Operand list{.kind = Kind::list};
      if (lexer_.peek() != closer) list.parts = read_operands(depth + 1);
      lexer_.expect(closer);
      return list;
    }
    if (lexer_.accept("[")) {
      Operand address{.kind = Kind::address, .parts = {read_term()}};
      address.value = read_offset();
      if (lexer_.accept(",")) {
        for (Operand& part : read_operands(depth + 1)) address.parts.push_back(std::move(part));
      }
      lexer_.expect("]");
      return address;
    }
    Operand term = read_term();
    if (lexer_.accept("|")) return {.kind = Kind::pair, .parts = {term, read_term()}};
    if (!term.is(Kind::reg)) term.value = wrapping_sum(term.value, read_offset());
    return term;
  }

  static std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  }

  std::int64_t read_offset() {
    std::int64_t offset = 0;
    while (lexer_.accept("+") || lexer_.peek() == "-") {
      const Operand term = read_term();
      if (!term.is(Kind::immediate)) lexer_.fail("an offset must be a number");
      offset = wrapping_sum(offset, term.value);
    }
    return offset;
  }

  Operand read_term() {
    const bool negated = lexer_.accept("!");
    const bool minus = lexer_.accept("-");
    if (!lexer_.at_word()) lexer_.fail_expecting("an operand");
    const std::string_view text = lexer_.peek();
    Operand term = minus || std::isdigit(static_cast<unsigned char>(text.front())) != 0
                       ? number(text, minus)
                       : scopes_.operand_named(text);
    term.negated = negated;
    lexer_.take();
    return term;
  }

  Operand number(std::string_view text, bool minus) const {
    if (const auto bits = parse_literal(text)) {
      return {.kind = Kind::immediate, .value = minus ? wrapping_sum(~*bits, 1) : *bits};
    }
    const std::optional<double> magnitude = parse_real(text);
    if (!magnitude) lexer_.fail_expecting("a number");
    const double real = minus ? -*magnitude : *magnitude;
    return {.kind = Kind::immediate,
            .value = has_doubles_ ? std::bit_cast<std::int64_t>(real)
                                  : std::bit_cast<std::uint32_t>(static_cast<float>(real))};
  }

  Lexer& lexer_;
  Module& module_;
  Function& function_;
  Scopes scopes_;
  bool has_doubles_ = false;
  bool stays_rolled_ = false;
};

}  // namespace

void read_body(Lexer& lexer, Module& module, Function& function) {
  BodyReader(lexer, module, function).read();
}

}  // namespace inflight::ptx
