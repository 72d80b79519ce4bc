# CPack runs this when it has staged the package. The .run file is installer.sh, and then the staged files.
set(payload "${CPACK_TEMPORARY_DIRECTORY}.tar.gz")
set(installer "${CPACK_PACKAGE_DIRECTORY}/${CPACK_PACKAGE_FILE_NAME}.run")
execute_process(COMMAND tar --create --gzip --force-local --file "${payload}" -C "${CPACK_TEMPORARY_DIRECTORY}/packages"
                        vendors COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND cat "${CMAKE_CURRENT_LIST_DIR}/installer.sh" "${payload}" OUTPUT_FILE "${installer}"
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod +x "${installer}" COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "Made ${installer}")
