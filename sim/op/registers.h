#pragma once

#include <cstdint>
#include <vector>

namespace inflight {

/// 32-bit registers in one numbering: scalar ones first, then vector ones.
struct RegisterRange {
  static constexpr std::uint16_t kFirstVector = 256;
  static constexpr std::uint16_t kLimit = kFirstVector + 1024;

  std::uint16_t first = 0;
  std::uint16_t count = 0;

  unsigned end() const { return first + count; }
  bool operator==(const RegisterRange&) const = default;
};

/// A place in a RegisterTable. The first two are no register's, and pad lists to a fixed length.
enum class RegisterSlot : std::uint16_t { never_written, never_read, first_register };

constexpr RegisterSlot slot_of(unsigned number) {
  return static_cast<RegisterSlot>(number + static_cast<unsigned>(RegisterSlot::first_register));
}

/// A value for each of a wave's registers.
template <typename T>
class RegisterTable {
 public:
  explicit RegisterTable(std::size_t registers = 0) : values_(kPadding + registers) {}

  T& operator[](unsigned number) { return values_[kPadding + number]; }
  const T& operator[](unsigned number) const { return values_[kPadding + number]; }
  T& operator[](RegisterSlot slot) { return values_[static_cast<std::size_t>(slot)]; }
  const T& operator[](RegisterSlot slot) const { return values_[static_cast<std::size_t>(slot)]; }

 private:
  static constexpr auto kPadding = static_cast<std::size_t>(RegisterSlot::first_register);

  std::vector<T> values_;
};

}  // namespace inflight
