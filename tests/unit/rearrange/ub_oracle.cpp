#include "tests/unit/rearrange/ub_oracle.h"

namespace ascsim::test {
namespace {

constexpr std::uint32_t kBytes = 4 * kArea;
constexpr std::uint8_t kRead = 1, kWritten = 2, kAnyValue = 4;

void mark(std::vector<std::uint8_t>& accesses, std::uint64_t offset, std::uint64_t bytes, std::uint8_t kind) {
  ASSERT_LE(offset + bytes, kBytes);
  for (std::uint8_t* byte = accesses.data() + offset; bytes-- > 0;) *byte++ |= kind;
}

}  // namespace

void UbOracle::run(Arch arch, const std::function<void(UbOracle&)>& body) {
  SCOPED_TRACE(name(arch));
  UbOracle oracle;
  oracle.before_.resize(kBytes);
  for (std::uint8_t& byte : oracle.before_) byte = oracle.random_();
  oracle.after_ = oracle.before_;
  oracle.wanted_.resize(kBytes);
  oracle.declared_.resize(kBytes);
  Bench bench(arch, {.observer = &oracle});
  EXPECT_TRUE(bench.run([&] { body(oracle); }).finished);
  EXPECT_EQ(bench.report(), "");
}

void UbOracle::read(std::uint32_t offset, void* to, std::uint32_t bytes) {
  mark(wanted_, offset, bytes, kRead);
  std::memcpy(to, &before_[offset], bytes);
}

void UbOracle::write(std::uint32_t offset, const void* from, std::uint32_t bytes) {
  mark(wanted_, offset, bytes, kWritten);
  std::memcpy(&after_[offset], from, bytes);
}

void UbOracle::move(std::uint32_t to, std::uint32_t from, std::uint32_t bytes) {
  mark(wanted_, from, bytes, kRead);
  write(to, &before_[from], bytes);
}

void UbOracle::scratch(std::uint32_t offset, std::uint32_t bytes) {
  mark(wanted_, offset, bytes, kWritten | kAnyValue);
}

void UbOracle::expect(const std::function<void()>& call) {
  write_ub(0, before_);
  std::memset(declared_.data(), 0, kBytes);
  call();
  const std::vector<std::uint8_t> ub = read_ub<std::uint8_t>(0, kBytes);
  const std::uint8_t *got = ub.data(), *after = after_.data(), *wanted = wanted_.data(),
                     *declared = declared_.data();
  for (std::uint32_t i = 0; i < kBytes; ++i) {
    const bool right_value = got[i] == after[i] || (wanted[i] & kAnyValue) != 0;
    if (right_value && declared[i] == (wanted[i] & ~kAnyValue)) continue;
    ADD_FAILURE() << "byte " << i << " is " << +got[i] << " with accesses " << +declared[i] << ", not "
                  << +after[i] << " with " << +wanted[i];
    break;
  }
  after_ = before_;
  std::memset(wanted_.data(), 0, kBytes);
}

void UbOracle::declare(Range bytes, Mode mode) {
  mark(declared_, bytes.begin, bytes.size(), mode == Mode::read ? kRead : kWritten);
}

void UbOracle::on_retire(Place /*place*/, const Step& step) {
  if (!step.instruction) return;
  for (const isa::Access& access : step.instruction->footprint()) {
    access.region.for_each_run([&](Range bytes) { declare(bytes, access.mode); });
  }
}

void UbOracle::on_scalar_access(Place /*place*/, const ScalarEvent& event) {
  // The bench's own reads and writes take all of the test's UB.
  if (event.access.bytes.size() < kBytes) declare(event.access.bytes, event.access.mode);
}

std::string findings_of(Arch arch, const std::function<void()>& kernel) {
  Bench bench(arch);
  bench.run([&] {
    write_ub(0, std::vector<std::uint8_t>(kBytes));
    kernel();
  });
  return bench.report();
}

}  // namespace ascsim::test
