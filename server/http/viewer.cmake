# Builds the files of viewer/, and those of three.js that it imports, into the server.
set(three_version 0.111.0)
set(CAROM_THREE_URL https://registry.npmjs.org/three/-/three-${three_version}.tgz CACHE STRING
    "npm's archive of three.js, for a system that has not packaged that version")
set(three_files build/three.module.js examples/jsm/math/ConvexHull.js)

# three.js changes its interface between versions, so only this one will do.
set(three_folder /usr/share/javascript/three)
set(three_licence /usr/share/doc/libjs-three/copyright)
if(EXISTS ${three_folder}/build/three.module.js)
    file(STRINGS ${three_folder}/build/three.module.js is_packaged
        REGEX "^var REVISION = '111';" LIMIT_COUNT 1)
endif()
if(NOT is_packaged)
    set(three_archive ${CMAKE_CURRENT_BINARY_DIR}/three/three-${three_version}.tgz)
    set(three_folder ${CMAKE_CURRENT_BINARY_DIR}/three/package)
    set(three_licence ${three_folder}/LICENSE)
    if(NOT EXISTS ${three_licence})
        message(STATUS "Fetching ${CAROM_THREE_URL}")
        file(DOWNLOAD ${CAROM_THREE_URL} ${three_archive}
            EXPECTED_HASH SHA256=c0f06a76cad7d725a8a21d11d1de145e1f574d68cb130ab2f153e0c1c289bf41)
        file(ARCHIVE_EXTRACT INPUT ${three_archive} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/three)
    endif()
endif()
install(FILES ${three_licence} TYPE DOC RENAME LICENSE.three.js OPTIONAL)

# embed(NAME FOLDER PREFIX FILE...): the list NAME serves those files of FOLDER under PREFIX.
function(embed name folder prefix)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
    list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE paths)
    add_custom_command(OUTPUT ${source}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${source} -DNAME=${name} -DFOLDER=${folder}
            -DPREFIX=${prefix} "-DFILES=${ARGN}" -P ${script}
        DEPENDS ${paths} ${script}
        COMMENT "Embedding ${prefix}"
        VERBATIM)
    add_custom_target(${name} DEPENDS ${source})
    target_sources(carom_server PRIVATE ${source})
    add_dependencies(carom_server ${name})
    if(TARGET generated)
        add_dependencies(generated ${name})
    endif()
endfunction()

set(page ${CMAKE_CURRENT_LIST_DIR}/viewer)
file(GLOB page_files CONFIGURE_DEPENDS RELATIVE ${page}
    ${page}/*.html ${page}/*.css ${page}/*.js ${page}/*.svg)
embed(viewer_assets ${page} /viewer/ ${page_files})
embed(three_assets ${three_folder} /viewer/three/ ${three_files})
