find_package(Threads REQUIRED)
set(cli ${PROJECT_SOURCE_DIR}/clients/cli)
add_compile_definitions(_XOPEN_SOURCE=700)

carom_add_test(client SOURCES test_client.c mock.c
    LIBRARIES carom::client carom::msgpack Threads::Threads)
carom_add_test(tiled SOURCES test_tiled.c LIBRARIES carom_level)
carom_add_test(obj SOURCES test_obj.c ${cli}/plan.c LIBRARIES carom_level)
carom_add_test(line SOURCES test_line.c ${cli}/line.c LIBRARIES carom::client carom_proto)
