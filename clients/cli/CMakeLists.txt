pkg_check_modules(LEVEL_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL jansson expat zlib libzstd nettle
    libxxhash libpcre2-8 assimp)
pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)

# The readers of level files stand alone, for the tests and the fuzzers.
file(GLOB_RECURSE level_sources CONFIGURE_DEPENDS level/*.c)
add_library(carom_level STATIC ${level_sources})
target_include_directories(carom_level PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(carom_level PUBLIC _XOPEN_SOURCE=700)
target_link_libraries(carom_level PUBLIC carom::core PkgConfig::LEVEL_LIBRARIES m
    PRIVATE carom_proto carom::msgpack carom_options)

file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(carom-cli ${cli_sources})
target_link_libraries(carom-cli PRIVATE carom_level carom::client carom_proto carom_options
    carom::msgpack PkgConfig::LIBEDIT)
