# It takes plain types from the core's headers and none of its code, so clients can link it alone.
file(GLOB proto_sources CONFIGURE_DEPENDS schema/*.c schema/areas/*.c wire/*.c)
add_library(carom_proto STATIC ${proto_sources})
target_include_directories(carom_proto PUBLIC
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(carom_proto PUBLIC carom::msgpack PRIVATE carom_options)
set_target_properties(carom_proto PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

# The methods stand on the core, and only a host links them.
file(GLOB methods_sources CONFIGURE_DEPENDS methods/*.c)
add_library(carom_methods STATIC ${methods_sources})
target_link_libraries(carom_methods PUBLIC carom_proto carom::core PRIVATE carom_options)
