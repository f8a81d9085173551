#include <gmock/gmock.h>

#include "config/build_machine.h"
#include "config/schema.h"
#include "support/files.h"
#include "text/expression.h"
#include "text/numbers.h"

namespace inflight::test {
namespace {

using config::Settings;
using testing::HasSubstr;

Machine machine_from(const std::string& yaml) {
  return config::build_machine(Settings::parse(SourceFile("chip.yaml", yaml)));
}

template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Config, EveryBuiltInNumberSaysWhereItIsFrom) {
  for (const std::string& name : config::built_in_names()) {
    const Settings settings = Settings::load(name);
    EXPECT_EQ(config::build_machine(settings).name, name);
    for (const config::Setting& setting : settings.all()) {
      if (!config::find_key(setting.path)->is_numeric()) continue;
      EXPECT_NE(setting.basis, "") << name << ": " << setting.path;
      EXPECT_NE(setting.source, "") << name << ": " << setting.path;
    }
  }
}

TEST(Config, TheManualListsEveryKey) {
  const std::string manual = project_file("docs/configs.md");
  for (const config::Key& key : config::all_keys()) {
    EXPECT_TRUE(manual.find("`" + std::string(key.pattern) + "`") != std::string::npos)
        << key.pattern;
  }
}

TEST(Config, AFileExtendsAnotherBesideItAndSetComesLast) {
  const TemporaryFolder folder;
  folder.write("é chips/base.yaml", "version: 1\nextends: gfx1250\nunits: 8\nclock: 1 GHz\n");
  Settings settings = Settings::load(
      folder.write("é chips/top.yaml", "extends: base.yaml\nmemory:\n  bandwidth: 1.2 TB/s\n"));
  settings.set("units=4");
  const Machine machine = config::build_machine(settings);
  EXPECT_EQ(machine.units, 4);
  EXPECT_DOUBLE_EQ(machine.memory.bandwidth, 1200);
  EXPECT_EQ(machine.unit.simds, 4);
}

TEST(Config, MistakesAreRefusedWithLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"memory:\n  latancy: 5",
       "chip.yaml:3: error: unknown key 'memory.latancy'; did you mean "
       "'memory.latency'?"},
      {"memory:\n  latency: 5\n\tresident: l2", "tabs were taken to be 8 wide"},
      {"units: 0", "chip.yaml:2: error:"},
      {"clock: fast", "chip.yaml:2: error:"},
      {"units: 4\nunits: 5", "chip.yaml:3: error:"},
      {"operations:\n  load: {engine: dma}", "chip.yaml:3: error:"},
      {"version: 2", "chip.yaml:2: error:"},
      {"unit: [", "chip.yaml:"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT(error_of([&] { machine_from("extends: gfx1250\n" + entry.first + "\n"); }),
                HasSubstr(entry.second));
  }
  const TemporaryFolder folder;
  const std::string circle = folder.write("circle.yaml", "extends: circle.yaml\n");
  EXPECT_THAT(error_of([&] { Settings::load(circle); }), HasSubstr("circle.yaml:1: error:"));
}

TEST(Numbers, SizesAreBinaryAndRatesDecimal) {
  for (const char* size : {"65536", "0x10000", "64KiB", "64 KB", "64 kb", "0.0625 MiB"}) {
    EXPECT_EQ(parse_size(size), 65536) << size;
  }
  for (const char* size : {"", "-1", "64 furlongs", "0.3 B", "1e30 GB"}) {
    EXPECT_EQ(parse_size(size), std::nullopt) << size;
  }
  EXPECT_EQ(parse_byte_rate("1.2 TB/s"), 1.2e12);
  EXPECT_EQ(parse_byte_rate("1 GiB/s"), 0x1p30);
}

std::int64_t value_of(std::string_view text) {
  Scanner scanner(text);
  const Expression expression = Expression::parse(scanner, [](std::string_view) { return 10; });
  scanner.expect_end();
  return expression.evaluate();
}

TEST(Expression, FollowsPythonAndRefusesWhatHasNoValue) {
  EXPECT_EQ(value_of("1 + N * 2 << 1"), 42);
  EXPECT_EQ(value_of("-1 % N"), 9);
  EXPECT_EQ(value_of("-1 / N"), -1);
  EXPECT_EQ(value_of("min(N, 2KiB) + ceil_div(11, N)"), 12);
  EXPECT_THAT(error_of([] { value_of("1 / (N - 10)"); }), HasSubstr("zero"));
  EXPECT_THAT(error_of([] { value_of("(1 << 62) * 2"); }), HasSubstr("overflow"));
  EXPECT_THAT(error_of([] { value_of(std::string(100000, '(')); }), HasSubstr("nest"));
}

}  // namespace
}  // namespace inflight::test
