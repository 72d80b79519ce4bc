// --why: the histories of some elements of GM.
#pragma once

#include <set>

#include "models/events/finding.h"
#include "sim/history/recorder.h"
#include "sim/session/options.h"
#include "traces/history.h"

namespace ascsim::history {

/// An element's history is that of the last launch that wrote it, or else of the last that had it.
class Historian final : public Recorder {
 public:
  explicit Historian(const std::vector<ElementName>& elements);
  ~Historian() override { end_recording(); }

  void on_launch_begin(const LaunchInfo& launch) override;

  /// Those that there are. An element that no launch had becomes a warning.
  std::vector<traces::History> answers(FindingLog& findings) const;

 private:
  struct Question {
    ElementName element;
    const Parameter* parameter = nullptr;  // of this launch
    DType type = DType::none;
    std::uint32_t size = 0;  // 0 until something tells
    std::optional<traces::History> answer{};
    std::string refusal{};
  };

  bool on_store(const NodeRef& node, Range bytes, DType type) override;
  void conclude() override;
  void answer(Question& question);

  std::vector<Question> questions_;
  std::set<std::string> names_;  // of all parameters so far
  std::uint32_t launches_ = 0;
};

}  // namespace ascsim::history
