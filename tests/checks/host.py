"""An application for clcheck to run: host.py SCENARIO [ARGUMENT...]."""
import random
import re
import subprocess
import sys

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
flags = cl.mem_flags
ITEMS = 32


def build(source, options=""):
    return cl.Program(context, source).build(options + " -cl-std=CL3.0 -w", cache_dir=False)


def counting(access=0):
    return cl.Buffer(context, flags.COPY_HOST_PTR | access, hostbuf=np.arange(ITEMS, dtype=np.int32))


def unset():
    return cl.Buffer(context, 0, 4 * ITEMS)


def show(buffer):
    values = np.empty(ITEMS, np.int32)
    cl.enqueue_copy(queue, values, buffer)
    print(*values)


def cases(path, options):
    with open(path) as file:
        for kernel in build(file.read(), options).all_kernels():
            kernel(queue, (ITEMS,), (16,), counting(), unset(), cl.LocalMemory(64), np.int32(ITEMS)).wait()


def image_cases(path, options):
    half = cl.ImageFormat(cl.channel_order.R, cl.channel_type.HALF_FLOAT)
    with open(path) as file:
        for kernel in build(file.read(), options).all_kernels():
            first, second = (cl.Image(context, 0, half, (ITEMS, 2)) for _ in range(2))
            cl.enqueue_copy(queue, first, np.arange(ITEMS, dtype=np.float16), origin=(0, 0), region=(ITEMS, 1))
            kernel(queue, (ITEMS,), (16,), first, first, second, unset()).wait()


def stored_pointer(index):
    """Writes to shared virtual memory that is no argument, through a pointer that the host has stored."""
    cells = cl.fsvm_empty(context, ITEMS, np.int32)
    table = cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=np.array([cells.ctypes.data], np.uint64))
    program = build("kernel void k(global int *global *table) { int i = get_global_id(0); table[0][%s] = i; }" % index)
    program.k(queue, (ITEMS,), (8,), table).wait()


def kernel(body):
    """Runs a body over `a`, which counts, and `b`, and shows `b`."""
    b = counting()
    program = build("kernel void k(global int *a, global int *b, int n) { int i = get_global_id(0); %s }" % body)
    program.k(queue, (ITEMS,), (8,), counting(), b, np.int32(3))
    show(b)


COPY = "kernel void copy(global const int *from, global int *to) { to[get_global_id(0)] = from[get_global_id(0)]; }"


def buffers(what):
    source, target = unset(), unset()
    if what == "copied":
        cl.enqueue_copy(queue, source, counting())
    elif what == "half-copied":
        cl.enqueue_copy(queue, source, counting(), byte_count=2 * ITEMS)
    elif what == "write-only":
        source = counting(flags.WRITE_ONLY)
    elif what == "swizzled":
        program = build("kernel void k(global int4 *out) { out->wzyx = (int4)(get_global_id(0)); }")
        program.k(queue, (1,), None, counting(flags.WRITE_ONLY))
        return
    elif what == "sub-buffer":
        source = counting().get_sub_region(0, 2 * ITEMS)
    else:
        access = cl.map_flags.WRITE if "writing" in what else cl.map_flags.READ
        source = source if "writing" in what else counting()
        mapped, _ = cl.enqueue_map_buffer(queue, source, access, 0, (ITEMS,), np.int32)
        if what.startswith("unmapped"):
            mapped.base.release(queue)
    build(COPY).copy(queue, (ITEMS,), None, source, target).wait()


def image(rows):
    """Filters a column of an image with padded rows into an image of 4 rows."""
    form = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
    padded = np.arange(4 * ITEMS, dtype=np.float32)
    pixels = cl.Image(context, flags.USE_HOST_PTR, form, (8, 4), (4 * ITEMS,), padded)
    sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
    source = """kernel void k(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
        int y = get_global_id(0);
        write_imagef(out, (int2)(1, y), read_imagef(in, sampler, (float2)(1.25f, y / 4.0f)));
    }"""
    build(source).k(queue, (int(rows),), None, cl.Image(context, flags.WRITE_ONLY, form, (8, 4)), pixels,
                    sampler).wait()


def overlapping_arguments():
    """Sub-buffers in a chain, of which two work-items write the word that is last[0] and middle[96]."""
    whole = cl.Buffer(context, 0, 1024)
    parts = [whole.get_sub_region(start, size) for start, size in [(512, 256), (128, 512), (0, 256)]]
    program = build("""kernel void k(global int *last, global int *middle, global int *first) {
        int i = get_global_id(0);
        first[i] = last[64 - 1 - i] = i;
        *(i ? last : middle + 96) = i;
    }""")
    program.k(queue, (2,), (1,), *parts).wait()


def device():
    print(queue.device.max_work_group_size, queue.device.max_compute_units)


FAULTS = {
    "invalid-read": "uint unused = spare[2 + (h & 7)];",
    "invalid-write": "spare[-1 - (int)(h & 7)] = h;",
    "misaligned": "h += *(global uint *)((global char *)spare + 1 + (h & 1));",
    "uninitialized": "int never; if (never) h++;",
    "data-race": "spare[0] = ITEM;",
}
ITEM = "(uint)(get_global_id(0) + 1021 * get_global_id(1) + 1048573 * get_global_id(2)) % 0x7fffffff"
TYPE_BYTES = {"char": 1, "short": 2, "half": 2, "int": 4, "float": 4, "long": 8, "double": 8}


def generated_arguments(text, generator):
    arguments = {}
    pattern = r"^// (\w+)(?: = (\w+)(?: \+ 0)?|: u?([a-z]+)(\d*)\[(\d+)\]|: (\d+) bytes)$"
    for name, value, scalar, width, count, by_value in re.findall(pattern, text, re.M):
        if by_value:
            arguments[name] = generator.randbytes(int(by_value))
            continue
        if value:
            arguments[name] = np.uint32(value) if value.isdigit() else arguments[value]
            continue
        size = int(count) * TYPE_BYTES[scalar] * int((width or "1").replace("3", "4"))
        is_local = re.search(rf"local [\w ]+\*[\w ]*\b{name}\b", text)
        arguments[name] = cl.LocalMemory(size) if is_local else cl.Buffer(context, flags.COPY_HOST_PTR,
                                                                          hostbuf=generator.randbytes(size))
    return arguments.values()


def plant(text, seed):
    """Puts a fault at a random place in a generated kernel, and shows its kind if work-items came there."""
    generator = random.Random(seed)
    kind = generator.choice([kind for kind in FAULTS if kind != "data-race" or "barrier" not in text])
    start = text.index("kernel void")
    # Not between an `if` without braces and the access that it guards.
    places = re.finditer(r"(?<!\)\n)^ *(?=h = h \* 33|result\[)", text[start:], re.M)
    at = start + generator.choice(list(places)).end()
    text = text[:at] + "{ atomic_min(came, ITEM); atomic_max(came + 1, ITEM); %s } " % FAULTS[kind] + text[at:]
    text = text.replace(f"random{seed}(", f"random{seed}(global uint *came, global uint *spare, ")
    sizes = {what: tuple(map(int, numbers.split())) for what, numbers in
             re.findall(r"^// (global size|global offset|local size): (.*)", text, re.M)}
    items = np.array([0xffffffff, 0], np.uint32)
    came, spare = (cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=items) for _ in range(2))
    options = re.search(r"build options: (.*)", text)[1]
    [kernel] = cl.Program(context, text.replace("ITEM", ITEM)).build(options + " -w", cache_dir=False).all_kernels()
    kernel(queue, sizes["global size"], sizes.get("local size"), came, spare, *generated_arguments(text, generator),
           global_offset=sizes["global offset"])
    cl.enqueue_copy(queue, items, came)
    if items[0] < items[1] or (items[0] == items[1] and kind != "data-race"):
        print(kind, f"random{seed}")


def planted(program, last_seed):
    for seed in range(1, int(last_seed) + 1):
        plant(subprocess.check_output([program, "--size", "6", "--portable", "--print", str(seed)], text=True), seed)


globals()[sys.argv[1]](*sys.argv[2:])
