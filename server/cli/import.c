/* tripline import: reads the source map's files for the importer, and writes the world file. */
#include "import/import.h"
#include "cli/subcommands.h"
#include "cmdline/cli.h"
#include "common/limit_flags.h"
#include "common/memory.h"
#include "level/world_file.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that the user `named` may be a pipe. A file that the source map refers to must be a
 * regular file, or reading it could block forever. */
static int read_file(void *context, const char *path, bool named, tl_buffer *bytes)
{
    (void)context;
    struct stat file_status;
    if (!named && stat(path, &file_status) == 0 && !S_ISREG(file_status.st_mode))
        return ENODEV;
    return tl_file_read(path, TL_IMPORT_MAX_FILE, bytes);
}

/* This and the other functions that write a file return 0 or an errno. */
static int write_and_close(FILE *file, const tl_buffer *text, bool durably)
{
    if (!file)
        return errno;
    bool written = fwrite(text->bytes, 1, text->size, file) == text->size && fflush(file) == 0 &&
                   (!durably || fsync(fileno(file)) == 0);
    int failure = written ? 0 : errno;
    return fclose(file) == 0 || failure ? failure : errno;
}

/* Replaces the file atomically, so that a server with --watch never reads half of it. */
static int replace_file(const char *path, mode_t mode, const tl_buffer *text)
{
    size_t size = strlen(path) + sizeof ".XXXXXX";
    char *temporary_path = TL_NEW(char, size);
    (void)snprintf(temporary_path, size, "%s.XXXXXX", path);
    int descriptor = mkstemp(temporary_path);
    int failure = descriptor < 0 ? errno : write_and_close(fdopen(descriptor, "wb"), text, true);
    if (!failure)
        (void)chmod(temporary_path, mode); /* some file systems have no modes */
    if (!failure && rename(temporary_path, path) != 0)
        failure = errno;
    if (failure && descriptor >= 0)
        (void)unlink(temporary_path);
    free(temporary_path);
    return failure;
}

static int write_file(const char *path, const tl_buffer *text)
{
    struct stat file_status;
    if (stat(path, &file_status) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return replace_file(path, 0666 & ~mask, text);
    }
    if (!S_ISREG(file_status.st_mode))
        return write_and_close(fopen(path, "wb"), text, false);
    if (access(path, W_OK) != 0)
        return errno;
    char *real_path = realpath(path, NULL);
    int failure = real_path ? replace_file(real_path, file_status.st_mode & 0777, text) : errno;
    free(real_path);
    return failure;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static int import(const tl_import_def *def, const char *output)
{
    tl_buffer world;
    if (!tl_import(def, &world))
        return TL_EXIT_FAILED;
    int failure = output ? write_file(output, &world) : write_and_close(stdout, &world, false);
    tl_buffer_release(&world);
    if (failure)
        (void)fprintf(stderr, "%s: cannot write it: %s\n", output ? output : "stdout",
                      strerror(failure));
    return failure ? TL_EXIT_FAILED : TL_EXIT_OK;
}

/* A parsed value does not tell a flag that repeats the default from one that is absent. */
static bool is_given(int argc, char **argv, const char *flag)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const char *rest = tl_after_prefix(argv[i], flag);
        if (rest && (rest[0] == '\0' || rest[0] == '='))
            return true;
    }
    return false;
}

int tl_import_main(int argc, char **argv)
{
    const char *output = NULL;
    bool clears_solid = false;
    tl_limits limits = tl_default_limits;
    tl_import_def def = {.height = 100,
                         .limits = &limits,
                         .report = stderr,
                         .allocator = tl_aborting_allocator,
                         .read = read_file};
    const tl_flag flags[] = {
        {"output", "WORLD", "write it here and not to stdout; as JSON if the name ends in .json",
         .letter = 'o', .text = &output},
        {"merge", "WORLD", "update this world's geometry from LEVEL, and keep its logic and flags",
         .text = &def.merge_path},
        {"units", "N", "the level's units in a metre; by default a tile, 32 in a .map, 1 in glTF",
         .number = &def.units, .min = 1e-3, .max = 1e6},
        {"height", "METRES", "the height of a Tiled map's volumes and walls", .number = &def.height,
         .min = 1e-3, .max = TL_MAX_LENGTH},
        {"solid", "NAME", "a Tiled layer or class that is solid too; may be repeated",
         .text = def.solid_names, .max_uses = TL_COUNT(def.solid_names)},
        {"clear-solid", NULL, "with --merge, drop the --solid names that the world records",
         .on = &clears_solid},
        TL_LIMIT_FLAGS(limits)};
    const tl_cli cli = {
        .program = "tripline import",
        .summary = "Turns an editor's level into a world file. A summary goes to stderr.\n"
                   "After an error, nothing is written.",
        .operands =
            &(tl_operand){"LEVEL",
                          "Tiled's .tmx or .tmj, .gltf, .glb, a Quake .map, or a Godot export",
                          .text = &def.source_path},
        .operand_count = 1,
        .flags = flags,
        .flag_count = TL_COUNT(flags)};
    int exit_status;
    if (!tl_cli_parse(&cli, argc, argv, &exit_status))
        return exit_status;

    if (clears_solid && !def.merge_path)
        return tl_cli_usage_error(&cli, "--clear-solid needs --merge");
    def.given.solid = clears_solid || def.solid_names[0];
    def.given.height = is_given(argc, argv, "--height");
    def.given.units = is_given(argc, argv, "--units");
    def.given.max_points = is_given(argc, argv, "--max-points");
    def.given.max_layers = is_given(argc, argv, "--max-layers");

    if (output && strcmp(output, "-") == 0)
        output = NULL;
    if (output && is_same_file(output, def.source_path))
        return tl_cli_usage_error(&cli, "--output names the level itself");
    const char *extension = output ? strrchr(output, '.') : NULL;
    def.output_name = output;
    def.json = extension && strcasecmp(extension, ".json") == 0;
    return import(&def, output);
}
