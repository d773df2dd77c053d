/* Only reads the input: no histogram can be faster. A work-item that is alone in its group, as suits a CPU, reads one
 * chunk. Others stride over the grid. */
kernel void count(global const uint4 *input, uint length, global uint *out) {
    const uint item = get_global_id(0), items = get_global_size(0), loads = length / 16;
    const bool is_alone = get_local_size(0) == 1;
    const uint chunk = (loads + items - 1) / items;
    const uint step = is_alone ? 1 : items, end = is_alone ? min((item + 1) * chunk, loads) : loads;

    uint4 seen = 0;
    uint at = is_alone ? item * chunk : item;
    for (; at + 3 * step < end; at += 4 * step)
        seen += (input[at] + input[at + step]) + (input[at + 2 * step] + input[at + 3 * step]);
    for (; at < end; at += step)
        seen += input[at];
    /* Hardly ever, but the compiler cannot know. */
    if ((seen.x ^ seen.y) + (seen.z ^ seen.w) == 0x9e3779b9)
        out[0] = item;
}
