clrt_memory_sources = []
