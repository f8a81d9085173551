#include "frontend/ptx/ptxas/spills.h"

#include <algorithm>

namespace inflight::ptx {

namespace {

using Loop = std::span<const Instruction>;

/// Those that hold no other, polls apart.
std::vector<Loop> innermost_loops(const std::vector<Instruction>& code) {
  constexpr std::size_t kLongestPoll = 16;
  std::vector<Loop> loops;
  for (std::size_t end = 1; end <= code.size(); ++end) {
    if (code[end - 1].flow != Flow::jump) continue;
    const std::size_t begin = std::ranges::min(targets_of(code[end - 1]));
    if (begin + kLongestPoll < end && (loops.empty() || &loops.back().back() < &code[begin]))
      loops.emplace_back(&code[begin], end - begin);
  }
  return loops;
}

bool multiplies_matrices(Loop loop) {
  return std::ranges::any_of(loop, [](const Instruction& instruction) {
    return instruction.site.mnemonic.find("mma.") != std::string_view::npos;
  });
}

}  // namespace

class Spills::Spilling final : public Stream {
 public:
  Spilling(const Spills& spills, std::unique_ptr<Stream> warp, WaveIndex index)
      : spills_(spills), warp_(std::move(warp)) {
    Footprint own = spills.bytes_;
    own.base += index * own.bytes();
    const auto words = static_cast<std::uint32_t>(own.bytes() / 4 / kLanes);
    ops_ = {Op{.continues = true,
               .action = Transfer{.operation = spills.target_.store, .destination = own}},
            Op{.writes = {&spills.spare_, 1},
               .continues = true,
               .action =
                   Transfer{.operation = spills.target_.load, .source = own, .is_uncached = true}},
            Op{.reads = {&spills.spare_, 1},
               .continues = true,
               .action = Compute{spills.target_.integer, 1 + words, true}}};
  }

  const Op& next() override {
    if (next_ < ops_.size()) return ops_[next_++];
    if (held_ != nullptr) return *std::exchange(held_, nullptr);
    const Op& op = warp_->next();
    if (op.continues || !spills_.spills_at_[op.site->id]) return op;
    held_ = &op;
    for (Op& own : ops_) own.site = op.site;
    next_ = 1;
    return ops_.front();
  }
  void observe(std::int64_t value) override { warp_->observe(value); }
  std::optional<std::uint64_t> state_digest() override { return warp_->state_digest(); }

 private:
  const Spills& spills_;
  std::unique_ptr<Stream> warp_;
  std::array<Op, 3> ops_;
  std::size_t next_ = ops_.size();
  const Op* held_ = nullptr;
};

Spills::Spills(const Code& code, const Target& target, std::uint32_t bytes,
               std::uint16_t spare_register, ShapeTable& shapes)
    : target_(target),
      spare_{spare_register, 1},
      bytes_(
          shapes.contiguous(SpaceId::global, region_base(kRegion), std::uint64_t{bytes} * kLanes)),
      spills_at_(code.instructions().size()) {
  const std::vector<Instruction>& all = code.instructions();
  std::vector<Loop> loops = innermost_loops(all);
  const bool has_matrices = std::ranges::any_of(loops, multiplies_matrices);
  std::erase_if(loops, [&](Loop loop) {
    return has_matrices ? !multiplies_matrices(loop) : 4 * loop.size() < all.size();
  });
  for (const Loop loop : loops) spills_at_[loop.back().site.id] = true;
  if (loops.empty()) spills_at_[all[all.size() / 2].site.id] = true;
}

std::unique_ptr<Stream> Spills::add_to(std::unique_ptr<Stream> warp, WaveIndex index) const {
  return std::make_unique<Spilling>(*this, std::move(warp), index);
}

}  // namespace inflight::ptx
