/* Partial loads and stores for instruction sets without masks. */
#pragma once

INLINE vf vf_load_part(const float *p, size_t n)
{
    vf v = {0};
    for (size_t i = 0; i < n; i++)
        v[i] = p[i];
    return v;
}

INLINE void vf_store_part(float *p, vf v, size_t n)
{
    for (size_t i = 0; i < n; i++)
        p[i] = v[i];
}
