// The rows of docs/performance.md. Each measures ascsim and a baseline in turn, and reports the best of
// several tries of each and their ratio.
#include <benchmark/benchmark.h>
#include <cblas.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <map>
#include <random>
#include <vector>

#include "tests/benchmark/baselines.h"
#include "tests/benchmark/program.h"

namespace ascsim::speed {
namespace {

constexpr int kTries = 15;  // with fewer, a busy host can slow every try of a short baseline
constexpr std::size_t kMillion = 1'000'000;
const std::filesystem::path kWorkloads = ASCSIM_WORKLOADS;

/// The arguments of workloads/kernels.asc.
struct Job {
  std::string work = "add";
  std::size_t elements = 50 * kMillion;
  std::size_t tile_bytes = 16384;
  std::size_t cores = 48;
  std::size_t launches = 1;

  Cost run(const std::string& trace = "none") const {
    const std::string arch = work.starts_with("function") ? "dav-3510" : "dav-2201";
    const std::filesystem::path program = scratch_folder() / arch;
    if (!exists(program))
      speed::run({ASCSIM_PROGRAM, "cc", "--npu-arch=" + arch, kWorkloads / "kernels.asc", "-o", program});
    return speed::run({program, work, std::to_string(elements), std::to_string(tile_bytes),
                       std::to_string(cores), std::to_string(launches)},
                      "--trace " + trace);
  }
};

const Job kAdd;
const Job kSmallTiles{.elements = 6'144'000, .tile_bytes = 256};
const Job kFunction{.work = "function", .elements = 12 * kMillion};
const Job kGelu{.work = "function-gelu", .elements = 48 * kMillion, .tile_bytes = 39 * 208 * 2};

using Measure = std::function<double()>;

void row(const char* name, const Measure& ascsim, const Measure& baseline, int tries = kTries) {
  const auto measure = [=](benchmark::State& state) {
    double best = 1e30;
    double best_baseline = 1e30;
    for ([[maybe_unused]] const auto each : state) {
      best = std::min(best, ascsim());
      best_baseline = std::min(best_baseline, baseline());
    }
    state.counters = {{"ascsim", best}, {"baseline", best_baseline}, {"ratio", best / best_baseline}};
  };
  benchmark::RegisterBenchmark(name, measure)->Iterations(tries)->Unit(benchmark::kSecond);
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Measure simulation(const Job& job) {
  return [=] { return job.run().own_seconds; };
}

/// The workload rounds its elements up to whole tiles on every core.
Measure per_register_instruction(const Job& job, std::size_t element_bytes, double for_each_element) {
  const std::size_t round = job.cores * job.tile_bytes / element_bytes;
  const std::size_t elements = (job.elements + round - 1) / round * round;
  return [=] { return job.run().own_seconds / (double(elements) * for_each_element); };
}

Measure whole_run(const Job& job, const char* trace) {
  return [=] { return job.run(trace).cpu_seconds; };
}

/// As in the simulated program, all three arrays have been written before the clock starts.
template <class Loop>
Measure host_loop(std::size_t count, Loop loop) {
  return [=] {
    const std::vector<float> x(count, 0.7F);
    const std::vector<float> y(count, 1.3F);
    std::vector<float> z(count, 1);
    return seconds_of([&] { loop(z.data(), x.data(), y.data(), count); });
  };
}

double one_wait() {
  std::size_t calls = 0;
  const double seconds = seconds_of([&] { calls = bare_waits(10'000); });
  return seconds / double(calls);
}

void add_kernel_rows() {
  row("add", simulation(kAdd), host_loop(kAdd.elements, native_add));
  row("half_add", simulation({.work = "half-add"}),
      host_loop(kAdd.elements / 2, [](float* z, const float* x, const float* y, std::size_t floats) {
        native_half_add(z, x, y, 2 * floats);
      }));
  row("exp", simulation({.work = "exp"}),
      host_loop(kAdd.elements, [](float* z, const float* x, const float* /*y*/, std::size_t count) {
        native_exp(z, x, count);
      }));
  row("vector_function", simulation(kFunction), host_loop(kFunction.elements, scalar_polynomial));
  row("vector_function_in_place", simulation({"function-in-place", kFunction.elements}),
      host_loop(kFunction.elements, scalar_polynomial));
  row("vector_function_half_gelu", per_register_instruction(kGelu, 2, 22 / 208.0),
      per_register_instruction(kFunction, 4, 26 / 64.0));

  // A tile takes three copies and an add; an element takes three scalar accesses.
  const auto each = [](const Job& job, std::size_t count) {
    return [=] { return job.run().own_seconds / double(count); };
  };
  row("instruction", each(kSmallTiles, 4 * kSmallTiles.elements * sizeof(float) / 256), one_wait);
  row("copied_row", each({"rows", 12 * kMillion}, 12 * kMillion * 3 / 8), one_wait);
  const Measure ub_access = each({"scalar-ub", 3'145'728}, 3 * 3'145'728);
  row("scalar_ub_access", ub_access, one_wait);
  row("histogram", each({"histogram", 3'145'728}, 3 * 3'145'728), ub_access);
  row("scalar_gm_access", each({"scalar-gm", 3'145'728}, 3 * 3'145'728), one_wait);
}

double edit_and_run(int edit) {
  const std::filesystem::path source = scratch_folder() / "small.asc";
  static int written = -1;
  if (std::exchange(written, edit) != edit) {
    std::ofstream(source) << "#define EDIT " << edit << '\n'
                          << std::ifstream(kWorkloads / "small.asc").rdbuf();
  }
  return run({ASCSIM_PROGRAM, "run", source, "--trace", "none"}).cpu_seconds;
}

Measure host_code(const std::vector<std::string>& compile) {
  return [=] {
    run(compile);
    return run({scratch_folder() / "a.out"}).own_seconds;
  };
}

double compile_hello() { return run({"g++", "-O2", kWorkloads / "hello.cpp"}).cpu_seconds; }

void add_compiler_rows() {
  const Measure hello = compile_hello;
  row(
      "edited", [edit = 0]() mutable { return edit_and_run(++edit); }, hello);
  row(
      "unchanged", [] { return edit_and_run(0); }, hello);
  const std::filesystem::path site =
      std::filesystem::path(ASCSIM_PROGRAM).parent_path() / "../lib/ascsim/python/site-packages";
  row(
      "python_launch",
      [=] {
        return run({"env", "PYTHONPATH=" + site.string(), ASCSIM_PYTHON, kWorkloads / "launches.py"})
            .own_seconds;
      },
      hello);
  row("host_code", host_code({ASCSIM_PROGRAM, "cc", kWorkloads / "host.asc", "-o", "a.out"}),
      host_code({"g++", "-O2", "-x", "c++", kWorkloads / "host.asc"}));
}

void add_trace_rows() {
  row("trace/add", whole_run(kAdd, "pipe"), whole_run(kAdd, "none"));
  row("trace/small_tiles", whole_run(kSmallTiles, "pipe"), whole_run(kSmallTiles, "none"));
  row("trace/vector_function", whole_run(kFunction, "pipe"), whole_run(kFunction, "none"));
}

/// Ten times the work, against the work.
void add_scaling_rows() {
  row("ten_times/tiles", simulation(kSmallTiles), simulation({"add", kSmallTiles.elements / 10, 256}));
  row("ten_times/launches", simulation({"add", 16384, 1024, 8, 3'000}),
      simulation({"add", 16384, 1024, 8, 300}));
  row("ten_times/cores", simulation({"add", 5 * kMillion, 256, 40}),
      simulation({"add", kMillion / 2, 256, 4}));
}

/// The same for the work of workloads/sharing.asc, whose cost is in the checker's history of GM.
void add_sharing_rows() {
  const auto sharing = [](const std::string& work, int blocks, int trips) -> Measure {
    return [=] {
      const std::filesystem::path program = scratch_folder() / "sharing";
      if (!exists(program))
        run({ASCSIM_PROGRAM, "cc", "--npu-arch=dav-3510", kWorkloads / "sharing.asc", "-o", program});
      return run({program, work, std::to_string(blocks), std::to_string(trips)}, "--trace none").own_seconds;
    };
  };
  constexpr int kLongTries = 3;
  const auto more_trips = [&](const std::string& work, int blocks, int trips) {
    row(("ten_times/" + work + "/trips").c_str(), sharing(work, blocks, 10 * trips),
        sharing(work, blocks, trips), kLongTries);
  };
  const auto more_blocks = [&](const std::string& work, int blocks, int trips) {
    row(("ten_times/" + work + "/blocks").c_str(), sharing(work, 10 * blocks, trips),
        sharing(work, blocks, trips), kLongTries);
  };
  for (const char* work : {"copy-one", "copy-scattered", "add-one", "add-scattered", "stores"}) {
    more_trips(work, 48, 400);
    more_blocks(work, 6553, 2);
  }
  more_blocks("table", 6553, 1);
  more_blocks("turns", 300, 1);
  more_trips("lines", 1, 13'000);
}

/// A gather with random indices, by a thread for each element or by 131,072 that loop.
void add_simt_rows() {
  constexpr std::size_t kCount = 1 << 24;
  const auto gather = [](std::size_t blocks) {
    const std::filesystem::path program = scratch_folder() / "gather";
    if (!exists(program))
      run({ASCSIM_PROGRAM, "cc", "--npu-arch=dav-3510", kWorkloads / "gather.asc", "-o", program});
    return run({program, std::to_string(kCount), std::to_string(blocks)}, "--trace none");
  };
  const Measure native = [] {
    std::vector<std::uint32_t> indices(kCount);
    std::ranges::generate(indices, [random = std::mt19937(1)]() mutable { return random() % kCount; });
    return host_loop(kCount, [&](float* z, const float* x, const float* /*y*/, std::size_t count) {
      scalar_gather(z, x, indices.data(), count);
    })();
  };
  constexpr int kLongTries = 3;
  row(
      "simt/gather", [=] { return gather(kCount / 2048).own_seconds; }, native, kLongTries);
  row(
      "simt/memory", [=] { return gather(kCount / 2048).peak_bytes; }, [=] { return gather(64).peak_bytes; },
      1);
}

/// The bundled matmul with its activation: computed against one thread of OpenBLAS, and only timed.
void add_cube_rows() {
  const auto matmul = [](std::vector<std::string> words, const std::string& options) {
    const std::filesystem::path program = scratch_folder() / "matmul";
    if (!exists(program))
      run({ASCSIM_PROGRAM, "cc", "--npu-arch=dav-2201", kWorkloads / "matmul.asc", "-o", program});
    words.insert(words.begin(), program);
    return run(words, "--trace none --threads 1" + options).own_seconds;
  };
  constexpr int kEdge = 2048;
  constexpr int kLongTries = 3;
  const Measure sgemm = host_loop(std::size_t{kEdge} * kEdge,
                                  [](float* z, const float* x, const float* y, std::size_t /*count*/) {
                                    openblas_set_num_threads(1);
                                    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, kEdge, kEdge, kEdge,
                                                1, x, kEdge, y, kEdge, 0, z, kEdge);
                                  });
  row(
      "cube/matmul", [=] { return matmul({std::to_string(kEdge)}, ""); }, sgemm, kLongTries);
  row(
      "cube/timing_only",
      [=] {
        return matmul({"8192", "zeros"}, " --timing-only");
      },
      compile_hello, kLongTries);
  row(
      "cube/timing_only_unchecked",
      [=] {
        return matmul({"8192", "zeros"}, " --timing-only --no-check");
      },
      compile_hello, kLongTries);
}

/// Peak bytes, against the program's own allocations plus a quarter, plus 200 MB.
void add_memory_rows() {
  const auto memory_row = [](const char* name, const Job& job) {
    const double allowed = 1.25 * 3 * double(job.elements * sizeof(float)) + 200e6;
    row(
        name, [=] { return job.run("pipe").peak_bytes; }, [=] { return allowed; }, 1);
  };
  memory_row("memory/add", kAdd);
  memory_row("memory/small_tiles", {.tile_bytes = 256});
  memory_row("memory/vector_function", kFunction);
  memory_row("memory/launches", {"add", 2048, 1024, 8, 50'000});
}

[[maybe_unused]] const bool kRegistered =
    (add_kernel_rows(), add_compiler_rows(), add_trace_rows(), add_scaling_rows(), add_sharing_rows(),
     add_simt_rows(), add_cube_rows(), add_memory_rows(), true);

}  // namespace
}  // namespace ascsim::speed
