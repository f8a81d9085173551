#include "text/terminal.h"

#include <cctype>

namespace inflight {

std::string without_controls(std::string_view text, std::string_view kept) {
  std::string safe;
  for (const char c : text) {
    // In UTF-8 the controls from U+0080 to U+009F take two bytes.
    const bool ends_wide_control = safe.ends_with('\xc2') && (c & 0xe0) == 0x80;
    if (ends_wide_control) safe.pop_back();
    const bool is_control = ends_wide_control || std::iscntrl(static_cast<unsigned char>(c)) != 0;
    safe += is_control && kept.find(c) == std::string_view::npos ? ' ' : c;
  }
  return safe;
}

}  // namespace inflight
