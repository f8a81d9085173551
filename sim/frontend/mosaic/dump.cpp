#include "frontend/mosaic/dump.h"

#include <fmt/core.h>

#include <set>

#include "frontend/mosaic/operation_parser.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

/// A module's aliases stand both before and after it. Other text, or a name that is already
/// taken, starts those of the next module.
class DumpReader {
 public:
  explicit DumpReader(const SourceFile& file) : file_(file), cursor_(file.text()) {}

  std::vector<Module> read() {
    try {
      for (cursor_.skip_line_ends(); !cursor_.at_end(); cursor_.skip_line_ends()) read_item();
    } catch (const TextError& error) {
      throw InputError(file_.at(std::min(cursor_.line(), file_.line_count())), error.what());
    }
    return std::move(modules_);
  }

 private:
  void read_item() {
    const std::string_view line = trim(file_.line(std::min(cursor_.line(), file_.line_count())));
    if (opens_module(line) && (cursor_.peek() == '"' || cursor_.peek() == line.front())) {
      read_module();
      return;
    }
    const std::string_view name = cursor_.peek_word();
    const bool is_alias = name.starts_with('#') && line.starts_with(fmt::format("{} =", name));
    if (!is_alias || aliases_->contains(name)) aliases_ = std::make_shared<Aliases>();
    if (is_alias) (*aliases_)[name] = trim(line.substr(line.find('=') + 1));
    cursor_.skip_line();
  }

  void read_module() {
    Module& module = modules_.emplace_back();
    module.aliases = aliases_;
    Operation top = OperationParser(cursor_, module).operation();
    if (top.name == "func.func") {
      module.functions.push_back(std::move(top));
      return;
    }
    for (Region& region : top.regions) {
      for (Operation& operation : region.operations) {
        if (operation.name == "func.func") module.functions.push_back(std::move(operation));
      }
    }
  }

  const SourceFile& file_;
  Cursor cursor_;
  std::vector<Module> modules_;
  std::shared_ptr<Aliases> aliases_ = std::make_shared<Aliases>();
};

/// The `file:line` in a location, innermost frame first.
std::vector<Frame> frames_in(std::string_view location, const Aliases& aliases) {
  std::vector<Frame> frames;
  std::set<std::string_view> followed;
  std::vector<Cursor> stack{Cursor(location)};
  while (!stack.empty()) {
    Cursor& cursor = stack.back();
    if (cursor.peek() == '"') {
      const std::string_view file = cursor.quoted();
      if (cursor.accept(":"))
        frames.push_back(
            {std::string(file), static_cast<unsigned>(parse_integer(cursor.word()).value_or(0))});
    } else if (!cursor.peek_word().empty()) {
      const auto alias = aliases.find(cursor.word());
      if (alias != aliases.end() && followed.insert(alias->first).second) {
        stack.emplace_back(alias->second);
      }
    } else if (!std::ranges::any_of(std::string_view("()[],:"),
                                    [&](char mark) { return cursor.accept({&mark, 1}); })) {
      stack.pop_back();
    }
  }
  return frames;
}

}  // namespace

bool opens_module(std::string_view line) {
  if (consume_prefix(line, "module")) {
    line = trim(line);
    return line.starts_with('{') || line.starts_with('@') || line.starts_with("attributes {");
  }
  return line.starts_with("\"builtin.module\"") || line.starts_with("func.func ");
}

std::vector<Module> read_modules(const SourceFile& file) { return DumpReader(file).read(); }

std::vector<Frame> frames_of(const Module& module, unsigned line) {
  const auto location = module.locations.find(line);
  if (location == module.locations.end()) return {};
  try {
    std::vector<Frame> frames = frames_in(location->second, *module.aliases);
    const auto is_inside_jax = [](const Frame& frame) { return contains(frame.path, "jax/_src/"); };
    if (!std::ranges::all_of(frames, is_inside_jax)) std::erase_if(frames, is_inside_jax);
    return frames;
  } catch (const TextError&) {
    return {};  // a damaged location is no reason to withhold a finding
  }
}

std::string shown_name(const Module& module, ValueId value) {
  std::string_view location = module.values[value].location;
  if (const auto alias = module.aliases->find(trim(location)); alias != module.aliases->end()) {
    location = alias->second;
    consume_prefix(location, "loc(");
  }
  // A name stands in quotes as a file does, but has no line after it.
  const std::size_t end = location.find('"', 1);
  const bool is_name = location.starts_with('"') && end != std::string_view::npos && end > 1 &&
                       !location.substr(end + 1).starts_with(':');
  return std::string(is_name ? location.substr(1, end - 1) : module.values[value].name);
}

}  // namespace inflight::mosaic
