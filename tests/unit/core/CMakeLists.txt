file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name ${source})
    carom_add_test(${name} SOURCES ${source} LIBRARIES carom_core_objects)
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/core)
endforeach()

find_package(Threads REQUIRED)
target_link_libraries(test_sharing PRIVATE Threads::Threads)
