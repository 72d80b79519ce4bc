# The Python package lies where the vendor's toolkit has its own. pytest finds the plugin through the metadata.
set(site python/site-packages)
ascsim_link(${PROJECT_SOURCE_DIR}/tools/python/ascsim ${site}/ascsim)
set(metadata ${home}/${site}/ascsim-${PROJECT_VERSION}.dist-info)
foreach(name METADATA entry_points.txt)
  configure_file(${PROJECT_SOURCE_DIR}/tools/python/${name}.in ${metadata}/${name} @ONLY)
endforeach()
ascsim_link(../../../bin/ascsim bin/ascsim)

# Debian's Python reads this, so the package of a .deb needs no `ascsim env`.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/ascsim.pth CONTENT "../../ascsim/${site}\n")
