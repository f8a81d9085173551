#include "frontend/ptx/parse/module.h"

#include <fmt/core.h>

#include "frontend/ptx/parse/body.h"
#include "frontend/ptx/parse/declarations.h"
#include "frontend/ptx/parse/inlining.h"
#include "frontend/simt/frames.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

Dim3 read_sizes(Lexer& lexer) {
  Dim3 sizes = {1, 1, 1};
  std::size_t axis = 0;
  do {
    sizes[axis++] = static_cast<std::uint32_t>(read_count(lexer, 1 << 16));
  } while (axis < 3 && lexer.accept(","));
  return sizes;
}

std::vector<Variable> read_parameters(Lexer& lexer, bool& has_registers) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    has_registers |= lexer.peek().starts_with(".reg");
    parameters.push_back(read_declarator(lexer, read_specifiers(lexer)));
    parameters.back().space = Space::param;
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

void skip_block(Lexer& lexer) {
  for (std::size_t depth = 1; depth > 0;) {
    const std::string_view token = lexer.take();
    if (token == "{") ++depth;
    if (token == "}") --depth;
  }
}

void read_kernel(Lexer& lexer, Module& module) {
  Function kernel{.line = lexer.line()};
  kernel.name = lexer.word("the kernel's name");
  bool has_registers = false;
  kernel.parameters = read_parameters(lexer, has_registers);
  if (has_registers) lexer.fail("a kernel's parameters must be in .param");
  while (!lexer.accept("{")) {
    const std::string_view directive = lexer.take();
    if (directive == ";") return;
    if (directive == ".pragma") kernel.stays_rolled |= read_nounroll(lexer);
    if (directive == ".reqntid") kernel.required_block = read_sizes(lexer);
    if (directive == ".maxntid") kernel.largest_block = read_sizes(lexer);
    if (directive == ".reqnctapercluster") kernel.required_cluster = read_sizes(lexer);
    if (directive == ".maxnreg") kernel.max_registers = read_sizes(lexer)[0];
  }
  read_body(lexer, module, kernel);
  module.kernels.push_back(std::move(kernel));
}

/// A declaration has no body, and adds nothing.
void read_function(Lexer& lexer, Module& module, std::vector<Function>& functions) {
  Function function{.line = lexer.line()};
  while (lexer.accept(".attribute")) lexer.skip_past(")");
  bool takes_registers = false;
  function.results = read_parameters(lexer, takes_registers);
  function.name = lexer.word("the function's name");
  function.parameters = read_parameters(lexer, takes_registers);
  while (!lexer.accept("{")) {
    if (lexer.take() == ";") return;
  }
  // Compilers pass none in registers. A call to such a function is refused if a warp reaches it.
  if (takes_registers) return skip_block(lexer);
  read_body(lexer, module, function);
  functions.push_back(std::move(function));
}

void read_directive(Lexer& lexer, Module& module, std::vector<Function>& functions) {
  const unsigned line = lexer.line();
  const std::string_view directive = lexer.peek();
  if (is_one_of(directive, {".global", ".shared", ".const", ".local"})) {
    read_variables(lexer, module.variables);
    return;
  }
  if (!directive.starts_with('.')) lexer.fail_expecting("a directive");
  lexer.take();
  if (directive == ".entry") {
    read_kernel(lexer, module);
  } else if (directive == ".func") {
    read_function(lexer, module, functions);
  } else if (directive == ".target") {
    module.target = lexer.word("a target");
    while (lexer.accept(",")) lexer.take();
  } else if (directive == ".address_size") {
    if (lexer.peek() != "64") lexer.fail("only 64-bit addresses are read");
    lexer.take();
  } else if (directive == ".version") {
    lexer.word("a version");
  } else if (directive == ".file") {
    read_file_directive(lexer, module, line);
  } else if (directive == ".section") {
    lexer.skip_past("{");
    skip_block(lexer);
  } else if (directive == ".pragma") {
    module.stays_rolled |= read_nounroll(lexer);
  } else if (is_one_of(directive, {".alias", ".texref", ".surfref", ".samplerref"})) {
    lexer.skip_past(";");
  } else if (!is_one_of(directive, {".visible", ".extern", ".weak", ".common"})) {
    throw InputError(module.source->at(line), fmt::format("unknown directive '{}'", directive));
  }
}

}  // namespace

unsigned type_bytes(std::string_view type) {
  const unsigned packed = consume_suffix(type, "x2") ? 2 : 1;
  if (type == "pred") return 4;
  if (is_one_of(type, {"e4m3", "e5m2"})) return packed;
  const std::size_t digits = type.find_first_of("0123456789");
  if (!is_one_of(type.substr(0, digits), {"b", "u", "s", "f", "bf", "tf"})) return 0;
  const std::string_view bits = type.substr(std::min(digits, type.size()));
  if (!is_one_of(bits, {"8", "16", "32", "64", "128"})) return 0;
  return packed * static_cast<unsigned>(parse_integer(bits).value_or(0)) / 8;
}

std::string Module::origin(unsigned line) const {
  const std::vector<Frame> all = frames(line);
  if (all.empty()) return {};
  return fmt::format("{}:{}", all.front().path.substr(all.front().path.rfind('/') + 1),
                     all.front().line);
}

std::vector<Frame> Module::frames(unsigned line) const {
  const auto after = origins.upper_bound(line);
  if (after == origins.begin()) return {};
  const auto& [directive_line, place] = *std::prev(after);
  std::vector<Frame> all;
  const auto add = [&](std::int64_t file, std::int64_t number) {
    if (files.contains(file) && number > 0)
      all.push_back({std::string(files.at(file)), static_cast<unsigned>(number)});
  };
  add(place.file, place.line);
  if (all.empty()) return all;
  std::string_view directive = source->line(directive_line);
  if (const std::size_t at = directive.find("inlined_at");
      at != std::string_view::npos && !contains(directive, "@[")) {
    directive.remove_prefix(at);
    take_word(directive);
    const std::int64_t file = parse_integer(take_word(directive)).value_or(0);
    add(file, parse_integer(take_word(directive)).value_or(0));
  }
  for (Frame& caller : simt::callers_in(directive)) {
    const auto named = std::ranges::find_if(
        files, [&](const auto& file) { return file.second.ends_with("/" + caller.path); });
    all.push_back({named == files.end() ? caller.path : std::string(named->second), caller.line});
  }
  return all;
}

Module parse_module(SourcePtr source) {
  Module module{.source = std::move(source)};
  Lexer lexer(*module.source);
  std::vector<Function> functions;
  while (!lexer.at_end()) read_directive(lexer, module, functions);
  for (Function& kernel : module.kernels) inline_calls(module, functions, kernel);
  return module;
}

}  // namespace inflight::ptx
