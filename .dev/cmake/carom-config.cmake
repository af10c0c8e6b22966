# find_package(carom) gives carom::core, and carom::client where it was installed and msgpack-c is
# found. find_package(carom REQUIRED COMPONENTS client) insists on the latter.
include(${CMAKE_CURRENT_LIST_DIR}/carom-core.cmake)

if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/carom-client.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/msgpack.cmake)
    if(TARGET carom::msgpack)
        include(${CMAKE_CURRENT_LIST_DIR}/carom-client.cmake)
    endif()
endif()

foreach(carom_part IN LISTS carom_FIND_COMPONENTS)
    if(TARGET carom::${carom_part})
        set(carom_${carom_part}_FOUND TRUE)
    elseif(carom_FIND_REQUIRED_${carom_part})
        set(carom_FOUND FALSE)
        set(carom_NOT_FOUND_MESSAGE "There is no carom::${carom_part}. The components are core, \
and client, which needs msgpack-c.")
    endif()
endforeach()
