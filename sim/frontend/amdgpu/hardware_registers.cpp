#include "frontend/amdgpu/hardware_registers.h"

#include "text/strings.h"

namespace inflight::amdgpu {

HardwareField parse_hardware_register(std::string_view text, const Listing& listing) {
  const std::string_view open = "hwreg(";
  if (!lower_case(text).starts_with(open) || !consume_suffix(text, ")")) {
    return HardwareField::from(static_cast<std::uint64_t>(listing.evaluate(text)));
  }
  const std::vector<std::string_view> parts = split(text.substr(open.size()), ',');
  const auto number = [&](std::size_t i) {
    return static_cast<unsigned>(listing.evaluate(parts[i]));
  };
  const std::string name = lower_case(parts[0]);
  HardwareField field;
  if (is_one_of(name, {"hw_reg_mode", "hw_reg_wave_mode"})) {
    field.id = HardwareField::kMode;
  } else if (name.ends_with("_ib_sts2")) {
    field.id = HardwareField::kClusterStatus;
  } else if (!name.starts_with("hw_reg_")) {
    field.id = number(0) & 63;
  }
  if (parts.size() == 3) {
    field.offset = number(1) & 31;
    field.size = std::clamp(number(2), 1U, 32U);
  }
  return field;
}

}  // namespace inflight::amdgpu
