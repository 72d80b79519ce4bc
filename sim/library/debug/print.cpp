#include <fmt/core.h>

#include <algorithm>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>

#include "ascsim/api/debug.h"
#include "ascsim/api/system.h"
#include "models/isa/constraint.h"
#include "models/isa/issuer.h"
#include "models/memory/gm_space.h"
#include "models/vf/recorder.h"
#include "models/vf/scope.h"
#include "sim/library/debug/output.h"
#include "sim/process/exits.h"

namespace ascsim::api {
namespace {

using isa::Breach, isa::constrain, isa::Constraint;

constexpr std::size_t kMaxTextBytes = std::size_t{32} * 1024;
constexpr std::size_t kHeaderBytes = 32;  // of a printf in a VF

const Constraint& kMatchingArguments = constrain({.calls = "printf",
                                                  .rule = "Each conversion has an argument of its own kind",
                                                  .breach = Breach::warning});
const Constraint& kOnlyNewline = constrain({.calls = "printf",
                                            .rule = "The format has no control character but the newline",
                                            .kind = Kind::non_portable,
                                            .breach = Breach::warning});
const Constraint& kTextFits = constrain({.calls = "printf",
                                         .rule = "One call prints at most 32 KiB",
                                         .kind = Kind::non_portable,
                                         .breach = Breach::warning});
const Constraint& kStampIndex =
    constrain({.calls = "MarkStamp, asc_mark_stamp",
               .rule = "The index is below 256 for MarkStamp and below 4,096 for asc_mark_stamp"});

struct PendingOutput {
  bool any = false;  // a VF that may not have executed yet has something to print
};

void write_out(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stdout); }

template <class T>
std::string convert(const std::string& specification, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

/// Offsets are the same in every run, and host addresses are not.
std::uint64_t device_address(const void* pointer) {
  if (isa::is_ub(pointer)) return isa::ub_offset(pointer, "printf");
  return isa::GmSpace::contains(pointer) ? isa::GmSpace::offset_of(pointer)
                                         : reinterpret_cast<std::uintptr_t>(pointer);
}

/// `prefix` is the percent sign with its flags, width and precision.
std::string convert(const std::string& prefix, char conversion, const Printed& argument) {
  const bool real = argument.kind == Printed::Class::real;
  const auto* pointer = reinterpret_cast<const char*>(argument.integer);
  const auto one_of = [&](std::string_view letters) { return letters.find(conversion) != letters.npos; };
  if (one_of("fFeEgGaA") && real) return convert(prefix + conversion, argument.real);
  if (one_of("diuxXo") && !real)
    return convert(prefix + "ll" + conversion, static_cast<long long>(argument.integer));
  if (conversion == 'c' && !real) return convert(prefix + 'c', static_cast<int>(argument.integer));
  if (conversion == 'p' && !real) return fmt::format("{:#x}", device_address(pointer));
  if (conversion == 's' && argument.kind == Printed::Class::pointer && pointer != nullptr) {
    return convert(prefix + 's', pointer);
  }
  breach(kMatchingArguments, fmt::format("printf: %{} cannot print {}", conversion,
                                         real ? "a floating-point number" : "this integer or pointer"));
  return real ? convert("%f", argument.real) : std::to_string(argument.integer);
}

std::string expand(std::string_view format, std::span<const Printed> arguments) {
  std::string text;
  for (std::size_t percent; (percent = format.find('%')) != format.npos;) {
    const std::size_t length = format.find_first_not_of("-+ #0123456789.*", percent + 1);
    const std::size_t last = format.find_first_not_of("hljztL", length);
    if (last == format.npos) break;
    text += format.substr(0, percent);
    std::string prefix(format.substr(percent, length - percent));
    for (std::size_t star; (star = prefix.find('*')) != prefix.npos && !arguments.empty();) {
      prefix.replace(star, 1, std::to_string(arguments.front().integer));
      arguments = arguments.subspan(1);
    }
    if (format[last] == '%') {
      text += '%';
    } else if (arguments.empty()) {
      breach(kMatchingArguments, "printf: the format has more conversions than there are arguments");
      text += format.substr(percent, last + 1 - percent);
    } else {
      text += convert(prefix, format[last], arguments.front());
      arguments = arguments.subspan(1);
    }
    format.remove_prefix(last + 1);
  }
  return text += format;
}

}  // namespace

void emit(std::string text) {
  bool& pending = isa::block_local<PendingOutput>().any;
  if (pending && isa::in_vf()) {
    return emit_later(
        nullptr, [text](const isa::Operands&) { return text; }, __builtin_return_address(0));
  }
  if (pending) isa::vector_results();
  pending = false;
  write_out(text);
}

void emit_later(const isa::Register* shown, std::function<std::string(const isa::Operands&)> text,
                const void* caller) {
  isa::block_local<PendingOutput>().any = true;
  isa::record_print(
      shown, [text](const isa::Operands& operands) { write_out(text(operands)); }, caller);
}

int print(const char* format, std::initializer_list<Printed> arguments) {
  std::string text = expand(format, arguments);
  const std::string_view letters = format;
  if (std::ranges::any_of(letters, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }))
    breach(kOnlyNewline, "printf: the chip prints no escape sequence but \\n");
  if (text.size() > kMaxTextBytes) {
    breach(kTextFits, fmt::format("this printf has {} bytes; by default the chip prints none above {}",
                                  text.size(), kMaxTextBytes));
  }
  // The room that an argument takes is not documented; no number takes less than this.
  if (isa::in_vf())
    isa::issuer().recording->reserve_output(
        "this printf", round_up(kHeaderBytes + letters.size() + 4 * arguments.size(), 8));
  const auto length = static_cast<int>(text.size());
  emit(std::move(text));
  return length;
}

int print_on_host(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const int length = std::vprintf(format, arguments);
  va_end(arguments);
  return length;
}

void print_time_stamp(std::uint32_t id) {
  emit(fmt::format("descId is {}, rsv is 0, timeStamp is {}.\n", id, system_cycle()));
}

void assertion_failed(const char* file, int line, const char* condition, const char* format,
                      std::initializer_list<Printed> arguments) {
  std::string detail = expand(format, arguments);
  detail.erase(detail.find_last_not_of(" \n") + 1);
  const std::string message =
      fmt::format("assertion `{}` failed{}{}", condition, detail.empty() ? "" : ": ", detail);
  if (isa::in_kernel()) stop(Kind::crash, message);
  fmt::print(stderr, "{}:{}: {}\n", file, line, message);
  abort_program();
}

void debug_assertion_failed(const char* condition) {
  warn(Kind::bad_argument,
       fmt::format("assertion `{}` failed; a build for the chip leaves this check out", condition));
}

void trap() { stop(Kind::crash, "the kernel called Trap()"); }

void ignore_profiler_mark(const char* api) {
  warn(Kind::unsupported,
       fmt::format("{} has no effect: ascsim traces the whole launch, and shows no marks", api));
}

void ignore_stamp(const char* api, std::uint32_t index, std::uint32_t indices) {
  if (index >= indices)
    breach(kStampIndex,
           fmt::format("{}: the index is {}, outside its range of 0 to {}", api, index, indices - 1));
  ignore_profiler_mark(api);
}

}  // namespace ascsim::api
