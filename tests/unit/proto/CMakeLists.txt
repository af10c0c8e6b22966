pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
foreach(name IN ITEMS scan write decode)
    carom_add_test(proto_${name} SOURCES test_${name}.c
        LIBRARIES carom_proto carom::core carom::msgpack PkgConfig::JANSSON)
endforeach()
