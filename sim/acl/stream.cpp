// ACL: streams, events and graph capture. Work runs in the order of its calls, which is one of the orders
// that a chip allows; the checker is told which orders the program has made sure of.
#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "models/memory/gm_space.h"
#include "sim/acl/pinned_memory.h"
#include "sim/acl/state.h"
#include "sim/check/checker.h"
#include "sim/process/program_run.h"

namespace ascsim::acl {
namespace {

// The IDs of lanes: a created stream has its handle, and these mark the others.
constexpr std::uint64_t kDefaultStream = 1ULL << 62;
constexpr std::uint64_t kGraphBranch = 1ULL << 63;

struct Task {
  const char* name = "";
  aclrtStream stream = nullptr;
  std::function<void(Lane)> work;
};

struct Graph {
  aclrtStream origin = nullptr;
  bool capturing = true;
  std::vector<Task> tasks{};
};

struct Stream {
  int device = 0;
  aclmdlRI capture = nullptr;
};

struct Event {
  int device = 0;
  std::optional<double> recorded_us{};
  aclmdlRI capture = nullptr;  // a stream that waits for the event joins this capture
};

struct Streams {
  Handles<Stream> streams{"the stream", ACL_ERROR_RT_STREAM_CONTEXT};
  Handles<Event> events{"the event", ACL_ERROR_RT_INVALID_HANDLE};
  Handles<Graph> graphs{"the model", ACL_ERROR_RT_INVALID_HANDLE};
};

Streams& state() {
  static Streams& streams = *new Streams;
  return streams;
}

std::uint64_t id_of(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

/// Tells the checker, if there is one.
template <class Tell>
void order(Tell&& tell) {
  if (checker() != nullptr) tell(checker()->host());
}

template <class Tell>
void host_waits(Tell&& tell) {
  order(tell);
  PinnedMemory::instance().reopen();
}

aclmdlRI capture_of(aclrtStream stream) {
  return stream == nullptr ? nullptr : state().streams.at(stream).capture;
}

void require_not_captured(aclrtStream stream) {
  if (capture_of(stream) != nullptr)
    throw Failure{ACL_ERROR_RT_STREAM_CAPTURED, "the stream is being captured"};
}

template <class T>
aclError create(const char* api, Handles<T>& handles, void** handle) {
  return call(api, [&] {
    output(handle) = nullptr;
    *handle = handles.add({require_context().device});
  });
}

/// Unlike work, a wait may name the stream of any device.
void synchronise(aclrtStream stream) {
  require_not_captured(stream);
  wait_for(stream != nullptr ? Lane{id_of(stream)} : lane_of(stream));
}

void synchronise_event(aclrtEvent event) {
  state().events.at(event);
  host_waits([&](check::HostOrder& host) { host.host_waits_for_event(id_of(event)); });
}

/// As `submit`, for what orders tasks and is none itself.
void submit_step(aclrtStream stream, const char* name, std::function<void(Lane)> work) {
  const Lane lane = lane_of(stream);
  if (const aclmdlRI capture = capture_of(stream)) {
    state().graphs.at(capture).tasks.push_back({name, stream, std::move(work)});
  } else {
    work(lane);
  }
}

Event& event_on(aclrtEvent event, aclrtStream stream) {
  Event& found = state().events.at(event);
  if (found.device != lane_of(stream).device)
    throw Failure{ACL_ERROR_RT_PARAM_INVALID, "the event and the stream belong to different devices"};
  return found;
}

void mark_event(const char* api, aclrtEvent event, aclrtStream stream, bool recorded) {
  event_on(event, stream).capture = capture_of(stream);
  submit_step(stream, api, [=](Lane lane) {
    const ProgramRun* run = ProgramRun::current();
    std::optional<double>& time = state().events.at(event).recorded_us;
    time.reset();
    if (recorded) time = run == nullptr ? 0 : run->elapsed_us();
    order([&](check::HostOrder& host) {
      recorded ? host.record(id_of(event), lane.id) : host.reset(id_of(event));
    });
  });
}

/// The streams that joined the capture become branches, which start and end with the graph.
void execute(aclmdlRI handle, Lane trunk) {
  const Graph& graph = state().graphs.at(handle);
  std::map<aclrtStream, Lane> lanes{{graph.origin, trunk}};
  const auto follow = [](Lane later, Lane earlier) {
    order([&](check::HostOrder& host) { host.stream_waits_for_stream(later.id, later.device, earlier.id); });
  };
  for (const Task& task : graph.tasks) {
    const Lane branch{kGraphBranch | id_of(handle) << 32 | id_of(task.stream), trunk.device};
    if (lanes.try_emplace(task.stream, branch).second) follow(branch, trunk);
  }
  for (const Task& task : graph.tasks) task.work(lanes.at(task.stream));
  for (const auto& [stream, branch] : lanes) follow(trunk, branch);
}

}  // namespace

Lane lane_of(aclrtStream stream) {
  const std::optional<Context> context = current_context();
  if (stream == nullptr)
    return {kDefaultStream | id_of(context ? context->handle : nullptr), context ? context->device : 0};
  const int device = state().streams.at(stream).device;
  if (context && context->device != device) {
    throw Failure{ACL_ERROR_RT_STREAM_CONTEXT,
                  fmt::format("the stream belongs to device {}, but this thread is on device {}", device,
                              context->device)};
  }
  return {id_of(stream), device};
}

void wait_for(Lane lane) {
  host_waits([&](check::HostOrder& host) { host.host_waits_for_stream(lane.id); });
}

void wait_for_device(int device) {
  host_waits([&](check::HostOrder& host) { host.host_waits_for_device(device); });
}

bool is_captured(aclrtStream stream) { return capture_of(stream) != nullptr; }

void submit(aclrtStream stream, const char* name, std::function<void(Lane)> work) {
  const Site site = checker() != nullptr ? current_site() : 0;
  submit_step(stream, name, [=, work = std::move(work)](Lane lane) {
    order([&](check::HostOrder& host) { host.begin_task(lane.id, lane.device, name, site); });
    const auto end = [](const void*) { order([](check::HostOrder& host) { host.end_task(); }); };
    const std::unique_ptr<const void, decltype(end)> ended(name, end);  // also if the work fails
    work(lane);
  });
}

aclError launch(aclrtStream stream, const char* kernel, const std::function<void()>& work) {
  return call(kernel, [&] {
    check_device_is_open(kernel);
    submit(stream, kernel, [work](Lane lane) {
      isa::GmSpace& gm = isa::GmSpace::current();
      gm.close_all();  // so that this launch's first use of each allocation shows
      gm.reachable_devices = reachable_from(lane.device);
      work();
    });
    // Without a device, as in CPU debugging, the program has no way to wait.
    if (!current_context()) wait_for(lane_of(stream));
  });
}

}  // namespace ascsim::acl

using namespace ascsim::acl;

aclError aclrtCreateStream(aclrtStream* stream) { return create(__func__, state().streams, stream); }

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return create(__func__, state().streams, stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return call(__func__, [&] {
    state().streams.at(stream);
    synchronise(stream);
    state().streams.remove(stream);
  });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
  return call(__func__, [&] {
    require_not_captured(stream);
    state().streams.remove(stream);
  });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return call(__func__, [&] { synchronise(stream); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return call(__func__, [&] { synchronise(stream); });
}

// A program that is told that work has ended has waited for it.
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return call(__func__, [&] {
    synchronise(stream);
    output(status) = ACL_STREAM_STATUS_COMPLETE;
  });
}

aclError aclrtCreateEvent(aclrtEvent* event) { return create(__func__, state().events, event); }

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) {
  return create(__func__, state().events, event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) {
  return create(__func__, state().events, event);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return call(__func__, [&] {
    state().events.remove(event);
    order([&](ascsim::check::HostOrder& host) { host.reset(id_of(event)); });
  });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return essential_call(__func__, [&] { mark_event("aclrtRecordEvent", event, stream, true); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return call(__func__, [&] { mark_event("aclrtResetEvent", event, stream, false); });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return call(__func__, [&] {
    synchronise_event(event);
    output(status) = state().events.at(event).recorded_us ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                          : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return call(__func__, [&] { synchronise_event(event); });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return call(__func__, [&] {
    const std::optional<double> start = state().events.at(startEvent).recorded_us;
    const std::optional<double> end = state().events.at(endEvent).recorded_us;
    if (!start || !end) throw Failure{ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "an event has not been recorded"};
    if (checker() != nullptr && !checker()->host().host_has_seen(id_of(endEvent))) {
      report_misuse(ascsim::Severity::warning,
                    "aclrtEventElapsedTime is called before the host has waited for its end event",
                    "call aclrtSynchronizeEvent or aclrtSynchronizeStream first");
    }
    output(ms) = static_cast<float>((*end - *start) / 1000);
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return essential_call(__func__, [&] {
    const Graph* graph = state().graphs.find(event_on(event, stream).capture);
    if (graph != nullptr && graph->capturing) state().streams.at(stream).capture = capture_of(graph->origin);
    submit_step(stream, "aclrtStreamWaitEvent", [=](Lane lane) {
      order([&](ascsim::check::HostOrder& host) {
        host.stream_waits_for_event(lane.id, lane.device, id_of(event));
      });
    });
  });
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode /*mode*/) {
  return call(__func__, [&] {
    Stream& origin = state().streams.at(stream);
    require_not_captured(stream);
    origin.capture = state().graphs.add({stream});
  });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  return call(__func__, [&] {
    const aclmdlRI capture = capture_of(stream);
    Graph* graph = state().graphs.find(capture);
    if (graph == nullptr || graph->origin != stream) {
      throw Failure{ACL_ERROR_RT_STREAM_NOT_CAPTURED, "no capture began on this stream"};
    }
    output(modelRI) = capture;
    graph->capturing = false;
    for (auto& [handle, joined] : state().streams.objects()) {
      if (joined.capture == capture) joined.capture = nullptr;
    }
  });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  return essential_call(__func__, [&] {
    require_not_captured(stream);
    execute(modelRI, lane_of(stream));
  });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  return call(__func__, [&] { state().graphs.remove(modelRI); });
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t /*flags*/) {
  return call(__func__, [&] {
    if (path == nullptr) throw Failure{ACL_ERROR_INVALID_PARAM, "path is null"};
    boost::json::array events;
    for (const Task& task : state().graphs.at(modelRI).tasks) {
      events.push_back({{"name", task.name},
                        {"ph", "X"},
                        {"pid", 0},
                        {"tid", reinterpret_cast<std::uintptr_t>(task.stream)},
                        {"ts", events.size()},
                        {"dur", 1}});
    }
    if (!(std::ofstream(path) << boost::json::serialize(events) << std::endl)) {
      throw Failure{ACL_ERROR_WRITE_FILE, fmt::format("cannot write {}", path)};
    }
  });
}
