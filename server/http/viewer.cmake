# Builds the files of viewer/ into the server. Included, this adds the step; the step runs it again
# as a script, which writes the source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    file(GLOB viewer_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/viewer/*)
    set(viewer_source ${CMAKE_CURRENT_BINARY_DIR}/viewer_assets.c)
    add_custom_command(OUTPUT ${viewer_source}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${viewer_source} -P ${CMAKE_CURRENT_LIST_FILE}
        DEPENDS ${viewer_files} ${CMAKE_CURRENT_LIST_FILE}
        COMMENT "Embedding the viewer"
        VERBATIM)
    add_custom_target(viewer_assets DEPENDS ${viewer_source})
    target_sources(carom_server PRIVATE ${viewer_source})
    add_dependencies(carom_server viewer_assets)
    if(TARGET generated)
        add_dependencies(generated viewer_assets)
    endif()
    return()
endif()

set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

set(folder ${CMAKE_CURRENT_LIST_DIR}/viewer)
file(GLOB names RELATIVE ${folder} ${folder}/*.html ${folder}/*.css ${folder}/*.js ${folder}/*.svg)
foreach(name IN LISTS names)
    file(READ ${folder}/${name} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(MAKE_C_IDENTIFIER ${name} array)
    cmake_path(GET name EXTENSION LAST_ONLY extension)
    set(path /viewer/${name})
    if(name STREQUAL "index.html")
        set(path /)
    endif()
    string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}};\n")
    string(APPEND entries "    {\"${path}\", \"${type${extension}}\", ${array}, sizeof ${array}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"server/http/routes.h\"\n\n${arrays}\n"
    "const asset viewer_assets[] = {\n${entries}    {NULL, NULL, NULL, 0},\n};\n")
