// The observer that builds the graph of a launch. A node lives for as long as some memory holds what it led
// to.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "models/events/environment.h"
#include "sim/history/node.h"

namespace ascsim::history {

class Recorder : public Observer, public InstructionKeeper {
 public:
  /// Beyond this, a store to GM that nobody has asked about keeps no history. Beyond twice this, nothing
  /// does.
  static constexpr std::uint64_t kBudgetBytes = 512 << 20;

  ~Recorder() override { end_recording(); }

  void on_launch_begin(const LaunchInfo& launch) override;
  void on_launch_end(const LaunchResult& result) final;
  void on_block_begin(Place place, Cycles time) final;
  void on_issue(Place place, const Step& step) final;
  bool watches(Place /*place*/, const Step& /*step*/) final { return recording_; }
  void before_execute(Place place, const Step& step, const isa::Memory& memory) final;
  void after_execute(Place place, const Step& step, const isa::Memory& memory) final;
  void on_scalar_access(Place place, const ScalarEvent& event) final;
  void on_thread_access(Place place, const ThreadAccess& access) final;
  void keep(std::unique_ptr<isa::Instruction> instruction) final;

  const LaunchInfo& launch() const { return launch_; }
  const Writers& gm() const { return gm_; }
  /// Whether the instructions at `site` always had the same scalar, whatever scalar code had just read.
  bool has_constant_scalar(Site site) const;
  bool has_varying_scalar(Site site) const { return scalars_.contains(site) && scalars_.at(site).varied; }

 protected:
  /// `bytes` of GM now hold elements of `type`, which is none for scalar code. Returns whether their history
  /// will be asked for.
  virtual bool on_store(const NodeRef& node, Range bytes, DType type) = 0;
  /// The graph, GM and the instructions are all still there.
  virtual void conclude() = 0;
  /// Lets this launch go unrecorded.
  void end_recording();

 private:
  struct Issued {
    std::uint64_t call = 0;
    std::vector<NodeRef> scalar_reads;
  };
  struct Core {
    PerSpace<Writers> memories;
    NodeRef results_writer;
    std::vector<NodeRef> scalar_reads;  // since it last did something else
    bool reading = false;
    std::uint32_t thread = 0;                // that made those reads, in a SIMT function
    std::map<std::uint64_t, Issued> issued;  // by the index of the step
    Site call_site = 0;
    std::uint64_t call = 0;
  };
  struct Scalars {
    std::uint64_t first = 0;
    std::vector<std::uint8_t> first_read;
    bool reads_varied = false;
    bool varied = false;
  };

  Writers& writers_of(Place place, Space space);
  std::uint64_t call_of(Core& core, const char* library_call, Site site);
  void add_slice(Node& node, const isa::Access& access, DType type, Range run, const std::uint8_t* local);
  void note_write(const NodeRef& node, const isa::Access& access, DType type, bool& wanted);

  std::uint64_t live_bytes_ = 0;
  bool recording_ = false;
  LaunchInfo launch_;
  std::uint64_t calls_ = 0;
  std::map<std::uint32_t, Core> cores_;
  Writers gm_;
  std::map<Site, Scalars> scalars_;
  NodeRef executing_;
};

/// Where the host has `bytes` of GM. Null unless they lie in one allocation, which the launch may use.
std::uint8_t* gm_bytes(Range bytes);

}  // namespace ascsim::history
