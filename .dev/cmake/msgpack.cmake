# Gives carom::msgpack where msgpack-c is found. Installed too, for the static carom::client.
#
# It looks for the files themselves: msgpack-c's pkg-config and CMake packages have other names in
# versions 4, 5 and 6, and Debian 13's pkg-config file has relative paths, which CMake refuses.
find_path(CAROM_MSGPACK_INCLUDE_DIR msgpack.h)
find_library(CAROM_MSGPACK_LIBRARY NAMES msgpack-c msgpackc)

if(CAROM_MSGPACK_INCLUDE_DIR AND CAROM_MSGPACK_LIBRARY AND NOT TARGET carom::msgpack)
    add_library(carom::msgpack UNKNOWN IMPORTED GLOBAL)
    set_target_properties(carom::msgpack PROPERTIES
        IMPORTED_LOCATION ${CAROM_MSGPACK_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${CAROM_MSGPACK_INCLUDE_DIR})
endif()
