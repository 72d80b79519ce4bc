#include "sim/history/watcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sim/history/number.h"
#include "sim/history/recorder.h"
#include "traces/files/npy.h"
#include "traces/text.h"

namespace ascsim::history {
namespace {

/// Null for a type that is saved as float32.
const char* npy_code(DType type) {
  using enum DType;
  for (const auto& [known, code] : {std::pair(boolean, "b1"),
                                    {i8, "i1"},
                                    {i16, "i2"},
                                    {u16, "u2"},
                                    {i32, "i4"},
                                    {u32, "u4"},
                                    {i64, "i8"},
                                    {u64, "u8"},
                                    {f16, "f2"},
                                    {f32, "f4"},
                                    {f64, "f8"},
                                    {c64, "c8"},
                                    {c32, "u4"}}) {
    if (type == known) return code;
  }
  return TypeSet{bf16, f8_e4m3, f8_e5m2, f8_e8m0, hif8}.contains(type) ? nullptr : "u1";
}

std::string plain(std::string name) {
  if (name.starts_with("Reg::")) name.erase(0, 5);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
  return name;
}

}  // namespace

const Location* Watcher::line_at(Site site) {
  const auto [known, is_new] = lines_.try_emplace(site);
  const std::vector<Location>& frames = is_new ? sources_.locate(site) : std::vector<Location>{};
  for (const Location& line : frames.empty() ? std::span<const Location>() : options_.lines) {
    const std::string& file = frames.front().file;
    const bool same_file =
        ("/" + file).ends_with("/" + line.file) || line.file.ends_with("/" + file) || file == line.file;
    if (same_file && frames.front().line == line.line) known->second = &line;
  }
  return known->second;
}

bool Watcher::watches(Place place, const Step& step) {
  return options_.blocks.holds(block_number(place.block)) &&
         (step.instruction->is_vector_function() || line_at(step.site) != nullptr);
}

std::string Watcher::begin_trip(Place place, Site site, const char* api) {
  const Location* const line = line_at(site);
  if (line == nullptr) return "";
  const std::uint64_t trip = trips_[{place.block, line, api}]++;
  if (!options_.trips.holds(trip)) return "";
  seen_.insert(line);
  return fmt::format("{}-{}-launch{}-block{}-trip{}-{}", plain(std::filesystem::path(line->file).filename()),
                     line->line, launches_ - 1, place.block, trip, plain(api));
}

void Watcher::before_execute(Place place, const Step& step, const isa::Memory& memory) {
  stem_.clear();
  if (!watches(place, step)) return;
  if (step.instruction->is_vector_function()) return save_function(place, step, memory);
  stem_ = begin_trip(place, step.site, step.instruction->definition().api);
  save_operands(*step.instruction, memory, false);
}

void Watcher::after_execute(Place /*place*/, const Step& step, const isa::Memory& memory) {
  save_operands(*step.instruction, memory, true);
}

void Watcher::save_operands(const isa::Instruction& instruction, const isa::Memory& memory, bool results) {
  if (stem_.empty()) return;
  // An operand may be declared in several parts.
  std::map<std::string, std::pair<DType, std::vector<std::uint8_t>>> operands;
  for (const isa::Access& access : instruction.footprint()) {
    if ((access.mode != Mode::read) != results) continue;
    const bool also_result = !results && std::string_view(access.operand) == "dst";
    auto& [type, bytes] = operands[also_result ? "old_dst" : plain(access.operand)];
    type = instruction.type_of(access);
    access.region.for_each_run([&, &bytes = bytes](Range run) {
      if (access.space == Space::ub) run.end = std::clamp<std::uint64_t>(memory.ub_bytes, run.begin, run.end);
      const std::uint8_t* const first = access.space == Space::gm
                                            ? gm_bytes(run)
                                            : memory.at(isa::UbRef::base_of(access.space)) + run.begin;
      if (first != nullptr) bytes.insert(bytes.end(), first, first + run.size());
    });
  }
  for (auto& [name, operand] : operands) save(stem_ + "-" + name, operand.first, std::move(operand.second));
}

void Watcher::save_function(Place place, const Step& step, const isa::Memory& memory) {
  const isa::VectorFunction& function = *isa::VectorFunction::from(step.instruction.get());
  std::optional<VfTrace> trace;
  for (std::uint32_t number = 0; number < function.ops().size() && !function.interrupted(); ++number) {
    const isa::RegisterOp& op = function.ops()[number];
    const std::string stem =
        op.kernel != nullptr ? begin_trip(place, site_within(step.site, op.caller), op.definition->api) : "";
    if (stem.empty()) continue;
    if (!trace) trace.emplace(function, std::vector(memory.ub, memory.ub + memory.ub_bytes), *memory.results);
    save_op(stem, *trace, number);
  }
}

void Watcher::save_op(const std::string& stem, const VfTrace& trace, std::uint32_t number) {
  const isa::RegisterOp& op = trace.op(number);
  const auto save_register = [&](const std::string& name, std::uint32_t value, DType type) {
    const auto& bytes = trace.value(value).bytes;
    if (!trace.is_mask(value)) return save(stem + "-" + name, type, {bytes.begin(), bytes.end()});
    std::vector<std::uint8_t> lanes;
    const std::uint32_t lane_bytes = std::max(size_of(op.type), size_of(source_type(op)));
    for (std::uint32_t byte = 0; byte < kVectorBytes; byte += lane_bytes)
      lanes.push_back(bytes[byte / 8] >> byte % 8 & 1);
    save(stem + "-" + name, DType::boolean, std::move(lanes));
  };
  for (int i = 0; i < op.source_count; ++i) {
    const bool is_mask = trace.is_mask(op.sources[i]) && i == op.source_count - 1;
    save_register(is_mask ? "mask" : fmt::format("src{}", i), op.sources[i], source_type(op));
  }
  for (int i = 0; i < op.result_count; ++i)
    save_register(op.result_count == 1 ? "dst" : fmt::format("dst{}", i), isa::value_of(number, i), op.type);
}

void Watcher::save(const std::string& name, DType type, std::vector<std::uint8_t> bytes) {
  if (saved_++ >= kMostFiles) return;
  const std::int64_t count[] = {static_cast<std::int64_t>(bytes.size() / size_of(type))};
  std::string contents = traces::npy_preamble(npy_code(type) != nullptr ? npy_code(type) : "f4", count);
  if (npy_code(type) != nullptr) contents.append(bytes.begin(), bytes.begin() + count[0] * size_of(type));
  for (std::int64_t i = 0; npy_code(type) == nullptr && i < count[0]; ++i) {
    const auto value = static_cast<float>(Number::at(&bytes[i * size_of(type)], type).value());
    contents.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  files_.add({files_.folder() / "watch" / (name + ".npy"),
              [contents](traces::OutputFile& out) { out << contents; }});
}

std::string Watcher::conclude(FindingLog& findings) const {
  for (const Location& line : options_.lines) {
    if (seen_.contains(&line)) continue;
    const std::string message = fmt::format(
        "--watch {}:{} saved nothing: no instruction of that line ran in the watched blocks and trips",
        line.file, line.line);
    findings.add({.kind = Kind::limit, .severity = Severity::warning, .message = message},
                 std::hash<std::string>()(message));
  }
  if (saved_ == 0) return "";
  return fmt::format(
      "--watch: {} in {}{}\n", traces::counted(std::min(saved_, kMostFiles), "file"),
      (files_.folder() / "watch").string(),
      saved_ > kMostFiles ? ", which is the limit; narrow it with --watch-blocks or --watch-trips" : "");
}

}  // namespace ascsim::history
