# 7.80 is the first libcurl that can be kept from sending a request twice.
pkg_check_modules(CLUSTER_LIBRARIES QUIET IMPORTED_TARGET GLOBAL libcurl>=7.80 jansson>=2.11 nettle)
option(CAROM_CLUSTER "Build the server with --etcd" ${CLUSTER_LIBRARIES_FOUND})

if(NOT CAROM_CLUSTER)
    message(STATUS "carom-server is built without --etcd (CAROM_CLUSTER)")
    target_sources(carom_server PRIVATE cluster/absent.c)
elseif(CLUSTER_LIBRARIES_FOUND)
    file(GLOB cluster_sources CONFIGURE_DEPENDS cluster/*.c)
    list(FILTER cluster_sources EXCLUDE REGEX "/absent\\.c$")
    target_sources(carom_server PRIVATE ${cluster_sources})
    target_link_libraries(carom_server PRIVATE PkgConfig::CLUSTER_LIBRARIES)

    # Linked into nothing, but compiled and linted, so that it keeps step with cluster.h.
    add_library(carom_absent_cluster OBJECT cluster/absent.c)
    target_link_libraries(carom_absent_cluster PRIVATE carom_server carom_options)
else()
    message(FATAL_ERROR "CAROM_CLUSTER needs Nettle, libcurl 7.80 or later and Jansson 2.11 or later")
endif()
