#include "models/core/dispatcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

namespace ascsim {

Dispatcher::Dispatcher(const sc_core::sc_module_name& name, RunContext& context)
    : sc_module(name), cores("cores"), context_(context) {}

void Dispatcher::start(const LaunchInfo& launch, const std::function<void()>& kernel) {
  Environment::current = &context_.environment;
  context_.begin_launch(launch);
  kernel_ = &kernel;
  ended_ = 0;
  last_end_ = 0;
  abandoned_ = false;
  context_.observer.on_launch_begin(launch);
  if (launch.mix.cubes != 0) {
    at_work_.assign(context_.spec.cube_cores(), 0);
    for (started_ = 0; started_ < std::min<std::size_t>(launch.blocks, at_work_.size());)
      start_ai_core(started_);
    return;
  }
  started_ = std::min({launch.blocks, context_.spec.cores, static_cast<std::uint32_t>(cores.size())});
  for (std::uint32_t core = 0; core < started_; ++core) cores[static_cast<int>(core)]->start(core);
}

void Dispatcher::start_ai_core(std::uint32_t number) {
  const std::uint32_t vectors = context_.launch.mix.vectors;
  at_work_[number] = 1 + vectors;
  cores[static_cast<int>(context_.spec.cores + number)]->start(kFirstCubeBlock + started_);
  for (std::uint32_t each = 0; each < vectors; ++each)
    cores[static_cast<int>(2 * number + each)]->start(started_ * vectors + each);
  ++started_;
}

std::optional<std::uint32_t> Dispatcher::next_block(std::uint32_t core, Cycles time) {
  if (context_.launch.mix.cubes != 0) {
    const std::uint32_t number = context_.layout().ai_core_of(core);
    if (--at_work_[number] != 0) return std::nullopt;
    if (started_ < context_.launch.blocks) {
      ++ended_;
      start_ai_core(number);
      return std::nullopt;
    }
  }
  ++ended_;
  last_end_ = std::max(last_end_, time);
  if (finished()) {
    context_.backlog.settle();
    done.notify();
  }
  return started_ < context_.launch.blocks ? std::optional(started_++) : std::nullopt;
}

void Dispatcher::run_kernel() {
  const std::vector<std::uint32_t>& only = context_.launch.only_blocks;
  if (!only.empty() && !std::ranges::binary_search(only, isa::core().block_index)) return;
  // An exception that left this thread would lose its type.
  std::string what;
  try {
    return (*kernel_)();
  } catch (const std::exception& exception) {
    what = exception.what();
  }
  report({.kind = Kind::crash,
          .site = context_.launch.site,
          .message = fmt::format("{} threw an exception: {}", context_.launch.kernel, what),
          .fatal = true});
  isa::issuer().abandon();
}

void Dispatcher::abandon_launch() {
  abandoned_ = true;
  sc_core::sc_pause();
}

}  // namespace ascsim
