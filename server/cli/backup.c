/* tripline backup and tripline restore: the same copy, in opposite directions. */
#include "cli/subcommands.h"

#include "backup/backup.h"
#include "common/nats_flags.h"
#include <signal.h>
#include <sodium.h>
#include <stdio.h>

/* A data folder or, if `folder` is NULL, the configured cluster. */
typedef struct location {
    const char *label, *folder;
} location;

typedef struct copy_job {
    const tl_cli *cli;
    tl_config config;
    tl_copy_options options;
    const char *backup;
} copy_job;

static int fail(const copy_job *self, const char *verb, location where, const tl_error *why)
{
    (void)fprintf(stderr, "%s: cannot %s %s %s: %s\n", self->cli->program, verb, where.label,
                  tl_quote(where.folder ? where.folder : self->config.cluster).text, why->message);
    return TL_EXIT_FAILED;
}

static int copy_to(const copy_job *self, const tl_copy_source *source, location to)
{
    tl_copy_target *target;
    tl_copy_counts counts = {0};
    tl_error why;
    tl_status status = to.folder
                           ? tl_folder_target_open(to.folder, &self->options, &target, &why)
                           : tl_cluster_target_open(&self->config, &self->options, &target, &why);
    if (status == TL_OK)
        status = tl_copy(source, target, &self->options, &counts, &why);
    target->close(target);
    if (status != TL_OK)
        return fail(self, "copy to", to, &why);
    (void)fprintf(stderr, "%s: copied %zu room%s and %zu used token%s\n", self->cli->program,
                  counts.rooms, counts.rooms == 1 ? "" : "s", counts.tokens,
                  counts.tokens == 1 ? "" : "s");
    return TL_EXIT_OK;
}

static int run(copy_job *self, tl_cli *cli, int argc, char **argv)
{
    cli->operand_count = 1;
    cli->reads_environment = cli->skips_env_warnings = true;
    self->cli = cli;
    int exit_status;
    if (!tl_cli_parse(self->cli, argc, argv, &exit_status))
        return exit_status;
    if (!self->config.data && !self->config.nats)
        return tl_cli_usage_error(self->cli, "give --data DIR or --nats URLS");
    if (self->options.room && self->options.keep_incarnations)
        return tl_cli_usage_error(self->cli, "--room always begins a new incarnation");
    if ((exit_status = tl_config_check_cluster(self->cli, &self->config)) != TL_EXIT_OK)
        return exit_status;
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit then looks like a full disk */
    self->config.node = self->cli->program;

    location backup = {"the backup", self->backup};
    location live = {self->config.data ? "the data folder" : "the cluster", self->config.data};
    location from = self->options.is_backup ? live : backup;
    tl_copy_source source = {0};
    tl_error why;
    tl_status status = sodium_init() < 0 ? tl_fail(&why, TL_ERR_STORAGE, "cannot start libsodium")
                       : from.folder     ? tl_folder_source_open(from.folder, &source, &why)
                                         : tl_cluster_source_open(&self->config, &source, &why);
    if (status == TL_OK)
        status = tl_copy_check(&source, &self->options, &why);
    exit_status = status == TL_OK ? copy_to(self, &source, self->options.is_backup ? backup : live)
                                  : fail(self, "use", from, &why);
    tl_copy_source_close(&source);
    return exit_status;
}

int tl_backup_main(int argc, char **argv)
{
    copy_job self = {.config = tl_config_defaults(), .options.is_backup = true};
    const tl_operand operand = {"BACKUP", "a new folder for the backup", .text = &self.backup};
    const tl_flag flags[] = {
        {"data", "DIR", "the data folder to back up", .text = &self.config.data},
        {"nats", "URLS", "or the NATS servers of the cluster", .text = &self.config.nats},
        {"skip-damaged", NULL, "leave out rooms whose journal is damaged, instead of failing",
         .on = &self.options.skip_damaged},
        TL_NATS_CONNECTION_FLAGS(self.config),
    };
    tl_cli cli = {
        .program = "tripline backup",
        .summary =
            "Copies all that a data folder or a cluster has stored. Servers may go on running.",
        .operands = &operand,
        .flags = flags,
        .flag_count = TL_COUNT(flags)};
    return run(&self, &cli, argc, argv);
}

int tl_restore_main(int argc, char **argv)
{
    copy_job self = {.config = tl_config_defaults()};
    const tl_operand operand = {"BACKUP", "a backup, or any data folder", .text = &self.backup};
    const tl_flag flags[] = {
        {"data", "DIR", "the data folder to restore into", .text = &self.config.data},
        {"nats", "URLS", "or the NATS servers of the cluster", .text = &self.config.nats},
        {"room", "ROOM", "only this room; a cluster's nodes may go on running",
         .text = &self.options.room},
        {"replace", NULL, "overwrite the rooms that are there", .on = &self.options.replace},
        {"keep-incarnations", NULL, "for a move: no server has run since the backup was made",
         .on = &self.options.keep_incarnations},
        {"history", "SECONDS", "how long a new cluster's event stream keeps events",
         .number = &self.config.history, .min = 0, .max = 1e9},
        TL_NATS_CONNECTION_FLAGS(self.config),
        TL_NATS_STREAM_FLAGS(self.config),
    };
    tl_cli cli = {
        .program = "tripline restore",
        .summary = "Puts a backup into a data folder or a cluster, whose servers must be stopped.",
        .operands = &operand,
        .flags = flags,
        .flag_count = TL_COUNT(flags)};
    return run(&self, &cli, argc, argv);
}
