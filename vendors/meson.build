# OCL_ICD_VENDORS=build/vendors selects this build without installing it.
configure_file(input: clrt_icd_template, output: 'clrt.icd', configuration: {'library': clrt_library.full_path()})
meson.add_devenv({'OCL_ICD_VENDORS': meson.current_build_dir()})
