pkg_check_modules(SERVER_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libuv libxxhash libmicrohttpd
    jansson nettle)
find_package(Threads REQUIRED)

# All but main is a library, for the tests and the fuzzers.
file(GLOB server_sources CONFIGURE_DEPENDS
    *.c base/*.c host/*.c http/*.c net/*.c store/*.c worlds/*.c)
list(FILTER server_sources EXCLUDE REGEX "/main\\.c$")
add_library(carom_server STATIC ${server_sources})
target_compile_definitions(carom_server PUBLIC _GNU_SOURCE)
target_link_libraries(carom_server
    PUBLIC carom_methods PkgConfig::SERVER_LIBRARIES Threads::Threads
    PRIVATE carom_options)

include(cluster/cluster.cmake)
include(http/viewer.cmake OPTIONAL)

add_executable(carom-server main.c)
target_link_libraries(carom-server PRIVATE carom_server carom_options)
