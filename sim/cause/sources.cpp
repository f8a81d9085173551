#include "cause/sources.h"

#include <algorithm>
#include <filesystem>

#include "text/error.h"
#include "text/strings.h"

namespace inflight::cause {

namespace fs = std::filesystem;

SourcePtr Sources::find(const std::string& path) const try {
  constexpr std::uintmax_t kLargest = 16 << 20;
  const fs::path folder = fs::path(program_.source().name()).parent_path();
  for (const fs::path& place :
       {folder / path, fs::path(path), folder / fs::path(path).filename()}) {
    std::error_code is_no_file;
    if (fs::file_size(place, is_no_file) <= kLargest) return read_source(place.lexically_normal());
  }
  return nullptr;
} catch (const InputError&) {
  return nullptr;  // the finding stands without its source's text
}

const std::vector<SourceLine>& Sources::of(unsigned line) const {
  const auto [entry, is_new] = lines_.try_emplace(line);
  if (!is_new || line == 0) return entry->second;
  std::vector<Frame> frames = program_.frames(line);
  const auto is_installed = [](const Frame& frame) {
    return contains(frame.path, "-packages/") || frame.path.starts_with("/usr/") ||
           frame.path.starts_with("/opt/rocm");
  };
  if (!std::ranges::all_of(frames, is_installed)) std::erase_if(frames, is_installed);
  for (const Frame& frame : frames) {
    if (!files_.contains(frame.path)) files_[frame.path] = find(frame.path);
    const SourcePtr& file = files_[frame.path];
    const bool has_text = file && frame.line > 0 && frame.line <= file->line_count();
    entry->second.push_back({has_text ? file->name() : frame.path, frame.line,
                             std::string(has_text ? file->line(frame.line) : "")});
  }
  return entry->second;
}

}  // namespace inflight::cause
