target_sources(carom_server PRIVATE cluster/absent.c)
