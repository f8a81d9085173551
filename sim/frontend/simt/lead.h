#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
#include <map>

#include "frontend/simt/partitions.h"
#include "frontend/simt/register_value.h"
#include "op/cohort.h"
#include "op/registers.h"

namespace inflight::simt {

class Wave;
class Lead;

/// How the running instruction uses registers.
struct Usage {
  using Ranges = std::vector<RegisterRange>;

  /// It does nothing but compute what it writes from what it reads.
  bool is_pure = false;
  /// It may read any register.
  bool is_indirect = false;
  /// It may leave some of what it writes as it was.
  bool writes_in_part = false;
  Ranges reads = {};
  Ranges writes = {};
  /// Further reads, which do no more than decide its GlobalReach.
  Ranges addresses = {};
  /// Those of its writes that steer the wave, and so must be the same for all.
  Ranges steering = {};

  /// The words of each lane's private frame that it may touch, from the first to the end.
  std::pair<std::uint32_t, std::uint32_t> frame = {};
  /// It does nothing but move these registers to those words, or back, in every lane.
  std::optional<RegisterRange> spills = std::nullopt;
  std::optional<RegisterRange> reloads = std::nullopt;
};

/// All that a Usage depends on.
struct UsageKey {
  enum class Lanes : std::uint8_t { none, some, all };

  const Site* site = nullptr;
  /// A site may be decoded in several ways.
  const void* instruction = nullptr;
  Lanes lanes = Lanes::all;

  bool operator==(const UsageKey&) const = default;
};

/// The global side of the running instruction.
struct GlobalReach {
  Footprint bytes;
  /// Of whatever else follows from its address operands, such as which lane has which bytes.
  std::size_t digest = 0;
  bool reads = true;
};

/// The Cohort of a SIMT kernel: what the Leads of a workgroup's waves share.
class Followers final : public Cohort {
 public:
  Followers(WorkgroupIndex leader, std::span<const WorkgroupIndex> followers, std::uint32_t waves);

  std::shared_ptr<const Shifts> shifts_of(std::uint32_t wave, const Footprint& side) const override;
  std::span<const std::uint32_t> partings() const override {
    return partitions_.partings().subspan(1);
  }
  std::uint64_t work() const override { return work_; }
  bool is_spoilt() const override { return is_spoilt_; }

  /// In this region, each workgroup has its own bytes, `stride` after those of the one before.
  void share_out(std::uint64_t region, std::uint64_t stride);

 private:
  friend Lead;

  std::vector<WorkgroupIndex> members_;
  Partitions partitions_;
  /// By wave, those of the running instruction.
  std::vector<std::pair<Footprint, std::shared_ptr<const Shifts>>> latest_;
  std::pair<std::uint64_t, std::shared_ptr<const Shifts>> shared_out_;  // a region
  /// By site, the latest that was worked out.
  std::vector<std::pair<UsageKey, Usage>> usages_;
  std::uint64_t work_ = 0;

  bool is_spoilt_ = false;
};

/// Makes one wave stand for the same wave of every follower.
///
/// A register whose value differs among them is kept here, once for each block of members that
/// agree. An instruction that reads one runs once for each block, if it is pure or only makes a
/// global access of it. For any other use, those who differ from the leader part from it.
///
/// Meanwhile the wave's own register holds a mark. So a use that a Usage fails to list cannot give
/// the followers the leader's value unnoticed.
class Lead {
 public:
  Lead(Wave& wave, std::uint32_t number, std::shared_ptr<Followers> followers)
      : wave_(wave), number_(number), followers_(std::move(followers)) {}

  /// At the start: a register that holds something of the workgroup's place.
  void place(unsigned reg, const std::function<std::uint32_t(WorkgroupIndex)>& value_in);
  /// Those who differ from the leader in these registers part from it.
  void unify(std::span<const RegisterRange> ranges);
  /// Executes the running instruction.
  void execute();

 private:
  struct Varied {
    const Partition* partition = nullptr;
    std::vector<RegisterValue> values;  // by block

    const RegisterValue& of(std::uint32_t member) const {
      return values[(*partition->block_of)[member]];
    }
  };
  using Numbers = boost::container::small_vector<unsigned, 8>;

  Partitions& partitions() const { return followers_->partitions_; }
  const Usage& usage();
  bool is_varied(unsigned number) const {
    return number < varied_.size() && varied_[number].partition != nullptr;
  }
  void set(unsigned number, Varied varied);
  Numbers varied_in(std::span<const RegisterRange> ranges);

  const Partition& common_partition(const Numbers& numbers) const;
  void lend(const Numbers& numbers, std::uint32_t member);
  void mark(const Numbers& numbers);
  void keep(unsigned number, const Partition& partition, std::vector<RegisterValue> values);
  void compute(const Usage& usage, Numbers& inputs);
  /// By written register, a value for each block. Empty if some result owes itself to a mark.
  std::vector<std::vector<RegisterValue>> results_of(const Numbers& inputs, const Numbers& outputs);
  void access(const Usage& usage, const Numbers& inputs);
  void spill(std::uint32_t first_word, RegisterRange registers);
  void reload(std::uint32_t first_word, RegisterRange registers);
  void require_unmarked(std::span<const RegisterRange> written);

  Wave& wave_;
  std::uint32_t number_;
  std::shared_ptr<Followers> followers_;
  /// By register. One that is the same for all has no partition.
  std::vector<Varied> varied_;
  std::size_t varied_count_ = 0;
  /// By word of the frame, which holds the mark meanwhile.
  std::map<std::uint32_t, Varied> spilled_;
};

}  // namespace inflight::simt
