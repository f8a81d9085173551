#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace inflight::amdgpu {

/// Whether the bytes start as an ELF file or one of clang's offload bundles does.
bool is_binary(std::string_view bytes);
/// The code objects in a bundle or a host program, or else the one that the bytes are. Throws
/// TextError if there is none.
std::vector<std::string> code_objects_in(std::string_view bytes);

}  // namespace inflight::amdgpu
