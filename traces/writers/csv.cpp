// Tables under the vendor profiler's names and columns. What is not modelled reads NA, never 0.
#include <fmt/core.h>

#include <map>
#include <sstream>
#include <tuple>

#include "traces/text.h"
#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

using Row = std::map<std::string, std::string>;

constexpr const char* kPipeColumns2201 =
    "block_id,sub_block_id,aic_time(us),aic_total_cycles,aic_cube_time(us),aic_cube_ratio,aic_mte1_time(us),"
    "aic_mte1_ratio,aic_mte2_time(us),aic_mte2_ratio,aic_mte3_time(us),aic_mte3_ratio,aic_mte3_active_bw(GB/"
    "s),"
    "aic_fixpipe_time(us),aic_fixpipe_ratio,aic_fixpipe_active_bw(GB/"
    "s),aic_icache_miss_rate,aic_scalar_time(us),"
    "aic_scalar_ratio,aic_scalar_single_time(us),aic_scalar_dual_time(us),aic_scalar_mte1_stall_time(us),"
    "aic_scalar_mte2_stall_time(us),aic_scalar_mte3_stall_time(us),aic_scalar_cube_stall_time(us),"
    "aic_scalar_wait_ib_time(us),aic_scalar_wait_time(us),aiv_time(us),aiv_total_cycles,aiv_vec_time(us),"
    "aiv_vec_ratio,aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte2_active_bw(GB/"
    "s),aiv_mte3_time(us),aiv_mte3_ratio,"
    "aiv_mte3_active_bw(GB/"
    "s),aiv_icache_miss_rate,aiv_scalar_time(us),aiv_scalar_ratio,aiv_scalar_single_time(us),"
    "aiv_scalar_dual_time(us),aiv_scalar_mte2_stall_time(us),aiv_scalar_mte3_stall_time(us),"
    "aiv_scalar_stall_by_ub_time(us),aiv_scalar_vector_stall_time(us),aiv_scalar_wait_ib_time(us),"
    "aiv_scalar_wait_time(us)";

constexpr const char* kPipeColumns3510 =
    "block_id,sub_block_id,aic_time(us),aic_total_cycles,aic_cube_time(us),aic_cube_ratio,aic_scalar_time(us)"
    ","
    "aic_scalar_ratio,aic_mte1_time(us),aic_mte1_ratio,aic_mte1_active_bw(GB/"
    "s),aic_mte2_time(us),aic_mte2_ratio,"
    "aic_mte2_active_bw(GB/s),aic_mte3_time(us),aic_mte3_ratio,aic_mte3_active_bw(GB/s),aic_fixpipe_time(us),"
    "aic_fixpipe_ratio,aic_fixpipe_active_bw(GB/s),aic_icache_miss_rate,aiv_time(us),aiv_total_cycles,"
    "aiv_vec_time(us),aiv_vec_ratio,aiv_scalar_time(us),aiv_scalar_ratio,aiv_mte2_time(us),aiv_mte2_ratio,"
    "aiv_mte2_active_bw(GB/s),aiv_mte3_time(us),aiv_mte3_ratio,aiv_mte3_active_bw(GB/s),aiv_icache_miss_rate";

std::string decimal(double value) { return fmt::format("{:.6f}", value); }

void write_row(const char* columns, const Row& row, OutputFile& out) {
  std::istringstream names(columns);
  const char* separator = "";
  for (std::string column; std::getline(names, column, ','); separator = ",") {
    const auto cell = row.find(column);
    out << separator << (cell == row.end() ? "NA" : cell->second);
  }
  out << '\n';
}

Row pipe_row(const ChipSpec& chip, const BlockRecord& block, CoreMix mix) {
  const bool on_cube = is_cube_block(block.place.block);
  const std::string kind = on_cube ? "aic" : "aiv";
  const std::uint32_t together = on_cube ? 1 : mix.vectors;
  const Cycles cycles = block.end - block.begin;
  Row row{{"block_id", std::to_string(block_number(block.place.block) / together)},
          {"sub_block_id", on_cube ? "cube0" : fmt::format("vector{}", block.place.block % together)},
          {kind + "_time(us)", decimal(chip.microseconds(double(cycles)))},
          {kind + "_total_cycles", std::to_string(cycles)}};
  const auto add = [&](const std::string& prefix, Pipe pipe, std::optional<std::uint64_t> bytes = {}) {
    const double microseconds = chip.microseconds(double(block.busy[pipe]));
    row[prefix + "_time(us)"] = decimal(microseconds);
    if (cycles != 0) row[prefix + "_ratio"] = decimal(double(block.busy[pipe]) / double(cycles));
    if (microseconds > 0 && bytes)
      row[prefix + "_active_bw(GB/s)"] = decimal(double(*bytes) / microseconds / 1000);
  };
  add(kind + "_scalar", Pipe::s);
  add(kind + "_mte2", Pipe::mte2, block.bytes_in);
  if (on_cube) {
    add("aic_cube", Pipe::m);
    add("aic_mte1", Pipe::mte1);
    add("aic_mte3", Pipe::mte3);
    add("aic_fixpipe", Pipe::fix, block.bytes_out);
  } else {
    add("aiv_vec", Pipe::v);
    add("aiv_mte3", Pipe::mte3, block.bytes_out);
  }
  return row;
}

std::string cycles_and_time(const ChipSpec& chip, double cycles) {
  return fmt::format("{:.0f},{}", cycles, decimal(chip.microseconds(cycles)));
}

}  // namespace

void write_basic_info_csv(const Report& report, OutputFile& out) {
  out << "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq\n";
  for (std::size_t i = 0; i < report.profile.launches.size(); ++i) {
    const Launch launch = report.profile.launches[i];
    out << fmt::format("{},{},{},{},{},0,NA,{:g},{:g}\n",
                       csv_field(report.profile.kernels[launch.kernel].name),
                       launch.mix.is_mixed()   ? "mix"
                       : launch.mix.cubes != 0 ? "cube"
                                               : "vector",
                       decimal(launch.totals.task_duration_us), launch.blocks,
                       launch.mix.is_mixed() ? std::to_string(launch.blocks * launch.mix.vectors) : "NA",
                       report.chip.clock_mhz, report.chip.clock_mhz);
  }
}

void write_pipe_utilization_csv(const Report& report, OutputFile& out) {
  const char* columns = capabilities(report.chip.arch).vector_registers ? kPipeColumns3510 : kPipeColumns2201;
  out << columns << '\n';
  if (report.profile.details.empty()) return;
  std::map<std::uint32_t, const BlockRecord*> in_order;
  for (const BlockRecord& block : report.profile.details.front().blocks) in_order[block.place.block] = &block;
  const CoreMix mix = report.profile.launches[report.profile.details.front().launch].mix;
  for (const auto& [number, block] : in_order) write_row(columns, pipe_row(report.chip, *block, mix), out);
}

void write_code_csv(const Report& report, OutputFile& out) {
  out << "code,call_count,cycles,running_time(us)\n";
  for (const LineCost& line : report.lines) {
    out << csv_field(file_and_line(line.location)) << ',' << line.count << ','
        << cycles_and_time(report.chip, line.busy_cycles() + line.stalls.sum(is_blocked)) << '\n';
  }
}

void write_instruction_csv(const Report& report, OutputFile& out) {
  struct Sum {
    std::uint64_t count = 0;
    double cycles = 0;
  };
  std::map<std::tuple<std::string, int, Track, std::string, std::string>, Sum> sums;
  for (ActivityId id = 1; id < report.profile.activities.size(); ++id) {
    const Activity& activity = report.profile.activities[id];
    const Location line = report.line_of(activity.site);
    const std::string mnemonic =
        activity.definition != nullptr ? activity.definition->mnemonic : activity.name;
    Sum& sum =
        sums[{line.file, line.line, track_of(activity, report.kind), mnemonic, report.label(activity)}];
    sum.count += activity.count;
    sum.cycles += activity.cycles + (activity.pipe == activity.scalar_pipe() ? activity.scalar : 0);
  }
  out << "instr,addr,pipe,call_count,cycles,running_time(us),detail\n";
  for (const auto& [key, sum] : sums) {
    const auto& [file, line, track, mnemonic, label] = key;
    out << fmt::format("{},NA,{},{},{},{}\n", csv_field(mnemonic), vendor_name(track, report.kind), sum.count,
                       cycles_and_time(report.chip, sum.cycles),
                       csv_field(line != 0 ? fmt::format("{} at {}:{}", label, file, line) : label));
  }
}

}  // namespace ascsim::traces
