kc_library_sources += files('query.cl', 'read.cl', 'write.cl')
