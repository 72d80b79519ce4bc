// What the instructions of the cube core share.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "models/isa/bounds.h"
#include "models/isa/cube/calls.h"
#include "models/isa/hardware.h"
#include "models/machine/chip_spec.h"

namespace ascsim::isa::cube {

/// These instructions are large, so each can afford to be a list of operands and a closure.
class CubeInstruction final : public Instruction {
 public:
  using Instruction::Instruction;

  template <class Place>
  void uses(Mode mode, const char* operand, Place place, const Region& region,
            std::uint32_t alignment = kBlockBytes) {
    access(mode, operand, place, region, alignment);
    if constexpr (std::is_same_v<Place, GmRef>) {
      work_.bursts += footprint().empty() ? 0 : footprint().back().region.runs();
      work_.bypass_l2 = place.bypass_l2;
    }
  }
  /// For what L0A or L0B keeps beside the matrix at `place`, in a `share` of its bytes. Returns that place.
  std::uint32_t uses_beside(Mode mode, const char* operand, UbRef place, std::uint32_t share, Region region) {
    region.offset = active_chip().cube.l0_bytes + place.address() / share;
    if (region.hull().end > active_chip().cube.l0_bytes * (share + 1) / share)
      stop(Kind::out_of_bounds,
           std::string(definition().api) + " goes past the end of the memory for " + operand);
    access(mode, operand, place.space(), region);
    return UbRef::base_of(place.space()) + region.offset;
  }
  void takes(double cycles) { work_.cycles = static_cast<std::uint32_t>(std::ceil(cycles)); }
  void execute(Memory& memory) const override { body(memory); }

  DType type_of(const Access& access) const override {
    return types[access.space] != DType::none ? types[access.space] : type();
  }

  struct Element {
    Space space;
    std::uint64_t offset;
    DType type;
  };

  std::function<void(Memory&)> body;
  PerSpace<DType> types;  // where it computes with elements, and does not just move them
  /// What the result at an offset is made of, if that is too much to find by trial.
  std::function<std::vector<Element>(std::uint64_t offset)> sources;
};

inline std::unique_ptr<CubeInstruction> make(const Definition& definition, DType type) {
  return std::make_unique<CubeInstruction>(definition, type);
}

template <class Body>
void issue(std::unique_ptr<CubeInstruction>& instruction, Body body) {
  instruction->body = std::move(body);
  isa::issue(std::move(instruction));
}

inline const Definition& define_transfer(const char* api, const char* mnemonic, const char* summary,
                                         Unit unit, TypeSet on_2201 = TypeSet::any(),
                                         TypeSet on_3510 = TypeSet::any()) {
  return define({api, mnemonic, summary, unit, CostClass::transfer, on_2201, on_3510});
}

inline const CubeSpec& cube_spec() { return active_chip().cube; }

/// The elements in one row of a fractal.
constexpr std::uint32_t c0_of(DType type) { return kBlockBytes * 8 / bits_of(type); }

/// Stops the run unless the operand lies in one of these memories.
inline void require_in(const Accessor& who, UbRef place, std::initializer_list<Space> spaces) {
  if (place.buffer_end == 0) check_ub_closely(who, place, {}, 1);
  if (std::ranges::count(spaces, place.space()) == 0) stop_for_memory(who, place.space());
}

/// Stops the run unless the launch has the vector core that `second` names.
void require_partner(const char* api, bool second);

/// The bytes that an operand stands for when its instruction executes.
inline std::uint8_t* bytes_of(const Memory& memory, UbRef place) { return memory.at(place.offset); }
inline std::uint8_t* bytes_of(const Memory& /*memory*/, GmRef place) {
  return static_cast<std::uint8_t*>(place.address);
}

}  // namespace ascsim::isa::cube
