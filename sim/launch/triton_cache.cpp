#include "launch/triton_cache.h"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "launch/triton_signature.h"
#include "op/launch_options.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::launch {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// What Triton's launcher knows, and the compiled code does not say.
struct Compilation {
  std::string kernel;
  std::uint32_t threads = 0;
  std::uint64_t shared_bytes = 0;
  Dim3 cluster = {1, 1, 1};
  /// One for each tensor-map parameter, as --tensor-map writes it.
  std::vector<std::string> boxes;
  std::vector<std::pair<std::string, std::string>> facts;
  std::vector<TritonParameter> parameters;
  std::vector<SourcePtr> files;
};

std::uint32_t count_in(const Json& value, std::string_view field) {
  constexpr std::uint64_t kLargest = 1 << 24;
  if (value.is_number_unsigned() && value.get<std::uint64_t>() <= kLargest) return value;
  throw TextError(fmt::format("\"{}\" must be a whole number up to {}", field, kLargest));
}

std::string box_of(const Json& descriptor) {
  std::string box;
  for (const Json& extent : descriptor.at("block_size")) {
    box += fmt::format("{}x", count_in(extent, "block_size"));
  }
  if (descriptor.value("fp4_padded", false)) return box + "b4x16_p64";
  return fmt::format("{}u{}", box, 8 * count_in(descriptor.at("elem_size"), "elem_size"));
}

Compilation read_compilation(const Json& json) {
  const auto count = [&](const char* field) { return count_in(json.at(field), field); };
  constexpr std::uint64_t kMaxThreads = 1024;
  const std::uint64_t threads =
      std::uint64_t{count("num_warps")} * count_in(json.at("target").at("warp_size"), "warp_size");
  if (threads > kMaxThreads) throw TextError("\"num_warps\" makes more than 1,024 threads");
  Compilation compilation{json.at("name"), static_cast<std::uint32_t>(threads), count("shared")};
  if (json.contains("num_ctas")) compilation.cluster[0] = count("num_ctas");
  for (std::size_t axis = 0; axis < 3 && json.contains("cluster_dims"); ++axis) {
    compilation.cluster[axis] = count_in(json["cluster_dims"].at(axis), "cluster_dims");
  }
  for (const Json& descriptor : json.value("tensordesc_meta", Json())) {
    if (descriptor.contains("elem_size")) compilation.boxes.push_back(box_of(descriptor));
  }
  for (const auto& [field, value] : json.items()) {
    if (!value.is_primitive() || value.is_null() || is_one_of(field, {"name", "hash"})) continue;
    compilation.facts.emplace_back(field,
                                   value.is_string() ? value.get<std::string>() : value.dump());
  }
  return compilation;
}

class TritonKernel final : public Input {
 public:
  TritonKernel(std::shared_ptr<const Input> code, Compilation compilation)
      : code_(std::move(code)), compilation_(std::move(compilation)) {}

  std::string format() const override { return code_->format(); }
  std::string target() const override { return code_->target(); }
  std::string nearest_target() const override { return code_->nearest_target(); }

  std::vector<std::string_view> texts() const override {
    std::vector<std::string_view> all = code_->texts();
    for (const SourcePtr& file : compilation_.files) all.push_back(file->text());
    return all;
  }

  std::vector<KernelInfo> kernels() const override {
    std::vector<KernelInfo> all = code_->kernels();
    for (KernelInfo& kernel : all) {
      if (kernel.name != compilation_.kernel) continue;
      kernel.facts.insert(kernel.facts.end(), compilation_.facts.begin(), compilation_.facts.end());
      for (std::size_t i = 0; i < std::min(kernel.arguments.size(), parameters().size()); ++i) {
        if (!parameters()[i].name.empty()) kernel.arguments[i].name = parameters()[i].name;
      }
    }
    return all;
  }

  std::unique_ptr<Program> bind(const Machine& machine, const LaunchOptions& given) const override {
    const std::vector<KernelInfo> all =
        given.kernel.empty() ? std::vector<KernelInfo>() : code_->kernels();
    if (!all.empty() && all[choose_kernel(all, given.kernel, *compilation_.files.front())].name !=
                            compilation_.kernel) {
      return code_->bind(machine, given);
    }
    LaunchOptions options = given;
    options.kernel = compilation_.kernel;
    options.block = given.block.value_or(Dim3{compilation_.threads, 1, 1});
    options.shared_bytes = given.shared_bytes.value_or(compilation_.shared_bytes);
    if (!given.cluster && volume(compilation_.cluster) > 1) options.cluster = compilation_.cluster;
    options.arguments = by_index(given.arguments, "--arg");
    options.data = by_index(given.data, "--data");
    options.tensor_maps = by_index(given.tensor_maps, "--tensor-map");
    options.argument_bytes = by_index(given.argument_bytes, "--arg");
    for (auto& [one, other] : options.aliases) {
      const std::size_t plus = std::min(other.find('+'), other.size());
      one = index_of(one, "--alias");
      other = index_of(other.substr(0, plus), "--alias") + other.substr(plus);
    }
    auto box = compilation_.boxes.begin();
    for (std::size_t i = 0; i < parameters().size(); ++i) {
      options.argument_names.push_back(parameters()[i].name);
      require_divisible(parameters()[i], std::to_string(i), options);
      if (parameters()[i].is_tensor_map && box != compilation_.boxes.end()) {
        options.tensor_maps.emplace(std::to_string(i), *box++);
      }
    }
    return code_->bind(machine, options);
  }

 private:
  const std::vector<TritonParameter>& parameters() const { return compilation_.parameters; }

  template <typename Value>
  std::map<std::string, Value> by_index(const std::map<std::string, Value>& given,
                                        std::string_view option) const {
    std::map<std::string, Value> values;
    for (const auto& [key, value] : given) {
      if (values.emplace(index_of(key, option), value).second) continue;
      throw InputError(fmt::format("{} {}: that argument is also given by its index", option, key));
    }
    return values;
  }

  std::string index_of(const std::string& key, std::string_view option) const {
    if (const auto index = parse_integer(key)) return std::to_string(*index);
    std::vector<std::string> names;
    for (std::size_t i = 0; i < parameters().size(); ++i) {
      if (parameters()[i].name == key) return std::to_string(i);
      if (!parameters()[i].name.empty()) names.push_back(parameters()[i].name);
    }
    if (names.empty()) return key;
    throw InputError(fmt::format(
        "{} {}: {} takes {}. Triton compiles in each constexpr, and each integer that was 1",
        option, key, compilation_.kernel, join(names)));
  }

  static void require_divisible(const TritonParameter& parameter, const std::string& index,
                                const LaunchOptions& options) {
    const auto given = options.arguments.find(index);
    if (given == options.arguments.end()) return;
    if (parse_integer(given->second).value_or(0) % parameter.divisibility == 0) return;
    throw InputError(fmt::format(
        "--arg {}={}: this kernel was compiled for multiples of {}; Triton compiles another for "
        "this value",
        parameter.name.empty() ? index : parameter.name, given->second, parameter.divisibility));
  }

  std::shared_ptr<const Input> code_;
  Compilation compilation_;
};

/// The file of the same stem with the first of `extensions` that exists, or null.
SourcePtr sibling(fs::path path, std::initializer_list<const char*> extensions) {
  for (const char* const extension : extensions) {
    std::error_code absent;
    if (fs::is_regular_file(path.replace_extension(extension), absent)) return read_source(path);
  }
  return nullptr;
}

}  // namespace

std::string compiled_file_in(const std::string& path) {
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) return path;
  for (const char* const extension : {".amdgcn", ".ptx", ".hsaco"}) {
    std::vector<std::string> files;
    for (const fs::directory_entry& file : fs::directory_iterator(path, unreadable)) {
      if (file.path().extension() == extension) files.push_back(file.path());
    }
    if (files.size() == 1) return files.front();
  }
  throw InputError({path}, "Is a directory, and not a Triton cache folder with one kernel");
}

std::shared_ptr<const Input> with_triton_metadata(std::shared_ptr<const Input> input,
                                                  const std::string& path) {
  if (!is_one_of(fs::path(path).extension().string(), {".amdgcn", ".ptx", ".hsaco"})) return input;
  const SourcePtr json = sibling(path, {".json"});
  if (json == nullptr || !contains(json->text(), "\"num_warps\"")) return input;
  Compilation compilation;
  try {
    compilation = read_compilation(Json::parse(json->text()));
  } catch (const std::exception& error) {
    throw InputError(json->at(0), fmt::format("in Triton's metadata: {}", error.what()));
  }
  compilation.files = {json};
  // Gluon kernels have no .ttir.
  if (const SourcePtr ir = sibling(path, {".ttir", ".ttgir"})) {
    compilation.parameters = read_triton_signature(*ir, compilation.kernel);
    compilation.files.push_back(ir);
  }
  return std::make_shared<TritonKernel>(std::move(input), std::move(compilation));
}

}  // namespace inflight::launch
