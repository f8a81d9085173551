#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace inflight {

/// Replaces a file all at once: a full disk or an interrupt leaves the old one, and no scrap beside
/// it. A link is followed, the mode is kept, and a device or pipe is simply written to.
/// Throws InputError.
void write_file(const std::string& path, std::string_view bytes);

/// The same for contents that come piece by piece. They gather in a file with no name, and `path`
/// is untouched until `commit`. A child process may do the writing, if it ends with `flush`.
class OutputFile {
 public:
  /// Throws at once, before any long work, if `path` cannot be written.
  explicit OutputFile(std::string path);

  void write(std::string_view bytes);
  void flush();
  void commit();

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> draft_;
};

/// Whether two paths lead to one file, be it there yet or not.
bool same_file(const std::string& one, const std::string& other);
/// Throws InputError if writing `output` would replace one of `others`.
void require_unused(const std::string& output, const std::vector<std::string>& others);

}  // namespace inflight
