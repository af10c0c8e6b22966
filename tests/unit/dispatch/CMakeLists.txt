carom_add_test(dispatch SOURCES test_dispatch.c LIBRARIES carom_server PkgConfig::LEVEL_LIBRARIES)
carom_add_test(inbox SOURCES test_inbox.c LIBRARIES carom_server)
carom_add_test(machine SOURCES test_machine.c LIBRARIES carom_server)
carom_add_test(shedding SOURCES test_shedding.c LIBRARIES carom_server)
