#include "sweep/store.h"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <filesystem>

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
  return read_result(path_of(key));
}

void Store::save(const std::string& key, const Result& result) const {
  write_file(path_of(key), encode(result));
}

std::optional<Result> read_result(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) return std::nullopt;
  return decode_result(read_bytes(path));
}

}  // namespace inflight::sweep
