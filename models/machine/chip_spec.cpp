#include "models/machine/chip_spec.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/predicate.hpp>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string_view>
#include <variant>

#include "models/events/environment.h"

namespace ascsim {
namespace {

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

// A part's file names its architecture's file as its base.
// clang-format off
constexpr BuiltIn kArchitectures[] = {
    {"dav-2201",
#include "models/chips/dav-2201.toml.inc"
    }, {"dav-3510",
#include "models/chips/dav-3510.toml.inc"
    }};
constexpr BuiltIn kParts[] = {
    {"Ascend910B1",
#include "models/chips/Ascend910B1.toml.inc"
    }, {"Ascend910B2",
#include "models/chips/Ascend910B2.toml.inc"
    }, {"Ascend910B3",
#include "models/chips/Ascend910B3.toml.inc"
    }, {"Ascend910B4",
#include "models/chips/Ascend910B4.toml.inc"
    }, {"Ascend950PR_9579",
#include "models/chips/Ascend950PR_9579.toml.inc"
    }, {"Ascend950PR_9589",
#include "models/chips/Ascend950PR_9589.toml.inc"
    }, {"Ascend950PR_9599",
#include "models/chips/Ascend950PR_9599.toml.inc"
    }};
constexpr std::string_view kVariants =
#include "models/chips/variants.toml.inc"
    ;

constexpr const char* kCostClasses[] = {
#define ASCSIM_NAME(name) #name,
    ASCSIM_COST_CLASSES(ASCSIM_NAME)
};
constexpr const char* kEmulations[] = {ASCSIM_EMULATIONS(ASCSIM_NAME)};
#undef ASCSIM_NAME
constexpr const char* kScalarOpNames[kScalarOps] = {"integer", "multiply", "divide", "float", "stack", "branch"};
// clang-format on

/// One key of a chip file. A pair takes `[wide, narrow]`, or one number for both.
struct Field {
  std::variant<std::uint32_t*, double*> value;
  double low;
  double high;
  std::size_t count = 1;
};

using Fields = std::map<std::string, Field>;

constexpr double kLong = 1e6;  // cycles

void add_mte_fields(Fields& fields, const std::string& table, MteSpec& mte) {
  fields[table + ".latency_cycles"] = {&mte.latency_cycles, 1, kLong};
  fields[table + ".setup_cycles"] = {&mte.setup_cycles, 0, kLong};
  fields[table + ".burst_cycles"] = {&mte.burst_cycles, 0, kLong};
  fields[table + ".bytes_per_cycle"] = {&mte.bytes_per_cycle, 0.01, 1e6};
  fields[table + ".requests_in_flight"] = {&mte.requests_in_flight, 1, 1e6};
}

void add_simt_fields(Fields& fields, SimtSpec& simt) {
  fields["simt.least_cache_bytes"] = {&simt.least_cache_bytes, 0, 16 << 20};
  fields["simt.most_cache_bytes"] = {&simt.most_cache_bytes, 0, 16 << 20};
  using Cycles = std::pair<const char*, decltype(Field::value)>;
  for (const auto& [name, value] : std::initializer_list<Cycles>{{"launch", &simt.launch_cycles},
                                                                 {"block", &simt.block_cycles},
                                                                 {"switch", &simt.switch_cycles},
                                                                 {"kernel_warp", &simt.kernel_warp_cycles},
                                                                 {"operation", &simt.operation_cycles},
                                                                 {"divide", &simt.divide_cycles},
                                                                 {"warp_call", &simt.warp_call_cycles},
                                                                 {"fence", &simt.fence_cycles},
                                                                 {"barrier", &simt.barrier_cycles},
                                                                 {"ub_access", &simt.ub_access_cycles},
                                                                 {"ub_atomic", &simt.ub_atomic_cycles},
                                                                 {"gm_access", &simt.gm_access_cycles},
                                                                 {"line", &simt.line_cycles},
                                                                 {"line_miss", &simt.line_miss_cycles},
                                                                 {"load_latency", &simt.load_latency_cycles},
                                                                 {"atomic", &simt.atomic_cycles},
                                                                 {"reduction", &simt.reduction_cycles}})
    fields[fmt::format("simt.{}_cycles", name)] = {value, 0, kLong};
}

void add_cube_fields(Fields& fields, CubeSpec& cube) {
  const auto add = [&](std::initializer_list<std::pair<const char*, decltype(Field::value)>> keys, double low,
                       double high) {
    for (const auto& [name, value] : keys) fields[fmt::format("cube.{}", name)] = {value, low, high};
  };
  // clang-format off
  add({{"l1_bytes", &cube.l1_bytes}, {"l0_bytes", &cube.l0_bytes}, {"l0c_bytes", &cube.l0c_bytes},
       {"bias_table_bytes", &cube.bias_table_bytes}, {"fixpipe_buffer_bytes", &cube.fixpipe_buffer_bytes}},
      1 << 10, 8 << 20);
  add({{"half_macs", &cube.half_macs}, {"byte_macs", &cube.byte_macs}, {"nibble_macs", &cube.nibble_macs},
       {"float_macs", &cube.float_macs}, {"hf32_macs", &cube.hf32_macs}, {"l0a_bytes_per_cycle", &cube.l0a_rate},
       {"l0b_bytes_per_cycle", &cube.l0b_rate}, {"transposing_bytes_per_cycle", &cube.transposing_rate},
       {"table_bytes_per_cycle", &cube.table_rate}, {"link_bytes_per_cycle", &cube.link_rate},
       {"fixpipe_elements_per_cycle", &cube.fixpipe_elements}}, 1, 1e6);
  add({{"mmad_latency_cycles", &cube.mmad_latency_cycles}, {"load_latency_cycles", &cube.load_latency_cycles},
       {"load_setup_cycles", &cube.load_setup_cycles}, {"message_cycles", &cube.message_cycles},
       {"matmul_call_cycles", &cube.matmul_call_cycles}, {"matmul_step_cycles", &cube.matmul_step_cycles}}, 0, kLong);
  // clang-format on
}

Fields fields_of(ChipSpec& chip) {
  Fields fields{
      {"cores", {&chip.cores, 1, 256}},
      {"clock_mhz", {&chip.clock_mhz, 1, 1e5}},
      {"launch_us", {&chip.launch_us, 0, 1e6}},
      {"launch_us_per_core", {&chip.launch_us_per_core, 0, 1e6}},
      {"ub.bytes", {&chip.ub.bytes, 16 << 10, 16 << 20}},
      {"ub.usable_bytes", {&chip.ub.usable_bytes, 1 << 10, 16 << 20}},
      {"ub.held_back_bytes", {&chip.ub.held_back_bytes, 0, 1 << 10}},
      {"ub.bank_groups", {&chip.ub.bank_groups, 8, 32}},
      {"ub.read_write_cycles", {&chip.ub.read_write_cycles, 0, 100}},
      {"scalar.queue_depth", {&chip.scalar.queue_depth, 2, 4096}},
      {"scalar.issue_cycles", {&chip.scalar.issue_cycles, 1, kLong}},
      {"scalar.vector_call_cycles", {&chip.scalar.vector_call_cycles, 0, kLong}},
      {"scalar.sync_issue_cycles", {&chip.scalar.sync_issue_cycles, 1, kLong}},
      {"scalar.ub_access_cycles", {&chip.scalar.ub_access_cycles, 1, kLong}},
      {"scalar.gm_hit_cycles", {&chip.scalar.gm_hit_cycles, 1, kLong}},
      {"scalar.gm_miss_cycles", {&chip.scalar.gm_miss_cycles, 1, kLong}},
      {"scalar.flag_cycles", {&chip.scalar.flag_cycles, 0, kLong}},
      {"scalar.cross_core_cycles", {&chip.scalar.cross_core_cycles, 0, kLong}},
      {"scalar.ai_core_cycles", {&chip.scalar.ai_core_cycles, 0, kLong}},
      {"scalar.start_cycles", {&chip.scalar.start_cycles, 1, kLong}},
      {"scalar.pipe_cycles", {&chip.scalar.pipe_cycles, 0, kLong}},
      {"scalar.buffer_cycles", {&chip.scalar.buffer_cycles, 0, kLong}},
      {"scalar.queue_cycles", {&chip.scalar.queue_cycles, 0, kLong}},
      {"scalar.data_cache_bytes", {&chip.scalar.data_cache_bytes, 1 << 10, 1 << 20}},
      {"scalar.data_cache_ways", {&chip.scalar.data_cache_ways, 1, 16}},
      {"cold.entry_cycles", {&chip.cold.entry_cycles, 0, kLong}},
      {"cold.translation_cycles", {&chip.cold.translation_cycles, 0, kLong}},
      {"cold.call_cycles", {&chip.cold.call_cycles, 0, kLong}},
      {"range.short_us", {&chip.range.short_us, 0, 1e6}},
      {"range.short_cold", {chip.range.short_cold.data(), 0.01, 100, 2}},
      {"range.short_warm", {chip.range.short_warm.data(), 0.01, 100, 2}},
      {"range.long_transfers", {chip.range.long_transfers.data(), 0.01, 100, 2}},
      {"range.long_work", {chip.range.long_work.data(), 0.01, 100, 2}},
      {"vector.count_form_cycles", {&chip.count_form_cycles, 0, kLong}},
      {"scalar.system_counter_mhz", {&chip.scalar.system_counter_mhz, 1, 1e5}},
      {"gm.gigabytes_per_second", {&chip.gm.gigabytes_per_second, 0.1, 1e7}},
      {"gm.write_gigabytes_per_second", {&chip.gm.write_gigabytes_per_second, 0.1, 1e7}},
      {"gm.miss_cycles", {&chip.gm.miss_cycles, 0, kLong}},
      {"gm.loaded_miss_cycles", {&chip.gm.loaded_miss_cycles, 0, kLong}},
      {"gm.load_window_cycles", {&chip.gm.load_window_cycles, 1, kLong}},
      {"gm.write_queue_share", {&chip.gm.write_queue_share, 0.01, 1}},
      {"gm.round_bytes", {&chip.gm.round_bytes, 512, 1 << 24}},
      {"gm.alignment_bytes", {&chip.gm.alignment_bytes, 32, 4096}},
      {"gm.bypass_request_bytes", {&chip.gm.bypass_request_bytes, 0, 4096}},
      {"gm.same_line_cycles", {&chip.gm.same_line_cycles, 0, kLong}},
      {"gm.same_line_window_cycles", {&chip.gm.same_line_window_cycles, 0, kLong}},
      {"gm.same_line_slots", {&chip.gm.same_line_slots, 1, 1e6}},
      {"gm.guard_bytes", {&chip.gm.guard_bytes, 0, 4096}},
      {"gm.l2_mib", {&chip.gm.l2_mib, 0, 4096}},
      {"gm.l2_gigabytes_per_second", {&chip.gm.l2_gigabytes_per_second, 0.1, 1e7}},
      {"gm.l2_kept_between_launches", {&chip.gm.l2_kept_between_launches, 0, 1}},
      {"vf.launch_cycles", {&chip.vf.launch_cycles, 0, 1000}},
      {"vf.drain_cycles", {&chip.vf.drain_cycles, 0, 1000}},
      {"vf.queued_functions", {&chip.vf.queued_functions, 1, 64}},
      {"vf.dispatch_width", {&chip.vf.dispatch_width, 1, 64}},
      {"vf.window", {&chip.vf.window, 1, 1024}},
      {"vf.unit_queue", {&chip.vf.unit_queue, 1, 1024}},
      {"vf.in_flight", {&chip.vf.in_flight, 1, 256}},
      {"vf.sub_unit_switch_cycles", {&chip.vf.sub_unit_switch_cycles, 0, 200}},
      {"vf.vector_registers", {&chip.vf.vector_registers, 4, 1024}},
      {"vf.mask_registers", {&chip.vf.mask_registers, 2, 1024}},
      {"vf.physical_vector_registers", {&chip.vf.physical_vector_registers, 4, 1024}},
      {"vf.physical_mask_registers", {&chip.vf.physical_mask_registers, 2, 1024}},
      {"vf.release_cycles", {&chip.vf.release_cycles, 0, 200}},
      {"vf.store_port_cycles", {&chip.vf.store_port_cycles, 0, 200}},
      {"vf.loop_entry_cycles", {&chip.vf.loop_entry_cycles, 0, 200}},
      {"vf.loop_exit_cycles", {&chip.vf.loop_exit_cycles, 0, 200}},
      {"vf.interleaved_trips", {&chip.vf.interleaved_trips, 1, 64}},
      {"vf.barrier_issue_cycles", {&chip.vf.barrier_issue_cycles, 0, 200}},
      {"vf.store_load_barrier_cycles", {&chip.vf.store_load_barrier_cycles, 0, 200}},
      {"vf.load_store_barrier_cycles", {&chip.vf.load_store_barrier_cycles, 0, 200}},
      {"vf.front_cycles", {&chip.vf.front_cycles, 1, 200}},
      {"vf.early_into_store_cycles", {&chip.vf.early_into_store_cycles, 0, 200}},
      {"vf.early_into_transcendental_cycles", {&chip.vf.early_into_transcendental_cycles, 0, 200}},
      {"vf.early_into_select_cycles", {&chip.vf.early_into_select_cycles, 0, 200}},
      {"vf.integer_interval_cycles", {&chip.vf.integer_interval_cycles, 1, 200}},
  };
  for (int op = 0; op < kScalarOps; ++op)
    fields[fmt::format("scalar.{}_cycles", kScalarOpNames[op])] = {&chip.scalar.code[op], 0, kLong};
  for (std::size_t i = 0; i < chip.emulated.size(); ++i)
    fields[fmt::format("emulated.{}", kEmulations[i])] = {&chip.emulated[i], 1, 1000};
  add_simt_fields(fields, chip.simt);
  add_mte_fields(fields, "mte2", chip.mte2);
  add_mte_fields(fields, "mte3", chip.mte3);
  add_cube_fields(fields, chip.cube);
  add_mte_fields(fields, "cube_mte2", chip.cube_mte2);
  add_mte_fields(fields, "fix", chip.fix);
  for (std::size_t i = 0; i < chip.vector.size(); ++i) {
    const auto key = [&](const char* table, const char* name) {
      return fmt::format("{}.{}.{}", table, kCostClasses[i], name);
    };
    fields[key("vector", "per_repeat")] = {chip.vector[i].per_repeat.data(), 0, kLong, 2};
    fields[key("vector", "fixed")] = {&chip.vector[i].fixed, 1, kLong};
    fields[key("registers", "latency")] = {chip.registers[i].latency.data(), 1, 200, 2};
    fields[key("registers", "forwarding")] = {chip.registers[i].forwarding.data(), 1, 200, 2};
    fields[key("registers", "interval")] = {chip.registers[i].interval.data(), 1, 200, 2};
    fields[key("registers", "units")] = {&chip.registers[i].units, 1, 2};
  }
  return fields;
}

[[noreturn]] void refuse(const toml::source_region& where, const std::string& why) {
  throw ChipError(fmt::format("{}:{}: {}", where.path ? *where.path : "", where.begin.line, why));
}

void assign(const std::string& key, const toml::node& node, const Field& field) {
  const toml::array* list = field.count > 1 ? node.as_array() : nullptr;
  const bool whole = std::holds_alternative<std::uint32_t*>(field.value);
  for (std::size_t i = 0; i < field.count; ++i) {
    const toml::node* item = list != nullptr && list->size() == field.count ? list->get(i) : &node;
    const double number = item->value_or(-1.0);
    if (!(whole ? item->is_integer() : item->is_number()) || !(number >= field.low && number <= field.high)) {
      refuse(node.source(), fmt::format("{} must be a {}number from {} to {}{}", key, whole ? "whole " : "",
                                        field.low, field.high, field.count > 1 ? ", or a pair of them" : ""));
    }
    std::visit([&](auto* value) { value[i] = static_cast<std::remove_pointer_t<decltype(value)>>(number); },
               field.value);
  }
}

/// `visit` gets each key that the table sets, with its field and its line.
template <class Visit>
void apply(const toml::table& table, const std::string& prefix, const Fields& fields, const Visit& visit) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    if (key == "base" || key == "name") continue;
    if (const auto field = fields.find(key); field != fields.end()) {
      assign(key, node, field->second);
      visit(key, field->second, node.source().begin.line);
    } else if (const auto below = fields.lower_bound(key + ".");
               node.is_table() && below != fields.end() && below->first.starts_with(key + ".")) {
      apply(*node.as_table(), key + ".", fields, visit);
    } else {
      refuse(node.source(), fmt::format("unknown key {}", key));
    }
  }
}

/// `text` is that of a file of ours, whose comments mark what is assumed. What a user sets is not.
void apply(const toml::table& table, ChipSpec& chip, const Fields& fields, std::string_view text = {}) {
  std::vector<std::string_view> lines{""};
  for (std::size_t at = 0; at < text.size(); at += lines.back().size() + 1)
    lines.push_back(text.substr(at, text.find('\n', at) - at));
  apply(table, "", fields, [&](std::string key, const Field& field, std::size_t line) {
    std::size_t offset = std::visit([&](const void* value) { return chip.offset_of(value); }, field.value);
    if (std::ranges::count(key, '.') == 2) {  // a row counts as one
      key.erase(key.rfind('.'));
      const bool is_vector = key.starts_with("vector.");
      offset -= (offset - (is_vector ? chip.offset_of(&chip.vector) : chip.offset_of(&chip.registers))) %
                (is_vector ? sizeof(VectorCost) : sizeof(RegisterCost));
    }
    std::erase_if(chip.assumed, [&](const Assumed& known) { return known.offset == offset; });
    if (line < lines.size() && lines[line].find("assumed") != std::string_view::npos)
      chip.assumed.push_back({key, offset});
  });
}

void check_together(const ChipSpec& chip, const std::string& file) {
  const auto require = [&](bool holds, const char* why) {
    if (!holds) throw ChipError(fmt::format("{}: {}", file, why));
  };
  require(chip.ub.usable_bytes <= chip.ub.bytes, "ub.usable_bytes must not exceed ub.bytes");
  require(chip.ub.bytes % 1024 == 0, "ub.bytes must be a multiple of 1024");
  for (const CoreKind::LocalMemory& memory : cube_core().memories)
    require(capacity_of(memory.space, chip) % 1024 == 0,
            "the memories of [cube] must be multiples of 1024 bytes");
  require(chip.ub.usable_bytes % kBlockBytes == 0, "ub.usable_bytes must be a multiple of 32");
  require(std::has_single_bit(chip.ub.bank_groups), "ub.bank_groups must be a power of two");
  require(std::has_single_bit(chip.gm.alignment_bytes), "gm.alignment_bytes must be a power of two");
  require(chip.vf.physical_vector_registers >= chip.vf.vector_registers,
          "vf.physical_vector_registers must be at least vf.vector_registers");
  require(chip.vf.physical_mask_registers >= chip.vf.mask_registers,
          "vf.physical_mask_registers must be at least vf.mask_registers");
}

bool sets_anything(const toml::table& table) {
  for (const auto& [name, node] : table) {
    if (!node.is_table() || sets_anything(*node.as_table())) return true;
  }
  return false;
}

toml::table read_chip_file(const std::string& path) try {
  // The command and the program each read it, so a pipe would not do.
  if (std::error_code missing;
      std::filesystem::exists(path, missing) && !std::filesystem::is_regular_file(path)) {
    throw ChipError(fmt::format("the chip file {} is {}", path,
                                std::filesystem::is_directory(path) ? "a folder" : "not a regular file"));
  }
  if (!std::ifstream(path))
    throw ChipError(fmt::format("cannot read the chip file {}: {}", path, std::strerror(errno)));
  return toml::parse_file(path);
} catch (const toml::parse_error& problem) {
  refuse(problem.source(), std::string(problem.description()));
}

ChipSpec load_base(const toml::node& node, const std::string& soc, bool chosen) {
  const std::string base = node.value_or("");
  std::optional<Arch> arch;
  for (const Arch each : {Arch::dav_2201, Arch::dav_3510}) {
    if (base == name(each)) arch = each;
  }
  ChipSpec own;
  try {
    own = load_soc(arch ? default_soc(*arch) : base);
  } catch (const ChipError& unknown) {
    refuse(node.source(), unknown.what());
  }
  if (!chosen) return own;
  ChipSpec wanted = load_soc(soc);
  if (arch ? wanted.arch != own.arch : wanted.soc != own.soc)
    refuse(node.source(), fmt::format("this base contradicts --soc {}; leave one of them out", soc));
  return wanted;
}

/// "910b1" is as good as "Ascend910B1".
bool stands_for(const std::string& given, std::string_view soc) {
  return boost::iequals(given, soc) || boost::iequals("Ascend" + given, soc);
}

ChipSpec load_variant(const std::string& soc) {
  const toml::table variants = toml::parse(kVariants);
  for (const auto& [family, part] : *variants["families"].as_table()) {
    if (stands_for(soc, family.str())) return load_soc(part.value_or(""));
  }
  for (const auto& [part, node] : *variants["parts"].as_table()) {
    if (!stands_for(soc, part.str())) continue;
    ChipSpec chip = load_soc(node.at_path("base").value_or(""));
    chip.soc = part.str();
    apply(*node.as_table(), chip, fields_of(chip));
    return chip;
  }
  throw ChipError(fmt::format("unknown SoC {}; the known ones are {}", soc, fmt::join(soc_names(), ", ")));
}

}  // namespace

std::vector<std::string> soc_names() {
  std::vector<std::string> names;
  for (const BuiltIn& part : kParts) names.emplace_back(part.name);
  const toml::table variants = toml::parse(kVariants);
  for (const auto& [part, node] : *variants["parts"].as_table()) names.emplace_back(part.str());
  std::ranges::sort(names);
  return names;
}

const ChipSpec& active_chip() { return Environment::current->chip; }

std::string default_soc(Arch arch) { return arch == Arch::dav_2201 ? "Ascend910B1" : "Ascend950PR_9589"; }

ChipSpec load_soc(const std::string& soc) {
  const auto* part =
      std::ranges::find_if(kParts, [&](const BuiltIn& each) { return stands_for(soc, each.name); });
  if (part == std::end(kParts)) return load_variant(soc);
  const toml::table own = toml::parse(part->text, part->name);
  const auto* base =
      std::ranges::find(kArchitectures, own["base"].value_or(std::string_view()), &BuiltIn::name);
  ChipSpec chip{.soc = std::string(part->name),
                .arch = base == kArchitectures ? Arch::dav_2201 : Arch::dav_3510};
  const Fields fields = fields_of(chip);
  apply(toml::parse(base->text, base->name), chip, fields, base->text);
  apply(own, chip, fields, part->text);
  return chip;
}

ChipSpec load_chip_file(const std::string& path, const std::string& soc, bool chosen) {
  const toml::table table = read_chip_file(path);
  for (const char* key : {"base", "name"}) {
    const toml::node* node = table.get(key);
    if (node != nullptr && !node->is_string())
      refuse(node->source(), fmt::format("{} must be a string", key));
  }
  ChipSpec chip = table.contains("base") ? load_base(*table.get("base"), soc, chosen) : load_soc(soc);
  chip.soc = table["name"].value_or(chip.soc);
  apply(table, chip, fields_of(chip));
  if (!sets_anything(table))
    throw ChipError(fmt::format("the chip file {} is empty: it sets no value", path));
  check_together(chip, path);
  return chip;
}

}  // namespace ascsim
