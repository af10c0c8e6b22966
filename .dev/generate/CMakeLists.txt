# Built from the tables alone, so that it runs while a new method still has no handler.
file(GLOB areas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/schema/areas/*.c)
pkg_check_modules(EXPORT_JANSSON REQUIRED IMPORTED_TARGET jansson)
add_executable(export-schema EXCLUDE_FROM_ALL export.c ${areas}
    ${PROJECT_SOURCE_DIR}/proto/schema/field.c ${PROJECT_SOURCE_DIR}/proto/schema/schema.c)
target_include_directories(export-schema PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(export-schema PRIVATE carom_options PkgConfig::EXPORT_JANSSON)
set_target_properties(export-schema PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
