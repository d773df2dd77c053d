/* For the targets that read what the device has stored. They are linked with a stand-in for the compiler, which refuses
 * every program, and whose build is named by zeros. */
#pragma once

#include "device/program.h"
#include "fuzz.h"

/* Gives a container the checksum of what it now holds, by the layout in docs/formats.md. */
void fuzz_seal(struct kc_blob container);

/* Reads all of a program's description of its kernels, and sets every argument, as an API would. */
void fuzz_use_program(struct dev_program *program);
