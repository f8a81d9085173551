#pragma once

#include <memory>

#include "op/wait_editor.h"
#include "text/source_file.h"

namespace inflight::trace {

/// The file must outlive the editor.
std::unique_ptr<WaitEditor> make_wait_editor(const SourceFile& source);

}  // namespace inflight::trace
