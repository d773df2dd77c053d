typedef struct {
    float x, y, z, size;
} Sphere;

bool intersect(Sphere sphere, float3 ray, float *distance) {
    float3 centre = (float3)(sphere.x, sphere.y, 10 + sphere.z);
    float along = dot(ray, centre);
    float inside = 0.02f * sphere.size * sphere.size - (dot(centre, centre) - along * along);
    if (inside <= 0)
        return false;
    *distance = along - sqrt(inside);
    return true;
}

__kernel void ray_spheres(__global float *depth, __global const Sphere *spheres, int count) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    float3 ray = normalize((float3)((float)x / get_global_size(0), (float)y / get_global_size(1), 1));
    float nearest = 100;
    for (int i = 0; i < count; i++) {
        float distance;
        if (intersect(spheres[i], ray, &distance) && distance < nearest)
            nearest = distance;
    }
    depth[y * get_global_size(0) + x] = nearest;
}
