#include "report/csv.h"

#include <boost/algorithm/string/replace.hpp>

#include "text/numbers.h"
#include "text/strings.h"
#include "text/terminal.h"

namespace inflight::report {
namespace {

std::string csv_field(std::string text) {
  // Tabs and line ends have their place in a quoted field, but a CSV is often shown on a terminal.
  text = without_controls(text, "\t\r\n");
  const bool is_formula = trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  if (is_formula && !parse_real(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string csv_record(const std::vector<std::string>& fields) {
  std::vector<std::string> written;
  written.reserve(fields.size());
  for (const std::string& field : fields) written.push_back(csv_field(field));
  return join(written, ",") + '\n';
}

}  // namespace inflight::report
