#pragma once

#include <string>
#include <utility>
#include <vector>

namespace inflight {

/// While it lives, the contents of every file that read_bytes reads are added to a list. That tells
/// all that a result depends on, however many files the front ends and configs draw in.
class ReadLog {
 public:
  explicit ReadLog(std::vector<std::string>& contents)
      : outer_(std::exchange(current, &contents)) {}
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;
  ~ReadLog() { current = outer_; }

  static void record(const std::string& bytes) {
    if (current != nullptr) current->push_back(bytes);
  }

 private:
  static inline thread_local std::vector<std::string>* current = nullptr;
  std::vector<std::string>* outer_;
};

}  // namespace inflight
