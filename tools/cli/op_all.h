// ascsim op --all: every operator of a library.
#pragma once

#include "tools/cli/command_line.h"

namespace ascsim::tools {

/// For --help.
po::options_description survey_option_list();

int run_all_operators(const Command& command, const Words& arguments);

}  // namespace ascsim::tools
