// What a core is made of. The modules, the checker and the reports all follow these tables.
#pragma once

#include <algorithm>
#include <vector>

#include "models/machine/machine.h"

namespace ascsim {

struct ChipSpec;
struct MteSpec;

struct PipeSpec {
  const char* name = "";
  const char* vendor_name = "";  // in the vendor's profiler
  char symbol = '?';             // of a wait for it, in a text timeline
};

const PipeSpec& spec_of(Pipe pipe);

/// The module that times a pipe.
enum class Engine : std::uint8_t { scalar, vector, transfer, fixed_rate };

struct CoreKind {
  struct Unit {
    Pipe pipe;
    Engine engine;
    const MteSpec& (*timing)(const ChipSpec& chip) = nullptr;  // of a transfer engine
  };
  struct LocalMemory {
    Space space;
    std::uint32_t (*bytes)(const ChipSpec& chip);
  };
  struct Route {
    Space from;
    Space to;
    Pipe pipe;
  };

  std::vector<Unit> units;            // by slot, so S is first
  std::vector<LocalMemory> memories;  // GM is not one
  std::vector<Route> routes;

  std::vector<Pipe> pipes() const;
  /// One more than the highest index of the spaces on its routes.
  std::size_t space_count() const;
  Engine engine_of(Pipe pipe) const { return std::ranges::find(units, pipe, &Unit::pipe)->engine; }
  bool reads(Pipe pipe, Space space) const {
    return std::ranges::any_of(routes,
                               [&](Route route) { return route.pipe == pipe && route.from == space; });
  }
  bool writes(Pipe pipe, Space space) const {
    return std::ranges::any_of(routes, [&](Route route) { return route.pipe == pipe && route.to == space; });
  }
};

const CoreKind& vector_core();
const CoreKind& cube_core();
/// For reports on mixed kernels: the pipes of a vector core, and then those of a cube core.
const CoreKind& both_kinds();

/// What a program may use of a memory. Behind that, L0A and L0B keep MX scales and sparse indices.
std::uint32_t capacity_of(Space space, const ChipSpec& chip);

}  // namespace ascsim
