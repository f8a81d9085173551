#include "support/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "text/source_file.h"

namespace inflight::test {

namespace fs = std::filesystem;

std::string project_path(std::string_view relative) {
  return (fs::path(INFLIGHT_ROOT) / relative).lexically_normal();
}

std::string project_file(std::string_view relative) { return read_bytes(project_path(relative)); }

std::string stored_options(std::string_view relative) {
  std::string flags;
  std::istringstream lines(project_file(relative));
  for (std::string line; std::getline(lines, line);) flags += line.substr(0, line.find('#')) + ' ';
  return flags;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "inflight-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(std::string_view name, std::string_view bytes) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

}  // namespace inflight::test
