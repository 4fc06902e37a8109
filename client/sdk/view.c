#include "sdk/view.h"

#include "sdk/stored_value.h"
#include "sdk/view_poses.h"

static tl_view_record **visible_records(const tl_client_view *view)
{
    return (tl_view_record **)view->visible.bytes;
}

size_t tl_view_count(const tl_client_view *view)
{
    return view->visible.size / sizeof(tl_view_record *);
}

const tl_client_object *tl_view_at(const tl_client_view *view, size_t index)
{
    return index < tl_view_count(view) ? &visible_records(view)[index]->object : NULL;
}

static bool has_name(const void *record, const void *name)
{
    return strcmp(((const tl_view_record *)record)->name, name) == 0;
}

tl_view_record *tl_view_find_record(const tl_client_view *view, const char *name)
{
    return name ? tl_table_find(&view->records, tl_hash_text(name), has_name, name) : NULL;
}

tl_view_record *tl_view_find_shown(const tl_client_view *view, const char *name)
{
    tl_view_record *record = tl_view_find_record(view, name);
    return record && record->is_visible ? record : NULL;
}

const tl_client_object *tl_view_find(const tl_client_view *view, const char *name)
{
    const tl_view_record *record = tl_view_find_shown(view, name);
    return record ? &record->object : NULL;
}

static size_t record_size(const char *name)
{
    return sizeof(tl_view_record) + strlen(name) + 1;
}

tl_view_record *tl_view_ensure_record(tl_client_view *view, const char *name)
{
    tl_view_record *record = tl_view_find_record(view, name);
    if (record || !tl_table_reserve(view->allocator, &view->records, view->records.count + 1))
        return record;
    record = tl_resize(&view->allocator, NULL, record_size(name));
    if (!record)
        return NULL;
    *record = (tl_view_record){.object = {.entity = record->name,
                                          .tags = tl_list(),
                                          .vars = tl_map(),
                                          .inside = tl_list(),
                                          .focused = tl_list(),
                                          .description = tl_map()},
                               .inside.allocator = view->allocator,
                               .focused.allocator = view->allocator};
    memcpy(record->name, name, strlen(name) + 1);
    tl_table_add(view->allocator, &view->records, tl_hash_text(name), record);
    view->bytes += record_size(name);
    return record;
}

static void release_field(tl_client_view *view, tl_value *field)
{
    view->bytes -= tl_stored_value_size(field);
    tl_stored_value_destroy(&view->allocator, field);
}

static void release_fields(tl_client_view *view, tl_view_record *record)
{
    tl_client_object *object = &record->object;
    record->is_visible = false;
    release_field(view, &object->tags);
    release_field(view, &object->vars);
    release_field(view, &object->description);
    tl_view_read_description(view, record);
}

static void destroy_record(tl_client_view *view, tl_view_record *record)
{
    release_fields(view, record);
    tl_buffer_release(&record->inside);
    tl_buffer_release(&record->focused);
    view->bytes -= record_size(record->name);
    if (view->own == record)
        view->own = NULL;
    tl_resize(&view->allocator, record, 0);
}

void tl_view_commit(tl_client_view *view, tl_view_record *record)
{
    tl_client_object *object = &record->object;
    object->revision = ++view->last_revision;
    if (record->is_visible)
        tl_view_changes_add(view->changes, record->name);
    if (record->is_visible || object->used || object->inside.size || object->focused.size)
        return;
    tl_table_remove(&view->records, tl_hash_text(record->name), record);
    destroy_record(view, record);
}

bool tl_view_show(tl_client_view *view, tl_view_record *record)
{
    if (record->is_visible)
        return true;
    view->visible.allocator = view->allocator;
    if (!tl_buffer_reserve(&view->visible, sizeof record))
        return false;
    record->index = (uint32_t)tl_view_count(view);
    record->is_visible = true;
    tl_buffer_append(&view->visible, &record, sizeof record);
    return true;
}

void tl_view_hide(tl_client_view *view, tl_view_record *record)
{
    if (record->is_visible) {
        tl_view_record *last = visible_records(view)[tl_view_count(view) - 1];
        last->index = record->index;
        visible_records(view)[last->index] = last;
        view->visible.size -= sizeof record;
        tl_view_changes_add(view->changes, record->name);
    }
    record->object.used = false;
    release_fields(view, record);
}

bool tl_view_store(tl_client_view *view, tl_value *field, const tl_value *value)
{
    tl_value stored;
    if (!tl_stored_value_create(&view->allocator, value, &stored))
        return false;
    release_field(view, field); /* only now, because `value` may borrow from it */
    *field = stored;
    view->bytes += tl_stored_value_size(field);
    return true;
}

static tl_value as_list(const tl_buffer *items)
{
    return (tl_value){.kind = TL_LIST,
                      .size = (uint32_t)(items->size / sizeof(tl_value)),
                      .items = (const tl_value *)items->bytes};
}

static void commit_lists(tl_client_view *view, tl_view_record *record)
{
    record->object.inside = as_list(&record->inside);
    record->object.focused = as_list(&record->focused);
    tl_view_commit(view, record);
}

bool tl_view_link(tl_client_view *view, tl_view_record *record, tl_event_kind kind,
                  const char *target)
{
    tl_buffer *list = kind == TL_EVENT_ENTER ? &record->inside : &record->focused;
    tl_value item = tl_text(target);
    bool had_memory = tl_buffer_reserve(list, sizeof item);
    if (had_memory) {
        size_t offset = kind == TL_EVENT_ENTER ? list->size : 0; /* The newest focus is first. */
        memmove(list->bytes + offset + sizeof item, list->bytes + offset, list->size - offset);
        memcpy(list->bytes + offset, &item, sizeof item);
        list->size += sizeof item;
    }
    commit_lists(view, record);
    return had_memory;
}

void tl_view_unlink(tl_client_view *view, tl_view_record *record, tl_event_kind kind,
                    const char *target)
{
    tl_buffer *list = kind == TL_EVENT_ENTER ? &record->inside : &record->focused;
    tl_value *items = (tl_value *)list->bytes;
    size_t last = list->size / sizeof *items - 1, index = last;
    while (items[index].text != target)
        index--;
    memmove(&items[index], &items[index + 1], (last - index) * sizeof *items);
    list->size -= sizeof *items;
    if (list->size == 0)
        tl_buffer_release(list);
    commit_lists(view, record);
}

void tl_view_clear(tl_client_view *view)
{
    tl_view_record *record;
    for (uint32_t cursor = 0; (record = tl_table_next(&view->records, &cursor));)
        destroy_record(view, record);
    tl_resize(&view->allocator, view->records.slots, 0);
    tl_buffer_release(&view->visible);
    tl_arena_destroy(view->scratch);
    tl_view_changes_destroy(&view->allocator, view->changes);
    *view = (tl_client_view){.allocator = view->allocator,
                             .max_bytes = view->max_bytes,
                             .last_revision = view->last_revision + 1,
                             .is_z_up = view->is_z_up,
                             .tick = view->tick};
}
