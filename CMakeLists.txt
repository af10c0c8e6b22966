cmake_minimum_required(VERSION 3.22)
project(carom VERSION 0.2.0 LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Inside another project the defaults give libcarom alone, which needs nothing but a C compiler.
option(CAROM_BUILD_PROGRAMS "Build the server, the tools and the C client" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_BUILD_BENCH "Build the side-by-side benchmark" OFF)
option(CAROM_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_WERROR "Treat warnings as errors" OFF)
set(CAROM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-adds would make results depend on the compiler and the processor. So would gcc 12's
# vectoriser of straight code, which drops the rounding from a double that goes to float and back.
add_library(carom_options INTERFACE)
target_compile_options(carom_options INTERFACE
    -ffp-contract=off -fno-math-errno $<$<C_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>
    -Wall -Wextra -Wpedantic -Wconversion -Wvla -Wformat=2 $<$<BOOL:${CAROM_WERROR}>:-Werror>
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>)
# An enumeration's constant is a plain int in C, but newer clangs warn of one beside a float.
target_compile_options(carom_options INTERFACE
    $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-enum-float-conversion>)

# There, asking for POSIX hides the system's own calls, such as F_FULLFSYNC.
if(APPLE)
    target_compile_definitions(carom_options INTERFACE _DARWIN_C_SOURCE)
endif()

# The Sanitize build type keeps assertions, and is quick both to compile and to run.
set(CMAKE_C_FLAGS_SANITIZE "-O1 -g1")
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1")
if(CAROM_SANITIZE)
    add_compile_options(
        -fsanitize=${CAROM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${CAROM_SANITIZE})
endif()

if(PROJECT_IS_TOP_LEVEL)
    add_custom_target(programs)
    add_custom_target(libraries)
    # Whatever writes a source or header at build time hangs on this, so that it can be linted.
    add_custom_target(generated)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32 AND PROJECT_IS_TOP_LEVEL)
    add_subdirectory(clients/wasm)
    return()
endif()

include(.dev/cmake/libraries.cmake)
add_subdirectory(core)

if(CAROM_BUILD_PROGRAMS OR CAROM_BUILD_TESTS)
    find_package(PkgConfig REQUIRED)
endif()

if(CAROM_BUILD_PROGRAMS)
    include(.dev/cmake/msgpack.cmake)
    if(NOT TARGET carom::msgpack)
        message(FATAL_ERROR "The programs need msgpack-c: libmsgpack-dev in Debian and Ubuntu, "
            "msgpack in Homebrew. Name any other place in CMAKE_PREFIX_PATH.")
    endif()
    add_subdirectory(proto)
    add_subdirectory(server)
    add_subdirectory(clients/c)
    add_subdirectory(clients/cli)
    add_subdirectory(clients/bench)
    # Never built here. It gives linters and editors the flags of the WebAssembly host.
    add_library(wasm_engine OBJECT EXCLUDE_FROM_ALL clients/wasm/engine.c)
    target_link_libraries(wasm_engine PRIVATE carom_methods carom_options)
    add_subdirectory(.dev/generate)
endif()

foreach(program IN ITEMS carom-server carom-cli carom-bench)
    if(TARGET ${program} AND PROJECT_IS_TOP_LEVEL)
        add_dependencies(programs ${program})
    endif()
    if(TARGET ${program} AND CAROM_INSTALL)
        install(TARGETS ${program})
    endif()
endforeach()

if(CAROM_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(CAROM_BUILD_BENCH)
    add_subdirectory(tests/bench)
endif()

if(CAROM_INSTALL)
    include(.dev/cmake/packaging.cmake)
endif()
