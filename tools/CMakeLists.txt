pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
find_package(Threads REQUIRED)

file(GLOB rewrite_sources CONFIGURE_DEPENDS rewrite/*.cpp)
add_library(ascsim_rewrite STATIC ${rewrite_sources})
target_link_libraries(ascsim_rewrite PUBLIC fmt::fmt)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM program_sources ${rewrite_sources})
add_executable(ascsim ${program_sources})
target_compile_definitions(ascsim PRIVATE ASCSIM_VERSION="${PROJECT_VERSION}")
# The program spends its time waiting for others, so optimising it would only slow the build.
target_compile_options(ascsim PRIVATE -O0)
target_link_libraries(ascsim PRIVATE ascsim_rewrite ascsim_runtime Boost::filesystem Boost::json
                      Boost::program_options PkgConfig::XxHash Threads::Threads tomlplusplus::tomlplusplus)

include(cmake/home.cmake)
include(cmake/install.cmake)
