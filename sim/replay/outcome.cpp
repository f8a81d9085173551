#include "replay/outcome.h"

#include "launch/grid_formulas.h"
#include "text/strings.h"

namespace inflight::replay {

std::string Outcome::assumed() const {
  std::vector<std::string> words;
  for (const Assumption& assumption : assumptions)
    words.insert(words.end(), {assumption.option.flag, assumption.option.value});
  return join(words, " ");
}

std::shared_ptr<const Program> Outcome::bind(LaunchOptions other) const {
  if (!other.grid_formulas.empty()) other.grid = launch::GridFormulas(*input, other).evaluate();
  return input->bind(*chip, other);
}

}  // namespace inflight::replay
