#include "frontend/simt/wave.h"

#include <fmt/format.h>

#include "explore/term.h"
#include "frontend/simt/kinds.h"
#include "frontend/simt/lane_tracker.h"
#include "text/error.h"

namespace inflight::simt {

void Wave::give_up_for(InputSet unknown, std::string_view what) const {
  throw GiveUp{
      fmt::format("{}: {} at line {} depends on it", inputs().remedy(unknown), what, site().line),
      unknown};
}

LaneMask Wave::guess_branch(InputSet unknown, std::optional<bool> leaning) {
  if (is_rehearsal_) throw GiveUp{};
  if (!leaning && is_chosen()) return take_choice();
  return launch_.guesses.decide(place(), unknown, leaning, assumed_trips_) ? kAllTaken : 0;
}

LaneMask Wave::take_choice() {
  launch_.guesses.note_choice(site().line);
  return *chosen_.next(site().line);
}

LaneMask Wave::guess_lanes_off(InputSet unknown) {
  if (is_rehearsal_) throw GiveUp{};
  if (is_chosen()) return take_choice();
  return launch_.guesses.decide_lanes(site().line, unknown, assumed_trips_) ? kAllTaken : 0;
}

void Wave::warn_of_unknown_instruction(std::string_view problem) const {
  if (is_rehearsal_) return;
  launch_.log.add_once(Remark::Level::warning, kind::kUnknownInstruction.name, site().line, problem,
                       problem);
}

void Wave::emit_give_up() {
  try {
    throw;
  } catch (GiveUp& give_up) {
    const Op& op = emit(std::move(give_up));
    if (tracker_) tracker_->add(op);
  } catch (const TextError& error) {
    emit(GiveUp{error.what()});
  }
}

std::uint64_t Wave::digest_of_state(std::uint64_t place, std::span<const RegisterRange> registers) {
  std::uint64_t digest = place;
  for (const RegisterRange range : registers) {
    for (unsigned number = range.first; number < range.end(); ++number)
      digest = explore::mix(digest, hash_value(save(number)));
  }
  return digest;
}

}  // namespace inflight::simt
