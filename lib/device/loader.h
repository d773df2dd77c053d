/* Loads a relocatable ELF object into memory. It needs no linker and no executable file system. */
#pragma once

#include "compiler/compiler.h"
#include "device/status.h"

struct dev_object;

/* An undefined symbol is looked for in `variables`, which may be NULL and must outlive the object, then among the
 * imports. `elf` is aligned to 8 bytes, and is not needed afterwards. */
enum dev_status dev_object_load(struct kc_blob elf, const struct dev_object *variables, struct dev_object **out,
                                char **reason);

/* The address of a global symbol that the object defines, or NULL. */
void *dev_object_find(const struct dev_object *object, const char *name);

/* The same for a variable of a program, by its name in the source. */
void *dev_object_find_variable(const struct dev_object *object, const char *name, size_t *size);

/* Returns the executable part of the image, which then outlives the object, so that no other code gets its addresses.
 */
struct kc_blob dev_object_keep_code(struct dev_object *object);

struct dev_symbols {
    const struct dev_symbol {
        const char *name;
        void *address;
        size_t size;
        bool is_writable, is_global;
    } *all;
    size_t count;
};

/* Its variables and its global functions; none if it is NULL. */
struct dev_symbols dev_object_symbols(const struct dev_object *object);

void dev_object_destroy(struct dev_object *object);
