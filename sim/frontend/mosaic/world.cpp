#include "frontend/mosaic/world.h"
#include "explore/search.h"

namespace inflight::mosaic {

World::World(const CompiledKernel& compiled)
    : log(compiled.remarks),
      coverage(compiled.sites.size()),
      compiled_(compiled),
      sources_(compiled.layout.buffers().size()) {
  for (std::size_t i = 0; i < std::min(compiled.homes.size(), kNamedInputs); ++i) {
    if (compiled.kernel.parameters[i].role == Parameter::Role::scratch) continue;
    InputSet& own = sources(*compiled.homes[i]);
    if (own == 0) own = InputSet{1} << i;
  }
  for (const Window& window : compiled.windows) sources(*window.staging) = sources(*window.home);
  for (std::size_t i = 0; i < compiled.homes.size(); ++i) {
    for (std::uint32_t device = 0;
         device < compiled.launch.devices && compiled.homes[i]->is_global(); ++device)
      fill({.buffer = compiled.homes[i]}, {.device = device}, compiled.data_on(i, device));
  }
  if (compiled.search != nullptr) begin_search(*compiled.search);
}

void World::begin_search(explore::Search& search) const {
  search.begin(compiled_.launch);
  for (const auto& [range, term] : search.variables()) {
    for (std::uint32_t device = 0; device < compiled_.launch.devices; ++device) {
      const Buffer& home = *compiled_.homes[compiled_.parameter_named(range.key)];
      search.path().global.store(compiled_.layout.address(home, {.device = device}), 4,
                                 search.terms.extract(term, 0, 32));
    }
  }
}

state::KnownMemory& World::memory(SpaceId space, const CoreId& owner) {
  return memories_[{space, space == SpaceId::global ? 0 : compiled_.workgroup(owner)}];
}

void World::fill(const View& view, const CoreId& owner, std::span<const std::int32_t> words) {
  state::KnownMemory& target = memory(view.buffer->space.value_or(SpaceId::global), owner);
  Address next =
      compiled_.layout.address(*view.buffer, owner) + static_cast<Address>(view.offset / 8);
  for (const std::int32_t word : words) {
    target.store(next, sizeof word, {.bits = static_cast<std::uint32_t>(word), .known = true});
    next += sizeof word;
  }
}

}  // namespace inflight::mosaic
