project(small_library)
