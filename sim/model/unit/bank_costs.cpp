#include "model/unit/bank_costs.h"

#include <algorithm>
#include <numeric>

#include "text/numbers.h"

namespace inflight::model {

BankCosts::Cost BankCosts::count(const Shape& shape) const {
  std::vector<std::uint64_t> words(banks_);
  std::uint64_t whole_rows = 0;
  std::uint64_t next = 0;
  for (const ByteRange& run : shape.runs) {
    next = std::max(next, run.begin / width_);
    const std::uint64_t end = divide_up(run.end, width_);
    whole_rows += (end - next) / banks_;
    for (next += (end - next) / banks_ * banks_; next < end; ++next) ++words[next % banks_];
  }
  const std::uint64_t most = std::ranges::max(words);
  const std::uint64_t even = divide_up(std::reduce(words.begin(), words.end()), banks_);
  return is_conflict_free_ ? Cost{whole_rows + even} : Cost{whole_rows + most, most - even};
}

}  // namespace inflight::model
