// The command line and the memory of one run of a scenario.
#pragma once

#include <utility>
#include <vector>

#include "../common/arguments.h"
#include "../common/device.h"

namespace calibration {

constexpr const char* kHelp = R"(Runs one published scenario.
  --family NAME  the first part of its id in kernels.csv
  --scenario N   its number in kernels.csv
  --size N       rows of the matrix, tiles, or calls to time
  --cores N      how many the work is split over
  --launched N   how many of those run
  --fill 0       leave the inputs unwritten, which is quicker and needs --no-check
)";

constexpr bool kIs3510 = __NPU_ARCH__ == 3510;

struct Run {
  demo::Device device;
  uint32_t scenario, size, cores, launched;
  bool fills;

  uint8_t* zeros(size_t bytes) {
    uint8_t* memory = device.allocate(bytes);
    if (fills) aclrtMemset(memory, bytes, 0, bytes);
    return memory;
  }
  /// Of `size` rows.
  uint8_t* matrix(size_t row_bytes) { return zeros(size * row_bytes); }

  template <class Plan, size_t count>
  Plan pick(const Plan (&plans)[count], uint32_t first) const {
    if (scenario - first >= count) throw demo::UsageError("this family has no such scenario");
    return plans[scenario - first];
  }
};

using Families = std::vector<std::pair<const char*, void (*)(Run&)>>;

inline int run_one_of(const Families& families, int argc, char** argv) {
  const demo::Arguments arguments(argc, argv,
                                  {{"--family", "add"},
                                   {"--scenario", "1"},
                                   {"--size", "64"},
                                   {"--cores", "1"},
                                   {"--launched", "1"},
                                   {"--fill", "1"}});
  std::vector<const char*> names;
  for (const auto& [name, function] : families) names.push_back(name);
  const int family = arguments.choice("--family", names);
  const auto number = [&](const char* name, int64_t low, int64_t high) {
    return static_cast<uint32_t>(arguments.number(name, low, high));
  };
  const uint32_t cores = number("--cores", 1, 256);
  Run run{{},    number("--scenario", 0, 99),    number("--size", 1, 1 << 20),
          cores, number("--launched", 1, cores), number("--fill", 0, 1) != 0};
  families[family].second(run);
  return aclrtSynchronizeStream(run.device.stream()) == ACL_SUCCESS ? 0 : 1;
}

}  // namespace calibration
