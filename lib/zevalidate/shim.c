/* What the launcher preloads. The loader asks for its validation layer by name, and the dynamic linker answers with a
 * library of that SONAME if one is loaded. Preloading the layer itself would put its symbols before the loader's. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

[[gnu::constructor]] static void load_layer(void) {
    static const char layer[] = "/libze_validation_layer.so.1";
    Dl_info self;
    char path[PATH_MAX + sizeof layer];
    if (!dladdr((void *)load_layer, &self) || !realpath(self.dli_fname, path))
        return;
    memcpy(strrchr(path, '/'), layer, sizeof layer);
    if (!dlopen(path, RTLD_NOW | RTLD_LOCAL))
        fprintf(stderr, "zevalidate: %s\n", dlerror());
}
