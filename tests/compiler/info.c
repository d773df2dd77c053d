/* What a build says about kernels and their arguments. */
#include "compiler/image.h"
#include "core/util.h"
#include "module.h"

#include <stdio.h>

TEST(arguments_are_laid_out_and_named) {
    static const struct {
        const char *name, *type, *base_type;
        uint32_t kind, flags, offset, size;
    } want[] = {
        {"c", "char", "char", KC_ARG_VALUE, 0, 0, 1},
        {"n", "count", "uint", KC_ARG_VALUE, KC_ARG_INTEGER, 4, 4},
        {"v", "float3", "float3", KC_ARG_VALUE, 0, 16, 16},
        {"in", "int4*", "int4*", KC_ARG_GLOBAL, KC_ARG_CONST | KC_ARG_RESTRICT | KC_ARG_NEVER_WRITTEN, 32, 8},
        {"s", "struct wide", "struct wide", KC_ARG_VALUE, 0, 64, 64},
        {"l", "count*", "uint*", KC_ARG_LOCAL, KC_ARG_VOLATILE, 128, 8},
        {"t", "float*", "float*", KC_ARG_CONSTANT, KC_ARG_CONST | KC_ARG_NEVER_WRITTEN, 136, 8},
        {"how", "sampler_t", "sampler_t", KC_ARG_SAMPLER, 0, 144, 8},
        {"out", "image2d_t", "image2d_t", KC_ARG_IMAGE, KC_ARG_WRITE_ACCESS, 152, sizeof(struct kc_image)},
    };
    struct result result =
        build("typedef unsigned int count; struct __attribute__((aligned(64))) wide { char c; };"
              "kernel void k(char c, count n, float3 v, global const int4 *restrict in, struct wide s,"
              "    local volatile count *l, constant float *t, sampler_t how, write_only image2d_t out) {}",
              NULL);
    const struct kc_program_info *program = result.out.info.data;
    const struct kc_kernel_info *kernel = kernel_named(result, "k");
    assert_int_equal(kernel->arg_count, HK_COUNT(want));
    assert_int_equal(kernel->arg_block_size, 152 + sizeof(struct kc_image));
    for (size_t i = 0; i < HK_COUNT(want); i++) {
        const struct kc_arg_info *arg = &kc_info_args(program, kernel)[i];
        assert_string_equal(kc_info_string(program, arg->name), want[i].name);
        assert_string_equal(kc_info_string(program, arg->type_name), want[i].type);
        assert_string_equal(kc_info_string(program, arg->base_type_name), want[i].base_type);
        assert_int_equal(arg->kind, want[i].kind);
        assert_int_equal(arg->flags, want[i].flags);
        assert_int_equal(arg->offset, want[i].offset);
        assert_int_equal(arg->size, want[i].size);
    }
    discard(result);
}

TEST(attributes_and_sizes_are_reported) {
    struct result result =
        build("global int counter; constant int table[9] = {1};"
              "kernel void inner(void) { local int a[100]; a[0] = 1; a[1] = 2; int big[1000]; }"
              "__attribute__((reqd_work_group_size(2, 3, 4), vec_type_hint(ushort8), work_group_size_hint(1, 1, 5)))"
              "kernel void outer(void) { local char b[7]; b[0] = 1; inner(); inner(); }",
              "-cl-std=CL3.0");
    const struct kc_program_info *program = result.out.info.data;
    const struct kc_kernel_info *outer = kernel_named(result, "outer");
    assert_int_equal(program->kernel_count, 2);
    assert_int_equal(program->global_variable_bytes, 4);
    assert_string_equal(kc_info_string(program, outer->attributes),
                        "vec_type_hint(ushort8) work_group_size_hint(1,1,5) reqd_work_group_size(2,3,4)");
    assert_memory_equal(outer->required_local_size, ((uint32_t[]){2, 3, 4}), sizeof outer->required_local_size);
    assert_int_equal(outer->local_bytes, 407);
    assert_int_equal(outer->private_bytes, 4000);
    assert_int_equal(kernel_named(result, "inner")->local_bytes, 400);
    discard(result);
}

static struct result build_body(const char *body, const char *options) {
    char text[1024];
    snprintf(text, sizeof text,
             "global int *global kept; struct box { global int *p; };"
             "int peek(global int *p) { return atomic_or(p, 0); } int sum(const int *p) { return p[0] + p[1]; }"
             "global int *next(global int *p) { return p + 1; } int lane(void) { return get_local_id(0); }"
             "kernel void k(global int *p, global int *q) { %s }",
             body);
    return build(text, options);
}

TEST(flags_follow_what_a_kernel_reaches) {
    static const struct {
        const char *body;
        uint32_t flags;
    } cases[] = {
        {"p[get_global_id(0)] = sum(q) + get_global_size(1);", 0},
        {"*p = lane();", KC_KERNEL_SEES_GROUP},
        {"*p = get_num_groups(0);", KC_KERNEL_SEES_GROUP},
        {"barrier(CLK_GLOBAL_MEM_FENCE);", KC_KERNEL_SEES_GROUP},
        {"local int a[4]; while (atomic_inc(a + 1)) {}", KC_KERNEL_SEES_GROUP},
        {"printf(\"%d\", *p);", KC_KERNEL_PRINTS},
        {"for (int i = 0; i < 9; i++) atomic_inc(p); *q = peek(p);", 0},
        {"while (!peek(p)) {}", KC_KERNEL_POLLS | KC_KERNEL_SEES_GROUP},
        {"again: if (!*(volatile global int *)p) goto again;", KC_KERNEL_POLLS | KC_KERNEL_SEES_GROUP},
        {"do {} while (!atomic_load((global atomic_int *)p));", KC_KERNEL_POLLS | KC_KERNEL_SEES_GROUP},
        {"*p = *((global struct box *)q)->p;", KC_KERNEL_LOADS_POINTERS},
        {"*p = *(global int *)(size_t)*q;", KC_KERNEL_LOADS_POINTERS},
        {"union { long bits; global int *to; } u; u.bits = *q; *u.to = 1;", KC_KERNEL_LOADS_POINTERS},
        {"kept = p;", KC_KERNEL_LOADS_POINTERS},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        struct result result = build_body(cases[i].body, "-cl-std=CL3.0");
        if (kernel_named(result, "k")->flags != cases[i].flags)
            fail_msg("flags %#x for: %s", kernel_named(result, "k")->flags, cases[i].body);
        discard(result);
    }
}

TEST(old_language_versions_need_whole_groups) {
    static const char *const options[] = {"", "-cl-std=CL1.1", "-cl-std=CL3.0 -cl-uniform-work-group-size"};
    for (size_t i = 0; i < HK_COUNT(options); i++) {
        struct result result = build("kernel void k(void) {}", options[i]);
        assert_int_equal(kernel_named(result, "k")->flags, KC_KERNEL_NEEDS_WHOLE_GROUPS);
        discard(result);
    }
}

TEST(writes_through_an_argument_are_never_missed) {
    static const struct {
        const char *body;
        bool writes_p;
    } cases[] = {
        {"*q = sum(p) + *next(p) + vload4(0, p).x + (p == q);", false},
        {"global int *r = *q ? p : p + 1; *q = *r;", false},
        {"struct pair { int a, b; }; *(global struct pair *)q = *(global struct pair *)p;", false},
        {"local int a[4]; async_work_group_copy(a, p, 4, 0);", false},
        {"p[3] = 1;", true},
        {"*next(p) = 1;", true},
        {"*q = peek(p);", true},
        {"vstore2((int2)1, 0, p);", true},
        {"frexp(1.0f, p);", true},
        {"global int *r = q; if (*q) r = p; *r = 1;", true},
        {"global int *r; global int **s = &r; r = p; **s = 1;", true},
        {"struct box b = {p}; *b.p = 1;", true},
        {"*(global int *)(size_t)p = 1;", true},
        {"*to_global((int *)p) = 1;", true},
        {"kept = p;", true},
        {"local int a[4]; async_work_group_copy(p, a, 4, 0);", true},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        struct result result = build_body(cases[i].body, "-cl-std=CL3.0");
        const struct kc_arg_info *p = kc_info_args(result.out.info.data, kernel_named(result, "k"));
        if (!(p->flags & KC_ARG_NEVER_WRITTEN) != cases[i].writes_p)
            fail_msg("wrong about: %s", cases[i].body);
        discard(result);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_are_laid_out_and_named),
        cmocka_unit_test(attributes_and_sizes_are_reported),
        cmocka_unit_test(flags_follow_what_a_kernel_reaches),
        cmocka_unit_test(old_language_versions_need_whole_groups),
        cmocka_unit_test(writes_through_an_argument_are_never_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
