#include "traces/run_part.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <type_traits>
#include <utility>

#include "traces/findings/findings.h"

namespace ascsim::traces {
namespace {

struct Part {
  std::map<Site, std::vector<Location>> frames;
  std::map<std::string, std::vector<std::string>> files;
  std::vector<Finding> findings;
  std::vector<Activity> activities;
  std::vector<Kernel> kernels;
  std::vector<Launch> launches;
  std::vector<LaunchDetail> details;
  std::vector<Event> events;
  bool trace_cut = false;
  std::uint64_t cut_launch = 0;
  Cycles cut_cycle = 0;
};

/// Writes or reads, so that one list of fields serves both.
class Archive {
 public:
  explicit Archive(std::string& out) : out_(&out) {}
  explicit Archive(std::string_view in) : in_(in) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (pass(fields), ...);
  }

 private:
  void pass_bytes(void* data, std::size_t bytes) {
    if (out_ != nullptr) return void(out_->append(static_cast<const char*>(data), bytes));
    if (in_.size() < bytes) throw std::runtime_error("its record is cut short");
    std::memcpy(data, in_.data(), bytes);
    in_.remove_prefix(bytes);
  }

  template <class T>
  requires std::is_trivially_copyable_v<T>
  void pass(T& value) { pass_bytes(&value, sizeof value); }

  template <class Sequence>
  void pass_size(Sequence& sequence) {
    std::size_t size = sequence.size();
    pass(size);
    sequence.resize(size);
  }

  void pass(std::string& text) {
    pass_size(text);
    pass_bytes(text.data(), text.size());
  }

  template <class T>
  void pass(std::vector<T>& items) {
    pass_size(items);
    for (T& item : items) pass(item);
  }

  template <class Key, class T>
  void pass(std::map<Key, T>& map) {
    std::vector<std::pair<Key, T>> entries(map.begin(), map.end());
    pass_size(entries);
    for (auto& [key, value] : entries) (*this)(key, value);
    map = {entries.begin(), entries.end()};
  }

  /// A name may lie in a library that only the child has loaded.
  void pass(const char*& name) {
    static auto& names = *new std::set<std::string>;
    std::string text = name != nullptr ? name : "";
    bool null = name == nullptr;
    (*this)(text, null);
    name = null ? nullptr : names.insert(text).first->c_str();
  }

  void pass(Location& l) { (*this)(l.file, l.line, l.column, l.function); }
  void pass(Note& n) { (*this)(n.site, n.text); }
  void pass(Finding& f) {
    (*this)(f.kind, f.severity, f.site, f.message, f.notes, f.fix, f.fix_code, f.count, f.launch, f.fatal,
            f.race, f.cycles_saved);
  }
  void pass(Activity& a) {
    (*this)(a.site, a.sync, a.origin, a.pipe, a.cause, a.function, a.count, a.cycles, a.contention, a.scalar,
            a.full_queue, a.definition, a.library_call, a.name);
  }
  void pass(Slowdown& s) { (*this)(s.cause, s.cycles, s.sites, s.message, s.fix); }
  void pass(Kernel& k) { (*this)(k.name, k.launches, k.longest, k.totals, k.critical, k.slowdowns); }
  void pass(LaunchDetail& d) {
    (*this)(d.launch, d.start_us, d.blocks, d.buffers, d.first_event, d.end_event, d.last_critical,
            d.slowdowns);
  }
  void pass(Part& p) {
    (*this)(p.frames, p.files, p.findings, p.activities, p.kernels, p.launches, p.details, p.events,
            p.trace_cut, p.cut_launch, p.cut_cycle);
  }

  std::string* out_ = nullptr;
  std::string_view in_;
};

template <class Visit>
void for_each_site(Part& part, Visit visit) {
  for (Finding& finding : part.findings) {
    visit(finding.site);
    for (Note& note : finding.notes) visit(note.site);
    if (!finding.race) continue;
    visit(finding.race->first.site);
    visit(finding.race->second.site);
  }
  for (Activity& activity : part.activities) visit(activity.site);
  for (LaunchDetail& detail : part.details) {
    for (BufferRecord& buffer : detail.buffers) visit(buffer.site);
    for (Slowdown& slowdown : detail.slowdowns) std::ranges::for_each(slowdown.sites, visit);
  }
  for (Kernel& kernel : part.kernels) {
    for (Slowdown& slowdown : kernel.slowdowns) std::ranges::for_each(slowdown.sites, visit);
  }
}

/// Entry 0 is the same in every table.
ActivityId moved(ActivityId id, ActivityId by) { return id == 0 ? 0 : id + by; }

/// Returns how far their numbers moved.
ActivityId add_activities(Part& part, ActivityTable& table) {
  const ActivityId by = table.size() - 1;
  table[0].scalar += part.activities[0].scalar;
  table[0].cycles += part.activities[0].cycles;
  for (std::size_t id = 1; id < part.activities.size(); ++id) {
    part.activities[id].function = moved(part.activities[id].function, by);
    table.append(part.activities[id]);
  }
  return by;
}

/// Returns the place of each in `kernels`.
std::vector<std::uint32_t> add_kernels(const Part& part, ActivityId by, std::vector<Kernel>& kernels) {
  std::vector<std::uint32_t> places;
  for (const Kernel& kernel : part.kernels) {
    places.push_back(std::ranges::find(kernels, kernel.name, &Kernel::name) - kernels.begin());
    if (places.back() == kernels.size()) kernels.push_back({.name = kernel.name});
    Kernel& sum = kernels[places.back()];
    if (sum.launches == 0 || kernel.longest.totals.cycles > sum.longest.totals.cycles) {
      sum.longest = kernel.longest;
      sum.longest.kernel = places.back();
      sum.slowdowns = kernel.slowdowns;
    }
    sum.launches += kernel.launches;
    sum.totals += kernel.totals;
    for (std::uint32_t packed = 0; packed < kernel.critical.size(); ++packed) {
      const PathKey key = PathKey::unpack(packed);
      const std::uint32_t place = PathKey{moved(key.activity, by), key.scalar}.packed();
      if (sum.critical.size() <= place) sum.critical.resize(place + 1);
      sum.critical[place] += kernel.critical[packed];
    }
  }
  return places;
}

/// Before the part's launches are added.
void add_trace(Part& part, ActivityId by, std::uint64_t limit, Profile& profile) {
  const auto before = static_cast<EventId>(profile.events.size());
  const std::size_t kept =
      profile.trace_cut ? 0 : std::min(part.events.size(), limit - std::min<std::uint64_t>(limit, before));
  const auto renumbered = [&](EventId id) { return id == 0 || id > kept ? 0 : id + before; };
  for (std::size_t i = 0; i < kept; ++i) {
    Event event = part.events[i];
    event.activity = moved(event.activity, by);
    event.after = renumbered(event.after);
    event.partner = renumbered(event.partner);
    profile.events.push_back(event);
  }
  const auto cut = [&](std::uint64_t launch, Cycles cycle) {
    if (std::exchange(profile.trace_cut, true)) return;
    profile.cut_launch = launch + profile.launches.size();
    profile.cut_cycle = cycle;
  };
  for (LaunchDetail& detail : part.details) {
    if (detail.end_event > kept) cut(detail.launch, part.events[kept].begin);
    detail.launch += profile.launches.size();
    detail.start_us += profile.totals.task_duration_us;
    detail.first_event = std::min(detail.first_event, kept) + before;
    detail.end_event = std::min(detail.end_event, kept) + before;
    detail.last_critical = renumbered(detail.last_critical);
    profile.details.push_back(std::move(detail));
  }
  if (part.trace_cut) cut(part.cut_launch, part.cut_cycle);
}

}  // namespace

std::string pack_part(const Profile& profile, std::vector<Finding> findings, SourceMap& sources) {
  Part part{.findings = std::move(findings),
            .kernels = profile.kernels,
            .details = profile.details,
            .trace_cut = profile.trace_cut,
            .cut_launch = profile.cut_launch,
            .cut_cycle = profile.cut_cycle};
  for (ActivityId id = 0; id < profile.activities.size(); ++id)
    part.activities.push_back(profile.activities[id]);
  for (std::size_t i = 0; i < profile.launches.size(); ++i) part.launches.push_back(profile.launches[i]);
  for (std::size_t i = 0; i < profile.events.size(); ++i) part.events.push_back(profile.events[i]);
  for (Finding& finding : part.findings) {
    for (std::string* text : {&finding.message, &finding.fix, &finding.fix_code})
      *text = with_lines(*text, sources);
    for (Note& note : finding.notes) note.text = with_lines(note.text, sources);
  }
  for_each_site(part, [&](Site site) {
    if (site == 0) return;
    for (const Location& frame : part.frames[site] = sources.locate(site))
      part.files.try_emplace(frame.file, sources.lines(frame.file));
  });
  std::string packed;
  Archive{packed}(part);
  return packed;
}

void add_part(std::string_view packed, std::uint64_t trace_limit, Profile& profile,
              std::vector<Finding>& findings, WrittenSites& sites) {
  Part part;
  Archive{packed}(part);
  std::map<Site, Site> renumbered;
  for (auto& [site, frames] : part.frames) renumbered[site] = sites.add(std::move(frames));
  for (auto& [file, lines] : part.files) sites.set_lines(file, std::move(lines));
  for_each_site(part, [&](Site& site) { site = renumbered[site]; });

  for (Finding& finding : part.findings) {
    finding.launch += static_cast<std::uint32_t>(profile.launches.size());
    if (finding.race) finding.race->first.call = finding.race->second.call = "";
    findings.push_back(std::move(finding));
  }
  const ActivityId by = add_activities(part, profile.activities);
  const std::vector<std::uint32_t> kernels = add_kernels(part, by, profile.kernels);
  add_trace(part, by, trace_limit, profile);
  for (Launch& launch : part.launches) {
    launch.kernel = kernels[launch.kernel];
    profile.totals += launch.totals;
    profile.finished = profile.finished && launch.finished;
    profile.launches.push_back(launch);
  }
}

}  // namespace ascsim::traces
