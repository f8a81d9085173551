#include "text/yaml_text.h"

#include <fmt/core.h>

namespace inflight {

YamlText::YamlText(const SourceFile& file, unsigned first, unsigned last) {
  for (unsigned number = first; number <= last; ++number) {
    const std::size_t start = text_.size();
    indents_with_tabs_ |= file.line(number).starts_with('\t');
    for (const char c : file.line(number)) {
      const bool is_tab = c == '\t';
      text_.append(is_tab ? kTabWidth - (text_.size() - start) % kTabWidth : 1, is_tab ? ' ' : c);
    }
    text_ += '\n';
  }
}

std::string YamlText::cause(const std::string& complaint) const {
  if (!indents_with_tabs_) return complaint;
  return fmt::format("{}; tabs were taken to be {} wide, so try indenting with spaces only",
                     complaint, kTabWidth);
}

}  // namespace inflight
