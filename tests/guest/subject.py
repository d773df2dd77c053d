"""The program that test_tools.py watches. Its argument is the build options."""

import os
import sys
import time

import numpy as np
import pyopencl as cl

SOURCE = """typedef struct { int a; float b; } pair;
constant int table[3] = {5, 6, 7};
global int calls = 40;
int twice(int v) {
    int r = v * 2;
    return r;
}
kernel void mirror(global int *out, int n) {
    local int tile[4];
    int gid = get_global_id(0), sum = 0;
    pair q = {gid, 2.5f};
    for (int i = 0; i < 2; i++) {
        tile[get_local_id(0)] = gid + i;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += twice(tile[3 - get_local_id(0)]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[gid] = sum + n + table[q.a % 3] + calls;
}
kernel void lanes(global int *out, int n) {
    int gid = get_global_id(0), total = sub_group_reduce_add(gid);
    if (gid == 2)
        out[gid] = total;
}
kernel void slow(global int *out, int n) {
    uint x = get_global_id(0);
    for (int i = 0; i < 20000; i++)
        x = x * x + out[x % 8];
    if (x == n)
        out[0] = 0;
}
"""

context = cl.Context(cl.get_platforms()[0].get_devices())
program = cl.Program(context, SOURCE).build(["-cl-std=CL3.0", *sys.argv[1:]], cache_dir=False)
queue = cl.CommandQueue(context)
results = np.zeros(8, np.int32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, results.nbytes)
for kernel in (program.mirror, program.lanes):
    kernel(queue, (8,), (4,), buffer, np.int32(100))
cl.enqueue_copy(queue, results, buffer)
print("results:", *results, "in", os.getpid(), flush=True)

unordered = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
launches = [program.slow(unordered, (128,), None, buffer, np.int32(-1)) for _ in range(4)]
while any(launch.command_execution_status for launch in launches):  # A thread that waited would do the work itself.
    time.sleep(0.001)

if os.fork() == 0:
    cl.enqueue_fill_buffer(queue, buffer, np.int32(0), 0, results.nbytes).wait()
else:
    os.wait()
