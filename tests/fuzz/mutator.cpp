// Most changes of a byte end in a syntax error. These changes keep the syntax, to reach what is
// behind the parsers.
#include <array>
#include <random>
#include <string>

namespace inflight::test {
namespace {

constexpr std::array kEdgeValues = {
    "0",   "1",     "-1",         "3",          "33",         "64",
    "255", "65536", "2147483647", "4294967295", "4294967296", "9223372036854775807"};

void replace_number(std::string& text, std::minstd_rand& random) {
  constexpr std::string_view kDigits = "0123456789";
  const std::size_t begin = text.find_first_of(kDigits, random() % text.size());
  if (begin == std::string::npos) return;
  text.replace(begin, text.find_first_not_of(kDigits, begin) - begin,
               kEdgeValues[random() % kEdgeValues.size()]);
}

/// Drops a line, repeats it elsewhere, or both.
void disturb_line(std::string& text, std::minstd_rand& random) {
  const auto line_start = [&] { return text.rfind('\n', random() % (text.size() + 1)) + 1; };
  const std::size_t begin = line_start();
  const std::string line = text.substr(begin, text.find('\n', begin) - begin) + '\n';
  const auto choice = random() % 3;
  if (choice != 0) text.erase(begin, line.size());
  if (choice != 1) text.insert(line_start(), line);
}

}  // namespace
}  // namespace inflight::test

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  std::string text(data, size);
  (random() % 2 == 0 ? inflight::test::replace_number : inflight::test::disturb_line)(text, random);
  return text.copy(data, room);
}
// NOLINTEND(readability-identifier-naming)
