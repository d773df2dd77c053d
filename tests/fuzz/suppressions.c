/* Files of suppressions. */
#include "findings/suppress.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct hk_source known = {"/opt/app/libapp.so", "create_pool", "src/pools/create.c", .line = 12};
    json_t *rules = NULL;
    if (hk_suppressions_load((void *)&rules, fuzz_file("input", data, size))) {
        hk_suppressions_match(rules, "leak", &known);
        FUZZ_REQUIRE(!hk_suppressions_match(rules, "leak", &(struct hk_source){}));
    }
    json_decref(rules);
    return 0;
}
