clrt_sources += []
