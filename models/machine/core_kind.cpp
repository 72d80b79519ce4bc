#include "models/machine/core_kind.h"

#include <array>
#include <stdexcept>

#include "models/machine/chip_spec.h"

namespace ascsim {
namespace {

constexpr std::size_t kSlotsInRow = 8;

constinit std::array<PipeSpec, 256> pipe_specs{
    {{"S", "SCALAR", 's'}, {"V", "VECTOR", 'v'}, {"MTE2", "MTE2", 'i'}, {"MTE3", "MTE3", 'o'}}};
constinit std::array<const char*, kMaxSpaces> space_names{"UB", "GM"};

}  // namespace

Pipe define_pipe(std::size_t slot, const PipeSpec& spec) {
  if (slot >= kMaxPipes) throw std::length_error("a core has no room for another pipe");
  std::size_t value = slot;
  while (*pipe_specs.at(value).name != 0) value += kSlotsInRow;
  pipe_specs[value] = spec;
  return static_cast<Pipe>(value);
}

Space define_space(const char* name) {
  const auto value = std::ranges::find(space_names, nullptr) - space_names.begin();
  space_names.at(value) = name;
  return static_cast<Space>(value);
}

const PipeSpec& spec_of(Pipe pipe) { return pipe_specs[static_cast<std::size_t>(pipe)]; }
const char* name(Pipe pipe) { return spec_of(pipe).name; }
const char* name(Space space) { return space_names[index(space)]; }

std::vector<Pipe> CoreKind::pipes() const {
  std::vector<Pipe> all;
  for (const Unit& unit : units) all.push_back(unit.pipe);
  return all;
}

std::size_t CoreKind::space_count() const {
  std::size_t highest = index(Space::gm);
  for (const LocalMemory& memory : memories) highest = std::max(highest, index(memory.space));
  return highest + 1;
}

const CoreKind& vector_core() {
  // Reports are written after static destructors have run.
  static const CoreKind& kind =
      *new CoreKind{.units = {{Pipe::s, Engine::scalar},
                              {Pipe::v, Engine::vector},
                              {Pipe::mte2, Engine::transfer,
                               [](const ChipSpec& chip) -> const MteSpec& { return chip.mte2; }},
                              {Pipe::mte3, Engine::transfer,
                               [](const ChipSpec& chip) -> const MteSpec& { return chip.mte3; }}},
                    .memories = {{Space::ub, [](const ChipSpec& chip) { return chip.ub.bytes; }}},
                    .routes = {{Space::gm, Space::ub, Pipe::mte2},
                               {Space::ub, Space::ub, Pipe::v},
                               {Space::ub, Space::gm, Pipe::mte3}}};
  return kind;
}

}  // namespace ascsim
