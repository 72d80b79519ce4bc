// Runs kernel code, written as a lambda, on a small chip with every check on.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "models/events/finding.h"
#include "models/events/observer.h"
#include "models/machine/chip_spec.h"
#include "models/model_options.h"

namespace ascsim {
class Simulation;
}

namespace ascsim::test {

struct BenchOptions {
  bool auto_sync = true;
  bool check = true;
  std::optional<std::uint64_t> jitter{};
  Cycles max_cycles = 100'000'000;
  std::function<void(ChipSpec&)> adjust{};  // for a test that depends on a chip's numbers
  Observer* observer = nullptr;
  bool self_check = false;
  std::uint32_t threads = 0;
  /// Without one, every launch finds L2 empty and pays nothing for a cold core.
  std::optional<Caches> caches{};
  CoreMix mix{};  // every core that it starts runs the same lambda
};

class Bench {
 public:
  static constexpr std::uint32_t kCores = 4;

  explicit Bench(Arch arch, BenchOptions options = {});
  ~Bench();

  /// GM that lives as long as the bench.
  template <class T>
  T* gm(std::size_t count) {
    return static_cast<T*>(allocate(count * sizeof(T)));
  }
  template <class T>
  T* gm(const std::vector<T>& values) {
    return static_cast<T*>(
        std::memcpy(allocate(values.size() * sizeof(T)), values.data(), values.size() * sizeof(T)));
  }

  LaunchResult run(const std::function<void()>& kernel, std::uint32_t blocks = 1, bool batch_mode = false);

  Simulation& simulation() { return *simulation_; }
  const std::vector<Finding>& findings() const;
  /// "kind: message" for each finding, a line each: `EXPECT_EQ(bench.report(), "")`.
  std::string report() const;

 private:
  void* allocate(std::size_t bytes);

  BenchOptions options_;
  std::unique_ptr<Simulation> simulation_;
};

/// Inside a kernel: sets or reads UB directly, once every pipe has drained.
void write_ub(std::uint32_t offset, const void* from, std::size_t bytes);
void read_ub(std::uint32_t offset, void* to, std::size_t bytes);

template <class T>
void write_ub(std::uint32_t offset, const std::vector<T>& values) {
  write_ub(offset, values.data(), values.size() * sizeof(T));
}

template <class T>
std::vector<T> read_ub(std::uint32_t offset, std::size_t count) {
  std::vector<T> values(count);
  read_ub(offset, values.data(), count * sizeof(T));
  return values;
}

}  // namespace ascsim::test
