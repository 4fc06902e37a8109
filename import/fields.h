/* Reading a level's values. What has the wrong type is refused, at its place in the file. */
#pragma once

#include "import/job.h"

#define TL_IMPORT_MAX_NUMBER 1e15 /* far above any real one; products of a few stay finite */

#define EACH_ITEM(item, list)                                                                      \
    for (const tl_value *item##_list = (list), *item = item##_list->items;                         \
         item && item < item##_list->items + item##_list->size; item++)

/* A decoded file as a world file or as JSON. Only the world file keeps TL_PLAIN. */
tl_value tl_parse_world(tl_job *job, const tl_job_file *text);
tl_value tl_parse_json(tl_job *job, const tl_job_file *text);

/* Text from a format without types: a number or a boolean if it is written as one, else itself. */
tl_value tl_guess_type(tl_value text);

/* `name` is for the message. */
double tl_expect_number(tl_job *job, const tl_value *value, const char *name);
int64_t tl_expect_whole(tl_job *job, const tl_value *value, const char *name); /* 0 or more */
const tl_value *tl_expect_map(tl_job *job, const tl_value *value, const char *name);

/* A field that is absent or null gives `otherwise`, or is empty. `map` may be NULL. */
const tl_value *tl_field_of(const tl_value *map, const char *key);
double tl_number_field(tl_job *job, const tl_value *map, const char *key, double otherwise);
int64_t tl_whole_field(tl_job *job, const tl_value *map, const char *key, int64_t otherwise);
const char *tl_text_field(tl_job *job, const tl_value *map, const char *key);
const tl_value *tl_list_field(tl_job *job, const tl_value *map, const char *key);
const tl_value *tl_map_field(tl_job *job, const tl_value *map, const char *key); /* or NULL */

/* Leaves `numbers` as they are if the field is absent, and then returns false. */
bool tl_numbers_field(tl_job *job, const tl_value *map, const char *key, double *numbers,
                      uint32_t count);

const tl_value *tl_required_field(tl_job *job, const tl_value *map, const char *key);

/* The map that `index` picks from the list `key` of `owner`. */
const tl_value *tl_pick(tl_job *job, const tl_value *owner, const char *key, const tl_value *index);

/* A value, fit for a message. */
tl_quoted tl_show(const tl_value *value);
