enable_language(CXX)
find_package(Threads REQUIRED)
pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.84)
find_library(BOX2D_LIBRARY box2d REQUIRED)
find_library(CHIPMUNK_LIBRARY chipmunk REQUIRED)
find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)

# A new scenario is one more file in scenarios/.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp peers/*.cpp scenes/*.cpp scenarios/*.cpp)
add_executable(side-by-side ${sources})
target_include_directories(side-by-side PRIVATE .)
target_link_libraries(side-by-side PRIVATE
    carom_core_objects carom_options Threads::Threads carom::msgpack PkgConfig::BULLET PkgConfig::CURL
    ${BOX2D_LIBRARY} ${CHIPMUNK_LIBRARY} ${EMBREE_LIBRARY})
set_target_properties(side-by-side PROPERTIES
    CXX_STANDARD 17 CXX_EXTENSIONS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# The peers get every instruction of the machine that runs them, and fused multiply-adds.
if(NOT CMAKE_CROSSCOMPILING)
    set_source_files_properties(peers/box2d.cpp peers/chipmunk.cpp peers/peer.cpp
        PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
endif()

# Jolt's headers must see the options that conda-forge built it with, and its own CMake package gives
# those of another configuration. It runs on the newer C++ library that comes with it.
set(CAROM_JOLT_PREFIX "" CACHE PATH "Where conda-forge's jolt-physics is, for the benchmark")
if(CAROM_JOLT_PREFIX AND EXISTS ${CAROM_JOLT_PREFIX}/lib/libJolt.so)
    set_source_files_properties(peers/jolt.cpp PROPERTIES
        COMPILE_DEFINITIONS
        "CAROM_HAS_JOLT;NDEBUG;JPH_SHARED_LIBRARY;JPH_CROSS_PLATFORM_DETERMINISTIC;JPH_OBJECT_STREAM"
        COMPILE_OPTIONS "-isystem${CAROM_JOLT_PREFIX}/include;-fno-rtti;-mavx2;-mbmi;-mf16c;-mlzcnt")
    target_link_libraries(side-by-side PRIVATE ${CAROM_JOLT_PREFIX}/lib/libJolt.so)
    target_link_options(side-by-side PRIVATE LINKER:--allow-shlib-undefined)
endif()

# gcc 12 takes the unused members of a std::variant for uninitialised ones.
target_compile_options(side-by-side PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
