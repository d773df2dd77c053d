/* The tables of function pointers through which a Level Zero loader reaches drivers and layers.
 * A loader asks for each table through a getter, such as zeGetEventProcAddrTable(version, table), perhaps several
 * times. Tables grow with the API, and the caller's is only as long as its version needs. So a table is an array of
 * pointers, never copied or cleared by sizeof, in which only the first hk_ze_table_length() slots may be touched. */
#pragma once

#include <level_zero/ze_ddi.h>
#include <stddef.h>

/* The core API up to 1.22, as X(table, {minor version, length from then on}...).
 * Loaders 1.18.0 to 1.18.3, which speak API 1.11, have CommandListExp in another order. */
#define HK_ZE_CORE_TABLES(X)                                                                                           \
    X(Global, {0, 1}, {10, 2})                                                                                         \
    X(Driver, {0, 5}, {1, 6}, {6, 7}, {13, 8}, {14, 9})                                                                \
    X(DriverExp, {7, 1})                                                                                               \
    X(Device, {0, 14}, {1, 15}, {2, 17}, {3, 18}, {7, 19}, {12, 21}, {13, 22}, {14, 23}, {15, 24}, {16, 27}, {17, 28}, \
      {18, 29}, {20, 30})                                                                                              \
    X(DeviceExp, {4, 1})                                                                                               \
    X(Context, {0, 8}, {1, 9})                                                                                         \
    X(CommandQueue, {0, 4}, {9, 6}, {17, 9}, {18, 10}, {19, 12}, {20, 14})                                             \
    X(CommandList, {0, 26}, {3, 28}, {6, 29}, {9, 34}, {12, 36}, {14, 38}, {16, 41}, {17, 52}, {18, 54}, {20, 62})     \
    X(CommandListExp, {9, 6}, {11, 0}, {12, 8}, {17, 9})                                                               \
    X(Image, {0, 3}, {3, 4}, {5, 5})                                                                                   \
    X(ImageExp, {2, 2}, {9, 3})                                                                                        \
    X(Mem, {0, 9}, {3, 10}, {6, 11}, {9, 12}, {15, 13})                                                                \
    X(MemExp, {6, 2}, {7, 4})                                                                                          \
    X(Fence, {0, 5})                                                                                                   \
    X(EventPool, {0, 5}, {6, 6}, {9, 8})                                                                               \
    X(Event, {0, 7}, {6, 8}, {9, 11}, {15, 16}, {17, 17})                                                              \
    X(EventExp, {2, 1})                                                                                                \
    X(Module, {0, 8}, {3, 9}, {18, 10}, {22, 11})                                                                      \
    X(ModuleBuildLog, {0, 2})                                                                                          \
    X(Kernel, {0, 12}, {18, 13})                                                                                       \
    X(KernelExp, {1, 1}, {2, 2}, {12, 3}, {14, 4})                                                                     \
    X(Sampler, {0, 2})                                                                                                 \
    X(PhysicalMem, {0, 2}, {15, 3})                                                                                    \
    X(VirtualMem, {0, 7})                                                                                              \
    X(FabricVertexExp, {4, 4})                                                                                         \
    X(FabricEdgeExp, {4, 3})                                                                                           \
    X(RTASBuilder, {13, 5})                                                                                            \
    X(RTASBuilderExp, {7, 4})                                                                                          \
    X(RTASParallelOperation, {13, 4})                                                                                  \
    X(RTASParallelOperationExp, {7, 4})                                                                                \
    X(Graph, {17, 7}, {18, 10}, {20, 11})                                                                              \
    X(ExecutableGraph, {17, 2})

/* The tables of system management, tools and the runtime API, as X(prefix, table). A loader wants their getters to
 * exist and succeed, and is content if they fill nothing in. */
/* clang-format off */
#define HK_ZE_OTHER_TABLES(X)                                                                                         \
    X(zes, Global) X(zes, Device) X(zes, DeviceExp) X(zes, Driver) X(zes, DriverExp) X(zes, Overclock)                \
    X(zes, Scheduler) X(zes, PerformanceFactor) X(zes, Power) X(zes, Frequency) X(zes, Engine) X(zes, Standby)        \
    X(zes, Firmware) X(zes, FirmwareExp) X(zes, Memory) X(zes, FabricPort) X(zes, Temperature) X(zes, Psu)            \
    X(zes, Fan) X(zes, Led) X(zes, Ras) X(zes, RasExp) X(zes, Diagnostics) X(zes, VFManagementExp)                    \
    X(zes, InfoLog) X(zes, InfoLogDecoderContext) X(zes, InfoLogInstance)                                             \
    X(zet, MetricProgrammableExp) X(zet, MetricTracerExp) X(zet, MetricDecoderExp) X(zet, Device) X(zet, DeviceExp)   \
    X(zet, Context) X(zet, CommandList) X(zet, CommandListExp) X(zet, Module) X(zet, Kernel) X(zet, Metric)           \
    X(zet, MetricExp) X(zet, MetricGroup) X(zet, MetricGroupExp) X(zet, MetricStreamer) X(zet, MetricQueryPool)       \
    X(zet, MetricQuery) X(zet, TracerExp) X(zet, Debug) X(zer, Global)
/* clang-format on */

enum hk_ze_table {
#define X(table, ...) HK_ZE_TABLE_##table,
    HK_ZE_CORE_TABLES(X)
#undef X
        HK_ZE_TABLE_COUNT
};

typedef void hk_ze_function(void);

/* The slot of a function of API 1.4, as in HK_ZE_SLOT(command_list, AppendBarrier). ze/api.h has the later ones. */
#define HK_ZE_SLOT(table, member) (offsetof(ze_##table##_dditable_t, pfn##member) / sizeof(hk_ze_function *))

/* Starts the definition of an exported getter, whose parameters are `version` and `slots`. Its C name differs from
 * its symbol, since the headers declare some of the getters with a type of their own for each table. */
/* NOLINTBEGIN(misc-use-internal-linkage): a loader finds them by name. */
#define HK_ZE_GETTER(prefix, table)                                                                                    \
    [[gnu::visibility("default")]] ze_result_t hk_##prefix##_get_##table(ze_api_version_t, hk_ze_function **) __asm__( \
        #prefix "Get" #table "ProcAddrTable");                                                                         \
    ze_result_t hk_##prefix##_get_##table([[maybe_unused]] ze_api_version_t version,                                   \
                                          [[maybe_unused]] hk_ze_function **slots)
/* NOLINTEND(misc-use-internal-linkage) */

/* How many slots a loader of that 1.x version has room for. */
static inline unsigned hk_ze_table_length(enum hk_ze_table table, ze_api_version_t version) {
    enum { MAX_STEPS = 13 };
    static const struct step {
        unsigned char minor, length;
    } growth[][MAX_STEPS] = {
#define X(table, ...) {__VA_ARGS__},
        HK_ZE_CORE_TABLES(X)
#undef X
    };
    unsigned length = 0;
    for (int i = 0; i < MAX_STEPS && (!i || growth[table][i].minor); i++)
        if (growth[table][i].minor <= ZE_MINOR_VERSION(version))
            length = growth[table][i].length;
    return length;
}
