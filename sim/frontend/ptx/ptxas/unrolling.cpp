#include "frontend/ptx/ptxas/unrolling.h"

#include <algorithm>
#include <set>

#include "frontend/ptx/ptxas/assembler.h"

namespace inflight::ptx {
namespace {

// Measured on ptxas 13.0, from the size of its output for loops of growing length.
constexpr unsigned kTripsUnrolled = 4;
constexpr std::ptrdiff_t kLongestUnrolled = 47;

using Body = std::span<const Instruction>;

bool is_plain_global_load(const Instruction& instruction) {
  return instruction.role == simt::Role::load && instruction.space == Space::global &&
         !instruction.is_atomic && !instruction.uses_matrix_registers;
}

/// Whether what the loop loads has a say in its addresses, or in when it ends.
bool is_steered_by_loads(Body body) {
  std::set<unsigned> loaded;
  const auto is_loaded = [&](RegisterRange range) {
    return loaded.lower_bound(range.first) != loaded.lower_bound(range.end());
  };
  for (std::size_t before = SIZE_MAX; std::exchange(before, loaded.size()) != loaded.size();) {
    for (const Instruction& instruction : body) {
      const bool uses_loaded = std::ranges::any_of(instruction.reads, is_loaded);
      if (uses_loaded && !instruction.is_pure) return true;
      if (!uses_loaded && !is_plain_global_load(instruction)) continue;
      for (const RegisterRange range : instruction.writes) {
        for (unsigned word = range.first; word < range.end(); ++word) loaded.insert(word);
      }
    }
  }
  return false;
}

/// `body` is a basic block that ends in a branch to its own start.
bool has_loads_hoisted(Body body, const Function& function) {
  const auto is_free = [](const Instruction& instruction) {
    return std::holds_alternative<Alias>(instruction.op.action);
  };
  const auto is_in_the_way = [&](const Instruction& instruction) {
    return function.statements[instruction.site.id].stays_rolled ||
           !(instruction.is_pure || is_plain_global_load(instruction));
  };
  return std::ssize(body) - std::ranges::count_if(body, is_free) <= kLongestUnrolled &&
         std::ranges::any_of(body, is_plain_global_load) &&
         std::ranges::none_of(body.first(body.size() - 1), is_in_the_way) &&
         !is_steered_by_loads(body);
}

}  // namespace

class Unrolling::Unrolled final : public Stream {
 public:
  Unrolled(const Unrolling& unrolling, std::unique_ptr<Stream> warp)
      : unrolling_(unrolling), warp_(std::move(warp)) {}

  const Op& next() override {
    const Op& op = warp_->next();
    const Part part = unrolling_.parts_[op.site->id];
    const bool is_last_copy = trips_ % kTripsUnrolled == kTripsUnrolled - 1;
    if (part == Part::load && !is_last_copy && std::holds_alternative<Transfer>(op.action)) {
      copy(op).writes = {&unrolling_.spare_, 1};
      return changed_;
    }
    const auto* const branch = std::get_if<Compute>(&op.action);
    if (part != Part::branch || branch == nullptr) return op;
    trips_ = branch->jumps ? trips_ + 1 : 0;
    if (is_last_copy) return op;
    if (branch->jumps) {
      copy(op).action = Alias{};
    } else {
      copy(op).reads = {&unrolling_.spare_, 1};
    }
    return changed_;
  }
  void observe(std::int64_t value) override { warp_->observe(value); }
  std::optional<std::uint64_t> state_digest() override { return warp_->state_digest(); }

 private:
  Op& copy(const Op& op) {
    changed_ = op;
    changed_.is_interned = false;
    changed_.compact.reset();
    return changed_;
  }

  const Unrolling& unrolling_;
  std::unique_ptr<Stream> warp_;
  std::uint64_t trips_ = 0;
  Op changed_;
};

std::optional<Unrolling> Unrolling::of(const Code& code, const Function& function,
                                       std::uint16_t spare_register) {
  const std::vector<Instruction>& all = code.instructions();
  const std::vector<bool> starts = find_block_starts(all);
  std::vector<Part> parts;
  for (std::uint32_t first = 0, end = 1; end <= all.size(); ++end) {
    if (!starts[end]) continue;
    const Body body = std::span(all).subspan(first, end - first);
    const bool is_loop =
        body.back().flow == Flow::jump && targets_of(body.back()) == std::vector{first};
    first = end;
    if (!is_loop || !has_loads_hoisted(body, function)) continue;
    parts.resize(all.size());
    for (const Instruction& instruction : body) {
      if (is_plain_global_load(instruction)) parts[instruction.site.id] = Part::load;
    }
    parts[body.back().site.id] = Part::branch;
  }
  if (parts.empty()) return std::nullopt;
  return Unrolling(std::move(parts), spare_register);
}

std::unique_ptr<Stream> Unrolling::add_to(std::unique_ptr<Stream> warp) const {
  return std::make_unique<Unrolled>(*this, std::move(warp));
}

}  // namespace inflight::ptx
