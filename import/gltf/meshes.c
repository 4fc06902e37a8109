/* The vertices and triangles of a mesh that a shape uses. No other mesh is ever read. */
#include "import/gltf/gltf.h"

#include <inttypes.h>

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };
enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN };

/* How elements of `width` numbers are stored. */
typedef struct layout {
    int64_t type;
    bool normalized;
    uint32_t width;
} layout;

typedef struct numbers {
    double *items;
    uint32_t count; /* of elements */
} numbers;

static layout layout_of(tl_job *job, const tl_value *holder, uint32_t width)
{
    const tl_value *type = tl_required_field(job, holder, "componentType");
    layout l = {tl_expect_whole(job, type, "componentType"), tl_is_set(holder, "normalized"),
                width};
    if (l.type < BYTE || l.type > FLOAT || l.type == UNSIGNED_INT - 1)
        tl_job_refuse(job, type, "componentType is %" PRId64 ", which glTF does not have", l.type);
    return l;
}

static uint32_t component_size(layout l)
{
    return l.type <= UNSIGNED_BYTE ? 1 : l.type <= UNSIGNED_SHORT ? 2 : 4;
}

static double read_component(layout l, const uint8_t *at)
{
    uint32_t bits = 0, size = component_size(l);
    for (uint32_t i = 0; i < size; i++)
        bits |= (uint32_t)at[i] << 8 * i;
    if (l.type == FLOAT) {
        float number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    bool is_signed = l.type == BYTE || l.type == SHORT;
    double range = ldexp(1, 8 * (int)size), largest = (is_signed ? range / 2 : range) - 1;
    double number = bits > largest ? bits - range : bits;
    return l.normalized ? tl_max(number / largest, -1) : number;
}

/* `holder` has the bufferView and the byteOffset. Without a view, all are zero. */
static double *read_elements(tl_gltf *gltf, const tl_value *holder, layout l, int64_t count)
{
    tl_job *job = gltf->job;
    tl_job_spend(job, holder, (uint64_t)count);
    double *items = TL_JOB_NEW(job, double, count *l.width);
    const tl_value *index = tl_field_of(holder, "bufferView");
    if (!index || count == 0)
        return items;

    tl_value bytes = tl_gltf_view(gltf, index);
    int64_t size = component_size(l) * l.width,
            offset = tl_whole_field(job, holder, "byteOffset", 0);
    int64_t stride =
        tl_whole_field(job, tl_pick(job, gltf->document, "bufferViews", index), "byteStride", size);
    if (stride < size || stride > bytes.size + size ||
        offset + (count - 1) * stride + size > bytes.size)
        tl_job_refuse(job, holder, "these %" PRId64 " elements do not fit their view of %u bytes",
                      count, bytes.size);
    for (int64_t i = 0; i < count * l.width; i++) {
        items[i] = read_component(l, bytes.bytes + offset + i / l.width * stride +
                                         i % l.width * component_size(l));
        if (!isfinite(items[i]))
            tl_job_refuse(job, holder, "element %" PRId64 " of these is not finite", i / l.width);
    }
    return items;
}

static uint32_t as_index(tl_job *job, const tl_value *at, double index, uint32_t count)
{
    if (index < 0 || index >= count)
        tl_job_refuse(job, at, "an index is %.0f, but there are only %u elements", index, count);
    return (uint32_t)index;
}

static void apply_sparse(tl_gltf *gltf, const tl_value *sparse, layout l, numbers all)
{
    tl_job *job = gltf->job;
    int64_t count = tl_whole_field(job, sparse, "count", 0);
    const tl_value *indices = tl_required_field(job, sparse, "indices");
    const double *places = read_elements(gltf, indices, layout_of(job, indices, 1), count);
    const double *values = read_elements(gltf, tl_required_field(job, sparse, "values"), l, count);
    for (int64_t i = 0; i < count; i++)
        memcpy(all.items + as_index(job, indices, places[i], all.count) * l.width,
               values + i * l.width, l.width * sizeof *values);
}

static numbers read_accessor(tl_gltf *gltf, const tl_value *index, uint32_t width)
{
    tl_job *job = gltf->job;
    const tl_value *accessor = tl_pick(job, gltf->document, "accessors", index);
    const char *type = tl_text_field(job, accessor, "type"),
               *wanted = width == 1 ? "SCALAR" : "VEC3";
    if (strcmp(type, wanted) != 0)
        tl_job_refuse(job, accessor, "type is %s, must be %s", tl_quote(type).text, wanted);
    layout l = layout_of(job, accessor, width);
    int64_t count = tl_expect_whole(job, tl_required_field(job, accessor, "count"), "count");
    numbers all = {read_elements(gltf, accessor, l, count), (uint32_t)count};
    if (tl_field_of(accessor, "sparse"))
        apply_sparse(gltf, tl_get(accessor, "sparse"), l, all);
    return all;
}

static void add_primitive(tl_gltf *gltf, const tl_value *primitive, const tl_affine *frame,
                          bool triangles, tl_buffer *points)
{
    tl_job *job = gltf->job;
    tl_job_spend(job, primitive, 1);
    const tl_value *position = tl_field_of(tl_get(primitive, "attributes"), "POSITION");
    int64_t mode = tl_whole_field(job, primitive, "mode", TRIANGLES);
    if (!position || (triangles && (mode < TRIANGLES || mode > TRIANGLE_FAN)))
        return;
    if (tl_get(tl_get(primitive, "extensions"), "KHR_draco_mesh_compression") &&
        !tl_field_of(tl_pick(job, gltf->document, "accessors", position), "bufferView"))
        tl_job_refuse(job, primitive, "a shape's mesh is compressed by Draco: export it without");

    /* Primitives may share vertices, so even a hull takes only those that the indices name. */
    numbers vertices = read_accessor(gltf, position, 3), indices = {NULL, vertices.count};
    if (tl_field_of(primitive, "indices"))
        indices = read_accessor(gltf, tl_get(primitive, "indices"), 1);
    uint32_t count = indices.count;
    if (triangles)
        count = mode == TRIANGLES ? count / 3 * 3 : count < 3 ? 0 : 3 * (count - 2);
    tl_job_spend(job, primitive, triangles ? count : 0);

    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = !triangles || mode == TRIANGLES ? i : i / 3 + i % 3;
        if (triangles && mode == TRIANGLE_FAN && i % 3 == 0)
            place = 0;
        if (indices.items)
            place = as_index(job, primitive, indices.items[place], vertices.count);
        const double *v = vertices.items + 3 * place;
        tl_vec3 point = tl_affine_apply(frame, (tl_vec3){v[0], v[1], v[2]});
        tl_buffer_append(points, &point, sizeof point);
    }
}

void tl_gltf_mesh(tl_gltf *gltf, const tl_value *index, const tl_affine *frame, bool triangles,
                  tl_buffer *points)
{
    const tl_value *mesh = tl_pick(gltf->job, gltf->document, "meshes", index);
    EACH_ITEM (primitive, tl_list_field(gltf->job, mesh, "primitives"))
        add_primitive(gltf, primitive, frame, triangles, points);
}
