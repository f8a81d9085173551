#include "check/shadow/access.h"

namespace inflight::check {
namespace {

/// Walks a footprint's bytes in ascending order, converting between addresses and ranks.
class ByteCursor {
 public:
  ByteCursor(const Shape& shape, Address base) : run_(shape.runs.begin()), base_(base) {}

  std::uint64_t rank_of(Address address) {
    while (address >= base_ + run_->end) advance();
    return passed_ + (address - base_ - run_->begin);
  }
  Address address_of(std::uint64_t rank) {
    while (rank >= passed_ + run_->size()) advance();
    return base_ + run_->begin + (rank - passed_);
  }

 private:
  void advance() { passed_ += (run_++)->size(); }

  std::vector<ByteRange>::const_iterator run_;
  Address base_;
  std::uint64_t passed_ = 0;
};

/// Asks `equal` about each shared byte, giving its rank in either footprint.
template <typename Equal>
bool all_shared_bytes(const Footprint& a, const Footprint& b, const Equal& equal) {
  ByteCursor in_a(*a.shape, a.base);
  ByteCursor in_b(*b.shape, b.base);
  for (const ByteRange& run : shared_bytes(a, b)) {
    for (Address address = run.begin; address < run.end; ++address) {
      if (!equal(in_a.rank_of(address), in_b.rank_of(address))) return false;
    }
  }
  return true;
}

bool copy_same_bytes(const Touch& a, const Touch& b) {
  const Access& x = a.access;
  const Access& y = b.access;
  if (x.source == y.source && x.source_base == y.source_base && a.bytes.shape == b.bytes.shape &&
      a.bytes.base == b.bytes.base) {
    return x.contents.shuffle == y.contents.shuffle;
  }
  const auto is_straight = [](const Touch& copy) {
    return copy.access.contents.shuffle == 0 && copy.access.source->bytes == copy.bytes.bytes();
  };
  if (!is_straight(a) || !is_straight(b)) return false;
  ByteCursor from_a(*x.source, x.source_base);
  ByteCursor from_b(*y.source, y.source_base);
  return all_shared_bytes(a.bytes, b.bytes, [&](std::uint64_t rank_a, std::uint64_t rank_b) {
    return from_a.address_of(rank_a) == from_b.address_of(rank_b);
  });
}

}  // namespace

Sameness compare_contents(const Touch& a, const Touch& b) {
  if (a.bytes.unknown != 0 || b.bytes.unknown != 0) return Sameness::unknown;
  const auto& data_a = a.access.contents.bytes;
  const auto& data_b = b.access.contents.bytes;
  if (data_a && data_b) {
    const bool same = all_shared_bytes(a.bytes, b.bytes, [&](std::uint64_t i, std::uint64_t j) {
      return (*data_a)[i] == (*data_b)[j];
    });
    return same ? Sameness::same : Sameness::different;
  }
  if (a.access.contents.terms && b.access.contents.terms) {
    const auto term = [](const Touch& write, std::uint64_t rank) {
      const std::vector<std::uint64_t>& terms = *write.access.contents.terms;
      return terms[terms.size() == 1 ? 0 : rank];
    };
    const bool same = all_shared_bytes(a.bytes, b.bytes, [&](std::uint64_t i, std::uint64_t j) {
      return term(a, i) == term(b, j);
    });
    return same ? Sameness::same : Sameness::different;
  }
  const bool both_copies = a.access.source != nullptr && b.access.source != nullptr;
  return both_copies && copy_same_bytes(a, b) ? Sameness::same : Sameness::unknown;
}

}  // namespace inflight::check
