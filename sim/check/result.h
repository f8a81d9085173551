#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <set>
#include "check/findings/mend.h"
#include "check/findings/race.h"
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

/// The stretch of one wave in which a wait on one counter would mend a finding. Its ends are
/// counted in the wave's steps: the transfer, and the access or signal that needs it complete.
struct Gap {
  WaveIndex wave = 0;
  CounterId counter{};
  std::int32_t after = 0;
  std::int32_t until = 0;
  bool ends_in_signal = false;
};

struct Finding {
  Severity severity = Severity::error;
  std::string kind;
  unsigned line = 0;
  std::string message;
  /// For a hazard: the earlier access, then the wait that fell short or what is missing.
  std::vector<Note> notes = {};
  std::uint64_t count = 1;
  std::optional<Gap> gap = std::nullopt;
  /// In a result for several launches, those that have it.
  std::vector<std::size_t> launches = {};
  /// The options with which a plain replay shows it, if it needs any.
  std::vector<std::string> witness = {};
  /// It was found before any branch had to be guessed.
  bool precedes_guesses = false;
  /// It is a race between two workgroups.
  bool spans_workgroups = false;
  Race race = {};
  Mend mend = {};
  /// In the model, the least time by which the earlier access ended before the later began.
  std::optional<std::int64_t> margin = std::nullopt;
  /// The user has accepted its cause.
  bool is_known = false;

  /// Its own line, then those of its notes.
  std::vector<unsigned> lines() const;
  /// Its own line and that of the other access, in rising order. They tell it from other findings.
  std::pair<unsigned, unsigned> line_pair() const;
  Verdict verdict() const;
  bool is_beyond_waits() const { return severity == Severity::error && !gap; }
};

/// Data that only one wait keeps safe, between two lines.
struct Guard {
  unsigned producer = 0;
  unsigned consumer = 0;
  std::string data;
  /// If not, the code only could need the wait, and `data` says for what.
  bool is_checked = true;
};

/// A wait as the source gave it, where that is in other units than the counter's.
struct SourceWait {
  std::string call;  ///< Such as "wait_group".
  std::uint32_t value = 0;
  std::uint32_t loosest = 0;
  /// The transfers in a group, if that had to be inferred.
  std::uint32_t inferred_group = 0;
};

/// One counter of one wait instruction that ran.
struct WaitUse {
  unsigned line = 0;
  CounterId counter{};
  /// If it varies, the one that has the least to spare.
  std::uint32_t value = 0;
  std::uint32_t highest = 0;
  /// The largest value that still covers all it must. None if nothing relies on this wait alone.
  std::optional<std::uint32_t> loosest = std::nullopt;
  /// What sets `loosest`, if the check saw it.
  std::optional<Guard> guard = std::nullopt;
  /// A counter that this one implies, and on which a wait would be enough.
  std::optional<CounterId> weaker = std::nullopt;
  std::optional<SourceWait> in_source = std::nullopt;

  /// By how much it could be looser; negative if it falls short.
  std::int64_t slack() const { return loosest ? std::int64_t{*loosest} - value : INT64_MAX; }
  /// Makes it hold for another replay of the same wait too.
  void merge(const WaitUse& other);
};

/// What a replay could not settle without following terms.
struct Doubts {
  bool has_guessed = false;
  /// A wave gave up, or could not place an access on the chip, for want of a value.
  bool lacks_values = false;
  bool reads_unwritten = false;
  /// The lines of unordered writes whose values could not be compared.
  std::set<unsigned> compared_lines;
  /// The workgroups that did something new. Empty if workgroups signal one another.
  std::set<WorkgroupIndex> examples;

  bool any() const {
    return has_guessed || lacks_values || reads_unwritten || !compared_lines.empty();
  }
  void add(const Doubts& other) {
    has_guessed |= other.has_guessed;
    lacks_values |= other.lacks_values;
    reads_unwritten |= other.reads_unwritten;
    compared_lines.insert(other.compared_lines.begin(), other.compared_lines.end());
    examples.insert(other.examples.begin(), other.examples.end());
  }
};

struct Result {
  Verdict verdict = Verdict::clean;
  /// Every wave ran to its end.
  bool finished = false;
  std::uint64_t instructions = 0;
  /// Workgroups that were shown to do as another does, and so were not interpreted.
  std::uint32_t followers = 0;
  /// Global accesses of which not even the buffer was known, and the inputs that would give it.
  std::uint64_t unchecked_accesses = 0;
  InputSet unchecked_inputs = 0;
  /// The options made light of a finding that says that something was not checked.
  bool waives_doubts = false;
  /// The one that it describes, if what some wave read depended on that.
  std::optional<Schedule> schedule;
  Doubts doubts;
  std::vector<Finding> findings;
  std::vector<WaitUse> waits;
  std::vector<Waypoint> waypoints;
  std::vector<Note> assumptions;
  std::vector<std::shared_ptr<const Outline>> outlines;
};

}  // namespace inflight::check
