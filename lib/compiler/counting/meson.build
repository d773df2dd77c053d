kc_counting_sources = files('bytes.c', 'counting.c', 'match.c', 'progression.c')
