#pragma once

#include <stdexcept>
#include <string>

namespace inflight {

/// A place in a user's file. Line 0 stands for the whole file, and no file for the command line.
struct Location {
  std::string file;
  unsigned line = 0;
};

/// Input that cannot be used. The message has the form of a compiler's diagnostic.
class InputError : public std::runtime_error {
 public:
  InputError(const Location& where, const std::string& cause)
      : std::runtime_error(prefix(where) + ": error: " + cause), where_(where), cause_(cause) {}
  explicit InputError(const std::string& cause) : InputError({}, cause) {}

  const Location& where() const { return where_; }
  const std::string& cause() const { return cause_; }

 private:
  static std::string prefix(const Location& where) {
    if (where.file.empty()) return "inflight";
    return where.line == 0 ? where.file : where.file + ":" + std::to_string(where.line);
  }

  Location where_;
  std::string cause_;
};

/// Thrown by code that sees a piece of text but not where it came from. The caller that knows the
/// line turns it into an InputError.
class TextError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace inflight
