// SystemC's own main() wants this, though an Ascend C program has a main() of its own. A SystemC program's
// definition takes its place.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }
