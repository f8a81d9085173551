#include "frontend/amdgpu/asm/metadata.h"

#include <yaml-cpp/yaml.h>

#include "frontend/simt/arguments.h"
#include "text/numbers.h"
#include "text/strings.h"
#include "text/yaml_text.h"

namespace inflight::amdgpu {
namespace {

template <typename T>
T field(const YAML::Node& map, const char* key, const T& fallback = {}) {
  return map[key] ? map[key].as<T>() : fallback;
}

std::optional<Dim3> dimensions(const YAML::Node& kernel, const char* key) {
  return kernel[key] ? std::optional(kernel[key].as<Dim3>()) : std::nullopt;
}

Metadata read_kernel(const YAML::Node& kernel) {
  Metadata metadata{.static_lds = field<std::uint32_t>(kernel, ".group_segment_fixed_size"),
                    .vector_registers = field<std::uint32_t>(kernel, ".vgpr_count"),
                    .max_block = field<std::uint32_t>(kernel, ".max_flat_workgroup_size"),
                    .required_block = dimensions(kernel, ".reqd_workgroup_size"),
                    .cluster = dimensions(kernel, ".cluster_dims")};
  for (const YAML::Node& node : kernel[".args"]) {
    const ArgumentInfo argument{
        field<std::string>(node, ".name"), field<std::string>(node, ".value_kind"),
        field<std::uint32_t>(node, ".offset"), field<std::uint32_t>(node, ".size"),
        is_one_of(field<std::string>(node, ".type_name"), {"float", "double"})};
    if (argument.offset + argument.size > simt::Arguments::kMaxBytes) {
      throw YAML::Exception(node.Mark(), "an argument lies beyond the limit of " +
                                             format_size(simt::Arguments::kMaxBytes));
    }
    (argument.kind.starts_with("hidden_") ? metadata.hidden_arguments : metadata.arguments)
        .push_back(argument);
  }
  return metadata;
}

}  // namespace

std::map<std::string, Metadata, std::less<>> parse_metadata(
    const SourceFile& file, unsigned first, unsigned last,
    const std::function<Location(unsigned)>& locate) {
  const YamlText yaml(file, first, last);
  try {
    std::map<std::string, Metadata, std::less<>> kernels;
    const YAML::Node root = YAML::Load(yaml.text());
    for (const YAML::Node& kernel : root["amdhsa.kernels"]) {
      // The runtime goes by the symbol; hand-written kernels often have another name.
      const auto symbol = field<std::string>(kernel, ".symbol");
      kernels[symbol.ends_with(".kd") ? symbol.substr(0, symbol.size() - 3)
                                      : field<std::string>(kernel, ".name")] = read_kernel(kernel);
    }
    return kernels;
  } catch (const YAML::Exception& error) {
    const unsigned line = first + static_cast<unsigned>(std::max(error.mark.line, 0));
    throw InputError(locate(std::min(line, last)), "in the metadata: " + yaml.cause(error.msg));
  }
}

}  // namespace inflight::amdgpu
