# All that a build for wasm32 makes: the engine, and the pinned match for its tests.

# msgpack-c is used through its headers alone. They lie among the system's, which must stay unseen.
find_path(CAROM_MSGPACK_INCLUDE_DIR msgpack.h PATHS /usr/include /usr/local/include REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CAROM_MSGPACK_INCLUDE_DIR}/msgpack ${PROJECT_BINARY_DIR}/include/msgpack SYMBOLIC)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)

# Every browser that has SIMD has the others too. Relaxed SIMD would give up the server's bits.
add_compile_options(-msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext)
# Players download it, so it is compiled for size. After linking, clang runs wasm-opt by itself.
set(CMAKE_C_FLAGS_RELEASE "-Oz -DNDEBUG")
# With the stack first, running out of it traps and does not overwrite the data.
add_link_options(LINKER:--stack-first,-z,stack-size=4194304,--strip-debug)
link_libraries(carom_options)
set(CMAKE_EXECUTABLE_SUFFIX .wasm)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/*.c)
add_library(wasm_core OBJECT ${core_sources})
target_include_directories(wasm_core PRIVATE ${PROJECT_SOURCE_DIR}/core)

# What a character's move runs through is compiled for speed, and inlined across its files.
set(hot sim/slide geom/convex2 geom/affine base/scratch shape/placed world/view world/move.c
    world/world index/kernels_portable index/broadphase.c index/grid.c index/blocks.c)
list(JOIN hot | hot)
list(FILTER core_sources INCLUDE REGEX "/core/(${hot})[^/]*$")
set_source_files_properties(${core_sources} PROPERTIES
    COMPILE_OPTIONS "-O2;-flto;-fno-vectorize;-fno-slp-vectorize;-fno-unroll-loops")

file(GLOB_RECURSE proto_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.c)
add_executable(carom engine.c ${proto_sources})
target_link_libraries(carom PRIVATE wasm_core)
target_link_options(carom PRIVATE -mexec-model=reactor
    LINKER:--export=engine_start,--export=engine_reserve,--export=engine_answer
    LINKER:--export=engine_reply,--export=engine_trim)

add_executable(match_hash ${PROJECT_SOURCE_DIR}/tests/unit/core/test_match_hash.c)
target_include_directories(match_hash PRIVATE test/cmocka ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(match_hash PRIVATE wasm_core)
