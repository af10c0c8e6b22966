pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# One cmocka program, run by ctest as `name`: carom_add_test(name SOURCES ... [LIBRARIES ...])
function(carom_add_test name)
    cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(test_${name} ${TEST_SOURCES})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(test_${name} PRIVATE ${TEST_LIBRARIES} carom_options PkgConfig::CMOCKA m)
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

add_subdirectory(unit/core)
if(TARGET carom_client)
    add_subdirectory(unit/clients)
    add_subdirectory(unit/proto)
    add_subdirectory(integration)
endif()
