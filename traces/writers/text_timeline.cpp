// --timeline: one core's pipes as rows of characters.
#include <fmt/core.h>

#include <algorithm>

#include "traces/text.h"
#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

constexpr std::string_view kOtherSymbols = "bmcq";  // by Cause, from `barrier` on

std::string legend(const CoreKind& kind) {
  std::string text = "  # busy  + partly busy  . idle  waiting for:";
  for (const Pipe pipe : kAwaitedPipes) {
    if (row_of(pipe) >= kind.units.size()) continue;
    const char* const way = kind.reads(pipe, Space::gm)    ? " (in)"
                            : kind.writes(pipe, Space::gm) ? " (out)"
                                                           : "";
    text += fmt::format(" {} {}{},", spec_of(pipe).symbol, name(pipe), way);
  }
  return text + " b a barrier,\n  m a mutex, c other cores, q room in a queue\n";
}

char symbol_of(const PerCause<double>& column, double cycles) {
  const double busy = column.sum(is_busy);
  if (busy >= 0.75 * cycles) return '#';
  if (busy >= 0.25 * cycles) return '+';
  if (column.sum(is_blocked) < 0.25 * cycles) return '.';
  const auto longest =
      std::max_element(column.items.begin() + static_cast<int>(Cause::wait_s), column.items.end());
  const auto place = longest - column.items.begin();
  const std::optional<Pipe> pipe = awaited(Cause(place));
  return pipe ? spec_of(*pipe).symbol : kOtherSymbols[place - static_cast<int>(Cause::barrier)];
}

}  // namespace

std::string text_timeline(const Report& report, std::size_t width) {
  const Profile& profile = report.profile;
  const auto traced = [](const LaunchDetail& detail) { return detail.first_event != detail.end_event; };
  const auto detail = std::find_if(profile.details.begin(), profile.details.end(), traced);
  if (detail == profile.details.end()) return "no timeline: nothing was traced\n";

  // The core that ends last is the one that the launch waits for.
  const std::uint16_t core =
      profile.events[detail->last_critical != 0 ? detail->last_critical - 1 : detail->first_event].core;
  // A mixed kernel shows it beside a core of the other kind.
  const Launch launch = profile.launches[detail->launch];
  const std::uint32_t vectors = report.chip.cores;
  const std::uint32_t partner = !launch.mix.is_mixed() ? core
                                : core < vectors       ? vectors + core / 2
                                                       : 2 * (core - vectors);
  const auto for_each_event = [&](auto&& visit) {
    for (std::size_t i = detail->first_event; i < detail->end_event; ++i) {
      const Event event = profile.events[i];
      if ((event.core == core || event.core == partner) && event.kind != Event::Kind::register_op)
        visit(event);
    }
  };
  const Cycles first = report.options.trace_cycles.first;
  Cycles last = first + 1;
  for_each_event([&](const Event& event) {
    last = std::max(last, std::min(event.end, report.options.trace_cycles.last));
  });
  if (profile.trace_cut && profile.cut_launch == detail->launch)
    last = std::clamp(profile.cut_cycle, first + 1, last);

  const double step = double(last - first) / double(width);
  std::vector<PerRow<PerCause<double>>> columns(width);
  for_each_event([&](const Event& event) {
    const Activity& activity = profile.activities[event.activity];
    const Pipe pipe = pipe_of(event, activity);
    const auto begin = double(std::clamp(event.begin, first, last) - first);
    const auto end = double(std::clamp(event.end, first, last) - first);
    for (auto x = static_cast<std::size_t>(begin / step); x < width && double(x) * step < end; ++x) {
      columns[x][pipe][cause_of(event, activity)] +=
          std::min(end, double(x + 1) * step) - std::max(begin, double(x) * step);
    }
  });

  std::string text = fmt::format("\nlaunch {}, core {}{}\n", detail->launch, core,
                                 partner != core ? fmt::format(" and core {}", partner) : "");
  const int name_width = launch.mix.cubes != 0 ? 8 : 4;
  for (const Pipe pipe : launch.pipes()) {
    text += fmt::format("  {:{}} ", name(pipe), name_width);
    for (const auto& column : columns) text += symbol_of(column[pipe], step);
    text += '\n';
  }
  return text + fmt::format("{:{}}{:{}}{:>{}}\n{}\n", "", name_width + 3, grouped(first), width / 2,
                            counted(last, "cycle"), width - width / 2, legend(report.kind));
}

}  // namespace ascsim::traces
