// The chips that ship, and a user's --chip file.
#include <gmock/gmock.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <fstream>

#include "models/machine/chip_spec.h"

namespace ascsim::test {
namespace {

using testing::HasSubstr;

ChipSpec load(const std::string& text, const char* chosen_soc = nullptr) {
  const std::string path =
      testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name() + ".toml";
  std::ofstream(path) << text;
  return load_chip_file(path, chosen_soc != nullptr ? chosen_soc : "Ascend950PR_9589", chosen_soc != nullptr);
}

std::string refusal(const std::string& text, const char* chosen_soc = nullptr) {
  try {
    load(text, chosen_soc);
  } catch (const ChipError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ChipFile, EveryPartHasItsPublishedCoresClockAndL2) {
  const std::tuple<const char*, std::uint32_t, double, double> parts[] = {
      {"910B1", 48, 1850, 192},      {"910B2", 48, 1800, 192},      {"910B3", 40, 1800, 192},
      {"910B4", 40, 1650, 96},       {"950PR_9579", 56, 1650, 128}, {"950PR_9589", 64, 1650, 128},
      {"950PR_9599", 72, 1800, 128}, {"910B2C", 48, 1800, 192},     {"910B4-1", 40, 1500, 168},
      {"910_9391", 48, 1850, 192},   {"910_9372", 40, 1800, 192},   {"950DT_9573", 56, 1650, 112}};
  for (const auto& [soc, cores, mhz, l2] : parts) {
    const ChipSpec chip = load_soc(soc);
    EXPECT_EQ(std::tuple(chip.cores, chip.clock_mhz, chip.gm.l2_mib), std::tuple(cores, mhz, l2)) << soc;
  }
}

TEST(ChipFile, APartOrAFamilyMayBeNamedInAnyLetterCase) {
  for (const std::string& soc : soc_names()) {
    EXPECT_EQ(load_soc(boost::to_lower_copy(soc)).soc, soc);
    EXPECT_EQ(load_soc(boost::to_upper_copy(soc)).arch,
              soc.starts_with("Ascend910") ? Arch::dav_2201 : Arch::dav_3510);
  }
  EXPECT_EQ(load_soc("ascend910_93").soc, "Ascend910_9382");
  EXPECT_EQ(load_soc("ascend950").arch, Arch::dav_3510);
  EXPECT_THROW(load_soc("Ascend310P3"), ChipError);
}

TEST(ChipFile, ChangesOnlyTheValuesThatItNames) {
  const ChipSpec base = load_soc("910B4");
  const ChipSpec chip =
      load("base = \"Ascend910B4\"\r\ngm.l2_mib = 0.5\r\n[vector]\r\nexp.per_repeat = [3, 5]\r\n");
  const auto exp = static_cast<std::size_t>(isa::CostClass::exp);
  EXPECT_EQ(chip.gm.l2_mib, 0.5);
  EXPECT_THAT(chip.vector[exp].per_repeat, testing::ElementsAre(3, 5));
  EXPECT_EQ(chip.vector[exp].fixed, base.vector[exp].fixed);
  EXPECT_EQ(chip.cores, base.cores);
  EXPECT_EQ(load("cores = 2").arch, Arch::dav_3510);
}

TEST(ChipFile, AnUnknownKeyIsNamedWithItsLine) {
  EXPECT_THAT(refusal("[gm]\nl2_mb = 1"), HasSubstr(":2: unknown key gm.l2_mb"));
  EXPECT_THAT(refusal("[tensor]\nunits = 1"), HasSubstr("unknown key tensor"));
}

TEST(ChipFile, OneThatSetsNothingOrCannotBeReadIsRefused) {
  for (const char* text : {"", "# cores = 2\n", "\xEF\xBB\xBF\r\n", "[gm]\n"})
    EXPECT_THAT(refusal(text), HasSubstr("is empty")) << text;
  for (const auto& [path, cause] :
       {std::pair{"/", "a folder"}, {"/dev/null", "not a regular"}, {"/no", "No such"}}) {
    EXPECT_THAT([path = path] { load_chip_file(path, "910B1"); },
                testing::ThrowsMessage<ChipError>(HasSubstr(cause)));
  }
}

TEST(ChipFile, ItsBaseMustAgreeWithAChosenSoc) {
  EXPECT_THAT(refusal("base = 'Ascend910B1'", "910B4"), HasSubstr(":1: this base contradicts --soc 910B4"));
  EXPECT_THAT(refusal("base = 'dav-3510'", "910B4"), HasSubstr("contradicts --soc"));
  for (const char* text : {"base = 'Ascend910B4'", "base = 'dav-2201'", "cores = 2"})
    EXPECT_EQ(load(text, "910B4").soc, "Ascend910B4") << text;
}

TEST(ChipFile, AnImpossibleValueIsNamed) {
  for (const std::string line :
       {"cores = 0", "cores = 1.5", "cores = \"many\"", "clock_mhz = nan", "gm.gigabytes_per_second = -1",
        "gm.alignment_bytes = 96", "ub.usable_bytes = 1048576", "vf.window = 0",
        "vf.physical_vector_registers = 31", "registers.exp.latency = [1, 2, 3]"}) {
    EXPECT_THAT(refusal(line), HasSubstr(line.substr(0, line.find(' ')) + " must")) << line;
  }
  EXPECT_EQ(refusal("vf.physical_vector_registers = 32"), "accepted");
}

}  // namespace
}  // namespace ascsim::test
