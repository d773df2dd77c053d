kc_library_sources += files('float.cl', 'double.cl', 'half.cl')
