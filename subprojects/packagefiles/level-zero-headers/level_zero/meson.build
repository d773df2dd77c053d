# Programs include <level_zero/ze_api.h>, but only an installed copy has a folder of that name.
foreach name : ['ze_api.h', 'ze_ddi.h', 'zes_api.h']
  configure_file(input: '../include' / name, output: name, copy: true)
endforeach
