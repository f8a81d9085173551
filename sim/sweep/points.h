#pragma once

#include <string>
#include <vector>

#include "sweep/study.h"

namespace inflight::sweep {

constexpr std::size_t kMaxPoints = 100'000;

/// The value of an axis whose meaning depends on the input: a parameter, or a kernel's argument.
struct Variable {
  std::string name;
  std::string value;
  bool is_placeholder = false;  ///< If so, it need mean nothing to the input.
};

/// One replay.
struct Job {
  std::string file;
  std::vector<std::string> options;  ///< Flags and their values, in turn.
  std::vector<Variable> variables;
};

struct Point {
  std::size_t file_index = 0;
  std::vector<std::string> values;  ///< One for each axis.
  Job job;
  std::string baseline;
  std::vector<std::string> build;
};

/// Each file with each combination of values; the last axis moves fastest. Throws InputError.
std::vector<Point> points_of(const Study& study);

}  // namespace inflight::sweep
