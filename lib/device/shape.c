#include "device/shape.h"

#include "core/util.h"

enum {
    /* A chosen group has between these many work-items, and fewer than the most if that yields few groups. */
    SMALLEST_GROUP = 16,
    LARGEST_GROUP = 256,
    ENOUGH_GROUPS = 64,
    /* Every step that the compiler chooses divides a tile of this shape. */
    TILE_WIDTH = KC_MAX_LANES,
    TILE_HEIGHT = 8,
    NARROW_TILE_WIDTH = 32,
    LARGEST_TILE = 1 << 24,
};

static uint64_t volume(const uint64_t size[3]) {
    return size[0] * size[1] * size[2];
}

/* The largest up to `limit`, preferring one that fills whole vectors. */
static uint64_t best_divisor(uint64_t size, uint64_t limit) {
    if (size <= limit)
        return size;
    if (size % SMALLEST_GROUP == 0)
        for (uint64_t divisor = limit - (limit % SMALLEST_GROUP); divisor; divisor -= SMALLEST_GROUP)
            if (size % divisor == 0)
                return divisor;
    uint64_t divisor = limit;
    while (size % divisor)
        divisor--;
    return divisor;
}

void dev_shape_choose_group(const uint64_t global_size[3], bool must_divide, uint64_t local_size[3]) {
    uint64_t room = SMALLEST_GROUP;
    while (room < LARGEST_GROUP && 2 * room * ENOUGH_GROUPS <= volume(global_size))
        room *= 2;
    for (int dim = 0; dim < 3; dim++) {
        local_size[dim] = best_divisor(HK_MAX(global_size[dim], 1), room);
        if (dim == 0 && !must_divide && local_size[0] < HK_MIN(global_size[0], SMALLEST_GROUP / 2))
            local_size[0] = HK_MIN(room, global_size[0]);
        room /= local_size[dim];
    }
}

/* The largest tile of at most `items` that is made of whole units, and at least one, filling dimension 0 first. */
static void fill_tile(const uint64_t global_size[3], const uint64_t unit[3], uint64_t items, uint64_t tile[3]) {
    for (int dim = 0; dim < 3; dim++)
        tile[dim] = HK_MIN(unit[dim], global_size[dim]);
    for (int dim = 0; dim < 3; dim++) {
        uint64_t extent = items / (tile[(dim + 1) % 3] * tile[(dim + 2) % 3]);
        if (extent < global_size[dim]) {
            tile[dim] = HK_MAX(extent - (extent % unit[dim]), tile[dim]);
            return;
        }
        tile[dim] = global_size[dim];
    }
}

static uint64_t count_tiles(const uint64_t global_size[3], const uint64_t tile[3]) {
    return hk_div_up(global_size[0], tile[0]) * hk_div_up(global_size[1], tile[1]) * hk_div_up(global_size[2], tile[2]);
}

static void swap_with_first(uint64_t size[3], unsigned dim) {
    uint64_t first = size[0];
    size[0] = size[dim];
    size[dim] = first;
}

void dev_shape_choose_tile(const uint64_t global_size[3], const struct kc_code_info *code, uint64_t wanted,
                           uint64_t needed, uint64_t tile[3]) {
    /* Code that saves state for each step needs an arena in proportion to the tile. */
    uint64_t largest = code->step_bytes ? KC_MAX_GROUP_ITEMS : LARGEST_TILE;
    uint64_t items = volume(global_size);
    if (wanted == 1 && items <= largest) {
        for (int dim = 0; dim < 3; dim++)
            tile[dim] = global_size[dim];
        return;
    }

    uint64_t step[3] = {code->lanes, 1, 1};
    for (int dim = 0; dim < 3 && code->step_extent[0]; dim++)
        step[dim] = code->step_extent[dim];
    /* A tile is long along the lanes. */
    uint64_t size[3] = {global_size[0], global_size[1], global_size[2]};
    swap_with_first(size, code->lane_dim);
    swap_with_first(step, code->lane_dim);
    const uint64_t unit[3] = {HK_MAX(step[0], TILE_WIDTH), HK_MAX(step[1], TILE_HEIGHT), step[2]};
    /* Each lane of a transposition has a cache line open, and at some strides few of those fit. */
    const uint64_t room[3] = {code->transposes ? HK_MIN(size[0], HK_MAX(step[0], NARROW_TILE_WIDTH)) : size[0], size[1],
                              size[2]};
    fill_tile(room, unit, HK_MIN(items / wanted, largest), tile);
    if (count_tiles(size, tile) < needed)
        fill_tile(room, step, HK_MIN(items / needed, largest), tile);
    swap_with_first(tile, code->lane_dim);
}
