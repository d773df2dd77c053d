#include "core/placement.h"

#include "core/cpus.h"
#include "core/log.h"

#include <hwloc/linux.h>
#include <stdlib.h>
#include <unistd.h>

static const hwloc_obj_type_t domain_types[] = {
    [HK_DOMAIN_NUMA] = HWLOC_OBJ_NUMANODE, [HK_DOMAIN_L4] = HWLOC_OBJ_L4CACHE, [HK_DOMAIN_L3] = HWLOC_OBJ_L3CACHE,
    [HK_DOMAIN_L2] = HWLOC_OBJ_L2CACHE,    [HK_DOMAIN_L1] = HWLOC_OBJ_L1CACHE,
};

static hwloc_obj_t domain_around(hwloc_topology_t topology, hwloc_const_bitmap_t cpus, enum hk_domain domain) {
    for (hwloc_obj_t object = NULL; (object = hwloc_get_next_obj_by_type(topology, domain_types[domain], object));)
        if (hwloc_bitmap_isincluded(cpus, object->cpuset))
            return object;
    return NULL;
}

/* The CPUs that share both memory and the last cache level with `home`. The kernel balances among them. */
static int choose_neighbourhood(hwloc_topology_t topology, hwloc_obj_t home, hwloc_bitmap_t cpus) {
    static const enum hk_domain shared[] = {HK_DOMAIN_NUMA, HK_DOMAIN_L3};
    for (size_t i = 0; i < HK_COUNT(shared); i++) {
        hwloc_obj_t domain = domain_around(topology, home->cpuset, shared[i]);
        if (domain && hwloc_bitmap_and(cpus, cpus, domain->cpuset) != 0)
            return -1;
    }
    return 0;
}

/* Workers are spread evenly over `units`, the allowed CPUs in topology order, for the most cache and bandwidth. */
static bool place(struct hk_placement *placement, const struct hk_placement_request *request, const hwloc_obj_t *units,
                  unsigned unit_count) {
    const unsigned count = placement->worker_count;
    const unsigned shift = count < unit_count ? request->seed % unit_count : 0;
    for (unsigned worker = 0; worker < count; worker++) {
        hwloc_obj_t home = units[((worker * unit_count) + shift) / count];
        const bool own_cpu = request->pin && count == unit_count;
        hwloc_bitmap_t cpus = hwloc_bitmap_dup(own_cpu ? home->cpuset : request->allowed);
        placement->worker_cpus[worker] = cpus;
        if (!cpus || (request->pin && !own_cpu && choose_neighbourhood(placement->topology, home, cpus) != 0))
            return false;
    }
    for (unsigned unit = 0; unit < unit_count; unit++)
        placement->worker_of_cpu[units[unit]->os_index] = unit * count / unit_count;
    return true;
}

struct hk_placement *hk_placement_create(hwloc_topology_t topology, const struct hk_placement_request *request) {
    struct hk_placement *placement = calloc(1, sizeof *placement);
    if (!placement) {
        hwloc_topology_destroy(topology);
        return NULL;
    }
    placement->topology = topology;
    placement->worker_count = request->worker_count;
    placement->worker_cpus = calloc(request->worker_count, sizeof(hwloc_bitmap_t));
    placement->cpu_count = hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(topology)) + 1;
    placement->worker_of_cpu = calloc(placement->cpu_count, sizeof *placement->worker_of_cpu);

    hwloc_obj_t *units = calloc(placement->cpu_count, sizeof(hwloc_obj_t));
    unsigned unit_count = 0;
    for (hwloc_obj_t unit = NULL; units && (unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit));)
        if (hwloc_bitmap_isset(request->allowed, unit->os_index))
            units[unit_count++] = unit;
    const bool is_this_machine = unit_count && (int)unit_count == hwloc_bitmap_weight(request->allowed);
    const bool placed = is_this_machine && placement->worker_cpus && placement->worker_of_cpu &&
                        place(placement, request, units, unit_count);
    free(units);
    if (placed)
        return placement;
    hk_placement_destroy(placement);
    return NULL;
}

void hk_placement_destroy(struct hk_placement *placement) {
    if (!placement)
        return;
    for (unsigned worker = 0; placement->worker_cpus && worker < placement->worker_count; worker++)
        hwloc_bitmap_free(placement->worker_cpus[worker]);
    hwloc_topology_destroy(placement->topology);
    free(placement->worker_cpus);
    free(placement->worker_of_cpu);
    free(placement);
}

/* hwloc's OpenCL backend would call back into the ICD loader, and its x86 backend would move the calling thread. */
static hwloc_topology_t load_topology(void) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return NULL;
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "opencl");
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING | HWLOC_TOPOLOGY_FLAG_NO_DISTANCES |
                                           HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS | HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS);
    if (hwloc_topology_load(topology) == 0)
        return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

static hwloc_bitmap_t allowed_cpus(void) {
    struct hk_cpu_mask mask;
    hk_cpus_allowed(&mask);
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    for (unsigned cpu = 0; allowed && cpu < HK_MAX_CPUS; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask.sets) && hwloc_bitmap_set(allowed, cpu) != 0) {
            hwloc_bitmap_free(allowed);
            return NULL;
        }
    }
    return allowed;
}

struct hk_placement *hk_placement_discover(unsigned worker_count) {
    hwloc_bitmap_t allowed = allowed_cpus();
    hwloc_topology_t topology = allowed ? load_topology() : NULL;
    /* Scrambled, since the ranks of one job have consecutive process ids, which would select neighbouring CPUs. */
    const unsigned seed = ((unsigned)getpid() * 2654435761U) >> 16;
    const struct hk_placement_request request = {allowed, worker_count, hk_env()->pin, seed};
    struct hk_placement *placement = topology ? hk_placement_create(topology, &request) : NULL;
    hwloc_bitmap_free(allowed);
    if (!placement)
        hk_debug(HK_DEBUG_POOL, "cannot read the machine's topology; workers are not pinned");
    return placement;
}

/* hwloc_set_cpubind would succeed and do nothing under HWLOC_XMLFILE, which some job launchers set. */
bool hk_placement_bind(const struct hk_placement *placement, unsigned worker) {
    hwloc_const_bitmap_t cpus = placement->worker_cpus[worker];
    const bool bound = hwloc_linux_set_tid_cpubind(placement->topology, gettid(), cpus) == 0;
    char list[128];
    hwloc_bitmap_list_snprintf(list, sizeof list, cpus);
    hk_debug(HK_DEBUG_POOL, "worker %u %s CPU %s", worker, bound ? "runs on" : "cannot be bound to", list);
    return bound;
}

unsigned hk_placement_split(const struct hk_placement *placement, struct hk_workers workers, enum hk_domain domain,
                            struct hk_workers *parts, unsigned capacity) {
    unsigned count = 0;
    hwloc_obj_t previous = NULL;
    for (unsigned worker = workers.first; worker < workers.first + workers.count; worker++) {
        hwloc_obj_t object = domain_around(placement->topology, placement->worker_cpus[worker], domain);
        if (!object)
            return 0;
        if (object != previous && ++count <= capacity)
            parts[count - 1] = (struct hk_workers){.first = worker};
        if (count && count <= capacity)
            parts[count - 1].count++;
        previous = object;
    }
    return count;
}
