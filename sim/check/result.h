#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "op/program.h"

namespace inflight::check {

/// In rising order of precedence.
enum class Verdict : std::uint8_t { clean, incomplete, hazard, deadlock };
enum class Severity : std::uint8_t { ignored, warning, incomplete, error };

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::string_view kNames[] = {"clean", "incomplete", "hazard", "deadlock"};
  return kNames[index_of(verdict)];
}

constexpr std::string_view name_of(Severity severity) {
  constexpr std::string_view kNames[] = {"ignored", "warning", "incomplete", "error"};
  return kNames[index_of(severity)];
}

struct Note {
  unsigned line = 0;
  std::string text;
};

struct Finding {
  Severity severity = Severity::error;
  std::string kind;
  unsigned line = 0;
  std::string message;
  /// For a hazard: the earlier access, then the wait that fell short or what is missing.
  std::vector<Note> notes = {};
  std::uint64_t count = 1;

  /// Its own line, then those of its notes.
  std::vector<unsigned> lines() const;
};

/// One counter of one wait instruction that ran.
struct WaitUse {
  unsigned line = 0;
  CounterId counter{};
  std::uint32_t value = 0;
  /// The largest value that still covers all it must. None if nothing relies on this wait alone.
  std::optional<std::uint32_t> loosest;
};

struct Result {
  Verdict verdict = Verdict::clean;
  /// Every wave ran to its end.
  bool finished = false;
  std::uint64_t instructions = 0;
  /// Global accesses whose address was not known, and the inputs that would give it.
  std::uint64_t unchecked_accesses = 0;
  InputSet unchecked_inputs = 0;
  std::vector<Finding> findings;
  std::vector<WaitUse> waits;
  std::vector<Note> assumptions;
};

}  // namespace inflight::check
