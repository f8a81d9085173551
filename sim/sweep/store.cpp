#include "sweep/store.h"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "text/numbers.h"
#include "text/output_file.h"
#include "text/source_file.h"

namespace inflight::sweep {
namespace {

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Store::Store(const std::string& folder)
    : folder_(std::filesystem::absolute(folder)),
      program_digest_(digest(read_bytes("/proc/self/exe"))) {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error || access(folder_.c_str(), W_OK) != 0) {
    throw InputError({folder}, "results cannot be saved here; name a folder with --results");
  }
}

std::string Store::default_folder() {
  const std::string cache = environment("XDG_CACHE_HOME");
  return (cache.empty() ? environment("HOME") + "/.cache" : cache) + "/inflight";
}

std::string Store::key_of(const std::vector<std::string>& inputs) const {
  std::string digests = program_digest_;
  for (const std::string& input : inputs) digests += digest(input);
  return digest(digests);
}

std::optional<Result> Store::find(const std::string& key) const {
  std::error_code is_absent;
  std::filesystem::last_write_time(path_of(key), std::filesystem::file_time_type::clock::now(),
                                   is_absent);
  return read_result(path_of(key));
}

void Store::trim(std::uint64_t bytes) const {
  constexpr std::uint64_t kBlock = 4096;
  std::multimap<std::filesystem::file_time_type, std::pair<std::filesystem::path, std::uint64_t>,
                std::greater<>>
      newest_first;
  std::error_code is_gone;  // other sweeps trim too
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const std::string key = entry.path().stem();
    if (entry.path().extension() != ".json" || key.size() != program_digest_.size() ||
        key.find_first_not_of("0123456789abcdef") != std::string::npos)
      continue;
    const std::uint64_t size = entry.file_size(is_gone);
    if (!is_gone)
      newest_first.emplace(entry.last_write_time(is_gone),
                           std::pair(entry.path(), round_up(size, kBlock)));
  }
  std::uint64_t total = 0;
  for (const auto& [time, file] : newest_first) {
    total += file.second;
    if (total > bytes && read_result(file.first)) std::filesystem::remove(file.first, is_gone);
  }
}

void Store::save(const std::string& key, const Result& result) const {
  write_file(path_of(key), encode(result));
}

std::optional<Result> read_result(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) return std::nullopt;
  return decode_result(read_bytes(path));
}

}  // namespace inflight::sweep
