dev_memory_sources = files('allocations.c', 'format.c', 'storage.c', 'transfer.c')
