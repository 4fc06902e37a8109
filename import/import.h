/* From an editor's level to the text of a world file. It opens no file itself. */
#pragma once

#include <stdio.h>
#include <tripline/formats.h>

/* docs/importing.md lists these for users. */
enum {
    TL_IMPORT_MAX_FILE = 1 << 30,
    TL_IMPORT_MAX_TEXT = 256 << 20, /* bytes of XML, JSON or a .map */
    TL_IMPORT_MAX_FILES = 10000,
    TL_IMPORT_MAX_NESTING = 200,
    TL_IMPORT_MAX_WORK = 8000000 /* points, faces and properties, counted at each use */
};

typedef struct tl_import_def {
    const char *level;       /* a path */
    const char *merge;       /* the path of a world to bring it into, or NULL */
    bool json;               /* a new world is JSON, not YAML */
    double units;            /* of the level in a metre; 0 is the format's own */
    double height;           /* metres, of a volume that is drawn in two dimensions */
    const tl_limits *limits; /* settled */
    FILE *report;            /* gets the warnings, then the summary or the error */

    /* Appends a file's bytes, and returns an errno. `named` is false for a path that a level gave.
     */
    int (*read)(void *context, const char *path, bool named, tl_buffer *bytes);
    void *context;
} tl_import_def;

/* Appends a world that loads to `world`, or reports why there is none. */
bool tl_import(const tl_import_def *def, tl_buffer *world);
