/* Integers in an argument that is passed by value. Hot code may have them as constants. */
#include "generator/generator.h"

enum { MAX_MEMBERS = 7 };

/* A member may be too small to be fixed, straddle two words, or be chosen at run time. */
static const struct holder {
    struct type type;
    const char *body; /* Of a structure. */
    const char *members[MAX_MEMBERS];
} holders[] = {
    {{"ulong", "ulong", 8, 1, UNSIGNED}, NULL, {""}},
    {{"uint4", "uint", 4, 4, UNSIGNED}, NULL, {".s0", ".s2", ".s3", "[near_wrap & 3]"}},
    {{"ulong2", "ulong", 8, 2, UNSIGNED}, NULL, {".s0", ".s1"}},
    {{"ushort8", "ushort", 2, 8, UNSIGNED}, NULL, {".s1", ".s4"}},
    {{"mixed_fields", "uint", 4, 8, UNSIGNED},
     "{ short low, high; int count; uint2 pair; long step; int list[2]; }",
     {".high", ".count", ".pair.s1", ".step", ".list[0]", ".list[1]", ".list[near_wrap & 1]"}},
    {{"packed_fields", "uint", 4, 4, UNSIGNED},
     "{ char tag; int odd __attribute__((packed)); int even; int last; }",
     {".odd", ".even", ".last"}},
};

struct argument random_value_argument(struct generator *gen) {
    const struct holder *holder = &PICK(gen, holders);
    const char *name = holder->type.name;
    /* The reference compiles many kernels as one file. */
    if (holder->body)
        gen->helpers = FORMAT(gen, "%s#ifndef HAS_%s\n#define HAS_%s\ntypedef struct %s %s;\n#endif\n\n", gen->helpers,
                              name, name, holder->body, name);
    return (struct argument){ARGUMENT_VALUE, new_name(gen, "value"), &holder->type, 1};
}

static const char *random_member(struct generator *gen, const struct argument *argument) {
    const struct holder *holder = HK_CONTAINER_OF(argument->type, struct holder, type);
    const char *member = NULL;
    while (!member)
        member = PICK(gen, holder->members);
    return FORMAT(gen, "%s%s", argument->name, member);
}

/* As a stride, a divisor, the length of a loop, or in a way that is worth no constant. */
static void use_number(struct generator *gen, const char *number) {
    switch (below(gen, 4)) {
    case 0:
        LINE(gen, "h = h * 33 + (uint)id * %s;", number);
        break;
    case 1:
        LINE(gen, "h += (h + id) %% %s;", number);
        break;
    case 2:
        LINE(gen, "for (int k = 0; k < %s; k++) h = h * 33 + k;", number);
        break;
    default:
        LINE(gen, "h += %s;", number);
    }
}

void use_value_argument(struct generator *gen, const struct argument *argument) {
    if (chance(gen, 25))
        LINE(gen, "%s ^= near_wrap;", random_member(gen, argument));
    for (int count = between(gen, 1, 2); count > 0; count--) {
        const char *member = random_member(gen, argument);
        struct index number = declare_index(gen, (struct index){FORMAT(gen, "((%s & 7) + 1)", member), 1, 8, true});
        fold_into_checksum(gen, FORMAT(gen, "(ulong)%s", member), type_named("ulong"));
        use_number(gen, number.text);
        add_index(gen, number);
    }
}
