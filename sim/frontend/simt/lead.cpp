#include "frontend/simt/lead.h"

#include <bit>
#include <boost/container_hash/hash.hpp>

#include "frontend/simt/wave.h"
#include "text/error.h"

namespace inflight::simt {

namespace {

/// No value depends on every input, and whatever is computed from this one does.
constexpr InputSet kMarked = ~InputSet{0};

bool is_mark(const RegisterValue& value) { return value == RegisterValue{.inputs = kMarked}; }

template <typename Visit>
void for_each_register(std::span<const RegisterRange> ranges, const Visit& visit) {
  for (const RegisterRange range : ranges) {
    for (unsigned number = range.first; number < range.end(); ++number) visit(number);
  }
}

/// For each block the number of its value, from 0 for the leader's on.
template <typename Value>
std::vector<std::uint32_t> number_values(const std::vector<Value>& values,
                                         const std::vector<std::uint32_t>& delegates) {
  // Open addressing, since a map's allocations would cost more than the instruction did.
  const std::size_t mask = std::bit_ceil(2 * values.size()) - 1;
  boost::container::small_vector<std::uint32_t, 256> firsts(mask + 1, Partitions::kNobody);
  std::vector<std::uint32_t> places(values.size());
  std::uint32_t count = 0;
  for (std::uint32_t block = 0; block < values.size(); ++block) {
    if (delegates[block] == Partitions::kNobody) continue;
    std::size_t slot = boost::hash<Value>()(values[block]) * 0x9e3779b97f4a7c15 >> 32 & mask;
    while (firsts[slot] != Partitions::kNobody && values[firsts[slot]] != values[block])
      slot = (slot + 1) & mask;
    if (firsts[slot] == Partitions::kNobody) firsts[slot] = block;
    places[block] = firsts[slot] == block ? count++ : places[firsts[slot]];
  }
  return places;
}

}  // namespace

Followers::Followers(WorkgroupIndex leader, std::span<const WorkgroupIndex> followers,
                     std::uint32_t waves)
    : members_(1, leader), partitions_(followers.size() + 1), latest_(waves) {
  members_.insert(members_.end(), followers.begin(), followers.end());
}

std::shared_ptr<const Shifts> Followers::shifts_of(std::uint32_t wave,
                                                   const Footprint& side) const {
  if (shared_out_.second && region_of(side.base) == shared_out_.first) return shared_out_.second;
  return latest_[wave].first == side ? latest_[wave].second : nullptr;
}

void Followers::share_out(std::uint64_t region, std::uint64_t stride) {
  Shifts shifts{partitions_.finest().block_of, {}};
  for (const WorkgroupIndex member : members_)
    shifts.distances.push_back(member * stride - members_.front() * stride);
  shared_out_ = {region, std::make_shared<const Shifts>(std::move(shifts))};
}

void Lead::place(unsigned reg, const std::function<std::uint32_t(WorkgroupIndex)>& value_in) {
  std::vector<RegisterValue> values(followers_->members_.size(), wave_.save(reg));
  if (values.front().lanes) return partitions().part_all();
  for (std::size_t member = 0; member < values.size(); ++member)
    values[member].bits = value_in(followers_->members_[member]);
  keep(reg, partitions().finest(), std::move(values));
}

const Usage& Lead::usage() {
  const UsageKey key = wave_.usage_key();
  auto& usages = followers_->usages_;
  if (key.site->id >= usages.size()) usages.resize(key.site->id + 1);
  auto& known = usages[key.site->id];
  if (known.first != key) known = {key, wave_.usage()};
  return known.second;
}

void Lead::set(unsigned number, Varied varied) {
  if (number >= varied_.size()) varied_.resize(number + 1);
  varied_count_ -= is_varied(number) ? 1 : 0;
  varied_[number] = std::move(varied);
  varied_count_ += is_varied(number) ? 1 : 0;
}

Lead::Numbers Lead::varied_in(std::span<const RegisterRange> ranges) {
  Numbers numbers;
  for (const RegisterRange range : ranges) {
    const std::size_t end = std::min<std::size_t>(range.end(), varied_.size());
    for (unsigned number = range.first; number < end; ++number) {
      if (!is_varied(number)) continue;
      const RegisterValue held = wave_.save(number);
      if (!is_mark(held)) {
        followers_->is_spoilt_ |= held.inputs == kMarked;
        set(number, {});  // it has been overwritten, alike for all
      } else if (std::ranges::count(numbers, number) == 0) {
        numbers.push_back(number);
      }
    }
  }
  return numbers;
}

const Partition& Lead::common_partition(const Numbers& numbers) const {
  const Partition* partition = varied_[numbers.front()].partition;
  for (const unsigned number : numbers)
    partition = &partitions().common(*partition, *varied_[number].partition);
  return *partition;
}

void Lead::lend(const Numbers& numbers, std::uint32_t member) {
  for (const unsigned number : numbers) wave_.restore(number, varied_[number].of(member));
}

void Lead::mark(const Numbers& numbers) {
  for (const unsigned number : numbers) wave_.restore(number, {.inputs = kMarked});
}

void Lead::keep(unsigned number, const Partition& partition, std::vector<RegisterValue> values) {
  const std::vector<std::uint32_t>& delegates = partitions().delegates(partition);
  const std::vector<std::uint32_t> places = number_values(values, delegates);
  const std::uint32_t distinct = std::ranges::max(places) + 1;
  if (distinct == 1) {
    set(number, {});
    return wave_.restore(number, values.front());
  }
  mark({number});
  if (distinct == values.size()) return set(number, {&partition, std::move(values)});
  std::vector<RegisterValue> fewer(distinct);
  for (std::size_t block = 0; block < values.size(); ++block) {
    if (delegates[block] != Partitions::kNobody) fewer[places[block]] = std::move(values[block]);
  }
  set(number, {&partitions().coarser(partition, places), std::move(fewer)});
}

void Lead::unify(std::span<const RegisterRange> ranges) {
  for (const unsigned number : varied_in(ranges)) {
    const Varied& varied = varied_[number];
    partitions().part(*varied.partition,
                      number_values(varied.values, partitions().delegates(*varied.partition)));
    wave_.restore(number, varied.of(0));
    set(number, {});
  }
}

void Lead::execute() {
  constexpr RegisterRange kAll[] = {{0, INT16_MAX}, {INT16_MAX, INT16_MAX}};
  followers_->latest_[number_] = {};
  if (varied_count_ == 0 && spilled_.empty()) return wave_.interpret();
  if (partitions().is_full()) partitions().part_all();
  const Usage& usage = this->usage();
  if (usage.is_indirect || !partitions().has_followers()) unify(kAll);
  if (usage.spills) return spill(usage.frame.first, *usage.spills);
  if (usage.reloads) return reload(usage.frame.first, *usage.reloads);
  followers_->is_spoilt_ |=
      spilled_.lower_bound(usage.frame.first) != spilled_.lower_bound(usage.frame.second);
  if (!usage.is_pure) unify(usage.reads);
  if (!usage.is_pure && usage.writes_in_part) unify(usage.writes);

  Numbers inputs = varied_in(usage.is_pure ? usage.reads : usage.addresses);
  if (usage.is_pure && (!inputs.empty() || !varied_in(usage.writes).empty()))
    return compute(usage, inputs);
  inputs.empty() ? wave_.interpret() : access(usage, inputs);
  require_unmarked(usage.writes);
}

void Lead::spill(std::uint32_t first_word, RegisterRange registers) {
  varied_in({&registers, 1});
  for (unsigned number = registers.first, word = first_word; number < registers.end();
       ++number, ++word) {
    spilled_.erase(word);
    if (is_varied(number)) spilled_.emplace(word, varied_[number]);
  }
  wave_.interpret();
}

void Lead::reload(std::uint32_t first_word, RegisterRange registers) {
  wave_.interpret();
  for (unsigned number = registers.first, word = first_word; number < registers.end();
       ++number, ++word) {
    const auto found = spilled_.find(word);
    followers_->is_spoilt_ |= (found != spilled_.end()) != is_mark(wave_.save(number));
    set(number, found != spilled_.end() ? found->second : Varied());
  }
}

void Lead::require_unmarked(std::span<const RegisterRange> written) {
  varied_in(written);
  for_each_register(written, [&](unsigned number) {
    followers_->is_spoilt_ |= !is_varied(number) && wave_.save(number).inputs == kMarked;
  });
}

std::vector<std::vector<RegisterValue>> Lead::results_of(const Numbers& inputs,
                                                         const Numbers& outputs) {
  static const std::vector<std::uint32_t> kLeaderAlone = {0};
  const std::vector<std::uint32_t>& delegates =
      inputs.empty() ? kLeaderAlone : partitions().delegates(common_partition(inputs));
  boost::container::small_vector<RegisterValue, 8> before;
  for (const unsigned number : outputs) before.push_back(wave_.save(number));
  boost::container::small_vector<const Varied*, 8> sources;
  for (const unsigned number : inputs) sources.push_back(&varied_[number]);

  std::vector results(outputs.size(), std::vector<RegisterValue>(delegates.size()));
  bool is_marked = false;
  for (std::size_t block = 0; block < delegates.size() && !is_marked; ++block) {
    if (delegates[block] == Partitions::kNobody) continue;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      wave_.restore(inputs[i], sources[i]->of(delegates[block]));
    wave_.compute();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      results[i][block] = wave_.save(outputs[i]);
      is_marked |= results[i][block].inputs == kMarked;
      wave_.restore(outputs[i], before[i]);
    }
    ++followers_->work_;
  }
  mark(inputs);
  if (is_marked) results.clear();
  return results;
}

void Lead::compute(const Usage& usage, Numbers& inputs) {
  Numbers outputs;
  for_each_register(usage.writes, [&](unsigned number) { outputs.push_back(number); });
  std::vector<std::vector<RegisterValue>> results = results_of(inputs, outputs);
  // Few instructions keep any of what they overwrite, and to heed it would split the blocks
  // further.
  if (results.empty()) {
    std::ranges::copy(varied_in(usage.writes), std::back_inserter(inputs));
    results = results_of(inputs, outputs);
    followers_->is_spoilt_ |= results.size() != outputs.size();
  }
  const Partition* const partition = inputs.empty() ? nullptr : &common_partition(inputs);
  lend(inputs, 0);
  wave_.interpret();
  mark(inputs);
  for (std::size_t i = 0; i < results.size(); ++i) {
    // What steers the wave has been settled, as any follower that agrees would have settled it.
    const auto steers = [&](RegisterRange range) {
      return range.first <= outputs[i] && outputs[i] < range.end();
    };
    if (partition == nullptr) {
      set(outputs[i], {});
    } else if (std::ranges::any_of(usage.steering, steers)) {
      partitions().part(*partition, number_values(results[i], partitions().delegates(*partition)));
    } else {
      keep(outputs[i], *partition, std::move(results[i]));
    }
  }
}

void Lead::access(const Usage& usage, const Numbers& inputs) {
  const Partition& partition = common_partition(inputs);
  const std::vector<std::uint32_t>& delegates = partitions().delegates(partition);
  const auto reach_of = [&](std::uint32_t member) -> std::optional<GlobalReach> {
    lend(inputs, member);
    ++followers_->work_;
    const std::optional<GlobalReach> reach = wave_.global_reach();
    // What is known of the data at one address says nothing of that at another.
    const bool is_plain =
        reach && reach->bytes.unknown == 0 &&
        (reach->bytes.empty() || !reach->reads ||
         !wave_.launch().memory.known().may_hold(reach->bytes.base, reach->bytes.end()));
    return is_plain ? reach : std::nullopt;
  };
  const std::optional<GlobalReach> own = reach_of(0);
  if (!own) {
    mark(inputs);
    unify(usage.addresses);
    return wave_.interpret();
  }

  std::vector<Address> distances(delegates.size());
  std::vector<std::tuple<bool, const Shape*, std::size_t, std::uint64_t>> forms(delegates.size());
  for (std::size_t block = 0; block < delegates.size(); ++block) {
    const std::optional<GlobalReach> reach =
        delegates[block] != Partitions::kNobody ? reach_of(delegates[block]) : std::nullopt;
    if (!reach) continue;
    const Footprint& bytes = reach->bytes;
    if (!bytes.empty() && region_of(bytes.base) != region_of(bytes.end() - 1)) continue;
    forms[block] = {true, bytes.shape, reach->digest, region_of(bytes.base)};
    distances[block] = bytes.base - own->bytes.base;
  }
  partitions().part(partition, number_values(forms, delegates));
  followers_->latest_[number_] = {
      own->bytes, std::make_shared<const Shifts>(Shifts{partition.block_of, std::move(distances)})};

  lend(inputs, 0);
  wave_.interpret();
  // A load may have overwritten its own address.
  Numbers kept;
  std::ranges::copy_if(inputs, std::back_inserter(kept), [&](unsigned number) {
    return std::ranges::none_of(usage.writes, [&](RegisterRange range) {
      return range.first <= number && number < range.end();
    });
  });
  mark(kept);
}

}  // namespace inflight::simt
