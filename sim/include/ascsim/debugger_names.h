// Linked into programs that are built with -g. A debugger knows `block_idx` only by its symbol, which has
// another name, and it looks in other files for a name that the current one lacks.
extern "C" long ascsim_block_idx, ascsim_block_num;

[[gnu::used]] static const long& block_idx = ascsim_block_idx;
[[gnu::used]] static const long& block_num = ascsim_block_num;
