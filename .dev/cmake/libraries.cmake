# Makes the libraries that other projects link, and installs them.
include(GNUInstallDirs)

# Within one archive, every function that its objects share is a global name that could clash with
# the program's own. So the objects are first linked into one, whose hidden names become local.
function(carom_seal_objects sealed)
    list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
    set(localize "")
    if(NOT APPLE) # whose linker does this by itself
        set(localize COMMAND ${CMAKE_OBJCOPY} --localize-hidden
            --remove-section=.gnu.lto_* --remove-section=.gnu.debuglto_* ${sealed})
    endif()
    add_custom_command(OUTPUT ${sealed}
        COMMAND ${CMAKE_LINKER} -r -o ${sealed} ${objects}
        ${localize}
        DEPENDS ${ARGN} ${objects}
        COMMAND_EXPAND_LISTS VERBATIM)
    # A parent project's link-time optimisation would leave them no machine code to link.
    set_target_properties(${ARGN} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

# carom_add_libraries(part FILE name SUMMARY text OBJECTS target... HEADERS folder...
#                     [LINK library...] [PC_PRIVATE lines])
#
# Gives carom::<part>, which is static, and carom::<part>_shared. Both are installed as lib<name>,
# with <name>.pc. PC_PRIVATE tells pkg-config what LINK tells CMake.
function(carom_add_libraries part)
    cmake_parse_arguments(LIBRARY "" "FILE;SUMMARY;PC_PRIVATE" "OBJECTS;HEADERS;LINK" ${ARGN})
    set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${LIBRARY_FILE}.o)
    carom_seal_objects(${sealed} ${LIBRARY_OBJECTS})
    list(TRANSFORM LIBRARY_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
    set(static carom_${part})
    set(shared carom_${part}_shared)
    add_library(${static} STATIC ${sealed})
    add_library(${shared} SHARED ${LIBRARY_OBJECTS})
    add_library(carom::${part} ALIAS ${static})
    add_library(carom::${part}_shared ALIAS ${shared})
    set_target_properties(${static} PROPERTIES EXPORT_NAME ${part})
    # Public structs may grow between releases before 1.0.
    set_target_properties(${shared} PROPERTIES EXPORT_NAME ${part}_shared
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    foreach(target IN ITEMS ${static} ${shared})
        set_target_properties(${target} PROPERTIES OUTPUT_NAME ${LIBRARY_FILE} LINKER_LANGUAGE C
            ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
        target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${LIBRARY_HEADERS}>")
        target_link_libraries(${target} PRIVATE ${LIBRARY_LINK})
        if(PROJECT_IS_TOP_LEVEL)
            add_dependencies(libraries ${target})
        endif()
    endforeach()

    if(NOT CAROM_INSTALL)
        set_target_properties(${shared} PROPERTIES EXCLUDE_FROM_ALL ON)
        return()
    endif()
    install(TARGETS ${static} ${shared} EXPORT carom-${part}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT carom-${part} NAMESPACE carom:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/carom)
    list(TRANSFORM LIBRARY_HEADERS APPEND /carom)
    install(DIRECTORY ${LIBRARY_HEADERS} TYPE INCLUDE)

    # Paths are relative to the file itself, so that a tarball works wherever it is unpacked.
    file(RELATIVE_PATH pc_to_headers
        ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${LIBRARY_FILE}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${LIBRARY_FILE}.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
