#include "models/core/block_locals.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "models/simt/thread.h"

extern "C" {
std::int64_t block_idx asm("ascsim_block_idx") = 0;
std::int64_t block_num asm("ascsim_block_num") = 1;
ascsim::simt::Index3 ascsim_block_index, ascsim_grid_dim;
/// For the debugger's printers, which cannot call into a stopped kernel.
const std::uint8_t* ascsim_ub = nullptr;
}

namespace ascsim {
namespace {

struct Registry {
  std::vector<std::span<std::uint8_t>> variables;
  std::vector<std::uint8_t> initial;
};

/// Ready before any static object of the program adds to it.
constinit Registry all;

}  // namespace

void BlockLocals::add(void* variable, std::size_t bytes) {
  const std::span added(static_cast<std::uint8_t*>(variable), bytes);
  if (std::ranges::any_of(all.variables, [&](auto known) { return known.data() == added.data(); })) return;
  all.variables.push_back(added);
  all.initial.insert(all.initial.end(), added.begin(), added.end());
}

bool BlockLocals::holds(const void* address) {
  if (address == &block_idx || address == &block_num) return true;
  return std::ranges::any_of(all.variables, [&](auto known) {
    return address >= known.data() && address < known.data() + known.size();
  });
}

void BlockLocals::begin_block() { values_ = all.initial; }

void BlockLocals::show(const isa::CoreState& state) {
  block_idx = state.sub_blocks() == 2 ? state.block_index / 2 : state.block_index;
  block_num = state.block_count;
  ascsim_block_index = {state.block_index, 0, 0};
  ascsim_grid_dim = {state.block_count, 1, 1};
  ascsim_ub = state.ub;
}

void BlockLocals::resume(const isa::CoreState& state) {
  show(state);
  if (values_.empty()) return;
  std::size_t done = 0;
  for (const auto variable : all.variables) {
    if (done == values_.size()) break;  // the rest were added after this block began
    std::memcpy(variable.data(), &values_[done], variable.size());
    done += variable.size();
  }
}

void BlockLocals::suspend() {
  if (all.variables.empty()) return;
  values_.clear();
  for (const auto variable : all.variables) values_.insert(values_.end(), variable.begin(), variable.end());
}

}  // namespace ascsim
