#pragma once

#include <string>
#include <vector>

#include "frontend/mosaic/module.h"
#include "op/program.h"
#include "text/source_file.h"

namespace inflight::mosaic {

/// Whether a line, without its indentation, opens a module.
bool opens_module(std::string_view line);
/// The modules in a file. Whatever stands between them, such as a jaxpr, is passed over.
std::vector<Module> read_modules(const SourceFile& file);
/// Where the operation on a line comes from, innermost first and without JAX's own frames.
std::vector<Frame> frames_of(const Module& module, unsigned line);

/// What Python calls a value, if its location says; else what the module does.
std::string shown_name(const Module& module, ValueId value);

}  // namespace inflight::mosaic
