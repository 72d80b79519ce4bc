# The ascsim program.
