#include "explore/frontier.h"

namespace inflight::explore {

std::optional<Turn> Frontier::next() {
  while (!needed_.empty() || (!spare_.empty() && spare_taken_ < kMaxSpareTurns)) {
    std::deque<Turn>& turns = needed_.empty() ? spare_ : needed_;
    Turn turn = std::move(turns.front());
    turns.pop_front();
    if (!has_new(turn.aims)) continue;
    if (turn.is_spare) ++spare_taken_;
    for (std::size_t i = 0; turn.goals.size() > 1 && i < turn.goals.size(); ++i) {
      if (!is_new(turn.aims[i])) turn.goals[i] = kFalse;
    }
    std::erase(turn.goals, kFalse);
    return turn;
  }
  return std::nullopt;
}

}  // namespace inflight::explore
