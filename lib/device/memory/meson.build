dev_memory_sources = files('allocations.c', 'format.c', 'image.c', 'storage.c', 'transfer.c')
