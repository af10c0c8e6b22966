# The library carries its own copy of what it needs from proto/.
file(GLOB client_sources CONFIGURE_DEPENDS src/*.c ../../proto/schema/areas/*.c)
add_library(carom_client_objects OBJECT ${client_sources}
    ../../proto/wire/scan.c
    ../../proto/schema/encode.c ../../proto/schema/field.c ../../proto/schema/schema.c)
target_include_directories(carom_client_objects PRIVATE
    include ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_compile_definitions(carom_client_objects PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(carom_client_objects PRIVATE carom_options carom::msgpack)
set_target_properties(carom_client_objects PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

carom_add_libraries(client FILE carom-client SUMMARY "A client for Carom's collision server"
    OBJECTS carom_client_objects HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/include
    LINK carom::msgpack
    PC_PRIVATE "Requires: carom\nLibs.private: ${CAROM_MSGPACK_LIBRARY}")

# Typed calls take libcarom's value types, whose defaults come from libcarom.
target_link_libraries(carom_client INTERFACE carom_core)
target_link_libraries(carom_client_shared INTERFACE carom_core_shared)
