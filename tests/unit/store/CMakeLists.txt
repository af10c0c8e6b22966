carom_add_test(store_format SOURCES test_format.c LIBRARIES carom_server)

# The linker sends these calls through faults.c, which can make each of them fail. Apple's cannot.
if(APPLE)
    return()
endif()
carom_add_test(store SOURCES test_store.c faults.c LIBRARIES carom_server)
foreach(call IN ITEMS openat pwrite fdatasync fsync syncfs renameat unlinkat ftruncate)
    target_link_options(test_store PRIVATE LINKER:--wrap=${call})
endforeach()
