# It takes plain types from the core's headers and none of its code, so clients can link it alone.
file(GLOB_RECURSE proto_sources CONFIGURE_DEPENDS *.c)
add_library(carom_proto STATIC ${proto_sources})
target_include_directories(carom_proto PUBLIC
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(carom_proto PRIVATE carom_options)
set_target_properties(carom_proto PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
