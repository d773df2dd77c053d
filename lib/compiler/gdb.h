/* gdb's interface for just-in-time compilers. It is in this module because gdb needs two exported names, and the
 * runtimes export only their APIs. compiler.h describes the calls. */
#pragma once

#include "compiler/compiler.h"

struct kc_gdb_entry *kc_gdb_register(struct kc_blob elf);
void kc_gdb_unregister(struct kc_gdb_entry *entry);
