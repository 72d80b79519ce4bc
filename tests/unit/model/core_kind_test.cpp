// A core that exists only here: the vector core with a fifth pipe, MTE1, which copies to and from a third
// memory, L1.
#include "models/machine/core_kind.h"

#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>

#include "ascsim/dialect.h"
#include "kernel_operator.h"
#include "sim/session/dwarf_source_map.h"
#include "sim/session/simulation.h"
#include "tests/support/bench.h"
#include "traces/run_record.h"

namespace ascsim::test {
namespace {

using testing::HasSubstr;

const Pipe kMte1 = define_pipe(4, {"MTE1", "MTE1", 'l'});
const Space kL1 = define_space("L1");
constexpr std::uint32_t kL1Bytes = 4096;
constexpr std::uint32_t kBytes = 256;

void add_mte1(ChipSpec& chip) {
  static const CoreKind kKind = [] {
    CoreKind kind = vector_core();
    kind.units.push_back(
        {kMte1, Engine::transfer, [](const ChipSpec& of) -> const MteSpec& { return of.mte2; }});
    kind.memories.push_back({kL1, [](const ChipSpec&) { return kL1Bytes; }});
    kind.routes.insert(kind.routes.end(), {{Space::ub, kL1, Pipe::mte3}, {kL1, Space::ub, kMte1}});
    return kind;
  }();
  chip.core = &kKind;
}

constexpr TypeSet kAnyBytes{DType::u8};
constexpr isa::Definition kToL1{
    .api = "ToL1", .mnemonic = "to_l1", .unit = isa::Unit::mte3, .on_2201 = kAnyBytes};
constexpr isa::Definition kToL1OnV{.api = "ToL1", .mnemonic = "to_l1", .on_2201 = kAnyBytes};
const isa::Definition kFromL1{.api = "FromL1", .mnemonic = "from_l1", .on_2201 = kAnyBytes, .pipe = kMte1};

class L1Copy final : public isa::Instruction {
 public:
  L1Copy(const isa::Definition& definition, std::uint32_t ub, std::uint32_t l1)
      : Instruction(definition, DType::u8), ub_(ub), l1_(l1), to_l1_(&definition != &kFromL1) {
    access(to_l1_ ? Mode::read : Mode::write, "ub", isa::UbRef::at(ub), {.bytes = kBytes});
    access(to_l1_ ? Mode::write : Mode::read, "l1", kL1, {l1, kBytes});
  }

  void execute(isa::Memory& memory) const override {
    std::uint8_t* const l1 = (*memory.local)[kL1] + l1_;
    to_l1_ ? std::memcpy(l1, memory.ub + ub_, kBytes) : std::memcpy(memory.ub + ub_, l1, kBytes);
  }

 private:
  std::uint32_t ub_;
  std::uint32_t l1_;
  bool to_l1_;
};

void copy(const isa::Definition& definition, std::uint32_t ub, std::uint32_t l1) {
  isa::issue(std::make_unique<L1Copy>(definition, ub, l1));
}

class FifthPipe : public testing::Test {
 protected:
  FifthPipe() { std::iota(sent_.begin(), sent_.end(), 0); }

  /// From UB to L1 on MTE3, and back to another place on MTE1.
  void there_and_back(bool ordered) {
    bench_.run([&] {
      write_ub(0, sent_);
      copy(kToL1, 0, 512);
      if (ordered) {
        isa::issue(isa::Sync::set_flag(Pipe::mte3, kMte1, 0));
        isa::issue(isa::Sync::wait_flag(Pipe::mte3, kMte1, 0));
      }
      copy(kFromL1, 1024, 512);
      received_ = read_ub<std::uint8_t>(1024, kBytes);
    });
  }

  Bench bench_{Arch::dav_2201, {.adjust = add_mte1}};
  std::vector<std::uint8_t> sent_ = std::vector<std::uint8_t>(kBytes);
  std::vector<std::uint8_t> received_;
};

TEST_F(FifthPipe, MovesBytesThroughTheThirdMemory) {
  there_and_back(true);
  EXPECT_EQ(bench_.report(), "");
  EXPECT_EQ(received_, sent_);
}

TEST_F(FifthPipe, RacesInTheThirdMemoryWithoutItsFlag) {
  there_and_back(false);
  EXPECT_EQ(bench_.report(), "race: MTE1 reads L1 bytes that MTE3 may still be writing (read after write)\n");
  EXPECT_THAT(bench_.findings().at(0).fix_code, HasSubstr("SetFlag<AscendC::HardEvent::MTE3_MTE1>"));
  EXPECT_NE(received_, sent_);
}

TEST_F(FifthPipe, IsNamedInADeadlock) {
  bench_.run([] { isa::issue(isa::Sync::wait_flag(Pipe::v, kMte1, 1)); });
  EXPECT_THAT(bench_.report(), HasSubstr("deadlock: MTE1 of block 0 waits for ever in WaitFlag<V_MTE1>(1)"));
}

TEST_F(FifthPipe, KeepsToItsRoutesAndToTheMemorysSize) {
  bench_.run([] { copy(kToL1OnV, 0, 0); });
  bench_.run([] { copy(kFromL1, 0, kL1Bytes - 32); });
  EXPECT_THAT(bench_.report(), HasSubstr("unsupported: ToL1: V of this core cannot write L1"));
  EXPECT_THAT(bench_.report(),
              HasSubstr("out-of-bounds: FromL1 reads l1 at L1 [0xfe0, 0x10e0), past its 4096 bytes"));
}

TEST_F(FifthPipe, HasItsRowInTheReportTheTraceAndThePage) {
  const std::filesystem::path folder = testing::TempDir() + "fifth_pipe";
  std::filesystem::remove_all(folder);
  DwarfSourceMap sources;
  traces::RunRecord record({.folder = folder, .vcd = true}, bench_.simulation().spec(), sources);
  bench_.simulation().observers().add(record.observer());
  there_and_back(true);
  record.finish(bench_.simulation().findings());

  const auto text_of = [&](const char* name) {
    return (std::stringstream() << std::ifstream(folder / name).rdbuf()).str();
  };
  EXPECT_THAT(text_of("report.json"), HasSubstr(R"("MTE1": {)"));
  EXPECT_THAT(text_of("trace.json"), HasSubstr(R"("cat":"MTE3ToMTE1")"));
  EXPECT_THAT(text_of("trace.json"), testing::ContainsRegex(R"("name":"FromL1"[^{]*"tid":"MTE1")"));
  EXPECT_THAT(text_of("trace.vcd"), HasSubstr("MTE1_busy"));
  EXPECT_THAT(text_of("report.html"), HasSubstr(R"({"name": "MTE1","contention": "bandwidth")"));
  EXPECT_THAT(text_of("report.html"), HasSubstr(R"("label": "FromL1","track": 4)"));
}

TEST(VectorCore, RefusesAPipeThatItLacks) {
  Bench bench(Arch::dav_2201);
  bench.run([] { isa::issue(isa::Sync::barrier(kMte1)); });
  EXPECT_THAT(bench.report(), HasSubstr("needs the pipe MTE1, which this core lacks"));
}

}  // namespace
}  // namespace ascsim::test
