/* Reads the vertices and triangles of the meshes that physics shapes use. */
#include "import/gltf/gltf.h"

#include <inttypes.h>

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };
enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN };

/* How elements of `width` numbers are stored. */
typedef struct element_format {
    int64_t type;
    bool normalized;
    uint32_t width;
} element_format;

typedef struct accessor_data {
    double *items;
    uint32_t count; /* of elements */
} accessor_data;

static element_format read_format(tl_import_ctx *ctx, const tl_value *keys, uint32_t width)
{
    const tl_value *type = tl_required_field(ctx, keys, "componentType");
    element_format format = {tl_expect_uint(ctx, type, "componentType"),
                             tl_get_flag(keys, "normalized"), width};
    if (format.type < BYTE || format.type > FLOAT || format.type == UNSIGNED_INT - 1)
        tl_import_fail(ctx, type, "componentType is %" PRId64 ", which glTF does not have",
                       format.type);
    return format;
}

static uint32_t component_size(element_format format)
{
    return format.type <= UNSIGNED_BYTE ? 1 : format.type <= UNSIGNED_SHORT ? 2 : 4;
}

static double read_component(element_format format, const uint8_t *at)
{
    uint32_t bits = 0, size = component_size(format);
    for (uint32_t i = 0; i < size; i++)
        bits |= (uint32_t)at[i] << 8 * i;
    if (format.type == FLOAT) {
        float number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    bool is_signed = format.type == BYTE || format.type == SHORT;
    double range = ldexp(1, 8 * (int)size), largest = (is_signed ? range / 2 : range) - 1;
    double number = bits > largest ? bits - range : bits;
    return format.normalized ? tl_max(number / largest, -1) : number;
}

/* `keys` is the JSON object with bufferView and byteOffset. Without a view, elements are zero. */
static double *read_elements(tl_gltf *gltf, const tl_value *keys, element_format format,
                             int64_t count)
{
    tl_import_ctx *ctx = gltf->ctx;
    tl_import_add_work(ctx, keys, (uint64_t)count);
    double *items = TL_IMPORT_NEW(ctx, double, (size_t)count *format.width);
    const tl_value *index = tl_optional_field(keys, "bufferView");
    if (!index || count == 0)
        return items;

    tl_value bytes = tl_gltf_buffer_view(gltf, index);
    int64_t size = component_size(format) * format.width,
            offset = tl_uint_field(ctx, keys, "byteOffset", 0);
    int64_t stride = tl_uint_field(ctx, tl_indexed_item(ctx, gltf->document, "bufferViews", index),
                                   "byteStride", size);
    if (stride < size || stride > bytes.size + size ||
        offset + (count - 1) * stride + size > bytes.size)
        tl_import_fail(ctx, keys, "these %" PRId64 " elements do not fit their view of %u bytes",
                       count, bytes.size);
    for (int64_t i = 0; i < count * format.width; i++) {
        items[i] = read_component(format, bytes.bytes + offset + i / format.width * stride +
                                              i % format.width * component_size(format));
        if (!isfinite(items[i]))
            tl_import_fail(ctx, keys, "element %" PRId64 " of these is not finite",
                           i / format.width);
    }
    return items;
}

static uint32_t as_index(tl_import_ctx *ctx, const tl_value *at, double index, uint32_t count)
{
    if (index < 0 || index >= count)
        tl_import_fail(ctx, at, "an index is %.0f, but there are only %u elements", index, count);
    return (uint32_t)index;
}

static void apply_sparse(tl_gltf *gltf, const tl_value *sparse, element_format format,
                         accessor_data all)
{
    tl_import_ctx *ctx = gltf->ctx;
    int64_t count = tl_uint_field(ctx, sparse, "count", 0);
    const tl_value *indices = tl_required_field(ctx, sparse, "indices");
    const double *targets = read_elements(gltf, indices, read_format(ctx, indices, 1), count);
    const double *values =
        read_elements(gltf, tl_required_field(ctx, sparse, "values"), format, count);
    for (int64_t i = 0; i < count; i++)
        memcpy(all.items + as_index(ctx, indices, targets[i], all.count) * format.width,
               values + i * format.width, format.width * sizeof *values);
}

static accessor_data read_accessor(tl_gltf *gltf, const tl_value *index, uint32_t width)
{
    tl_import_ctx *ctx = gltf->ctx;
    const tl_value *accessor = tl_indexed_item(ctx, gltf->document, "accessors", index);
    const char *type = tl_text_field(ctx, accessor, "type"),
               *wanted = width == 1 ? "SCALAR" : "VEC3";
    if (strcmp(type, wanted) != 0)
        tl_import_fail(ctx, accessor, "type is %s, must be %s", tl_quote(type).text, wanted);
    element_format format = read_format(ctx, accessor, width);
    int64_t count = tl_expect_uint(ctx, tl_required_field(ctx, accessor, "count"), "count");
    accessor_data all = {read_elements(gltf, accessor, format, count), (uint32_t)count};
    if (tl_optional_field(accessor, "sparse"))
        apply_sparse(gltf, tl_get(accessor, "sparse"), format, all);
    return all;
}

static void add_primitive(tl_gltf *gltf, const tl_value *primitive, const tl_affine *frame,
                          bool triangles, tl_points *points)
{
    tl_import_ctx *ctx = gltf->ctx;
    tl_import_add_work(ctx, primitive, 1);
    const tl_value *position = tl_optional_field(tl_get(primitive, "attributes"), "POSITION");
    int64_t mode = tl_uint_field(ctx, primitive, "mode", TRIANGLES);
    if (!position || (triangles && (mode < TRIANGLES || mode > TRIANGLE_FAN)))
        return;
    if (tl_get(tl_get(primitive, "extensions"), "KHR_draco_mesh_compression") &&
        !tl_optional_field(tl_indexed_item(ctx, gltf->document, "accessors", position),
                           "bufferView"))
        tl_import_fail(ctx, primitive, "a shape's mesh is compressed by Draco: export it without");

    /* Primitives may share vertices, so even a hull takes only those that the indices name. */
    accessor_data vertices = read_accessor(gltf, position, 3), indices = {NULL, vertices.count};
    if (tl_optional_field(primitive, "indices"))
        indices = read_accessor(gltf, tl_get(primitive, "indices"), 1);
    uint32_t count = indices.count;
    if (triangles)
        count = mode == TRIANGLES ? count / 3 * 3 : count < 3 ? 0 : 3 * (count - 2);
    tl_import_add_work(ctx, primitive, triangles ? count : 0);

    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = !triangles || mode == TRIANGLES ? i : i / 3 + i % 3;
        if (triangles && mode == TRIANGLE_FAN && i % 3 == 0)
            vertex = 0;
        if (indices.items)
            vertex = as_index(ctx, primitive, indices.items[vertex], vertices.count);
        const double *v = vertices.items + 3 * vertex;
        TL_APPEND_IN(ctx->arena, *points) = tl_affine_apply(frame, (tl_vec3){v[0], v[1], v[2]});
    }
}

void tl_gltf_read_mesh(tl_gltf *gltf, const tl_value *index, const tl_affine *frame, bool triangles,
                       tl_points *points)
{
    const tl_value *mesh = tl_indexed_item(gltf->ctx, gltf->document, "meshes", index);
    EACH_ITEM (primitive, tl_list_field(gltf->ctx, mesh, "primitives"))
        add_primitive(gltf, primitive, frame, triangles, points);
}
