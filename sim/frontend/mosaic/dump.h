#pragma once

#include <string>
#include <vector>

#include "frontend/mosaic/module.h"
#include "text/source_file.h"

namespace inflight::mosaic {

/// Whether a line, without its indentation, opens a module.
bool opens_module(std::string_view line);
/// The modules in a file. Whatever stands between them, such as a jaxpr, is passed over.
std::vector<Module> read_modules(const SourceFile& file);
/// "kernel.py:41" for the operation on a line; empty if it has no location.
std::string origin_of(const Module& module, unsigned line);

}  // namespace inflight::mosaic
