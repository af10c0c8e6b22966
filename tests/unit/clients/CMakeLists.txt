find_package(Threads REQUIRED)
set(cli ${PROJECT_SOURCE_DIR}/clients/cli)
add_compile_definitions(_XOPEN_SOURCE=700)

carom_add_test(client SOURCES test_client.c mock.c
    LIBRARIES carom::client carom::msgpack Threads::Threads)
foreach(name ldtk level_grids level_selection obj scene tiled)
    carom_add_test(${name} SOURCES test_${name}.c LIBRARIES carom_level)
endforeach()
carom_add_test(line SOURCES test_line.c ${cli}/line.c LIBRARIES carom::client carom_proto)
