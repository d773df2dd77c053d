/* The largest program that the compiler takes. Past these, a build fails at once and says so. */
#pragma once

enum {
    KC_MAX_FILE_BYTES = 64 << 20, /* Of the source, and of each file that it includes. */
    KC_MAX_TOKENS = 1 << 23,      /* Counted at each step of macro expansion. */
    KC_MAX_MACRO_EXPANSIONS = 1 << 22,
    KC_MAX_STATEMENT_OPERATORS = 1 << 17, /* Clang recurses once for each operator of an expression. */
    KC_MAX_PARSER_STACK_BYTES = 64 << 20, /* Bounds every other kind of nesting. */
    KC_MAX_CALL_DEPTH = 1024,
    KC_MAX_INLINED_INSTRUCTIONS = 1 << 22,   /* Of one kernel, before any optimisation. */
    KC_MAX_PROGRAM_VARIABLE_BYTES = 1 << 30, /* Code addresses them with 32-bit offsets. */
    KC_MAX_FRAME_BYTES = 1 << 20, /* Of machine code, for spills. The device runs kernels on a larger stack. */
    KC_MAX_ARG_BLOCK_BYTES = 1 << 24,
    KC_MAX_APART_SECONDS = 20, /* Of CPU time, to read foreign bitcode. */
};

/* The memory for that. */
#define KC_MAX_APART_BYTES (4ULL << 30)

/* Of one work-item. Far past what can be allocated, but sizes derived from it cannot overflow. */
#define KC_MAX_PRIVATE_BYTES (1LL << 40)
