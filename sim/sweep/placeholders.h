#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace inflight::sweep {

/// The values of one point, by name.
class Placeholders {
 public:
  void define(const std::string& name, const std::string& value) { values_[name] = value; }
  /// Fills in "{DEPTH}" and "{19456 * DEPTH - 48}". "{{" and "}}" stand for braces. What is filled
  /// in is not looked at again. Throws TextError.
  std::string fill(std::string_view pattern);
  bool was_used(const std::string& name) const { return used_.contains(name); }

 private:
  const std::string& value_of(std::string_view name);
  std::string evaluate(std::string_view text);

  std::map<std::string, std::string, std::less<>> values_;
  std::set<std::string> used_;
};

}  // namespace inflight::sweep
