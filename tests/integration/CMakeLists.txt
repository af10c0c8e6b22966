# A cmocka program that needs a server, so test_client_c.py runs it and ctest does not.
add_executable(remote-calls remote_calls.c)
target_include_directories(remote-calls PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(remote-calls PRIVATE carom::client carom_options PkgConfig::CMOCKA m)
set_target_properties(remote-calls PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Compiled in every build, so that it is linted; linked only where it is needed.
add_library(tsan_descriptors OBJECT ../support/tsan_descriptors.c)
target_compile_definitions(tsan_descriptors PRIVATE _GNU_SOURCE)
target_link_libraries(tsan_descriptors PRIVATE carom_options)
if(CAROM_SANITIZE MATCHES "thread")
    target_link_libraries(carom-server PRIVATE tsan_descriptors -Wl,--wrap=openat)
endif()

# As above; test_cluster_names.py builds the copy that it preloads, with no sanitizer.
add_library(fake_names OBJECT fake_names.c)
target_compile_definitions(fake_names PRIVATE _GNU_SOURCE)
target_link_libraries(fake_names PRIVATE carom_options)
