#include "frontend/amdgpu/decode/opcode.h"

#include "text/strings.h"

namespace inflight::amdgpu {

const OpcodeTable& OpcodeTable::instance() {
  static const OpcodeTable kTable = [] {
    OpcodeTable table;
    for (const auto add_family :
         {add_scalar_alu, add_vector_alu, add_vector_compares, add_cross_lane, add_control,
          add_hardware_registers, add_vector_modes, add_barriers, add_memory, add_copies,
          add_cache_maintenance}) {
      add_family(table);
    }
    return table;
  }();
  return kTable;
}

void OpcodeTable::add(std::string_view names, const Opcode& opcode) {
  while (!names.empty()) rows_.emplace(take_word(names), opcode);
}

const Opcode* OpcodeTable::find(std::string_view name) const {
  const auto found = rows_.find(name);
  return found == rows_.end() ? nullptr : &found->second;
}

}  // namespace inflight::amdgpu
