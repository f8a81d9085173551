#pragma once

#include <functional>
#include <string>

#include "check/order/variable_order.h"
#include "check/order/wave_order.h"
#include "check/result.h"
#include "check/shadow/access.h"

namespace inflight::check {

/// What an instruction does that an earlier one's hold on registers may forbid.
struct HeldUse {
  const Site& site;
  /// None if the instruction itself must not be issued twice.
  std::optional<unsigned> number;
  bool overwrites = false;
  bool was_result = false;  ///< The earlier one writes the register.
};

/// Puts the check's findings in the words of the input.
class Wording {
 public:
  /// Null once the wave's workgroup has ended.
  using WaveLookup = std::function<const WaveOrder*(WaveIndex)>;

  /// The semaphore that completes an access, or null.
  using SemaphoreLookup = std::function<const VariableOrder*(const Access&)>;

  Wording(const Program& program, const Machine& machine, WaveLookup find_wave,
          SemaphoreLookup find_semaphore)
      : program_(program),
        machine_(machine),
        find_wave_(std::move(find_wave)),
        find_semaphore_(std::move(find_semaphore)) {}

  const Program& program() const { return program_; }
  std::string wave(WaveIndex index) const;
  std::string variable(const SyncVariable& variable) const;

  void describe_race(Finding& finding, const Touch& earlier, const Touch& later,
                     const WaveOrder& later_wave) const;
  /// For accesses of two waves of which neither knows that the other was issued.
  void describe_unordered(Finding& finding, const Touch& first, const Touch& second) const;
  void describe_unknown_address(Finding& finding, const Touch& earlier, const Touch& later) const;
  void describe_unknown_register(Finding& finding, const Access& load, const Op& user,
                                 unsigned number) const;
  void describe_register_race(Finding& finding, const Access& load, const Site& user,
                              unsigned number, bool overwrites, const WaveOrder& wave) const;
  void describe_early_exit(Finding& finding, const Touch& earlier, const Site& end,
                           const WaveOrder& wave) const;
  void describe_late_visit(Finding& finding, const Touch& visit, const Site& end) const;
  void describe_narrow_flag(Finding& finding, const Touch& earlier, const Touch& later) const;
  void describe_held_register(Finding& finding, const Access& hold, const HeldUse& use,
                              const WaveOrder& wave) const;
  /// Adds the note on `earlier` and the note on what would order it before `later`.
  void explain(Finding& finding, const Access& earlier, const Site& later,
               const WaveOrder& later_wave) const;
  Note drain_note(const Access& drain) const;
  void describe_missing_fence(Finding& finding, const Touch& earlier, const Touch& later) const;
  /// The space's name, then "0x40..0x7f" or "lanes 0..31, columns 8..15".
  std::string place(SpaceId space, ByteRange bytes) const;

  std::string place_shared_by(const Touch& earlier, const Touch& later) const;

  const WaveOrder* find_wave(WaveIndex index) const { return find_wave_(index); }
  bool is_signalled(const Access& access) const { return find_semaphore_(access) != nullptr; }
  /// Where a wait would order `earlier` before what `later_wave` does now, if any would.
  std::optional<Gap> gap_between(const Access& earlier, const WaveOrder& later_wave) const;

 private:
  std::string noun_for(const Access& access) const;
  /// "a copy to".
  std::string article_and_way(const Access& access) const;

  /// A note on what is missing, and the edit that would supply it.
  using Lack = std::pair<Note, Mend>;

  void state_race(Finding& finding, const Touch& earlier, const Touch& later) const;
  /// Fills in the race, and returns the note on its earlier access.
  Note introduce(Finding& finding, const Access& earlier) const;
  Lack lack_between(const Access& earlier, const Site& later, const WaveOrder& later_wave) const;
  Lack missing_order(WaveIndex earlier, const Site& later, WaveIndex later_wave) const;
  Lack missing_wait(const Access& earlier, QueueId queue, const WaveOrder& issuer, Epoch until,
                    bool across_waves) const;
  Lack missing_take(const Access& earlier, const VariableOrder& semaphore, const Site& later,
                    const WaveOrder& later_wave) const;

  const Program& program_;
  const Machine& machine_;
  WaveLookup find_wave_;
  SemaphoreLookup find_semaphore_;
};

}  // namespace inflight::check
