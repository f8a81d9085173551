#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/result.h"

namespace inflight::sweep {

/// Results on disk, a file each, named by a digest of all that they depend on. Any number of
/// processes and machines may share one.
class Store {
 public:
  /// Makes the folder. Throws InputError if it cannot be written.
  explicit Store(const std::string& folder);
  /// In the user's cache.
  static std::string default_folder();

  const std::string& folder() const { return folder_; }

  /// Covers this program's own bytes too, since another build may model otherwise.
  std::string key_of(const std::vector<std::string>& inputs) const;
  std::optional<Result> find(const std::string& key) const;
  void save(const std::string& key, const Result& result) const;
  /// Deletes the results that were used longest ago, until the rest take at most `bytes` of the
  /// disk. Any other file is left alone.
  void trim(std::uint64_t bytes) const;

 private:
  std::string path_of(const std::string& key) const { return folder_ + "/" + key + ".json"; }

  std::string folder_;
  std::string program_digest_;
};

/// Nothing if the file is absent or damaged.
std::optional<Result> read_result(const std::string& path);

}  // namespace inflight::sweep
