/* Keeps a template in memory that cannot be written, so that a stray write crashes the test. */
#include "framework/property.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { REGION_BYTES = 256 << 20, HEADER_BYTES = 16 };

struct read_only_template {
    tl_world_template *loaded;
    void *handle; /* the first block, which counts the references and so stays writable */
    uint8_t *region;
    size_t used, blocks;
};

static void *resize(void *context, void *block, size_t size)
{
    read_only_template *self = context;
    self->blocks += (size > 0) - (block != NULL);
    if (block == self->handle)
        return size > 0 ? self->handle = malloc(size) : (free(block), NULL);
    if (size == 0)
        return NULL;
    uint8_t *fresh = self->region + self->used + HEADER_BYTES;
    self->used += HEADER_BYTES + (size + HEADER_BYTES - 1) / HEADER_BYTES * HEADER_BYTES;
    if (self->used > REGION_BYTES)
        fail_case("the template is too large");
    ((size_t *)fresh)[-1] = size;
    size_t old_size = block ? ((size_t *)block)[-1] : 0;
    return block ? memcpy(fresh, block, old_size < size ? old_size : size) : fresh;
}

read_only_template *read_only_template_create(const tl_value *level, tl_world_def *def)
{
    read_only_template *self = calloc(1, sizeof *self);
    self->region = mmap(NULL, REGION_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    tl_error err;
    if (tl_world_template_create(&(tl_world_template_def){level, .allocator = {resize, self}},
                                 &self->loaded, &err) != TL_OK)
        fail_case("the world does not load: %s", err.message);
    if (mprotect(self->region, REGION_BYTES, PROT_READ) != 0)
        fail_case("the template cannot be protected");
    def->world_template = self->loaded;
    return self;
}

void read_only_template_destroy(read_only_template *self)
{
    if (!self)
        return;
    mprotect(self->region, REGION_BYTES, PROT_READ | PROT_WRITE);
    tl_world_template_destroy(self->loaded);
    if (self->blocks != 0)
        fail_case("%zu blocks of a template were not freed", self->blocks);
    ASAN_UNPOISON_MEMORY_REGION(self->region, self->used); /* pools poison their free items */
    munmap(self->region, REGION_BYTES);
    free(self);
}
