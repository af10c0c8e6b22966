pkg_check_modules(LOAD_LIBRARIES REQUIRED IMPORTED_TARGET libuv jansson)

file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
add_executable(carom-bench ${bench_sources})
target_compile_definitions(carom-bench PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(carom-bench PRIVATE carom::client carom_options PkgConfig::LOAD_LIBRARIES m)
