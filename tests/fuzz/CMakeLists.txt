# Any build knows the sources, so that they are linted. Only the fuzz variant can link them.
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
add_custom_target(fuzzers)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_compile_definitions(${name} PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
    set(library carom_server)
    if(name MATCHES "^fuzz_(gltf|ldtk|obj|rule|tiled)")
        set(library carom_level)
    endif()
    target_link_libraries(${name} PRIVATE carom_options
        ${library})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name})
endforeach()

# The index's kernels parse nothing, and with every check they take a third of the build.
if(CAROM_SANITIZE MATCHES fuzzer)
    file(GLOB kernels ${PROJECT_SOURCE_DIR}/core/index/kernels_*.c)
    set_property(SOURCE ${kernels} TARGET_DIRECTORY carom_core_objects
        APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link,undefined)
endif()
