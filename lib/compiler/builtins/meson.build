kc_builtin_sources = []
