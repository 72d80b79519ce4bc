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
  started_ = std::min<std::uint32_t>(launch.blocks, cores.size());
  for (std::uint32_t core = 0; core < started_; ++core) cores[static_cast<int>(core)]->start(core);
}

std::optional<std::uint32_t> Dispatcher::next_block(Cycles time) {
  ++ended_;
  last_end_ = std::max(last_end_, time);
  if (finished()) {
    context_.backlog.settle();
    done.notify();
  }
  return started_ < context_.launch.blocks ? std::optional(started_++) : std::nullopt;
}

void Dispatcher::run_kernel() {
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
