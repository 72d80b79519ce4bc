// ACL: streams, events and graph capture. Work runs in the order of its calls, which is one of the orders
// that a chip allows.
#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fstream>
#include <optional>
#include <vector>

#include "sim/runtime/acl_state.h"
#include "sim/runtime/program_run.h"

namespace ascsim::acl {
namespace {

struct Task {
  std::string name;
  aclrtStream stream = nullptr;
  std::function<void()> work;
};

struct Graph {
  aclrtStream origin = nullptr;  // null once the capture has ended
  std::vector<Task> tasks{};
};

struct Stream {
  aclmdlRI capture = nullptr;
};

struct Event {
  std::optional<double> recorded_us;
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
    require_context();
    *handle = handles.add({});
  });
}

aclError destroy_stream(const char* api, aclrtStream stream) {
  return call(api, [&] {
    require_not_captured(stream);
    state().streams.remove(stream);
  });
}

void mark_event(const char* api, aclrtEvent event, aclrtStream stream, bool recorded) {
  Event& marked = state().events.at(event);
  marked.capture = capture_of(stream);
  submit(stream, api, [=] {
    const ProgramRun* run = ProgramRun::current();
    std::optional<double>& time = state().events.at(event).recorded_us;
    time.reset();
    if (recorded) time = run == nullptr ? 0 : run->elapsed_us();
  });
}

}  // namespace

void submit(aclrtStream stream, const std::string& name, std::function<void()> work) {
  if (const aclmdlRI capture = capture_of(stream)) {
    state().graphs.at(capture).tasks.push_back({name, stream, std::move(work)});
  } else {
    work();
  }
}

}  // namespace ascsim::acl

using namespace ascsim::acl;

aclError aclrtCreateStream(aclrtStream* stream) { return create(__func__, state().streams, stream); }

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return create(__func__, state().streams, stream);
}

aclError aclrtDestroyStream(aclrtStream stream) { return destroy_stream(__func__, stream); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return destroy_stream(__func__, stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return call(__func__, [&] { require_not_captured(stream); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return call(__func__, [&] { require_not_captured(stream); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return call(__func__, [&] {
    require_not_captured(stream);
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
  return call(__func__, [&] { state().events.remove(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return call(__func__, [&] { mark_event("aclrtRecordEvent", event, stream, true); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return call(__func__, [&] { mark_event("aclrtResetEvent", event, stream, false); });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return call(__func__, [&] {
    output(status) = state().events.at(event).recorded_us ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                          : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return call(__func__, [&] { state().events.at(event); });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return call(__func__, [&] {
    const std::optional<double> start = state().events.at(startEvent).recorded_us;
    const std::optional<double> end = state().events.at(endEvent).recorded_us;
    if (!start || !end) throw Failure{ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "an event has not been recorded"};
    output(ms) = static_cast<float>((*end - *start) / 1000);
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return call(__func__, [&] {
    const Graph* graph = state().graphs.find(state().events.at(event).capture);
    if (graph != nullptr && graph->origin != nullptr)
      state().streams.at(stream).capture = capture_of(graph->origin);
    submit(stream, "aclrtStreamWaitEvent", [] {});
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
    graph->origin = nullptr;
    for (auto& [handle, joined] : state().streams.objects()) {
      if (joined.capture == capture) joined.capture = nullptr;
    }
  });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  return call(__func__, [&] {
    require_not_captured(stream);
    for (const Task& task : state().graphs.at(modelRI).tasks) task.work();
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
