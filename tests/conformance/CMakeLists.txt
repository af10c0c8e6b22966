add_executable(conformance-c driver.c)
target_compile_definitions(conformance-c PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(conformance-c PRIVATE carom::client carom_options)
set_target_properties(conformance-c PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
