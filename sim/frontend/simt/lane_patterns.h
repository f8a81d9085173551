#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "frontend/simt/values.h"

namespace inflight::simt {

/// How far each lane's value lies above the lowest. Loops move addresses, but seldom change this,
/// so whatever follows from it is worked out once.
struct LanePattern {
  std::uint32_t span = 0;  ///< The largest step; 0 if all lanes are equal.
  LaneMask raised = 0;     ///< The lanes whose step is not 0.
  LaneBuffer steps{};
};

/// A known value for every lane: `base` plus its step, modulo 2^32.
struct Patterned {
  const LanePattern* pattern = nullptr;  ///< Null if the value has no such form.
  std::uint32_t base = 0;

  bool wraps() const { return base > UINT32_MAX - pattern->span; }
};

/// Owns patterns, and keeps one of each.
class LanePatterns {
 public:
  explicit LanePatterns(unsigned lanes) : lanes_(lanes) {}

  static constexpr LanePattern kUniform{};

  /// Gives no new pattern once there are too many, as there are if addresses follow data.
  Patterned find(const std::uint32_t* values);

  /// 1 in the lanes of `mask`, and 0 in the others.
  Patterned of_mask(LaneMask mask) {
    return sums_.get({&kUniform, nullptr, mask}, [&] { return spread(mask); });
  }
  /// `a` + `factor` * `b`, if no step of that reaches 2^32.
  Patterned sum(const LanePattern& a, const LanePattern& b, std::uint32_t factor = 1) {
    return sums_.get({&a, &b, factor}, [&] { return add(a, b, factor); });
  }
  /// The bytes of an access of `size` in each lane, and of another `distance` above it.
  const Shape* shape(const LanePattern& pattern, std::uint32_t size, std::uint32_t distance,
                     ShapeTable& shapes) {
    return shapes_.get({&pattern, nullptr, std::uint64_t{distance} << 32 | size},
                       [&] { return lay_out(pattern, size, distance, shapes); });
  }
  /// As shuffle_digest.
  std::uint64_t shuffle(const LanePattern& from, const LanePattern& to, std::uint32_t size) {
    return shuffles_.get({&from, &to, size}, [&] { return digest(from, to, size); });
  }

 private:
  static constexpr std::size_t kMaxPatterns = 1 << 14;

  struct Key {
    const LanePattern* first = nullptr;
    const LanePattern* second = nullptr;
    std::uint64_t number = 0;
    bool operator==(const Key&) const = default;
  };

  /// Remembers recent answers.
  template <typename Value>
  class Memo {
   public:
    template <typename Compute>
    Value get(const Key& key, const Compute& compute) {
      const std::uint64_t mixed = std::bit_cast<std::uintptr_t>(key.first) +
                                  31 * std::bit_cast<std::uintptr_t>(key.second) + key.number;
      auto& entry = entries_[mixed * 0x9e3779b97f4a7c15 >> (64 - kBits)];
      if (entry.first != key) [[unlikely]]
        entry = {key, compute()};
      return entry.second;
    }

   private:
    static constexpr unsigned kBits = 11;
    std::vector<std::pair<Key, Value>> entries_{std::size_t{1} << kBits};
  };

  Patterned look_up(const std::uint32_t* values);
  Patterned spread(LaneMask mask);
  Patterned add(const LanePattern& a, const LanePattern& b, std::uint32_t factor);
  const Shape* lay_out(const LanePattern& pattern, std::uint32_t size, std::uint32_t distance,
                       ShapeTable& shapes) const;
  std::uint64_t digest(const LanePattern& from, const LanePattern& to, std::uint32_t size) const;

  unsigned lanes_;
  const LanePattern* latest_ = &kUniform;

  std::deque<LanePattern> patterns_;
  std::unordered_multimap<std::uint64_t, const LanePattern*> by_hash_;
  Memo<Patterned> sums_;
  Memo<const Shape*> shapes_;
  Memo<std::uint64_t> shuffles_;
};

}  // namespace inflight::simt
