#error "the CMake file names another kernel for this chip"
