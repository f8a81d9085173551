#pragma once

#include <string>
#include <vector>

#include "text/source_file.h"

namespace inflight::cause {

constexpr int kKnownVersion = 1;

/// What tells a cause from others, in terms that moved lines and a recompile leave alone.
struct KnownEntry {
  std::string kernel;
  std::string edit;
  /// The counter, the semaphore or the kind of finding that the edit is about.
  std::string about;
  std::string access;  ///< The earlier one's instruction.
  std::string source;  ///< The text of the source's line, if that is at hand.
  std::size_t places = 1;
  unsigned line = 0;  ///< In the file of known causes.

  bool describes(const KnownEntry& cause) const;
};

/// Throws InputError.
std::vector<KnownEntry> read_known(const SourceFile& file);

/// The text of a file with more entries at its end. What is there stays as it is, comments and all.
/// `file` may be empty. Throws InputError if nothing can be added to it in that way.
std::string with_known(const SourceFile& file, const std::vector<KnownEntry>& entries);

}  // namespace inflight::cause
