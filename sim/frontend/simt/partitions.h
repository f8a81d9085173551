#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace inflight::simt {

/// The members of a cohort, split into blocks that agree on some value. Member 0 is the leader.
struct Partition {
  /// By member. That of one who has parted means nothing, but is a valid block.
  std::shared_ptr<const std::vector<std::uint32_t>> block_of;
  std::uint32_t blocks = 0;
};

/// Keeps track of who still follows, and remembers partitions: a loop needs the same few again and
/// again, and to make one takes a step for each member.
class Partitions {
 public:
  static constexpr std::uint32_t kNobody = UINT32_MAX;

  explicit Partitions(std::size_t members);

  std::span<const std::uint32_t> partings() const { return partings_; }
  bool has_followers() const { return following_ > 0; }
  /// It has used up its room.
  bool is_full() const;

  /// Each member in a block of its own.
  const Partition& finest() const { return all_.front(); }
  /// Members are together in it if they are in both.
  const Partition& common(const Partition& a, const Partition& b);
  /// Joins blocks: `places` has the new block of each old one, numbered from 0.
  const Partition& coarser(const Partition& partition, const std::vector<std::uint32_t>& places);
  /// By block, one of its members who still follows, or kNobody.
  const std::vector<std::uint32_t>& delegates(const Partition& partition);

  /// Those whose block has a nonzero entry part, each with the others of that entry.
  void part(const Partition& partition, std::span<const std::uint32_t> ways);
  void part_all();

 private:
  const Partition& add(std::vector<std::uint32_t> block_of, std::uint32_t blocks);

  std::vector<std::uint32_t> partings_;
  std::size_t following_;
  std::uint32_t latest_parting_ = 0;
  std::deque<Partition> all_;
  std::map<std::pair<const Partition*, const Partition*>, const Partition*> common_;
  std::map<std::pair<const Partition*, std::vector<std::uint32_t>>, const Partition*> coarser_;
  std::map<const Partition*, std::vector<std::uint32_t>> delegates_;
};

}  // namespace inflight::simt
