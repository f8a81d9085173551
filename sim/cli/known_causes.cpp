#include "cli/known_causes.h"

#include <fmt/format.h>
#include <filesystem>

#include "text/output_file.h"
#include "text/strings.h"

namespace inflight::cli {

std::vector<Flag> KnownCauses::flags() {
  const auto take = [this](bool writes) {
    return [this, writes](const std::string& path) {
      if (!path_.empty() && path_ != path)
        throw InputError("--known and --write-known take one file between them");
      path_ = path;
      writes_ |= writes;
    };
  };
  return {{"--known", "FILE", "Accept the causes of hazards that this file lists", take(false)},
          {"--write-known", "FILE", "Add the causes that are found to that file, and accept them",
           take(true)}};
}

void KnownCauses::open(const std::string& input) {
  if (path_.empty()) return;
  const bool is_new = writes_ && !std::filesystem::exists(path_);
  if (writes_) require_unused(path_, {input});
  file_ = is_new ? std::make_shared<const SourceFile>(path_, "") : read_source(path_);
  known_.emplace(writes_ && file_->bytes().empty() ? std::vector<cause::KnownEntry>()
                                                   : cause::read_known(*file_),
                 writes_);
}

void KnownCauses::apply(replay::Outcome& outcome, const replay::Outcome& bound,
                        const check::Options& options) {
  if (known_) known_->apply(outcome, bound, options);
}

std::vector<std::string> KnownCauses::conclude() const {
  std::vector<std::string> remarks;
  if (!known_) return remarks;
  for (const cause::KnownEntry& entry : known_->stale()) {
    remarks.push_back(fmt::format(
        "{}:{}: this known cause is stale: {} no longer has it{}", path_, entry.line, entry.kernel,
        entry.places > 1 ? fmt::format(" in {} places", entry.places) : ""));
  }
  if (!writes_) return remarks;
  write_file(path_, cause::with_known(*file_, known_->added()));
  remarks.push_back(fmt::format("{}: added {}", path_, counted(known_->added().size(), "cause")));
  return remarks;
}

}  // namespace inflight::cli
