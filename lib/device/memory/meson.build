dev_memory_sources = files('allocations.c', 'storage.c')
