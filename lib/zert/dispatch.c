/* The getters through which a loader fetches its tables, which are all that the library exports. */
#include "zert/driver.h"

/* clang-format off */
static const struct call {
    enum hk_ze_table table;
    unsigned slot;
    hk_ze_function *function;
} calls[] = {
#define CALL(name, table, ddi_name, member) \
    {HK_ZE_TABLE_##table, HK_ZE_SLOT(ddi_name, member), (hk_ze_function *)zert_##name},
#define REGULAR_CALL(table, ddi_name, member) CALL(table##member, table, ddi_name, member)
#define LATER_CALL(name) {(enum hk_ze_table)HK_TABLE_OF_ze##name, HK_SLOT_ze##name, (hk_ze_function *)zert_##name},
    ZERT_CALLS(REGULAR_CALL)
    ZERT_IRREGULAR_CALLS(CALL)
    ZERT_LATER_CALLS(LATER_CALL)
};
/* clang-format on */

/* To a loader, an empty slot means a driver that is not initialised. */
static ze_result_t fill_table(enum hk_ze_table table, ze_result_t (*absent)(void), ze_api_version_t version,
                              hk_ze_function **slots) {
    ZERT_REQUIRE(slots);
    if (ZE_MAJOR_VERSION(version) != 1)
        return zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_VERSION, "the loader's API version (%#x) is not 1.x", version);
    zert_driver_limit_version(version);
    const unsigned length = hk_ze_table_length(table, version);
    for (unsigned slot = 0; slot < length; slot++)
        slots[slot] = (hk_ze_function *)absent;
    for (const struct call *call = calls; call < calls + HK_COUNT(calls); call++)
        if (call->table == table && call->slot < length)
            slots[call->slot] = call->function;
    return ZE_RESULT_SUCCESS;
}

/* One function stands for every absent call of a table. It reads no argument, so the caller may pass any. */
#define X(table, ...)                                                                \
    static ze_result_t absent_from_##table(void) {                                   \
        return zert_unsupported("this call of the loader's table " #table);          \
    }                                                                                \
    HK_ZE_GETTER(ze, table) {                                                        \
        return fill_table(HK_ZE_TABLE_##table, absent_from_##table, version, slots); \
    }
HK_ZE_CORE_TABLES(X)
#undef X

#define X(prefix, table)          \
    HK_ZE_GETTER(prefix, table) { \
        return ZE_RESULT_SUCCESS; \
    }
HK_ZE_OTHER_TABLES(X)
#undef X
