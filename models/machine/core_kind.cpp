#include "models/machine/core_kind.h"

#include "models/machine/chip_spec.h"

namespace ascsim {
namespace {

// clang-format off
constexpr PipeSpec kPipes[] = {
    {"S", "SCALAR", 's'}, {"V", "VECTOR", 'v'}, {"MTE2", "MTE2", 'i'}, {"MTE3", "MTE3", 'o'}, {}, {}, {}, {},
    {"AIC_S", "SCALAR", 's'}, {"M", "CUBE", 'x'}, {"AIC_MTE2", "MTE2", 'i'}, {"AIC_MTE3", "MTE3", 'o'},
    {"MTE1", "MTE1", 'l'}, {"FIX", "FIXP", 'f'}};
constexpr const char* kSpaces[kMaxSpaces] = {"UB", "GM", "L1", "L0A", "L0B", "L0C", "BT", "FB", "UB"};
// clang-format on

template <MteSpec ChipSpec::*timing>
CoreKind::Unit transfer(Pipe pipe) {
  return {pipe, Engine::transfer, [](const ChipSpec& chip) -> const MteSpec& { return chip.*timing; }};
}

template <Space space>
CoreKind::LocalMemory memory() {
  return {space, [](const ChipSpec& chip) {
            const std::uint32_t bytes = capacity_of(space, chip);
            return space == Space::l0a || space == Space::l0b ? bytes + bytes / 4 : bytes;
          }};
}

}  // namespace

const PipeSpec& spec_of(Pipe pipe) { return kPipes[static_cast<std::size_t>(pipe)]; }
const char* name(Pipe pipe) { return spec_of(pipe).name; }
const char* name(Space space) { return kSpaces[index(space)]; }

std::uint32_t capacity_of(Space space, const ChipSpec& chip) {
  switch (space) {
    case Space::l1: return chip.cube.l1_bytes;
    case Space::l0a:
    case Space::l0b: return chip.cube.l0_bytes;
    case Space::l0c: return chip.cube.l0c_bytes;
    case Space::bias_table: return chip.cube.bias_table_bytes;
    case Space::fixpipe_buffer: return chip.cube.fixpipe_buffer_bytes;
    default: return chip.ub.bytes;
  }
}

std::vector<Pipe> CoreKind::pipes() const {
  std::vector<Pipe> all;
  for (const Unit& unit : units) all.push_back(unit.pipe);
  return all;
}

std::size_t CoreKind::space_count() const {
  std::size_t highest = 0;
  for (const Route& route : routes) highest = std::max({highest, index(route.from), index(route.to)});
  return highest + 1;
}

// These are never destroyed, since reports are written after static destructors have run.

const CoreKind& vector_core() {
  static const CoreKind& kind = *new CoreKind{.units = {{Pipe::s, Engine::scalar},
                                                        {Pipe::v, Engine::vector},
                                                        transfer<&ChipSpec::mte2>(Pipe::mte2),
                                                        transfer<&ChipSpec::mte3>(Pipe::mte3)},
                                              .memories = {memory<Space::ub>()},
                                              .routes = {{Space::gm, Space::ub, Pipe::mte2},
                                                         {Space::ub, Space::ub, Pipe::v},
                                                         {Space::ub, Space::gm, Pipe::mte3},
                                                         {Space::ub, Space::l1, Pipe::mte3}}};
  return kind;
}

const CoreKind& cube_core() {
  using enum Space;
  // clang-format off
  static const CoreKind& kind = *new CoreKind{
      .units = {{Pipe::s, Engine::scalar}, {Pipe::m, Engine::fixed_rate}, transfer<&ChipSpec::cube_mte2>(Pipe::mte2),
                transfer<&ChipSpec::mte3>(Pipe::mte3), {Pipe::mte1, Engine::fixed_rate},
                transfer<&ChipSpec::fix>(Pipe::fix)},
      .memories = {memory<l1>(), memory<l0a>(), memory<l0b>(), memory<l0c>(), memory<bias_table>(),
                   memory<fixpipe_buffer>()},
      .routes = {{gm, l1, Pipe::mte2}, {gm, l0a, Pipe::mte2}, {gm, l0b, Pipe::mte2}, {l1, gm, Pipe::mte3},
                 {l1, l0a, Pipe::mte1}, {l1, l0b, Pipe::mte1}, {l1, bias_table, Pipe::mte1}, {l1, ub, Pipe::mte1},
                 {l1, second_ub, Pipe::mte1}, {l0a, l0c, Pipe::m}, {l0b, l0c, Pipe::m}, {bias_table, l0c, Pipe::m},
                 {l1, fixpipe_buffer, Pipe::fix}, {fixpipe_buffer, gm, Pipe::fix}, {l0c, gm, Pipe::fix},
                 {l0c, l1, Pipe::fix}, {l0c, ub, Pipe::fix}, {l0c, second_ub, Pipe::fix}}};
  // clang-format on
  return kind;
}

const CoreKind& both_kinds() {
  static const CoreKind& kind = *[] {
    auto* const both = new CoreKind(vector_core());
    for (const CoreKind::Unit& unit : cube_core().units)
      both->units.push_back({of_cube_core(unit.pipe), unit.engine});
    for (const auto& [from, to, pipe] : cube_core().routes)
      both->routes.push_back({from, to, of_cube_core(pipe)});
    return both;
  }();
  return kind;
}

}  // namespace ascsim
