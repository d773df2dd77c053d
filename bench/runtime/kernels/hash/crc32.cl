__kernel void crc32(__global uint *out, __global const uchar *records, __constant uint *table, int length) {
    __global const uchar *next = records + get_global_id(0) * length;
    uint crc = 0xffffffff;
    for (int i = 0; i < length; i++)
        crc = table[(crc ^ *next++) & 0xff] ^ crc >> 8;
    out[get_global_id(0)] = ~crc;
}
