#include "frontend/trace/shared_state.h"
#include "explore/search.h"

namespace inflight::trace {

SharedState::SharedState(const Script& script) : script(script), log(script.remarks) {
  if (script.search != nullptr) script.search->begin(script.launch);
  for (const Buffer& buffer : script.buffers) {
    if (buffer.space != SpaceId::global) continue;
    for (std::uint32_t device = 0; device < script.launch.devices; ++device) {
      fill(global, buffer, device * script.launch.workgroups);
    }
  }
}

std::shared_ptr<Scratchpads> SharedState::scratchpads(WorkgroupIndex workgroup) {
  const auto kept = shared_scratchpads_.find(workgroup);
  if (kept != shared_scratchpads_.end()) return kept->second;
  auto fresh = std::make_shared<Scratchpads>(script.machine.spaces.size());
  for (const Buffer& buffer : script.buffers) {
    if (buffer.space != SpaceId::global) fill((*fresh)[buffer.space], buffer, workgroup);
  }
  if (script.launch.peers_share_scratchpads) shared_scratchpads_[workgroup] = fresh;
  return fresh;
}

std::optional<std::int32_t> SharedState::initial_word(const InitialData& data,
                                                      std::uint64_t element,
                                                      WorkgroupIndex workgroup) const {
  if (const auto own = data.by_device.find(workgroup / script.launch.workgroups);
      own != data.by_device.end())
    return element < own->second.size() ? std::optional(own->second[element]) : std::nullopt;
  if (element < data.listed.size()) return data.listed[element];
  if (!data.formula) return std::nullopt;
  std::array<std::int64_t, kBuiltIns> variables{};
  variables[kWorkgroup] = workgroup % script.launch.workgroups;
  variables[kDevice] = workgroup / script.launch.workgroups;
  variables[kElement] = static_cast<std::int64_t>(element);
  return read_at(script.source.at(data.line),
                 [&] { return require_word(data.formula->evaluate(variables), "a word"); });
}

void SharedState::fill(state::KnownMemory& memory, const Buffer& buffer,
                       WorkgroupIndex workgroup) const {
  if (!script.reads_memory) return;
  const Address base = buffer.base + workgroup / script.launch.workgroups * buffer.device_stride;
  for (std::uint64_t element = 0; element < buffer.bytes / 4; ++element) {
    const std::optional<std::int32_t> word = initial_word(buffer.initial, element, workgroup);
    if (!word) return;
    memory.store(base + 4 * element, 4, {static_cast<std::uint32_t>(*word), true});
  }
}

}  // namespace inflight::trace
