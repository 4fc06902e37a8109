#include "sdk/view.h"

#include "base/base.h"

/* A trigger is kept as a focus that has only a target, so one kind of list serves both. */
typedef struct entry {
    tl_client_focus focus;
    char texts[];
} entry;

static entry **entries(const tl_buffer *list)
{
    return (entry **)list->bytes;
}

static size_t length(const tl_buffer *list)
{
    return list->size / sizeof(entry *);
}

static bool same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static size_t find(const tl_buffer *list, const char *target, const char *interactor)
{
    size_t at = 0;
    for (; at < length(list); at++) {
        const tl_client_focus *focus = &entries(list)[at]->focus;
        if (same(focus->target, target) && same(focus->interactor, interactor))
            break;
    }
    return at;
}

static void forget(tl_buffer *list, const char *target, const char *interactor)
{
    size_t at = find(list, target, interactor);
    if (at == length(list))
        return;
    tl_resize(&list->allocator, entries(list)[at], 0);
    list->size -= sizeof(entry *);
    memmove(entries(list) + at, entries(list) + at + 1, (length(list) - at) * sizeof(entry *));
}

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static const char *keep(char **cursor, const char *text)
{
    if (!text)
        return NULL;
    size_t size = text_size(text);
    const char *copy = memcpy(*cursor, text, size);
    *cursor += size;
    return copy;
}

static bool remember(tl_buffer *list, tl_client_focus focus)
{
    /* A restarted interactor announces a focus with no target. */
    if (!focus.target)
        return true;
    forget(list, focus.target, focus.interactor);
    if (!tl_buffer_reserve(list, sizeof(entry *)))
        return false;
    size_t size = text_size(focus.target) + text_size(focus.interactor) + text_size(focus.prompt);
    entry *added = tl_resize(&list->allocator, NULL, sizeof *added + size);
    if (!added)
        return false;

    char *cursor = added->texts;
    focus.target = keep(&cursor, focus.target);
    focus.interactor = keep(&cursor, focus.interactor);
    focus.prompt = keep(&cursor, focus.prompt);
    added->focus = focus;
    entries(list)[length(list)] = added;
    list->size += sizeof(entry *);
    return true;
}

static void clear(tl_buffer *list)
{
    for (size_t i = 0; i < length(list); i++)
        tl_resize(&list->allocator, entries(list)[i], 0);
    tl_buffer_release(list);
}

void tl_view_clear(tl_view *view)
{
    clear(&view->inside);
    clear(&view->focused);
}

static bool remember_rows(tl_buffer *list, const tl_value *rows, const char *object,
                          const char *target_key)
{
    for (uint32_t i = 0; rows && rows->kind == TL_LIST && i < rows->size; i++) {
        const tl_value *row = &rows->items[i];
        if (!same(tl_as_text(tl_get(row, "object")), object))
            continue;
        const tl_value *index = tl_get(row, "index");
        tl_client_focus focus = {
            .target = tl_as_text(tl_get(row, target_key)),
            .interactor = tl_as_text(tl_get(row, "interactor")),
            .prompt = tl_as_text(tl_get(row, "prompt")),
            .hold = tl_as_number(tl_get(row, "hold"), 0),
            .index = index && index->kind == TL_INT ? (int32_t)index->integer : 0,
        };
        if (!remember(list, focus))
            return false;
    }
    return true;
}

static bool apply_own(tl_view *view, const tl_event *event)
{
    switch (event->kind) {
    case TL_EVENT_ENTER:
        return remember(&view->inside, (tl_client_focus){.target = event->trigger});
    case TL_EVENT_EXIT:
        forget(&view->inside, event->trigger, NULL);
        return true;
    case TL_EVENT_FOCUS:
        return remember(&view->focused, (tl_client_focus){.target = event->target,
                                                          .interactor = event->interactor,
                                                          .prompt = event->prompt,
                                                          .hold = event->seconds,
                                                          .index = event->index});
    case TL_EVENT_UNFOCUS:
        forget(&view->focused, event->target, event->interactor);
        return true;
    default:
        return true;
    }
}

bool tl_view_apply(tl_view *view, const char *object, const tl_event *event)
{
    switch (event->kind) {
    case TL_EVENT_SNAPSHOT:
        tl_view_clear(view);
        return remember_rows(&view->inside, tl_get(event->details, "inside"), object, "trigger") &&
               remember_rows(&view->focused, tl_get(event->details, "focused"), object, "target");
    /* `reset` and `once` let go without an exit; these two events are all that they send. */
    case TL_EVENT_EMPTY:
        forget(&view->inside, event->trigger, NULL);
        return true;
    case TL_EVENT_DISABLED:
        if (same(event->component, "trigger"))
            forget(&view->inside, event->entity, NULL);
        return true;
    default:
        return !same(event->object, object) || apply_own(view, event);
    }
}

const char *tl_view_inside(const tl_view *view, size_t index)
{
    return index < length(&view->inside) ? entries(&view->inside)[index]->focus.target : NULL;
}

bool tl_view_is_inside(const tl_view *view, const char *trigger)
{
    return find(&view->inside, trigger, NULL) < length(&view->inside);
}

size_t tl_view_focus_count(const tl_view *view)
{
    return length(&view->focused);
}

const tl_client_focus *tl_view_focused(const tl_view *view, size_t index)
{
    size_t count = length(&view->focused);
    return index < count ? &entries(&view->focused)[count - 1 - index]->focus : NULL;
}
