# find_package(carom) gives carom::core, and carom::client where it was installed and msgpack-c is
# found. find_package(carom REQUIRED COMPONENTS client) insists on the latter.
include(${CMAKE_CURRENT_LIST_DIR}/carom-core.cmake)

if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/carom-client.cmake)
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
        pkg_search_module(CAROM_MSGPACK QUIET IMPORTED_TARGET msgpack-c msgpack)
    endif()
    if(CAROM_MSGPACK_FOUND)
        include(${CMAKE_CURRENT_LIST_DIR}/carom-client.cmake)
    endif()
endif()

foreach(carom_part IN LISTS carom_FIND_COMPONENTS)
    if(TARGET carom::${carom_part})
        set(carom_${carom_part}_FOUND TRUE)
    elseif(carom_FIND_REQUIRED_${carom_part})
        set(carom_FOUND FALSE)
        set(carom_NOT_FOUND_MESSAGE "There is no carom::${carom_part}. The components are core, \
and client, which needs pkg-config and msgpack-c.")
    endif()
endforeach()
