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

/// Each returns a value that is unlike all others.
Pipe define_pipe(std::size_t slot, const PipeSpec& spec);
Space define_space(const char* name);
const PipeSpec& spec_of(Pipe pipe);

/// The module that times a pipe.
enum class Engine : std::uint8_t { scalar, vector, transfer };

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
  /// One more than the highest index of its spaces.
  std::size_t space_count() const;
  Engine engine_of(Pipe pipe) const { return units[index(pipe)].engine; }
  bool reads(Pipe pipe, Space space) const {
    return std::ranges::any_of(routes,
                               [&](Route route) { return route.pipe == pipe && route.from == space; });
  }
  bool writes(Pipe pipe, Space space) const {
    return std::ranges::any_of(routes, [&](Route route) { return route.pipe == pipe && route.to == space; });
  }
};

const CoreKind& vector_core();

}  // namespace ascsim
