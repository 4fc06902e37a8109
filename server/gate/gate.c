#include "gate/sessions.h"

#include "common/packets.h"

enum { DEADLINE_CHECK_MS = 1000 / TL_VIGIL_BEATS };

static bool read_letter(void *context, const tl_letter *letter, const uint8_t *body)
{
    tl_gate *gate = context;
    if (letter->kind == TL_LETTER_STOPPED) {
        if (--gate->runners_left == 0)
            gate->stopped(gate->stopped_context);
        return true;
    }
    if (letter->kind == TL_LETTER_VACATED) {
        tl_directory_leave(&gate->directory, gate->directory.by_number.items[letter->detail],
                           tl_now());
        return true;
    }
    tl_session *session = tl_session_find(gate, letter->session);
    if (session && letter->kind == TL_LETTER_SEND)
        tl_session_send(gate, session, letter->detail, body, letter->size);
    else if (session)
        tl_session_dismiss(gate, session, letter->detail, body, letter->size);
    return true;
}

/* One wake-up for each runner, however many packets this turn of the loop has brought it. */
static void send_mail(uv_prepare_t *handle)
{
    tl_gate *gate = handle->data;
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_mailbox_send(tl_runner_inbox(gate->runners[i]));
}

static void close_room(void *context, const tl_listing *room)
{
    tl_gate *gate = context;
    tl_mailbox_draft(tl_runner_inbox(gate->runners[room->runner]),
                     (tl_letter){TL_LETTER_CLOSE_ROOM, .detail = room->number});
}

static void check_deadlines(uv_timer_t *timer)
{
    tl_gate *gate = timer->data;
    uint64_t now = tl_now();
    tl_vigil_beat(&gate->vigil, now);
    for (tl_session *session = gate->seats; session < gate->seats + gate->seats_used; session++)
        if (session->link && !session->room && now >= session->hello_due)
            tl_session_refuse(gate, session, NULL, TL_ERR_TIMEOUT,
                              "no hello came within %g s (--hello-timeout)",
                              gate->config->hello_timeout);
    tl_directory_expire(&gate->directory, now, close_room, gate);
}

tl_gate *tl_gate_create(uv_loop_t *loop, const tl_config *config, tl_access *access,
                        const tl_world_def *world_def, tl_world *first_world)
{
    tl_gate *gate = TL_NEW(tl_gate, 1);
    gate->config = config;
    gate->access = access;
    gate->seats = TL_NEW(tl_session, config->max_clients);
    gate->arena = tl_arena_create(&tl_vital_memory);
    gate->packet.allocator = tl_vital_memory;
    gate->dismissals.per_second = 2;
    tl_directory_init(&gate->directory, config);

    gate->runners = TL_NEW(tl_runner *, config->threads);
    for (uint32_t i = 0; i < config->threads; i++)
        gate->runners[i] = tl_runner_start(&(tl_runner_def){
            .config = config,
            .access = access,
            .world_def = world_def,
            .gate_loop = loop,
            .gate_reader = read_letter,
            .gate = gate,
            .first_room = TL_MAIN_ROOM,
            .first_world = i == 0 ? first_world : NULL,
        });

    uv_prepare_init(loop, &gate->before_sleep);
    uv_timer_init(loop, &gate->deadlines);
    gate->before_sleep.data = gate->deadlines.data = gate;
    uv_prepare_start(&gate->before_sleep, send_mail);
    tl_vigil_start(&gate->vigil, tl_now());
    uv_timer_start(&gate->deadlines, check_deadlines, DEADLINE_CHECK_MS, DEADLINE_CHECK_MS);
    return gate;
}

void tl_gate_stop(tl_gate *gate, void (*done)(void *context), void *context)
{
    if (gate->stopped)
        return;
    gate->stopped = done;
    gate->stopped_context = context;
    gate->runners_left = gate->config->threads;

    for (tl_session *session = gate->seats; session < gate->seats + gate->seats_used; session++)
        if (session->link && !session->room)
            tl_session_refuse(gate, session, NULL, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_mailbox_draft(tl_runner_inbox(gate->runners[i]), (tl_letter){.kind = TL_LETTER_STOP});

    /* A runner that has stopped must get no more mail. */
    send_mail(&gate->before_sleep);
    uv_prepare_stop(&gate->before_sleep);
    uv_timer_stop(&gate->deadlines);
}

void tl_gate_join(tl_gate *gate)
{
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_runner_join(gate->runners[i]);
}

void tl_gate_destroy(tl_gate *gate)
{
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_runner_destroy(gate->runners[i]);
    tl_directory_release(&gate->directory);
    tl_buffer_release(&gate->packet);
    tl_arena_destroy(gate->arena);
    free(gate->free_seats.items);
    free(gate->runners);
    free(gate->seats);
    free(gate);
}
