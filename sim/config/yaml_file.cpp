#include "config/yaml_file.h"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>

#include "text/yaml_text.h"

namespace inflight::config {

void read_yaml(const SourceFile& file, const std::function<void(const YAML::Node&)>& read) {
  const YamlText yaml(file);
  try {
    read(YAML::Load(yaml.text()));
  } catch (const YAML::DeepRecursion& error) {
    throw InputError(location_of(error.mark, file),
                     fmt::format("the YAML nests deeper than the limit of {}", error.depth() - 1));
  } catch (const YAML::Exception& error) {
    throw InputError(location_of(error.mark, file), yaml.cause(error.msg));
  }
}

}  // namespace inflight::config
