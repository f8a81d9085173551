#include "config/typed_settings.h"

#include <fmt/core.h>

#include "config/schema.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::config {

std::vector<std::pair<std::string, std::string>> TypedSettings::rows(
    const std::string& table) const {
  std::vector<std::pair<std::string, std::string>> named;
  for (const std::string& name : settings_.rows(table)) {
    named.emplace_back(name, fmt::format("{}.{}", table, name));
  }
  if (named.size() > kMaxRows) {
    throw InputError({settings_.name()},
                     fmt::format("more than the limit of {} {}", kMaxRows, table));
  }
  return named;
}

bool TypedSettings::is(const std::string& path, std::string_view choice) const {
  if (!has(path)) return false;
  const std::string value = lower_case(text(path));
  const std::string_view choices = find_key(path)->choices;
  if (std::ranges::count(split(choices, '|'), value) == 0) {
    fail(path, fmt::format("expected one of {}", choices));
  }
  return value == choice;
}

double TypedSettings::number(const std::string& path) const {
  const Key& key = *find_key(path);
  const double value = parse(path);
  if (value < key.least || value > key.most) {
    fail(path, fmt::format("it must be from {} to {}", key.least, key.most));
  }
  return value;
}

double TypedSettings::parse(const std::string& path) const {
  const std::string& written = text(path);
  const auto expect = [&](const auto& value, std::string_view what) {
    if (!value) fail(path, fmt::format("expected {}", what));
    return static_cast<double>(*value);
  };
  switch (find_key(path)->type) {
    case Type::size: return expect(parse_size(written), "a size, such as 64KiB");
    case Type::frequency: return expect(parse_frequency(written), "a frequency, such as 2.4 GHz");
    case Type::real: return expect(parse_real(written), "a number");
    case Type::rate:
      if (const auto per_second = parse_byte_rate(written)) return *per_second / number("clock");
      return expect(parse_real(written), "bytes a cycle, or a rate such as 1.2 TB/s");
    default: return expect(parse_integer(written), "a whole number");
  }
}

const Setting& TypedSettings::require(const std::string& path) const {
  read_.insert(path);
  if (const Setting* setting = settings_.find(path)) return *setting;
  // The error goes beside the keys that it belongs with, if there are any.
  const std::string parent = path.substr(0, path.rfind('.') + 1);
  Location where{settings_.all().empty() ? settings_.name() : settings_.all().back().where.file};
  for (const Setting& sibling : settings_.all()) {
    if (!parent.empty() && sibling.path.starts_with(parent)) where = sibling.where;
  }
  throw InputError(where, fmt::format("'{}' is missing", path));
}

void TypedSettings::fail(const std::string& path, const std::string& cause) const {
  const Setting& setting = require(path);
  throw InputError(setting.where,
                   fmt::format("'{}' cannot be '{}': {}", path, setting.value, cause));
}

}  // namespace inflight::config
