#pragma once

#include <string>
#include <string_view>

namespace inflight::test {

/// The full path, and the bytes, of a file given from the project's root.
std::string project_path(std::string_view relative);
std::string project_file(std::string_view relative);
/// The flags in an options file, without its comments.
std::string stored_options(std::string_view relative);

/// `text` with its first `from` replaced. Throws if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// A folder that lasts as long as this does.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string path(std::string_view name = "") const { return path_ + "/" + std::string(name); }
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::string path_;
};

}  // namespace inflight::test
