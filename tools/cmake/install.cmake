# The installed prefix has the layout of the build folder, with copies in place of the links.
set_target_properties(ascsim PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(ascsim_op PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS ascsim ascsim_op ascsim_runtime RUNTIME DESTINATION bin LIBRARY DESTINATION lib)

set(destination lib/ascsim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/sim/include ${PROJECT_SOURCE_DIR}/kernels DESTINATION ${destination})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/models DESTINATION ${destination}/include FILES_MATCHING PATTERN *.h
        PATTERN chips EXCLUDE)
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/package/ DESTINATION ${destination}/share/cmake/ASC)
install(DIRECTORY ${home}/share/cmake/tikicpulib DESTINATION ${destination}/share/cmake)
install(DIRECTORY ${home}/bin ${home}/compiler ${home}/forwarding ${home}/lib64 ${home}/runtime
                  ${home}/tools ${home}/${platform} DESTINATION ${destination} USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${metadata} ${PROJECT_SOURCE_DIR}/tools/python/ascsim DESTINATION ${destination}/${site}
        PATTERN __pycache__ EXCLUDE)
install(FILES ${home}/${site}/bin DESTINATION ${destination}/${site})
install(FILES ${PROJECT_BINARY_DIR}/ascsim.pth DESTINATION lib/python3/dist-packages)
install(FILES ${home}/set_env.sh DESTINATION ${destination})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/ascsim)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ascsim project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ (>= 4:12)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, nlohmann-json3-dev, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang, gdb")
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
