#pragma once

#include <yaml-cpp/yaml.h>

#include <functional>

#include "text/source_file.h"

namespace inflight::config {

/// Parses a file and hands its root to `read`. The YAML errors of either become an InputError.
void read_yaml(const SourceFile& file, const std::function<void(const YAML::Node&)>& read);

inline Location location_of(const YAML::Mark& mark, const SourceFile& file) {
  return file.at(static_cast<unsigned>(mark.line + 1));
}

}  // namespace inflight::config
