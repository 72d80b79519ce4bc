// The fields of report.json that say what ran and how it ended.
#include "traces/writers/writers.h"

namespace ascsim::traces {
namespace {

template <class Items>
void write_list(std::string_view name, const Items& items, JsonWriter& json) {
  json.key(name).array();
  for (const auto& item : items) json.value(item);
  json.end();
}

void write_output(const OperatorOutput& output, JsonWriter& json) {
  json.object().field("name", output.name).field("dtype", output.dtype);
  write_list("shape", output.shape, json);
  json.field("file", output.file).field("elements", output.elements);
  if (output.unwritten) json.field("unwritten", *output.unwritten);
  if (const auto& comparison = output.comparison) {
    json.key("comparison").object().field("agrees", comparison->differing == 0);
    json.field("expected", comparison->expected)

        .field("differing", comparison->differing);
    if (comparison->differing != 0) json.field("worst_element", comparison->worst_element);
    json.key("largest_difference").exact(comparison->largest_difference);
    json.key("rtol").exact(comparison->rtol).key("atol").exact(comparison->atol).end();
  }
  json.end();
}

}  // namespace

void write_outcome_fields(const Outcome& outcome, JsonWriter& json) {
  const ProgramEnd& end = outcome.end;
  json.key("outcome").object().field("exit_status", outcome.exit_status);
  json.field("cause", std::string_view(name(outcome.cause))).field("message", outcome.message);
  if (end.how == ProgramEnd::How::exited) json.field("program_status", end.number);
  if (end.how == ProgramEnd::How::killed) json.field("program_signal", signal_name(end.number));
  json.end().key("build").array();
  for (const BuiltUnit& unit : outcome.build) {
    json.object().field("source", unit.source).field("compiler", unit.compiler);
    write_list("options", unit.options, json.field("compiler_version", unit.compiler_version));
    json.end();
  }
  json.end();
  if (!outcome.op) return;
  json.key("operator").object().field("name", outcome.op->name).field("tiling_key", outcome.op->tiling_key);
  json.field("blocks", outcome.op->blocks).field("workspace_bytes", outcome.op->workspace_bytes);
  json.end().key("outputs").array();
  for (const OperatorOutput& output : outcome.op->outputs) write_output(output, json);
  json.end();
}

}  // namespace ascsim::traces
