// Dumps look at memory once the pipes have drained, and are no access of the kernel's: they race with
// nothing.
#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <span>

#include "ascsim/api/debug.h"
#include "models/isa/bounds.h"
#include "models/isa/issuer.h"
#include "models/vf/scope.h"
#include "models/vf/vector_function.h"
#include "sim/library/debug/output.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {
namespace {

constexpr std::uint64_t kMaxDumpBytes = 30 * 1024;
constexpr std::uint64_t kHeaderBytes = 72;  // of a dump in a VF

const Constraint& kDumpFits = constrain(
    {.calls = "DumpTensor, DumpAccChkPoint, asc_dump",
     .rule = "One dump has at most 30 KiB, and so have all the asc_dump calls of a core, each rounded up "
             "to 32 bytes",
     .kind = Kind::non_portable,
     .breach = Breach::warning});
const Constraint& kAlignedDump = constrain({.calls = "DumpTensor, DumpAccChkPoint",
                                            .rule = "A tensor in UB starts at a multiple of 32 bytes",
                                            .kind = Kind::misaligned});

struct Printer {
  DType type;
  const char* name;  // as dumps spell it
  std::string (*element)(const std::uint8_t* data, std::uint64_t index);
};

template <class T>
constexpr Printer printer(const char* name) {
  return {dtype_of<T>, name, [](const std::uint8_t* data, std::uint64_t index) {
            T value;
            std::memcpy(&value, data + index * sizeof(T), sizeof(T));
            if constexpr (std::is_integral_v<T>) {
              return std::to_string(value);
            } else {
              return fmt::format("{:f}", static_cast<float>(value));
            }
          }};
}

constexpr Printer kPrinters[] = {{DType::boolean, "bool", printer<std::uint8_t>("").element},
                                 printer<std::int8_t>("int8"),
                                 printer<std::uint8_t>("uint8"),
                                 printer<std::int16_t>("int16"),
                                 printer<std::uint16_t>("uint16"),
                                 printer<std::int32_t>("int32"),
                                 printer<std::uint32_t>("uint32"),
                                 printer<std::int64_t>("int64"),
                                 printer<std::uint64_t>("uint64"),
                                 printer<half>("float16"),
                                 printer<bfloat16_t>("bfloat16"),
                                 printer<float>("float32"),
                                 printer<hifloat8_t>("hifloat8"),
                                 printer<fp8_e4m3fn_t>("float8_e4m3fn"),
                                 printer<fp8_e5m2_t>("float8_e5m2"),
                                 printer<fp8_e8m0_t>("float8_e8m0")};

const Printer& printer_for(DType type) {
  for (const Printer& printer : kPrinters) {
    if (printer.type == type) return printer;
  }
  stop(Kind::unsupported, fmt::format("a dump cannot print {}", name(type)), "dump its bytes as uint8_t");
}

/// Writes the elements from `next` on as nested lists, with a dash for each that the dump lacks.
void nest(std::string& text, const Dump& what, const std::uint8_t* data, std::span<const std::uint32_t> shape,
          std::uint64_t& next) {
  if (shape.empty()) {
    text += next < what.count ? printer_for(what.type).element(data, next) : "-";
    ++next;
    return;
  }
  text += '[';
  for (std::uint32_t index = 0; index < shape.front(); ++index) {
    if (index > 0) text += shape.size() > 1 ? ",\n" : what.shape != nullptr ? "," : ", ";
    nest(text, what, data, shape.subspan(1), next);
  }
  text += ']';
}

std::string describe(const Dump& what, const std::uint8_t* data, const char* position,
                     std::uint64_t address) {
  std::string text = fmt::format("DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n",
                                 what.label, address, printer_for(what.type).name, position, what.count);
  std::span<const std::uint32_t> shape(&what.count, 1);
  if (what.shape != nullptr) {
    shape = {what.shape->shape, what.shape->shapeDim};
    const std::uint64_t size = AscendC::GetShapeSize(*what.shape);
    if (size != what.count)
      text += fmt::format("the shape has {} elements and the dump {}\n", size, what.count);
  }
  std::uint64_t next = 0;
  nest(text, what, data, shape, next);
  return text + '\n';
}

void check_size(const Dump& what, std::uint64_t bytes) {
  const std::uint64_t padded = round_up(bytes, kBlockBytes);
  if (isa::in_vf()) return isa::issuer().recording->reserve_output("this dump", kHeaderBytes + padded);
  const std::uint64_t total = what.of_tensor ? bytes : resources().dumped_bytes += padded;
  if (total <= kMaxDumpBytes) return;
  breach(kDumpFits,
         fmt::format("{} {} bytes; by default the chip prints none above {}",
                     what.of_tensor ? "this dump has" : "this core's dumps come to", total, kMaxDumpBytes));
}

const std::uint8_t* checked_ub(const char* api, std::uint32_t offset, std::uint64_t bytes) {
  isa::check_ub({api, "a tensor", Mode::read}, isa::UbRef::at(offset), {offset, offset + bytes}, 1);
  return isa::core().ub + offset;
}

}  // namespace

void dump(const void* address, const Dump& what) {
  constexpr const char* kApi = "DumpTensor";
  printer_for(what.type);
  if (what.shape != nullptr)
    isa::require_range(kApi, "the shape's size", AscendC::GetShapeSize(*what.shape), 0, 1 << 20);
  const std::uint64_t bytes = std::uint64_t{what.count} * size_of(what.type);
  check_size(what, bytes);
  if (!isa::is_ub(address) && !isa::in_vf()) {
    const std::uint64_t offset = isa::check_gm({kApi, "a tensor", Mode::read}, address, {0, bytes}, 1);
    drain(kApi);
    return emit(describe(what, static_cast<const std::uint8_t*>(address), "GM", offset));
  }
  if (isa::core().on_cube && isa::core().mix.is_mixed()) return;
  const std::uint32_t offset = isa::ub_offset(address, kApi);
  const std::uint8_t* data = checked_ub(kApi, offset, bytes);
  if (what.of_tensor && offset % kBlockBytes != 0)
    breach(kAlignedDump,
           fmt::format("this dump starts at UB offset {:#x}, which is not a multiple of {} bytes", offset,
                       kBlockBytes));
  if (isa::in_vf()) {
    const Dump flat{what.type, what.label, what.count};
    return emit_later(
        nullptr, [=](const isa::Operands&) { return describe(flat, data, "UB", offset); },
        __builtin_return_address(0));
  }
  drain(kApi);
  emit(describe(what, data, "UB", offset));
}

void dump(isa::UbRef place, const Dump& what) {
  constexpr const char* kApi = "DumpTensor";
  if (!isa::core().on_cube && isa::core().mix.is_mixed()) return;
  if (!isa::core().on_cube) isa::stop_for_memory({kApi, "a tensor", Mode::read}, place.space());
  const std::uint64_t bytes = std::uint64_t{what.count} * size_of(what.type);
  check_size(what, bytes);
  isa::check_cube_memory({kApi, "a tensor", Mode::read}, place, {place.address(), place.address() + bytes},
                         1);
  drain(kApi);
  const char* const position = place.space() == Space::bias_table       ? "BIAS"
                               : place.space() == Space::fixpipe_buffer ? "FIXBUF"
                                                                        : name(place.space());
  emit(describe(what, isa::issuer().look_at(place.space()) + place.address(), position, place.address()));
}

void dump(const isa::Register& shown, const Dump& what) {
  printer_for(what.type);
  isa::require_range("asc_dump_reg", "dump_size", what.count, 0, kVectorBytes / size_of(what.type));
  check_size(what, std::uint64_t{what.count} * size_of(what.type));
  emit_later(
      &shown, [what](const isa::Operands& operands) { return describe(what, operands.source[0], "REG", 0); },
      __builtin_return_address(0));
}

void print_tensor(isa::UbRef place, DType type, std::uint32_t count) {
  const Printer& printer = printer_for(type);
  const std::uint8_t* data = checked_ub("Print", place.offset, std::uint64_t{count} * size_of(type));
  drain("Print");
  const std::uint32_t per_line = kBlockBytes / size_of(type);
  std::string text;
  for (std::uint32_t index = 0; index < count; ++index) {
    text += printer.element(data, index) + ((index + 1) % per_line == 0 || index + 1 == count ? '\n' : ' ');
  }
  emit(std::move(text));
}

std::int32_t save_tensor(isa::UbRef place, std::uint32_t bytes, const char* path) {
  const std::uint8_t* data = checked_ub("ToFile", place.offset, bytes);
  drain("ToFile");
  std::ofstream file(path, std::ios::binary);
  return file.write(reinterpret_cast<const char*>(data), bytes).flush() ? 0 : -1;
}

}  // namespace ascsim::api
