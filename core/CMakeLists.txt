file(GLOB core_sources CONFIGURE_DEPENDS
    base/*.c geom/*.c index/*.c shape/*.c shape/tiles/*.c shape/types/*.c
    world/*.c query/*.c sim/*.c)

# The programs and the unit tests link these objects; the libraries are made from them.
add_library(carom_core_objects OBJECT ${core_sources})
target_include_directories(carom_core_objects PUBLIC include PRIVATE .)
target_link_libraries(carom_core_objects PUBLIC m PRIVATE carom_options)
set_target_properties(carom_core_objects PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

# Only these files may use AVX2: they are called after asking the processor.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_source_files_properties(index/kernels_avx2.c index/sorted_kernels_avx2.c
        index/bvh_avx2.c index/height_ray_avx2.c
        PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mpopcnt")
endif()

carom_add_libraries(core FILE carom SUMMARY "Geometry, spatial indexes and worlds of bodies"
    OBJECTS carom_core_objects HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/include
    LINK m PC_PRIVATE "Libs.private: -lm")
