/* Tests checking commands and reading them into structs. */
#include "base/each.h"
#include "fixture.h"
#include "schema/check.h"
#include "schema/session.h"

#include <math.h>
#include <stdio.h>

static tl_command read_valid_command(const tl_value *value)
{
    tl_command command;
    ck_assert_msg(tl_command_read(&checker, value, false, &command), "%s", checker.error.message);
    return command;
}

static void expect_refusal(const tl_value *value, bool player, tl_status status,
                           const char *message)
{
    tl_command command;
    checker.fault_count = 0;
    ck_assert_msg(!tl_command_read(&checker, value, player, &command), "accepted; wanted %s",
                  message);
    for (char *at = strchr(checker.error.message, '"'); at; at = strchr(at, '"'))
        *at = '\'';
    ck_assert_str_eq(checker.error.message, message);
    ck_assert_str_eq(tl_status_name(checker.status), tl_status_name(status));
}

static const struct refusal {
    const char *command, *message;
    tl_status status; /* TL_OK stands for the usual TL_ERR_BAD_VALUE */
} refusals[] = {
#define BAD(command, message)                                                                      \
    {                                                                                              \
        command, message, TL_OK                                                                    \
    }
    BAD("[1]", "command is a list of 1, must be a map with an `op`"),
    BAD("{'entity':'a'}", "command.op is missing"),
    BAD("{'op':5}", "command.op is 5, must be the name of a command"),
    {"{'op':'mvoe'}", "command.op is 'mvoe', an unknown command; did you mean 'move'?",
     TL_ERR_UNKNOWN_OP},
    BAD("{'op':'interact','force':'yes'}", "interact.force is 'yes', must be true or false"),
    BAD("{'op':'move'}", "move.pos is missing"),
    BAD("{'op':'move','pos':[1,2]}", "move.pos is a list of 2, must be three numbers [x, y, z]"),
    BAD("{'op':'move','pos':[0,1e30,0]}", "move.pos[1] is 1e+30, must be at most 10000000"),
    BAD("{'op':'move','pos':[0,'1',0]}", "move.pos[1] is '1', must be a number, without quotes"),
    BAD("{'op':'move','yaw':1,'rot':[0,0,0,1]}", "move.rot cannot be given together with `yaw`"),
    BAD("{'op':'move','rot':[0,0,0,0]}",
        "move.rot is all zeros, which is no rotation; [0, 0, 0, 1] turns nothing"),
    BAD("{'op':'move','yaw':1,'epoch':1.5}", "move.epoch is 1.5, must be a whole number"),
    BAD("{'op':'move','pos':{'lua':'1'}}",
        "move.pos is {lua: ...}, must be three numbers [x, y, z]"),
    BAD("{'op':'despawn','entity':''}", "despawn.entity is '', must be a name of 1 to 128 bytes"),
    BAD("{'op':'despawn','delay':1}", "despawn.delay is an unknown key"),
    BAD("{'op':'despawn','entity':'$slef/a'}",
        "despawn.entity is '$slef/a', must be a name, $self, $object, $collider, $target or "
        "$world; did you mean '$self'?"),
    BAD("{'op':'despawn','ref':[1]}",
        "despawn.ref is a list of 1, must be a number, text, true or false"),
    BAD("{'op':'spawn'}", "spawn.name is missing"),
    BAD("{'op':'spawn','name':null}", "spawn.name is missing"),
    BAD("{'op':'spawn','name':'$a'}",
        "spawn.name is '$a', must be a name that does not start with $"),
    BAD("{'op':'spawn','name':'a','raduis':1}",
        "spawn.raduis is an unknown key; did you mean 'radius'?"),
    BAD("{'op':'spawn','name':'a','radius':-2}", "spawn.radius is -2, must be above 0"),
    BAD("{'op':'spawn','name':'a','joinable':true}", "spawn.joinable cannot be given in spawn"),
    BAD("{'op':'spawn','name':'a','vars':{'v':[]}}",
        "spawn.vars.v is a list of 0, must be a number, text, true or false"),
    BAD("{'op':'configure','name':'a'}", "configure.name cannot be given in configure"),
    BAD("{'op':'configure','prefab':'a'}", "configure.prefab cannot be given in configure"),
    BAD("{'op':'configure','children':[]}", "configure.children cannot be given in configure"),
    BAD("{'op':'sweep','name':'s','from':[0,0,0]}", "sweep.to is missing"),
    BAD("{'op':'sweep','name':'s','from':[0,0,0],'to':[0,0,0],'shape':'box'}",
        "sweep.size is missing, and a box needs it"),
    BAD("{'op':'enable','component':'triger'}",
        "enable.component is 'triger', must be trigger, interactor, interactable or controller; "
        "did you mean 'trigger'?"),
    BAD("{'op':'set','var':'v'}", "set.value is missing"),
    BAD("{'op':'add','var':'v','value':true}", "add.value is true, must be a number"),
    BAD("{'op':'moves','entities':['a'],'pos':[1,2]}",
        "moves.pos is a list of 2, must be 3 numbers: 3 for each of the entities"),
    BAD("{'op':'moves','entities':['a',1],'pos':[]}", "moves.entities[1] is 1, must be a name"),
    BAD("{'op':'step','ticks':0}", "step.ticks is 0, must be at least 1"),
    {"{'op':'script','lua':'!!'}", "script.lua does not compile: bad script", TL_ERR_SCRIPT},
    BAD("{'op':'spawn','name':'a','max_speed':-3}", "spawn.max_speed is -3, must be at least 0"),
    BAD("{'op':'hello','token':1}", "hello.token is 1, must be text"),
    {"{'op':'hello','new':1,'version':2}", "hello.version is 2, but this server speaks 1",
     TL_ERR_VERSION},
    {"{'op':'configure','trigger':{'on_enter':{'op':'step'}}}",
     "configure.trigger.on_enter.op is 'step', which a reaction cannot run", TL_ERR_UNKNOWN_OP},
};

START_TEST(a_bad_command_is_refused_with_its_cause)
{
    for (size_t i = 0; i < TL_COUNT(refusals); i++) {
        const struct refusal *r = &refusals[i];
        expect_refusal(json(r->command), false, r->status ? r->status : TL_ERR_BAD_VALUE,
                       r->message);
    }
}
END_TEST

static const tl_value *with_member(const char *command, const char *key, tl_value value)
{
    const tl_value *given = json(command);
    tl_value *map = tl_arena_alloc(checker.arena, sizeof *map);
    *map = tl_map();
    for (uint32_t i = 0; i < given->size; i++)
        tl_map_add(checker.arena, map, given->members[i].key.text, given->members[i].value);
    tl_map_add(checker.arena, map, key, value);
    return map;
}

START_TEST(what_only_messagepack_can_say_is_refused)
{
    tl_value nul = {.kind = TL_TEXT, .size = 3, .text = "a\0b"};
    expect_refusal(with_member("{'op':'move'}", "yaw", tl_float(NAN)), false, TL_ERR_BAD_VALUE,
                   "move.yaw is NaN, must be a finite number");
    expect_refusal(with_member("{'op':'emit','name':'e'}", "data", tl_float(INFINITY)), false,
                   TL_ERR_BAD_VALUE, "emit.data is inf, must be a finite number");
    expect_refusal(with_member("{'op':'move','yaw':1}", "yaw", tl_int(2)), false, TL_ERR_BAD_VALUE,
                   "move.yaw is given twice");
    expect_refusal(
        with_member("{'op':'configure'}", "vars", *with_member("{'a':1}", "a", tl_int(2))), false,
        TL_ERR_BAD_VALUE, "configure.vars.a is given twice");
    expect_refusal(with_member("{'op':'query'}", "entity", nul), false, TL_ERR_BAD_VALUE,
                   "query.entity holds a NUL byte");
    expect_refusal(with_member("{'op':'query'}", "entity", tl_text("\xff")), false,
                   TL_ERR_BAD_VALUE, "query.entity is '\\xff', must be valid UTF-8");
    expect_refusal(with_member("{'op':'query'}", "\xff", tl_int(1)), false, TL_ERR_BAD_VALUE,
                   "query has a key that is not UTF-8 text, or holds a NUL byte");
}
END_TEST

START_TEST(nesting_has_a_limit)
{
    tl_value data = tl_int(1);
    for (uint32_t depth = 1; depth <= tl_default_limits.nesting; depth++) {
        tl_value list = tl_list();
        tl_list_add(checker.arena, &list, data);
        data = list;
        tl_command command;
        bool valid = tl_command_read(
            &checker, with_member("{'op':'emit','name':'e'}", "data", data), false, &command);
        ck_assert_int_eq(valid, depth < tl_default_limits.nesting);
    }
    ck_assert_int_eq(checker.status, TL_ERR_LIMIT);
}
END_TEST

START_TEST(a_player_is_forbidden_before_anything_else)
{
    expect_refusal(json("{'op':'spawn','oops':1}"), true, TL_ERR_FORBIDDEN,
                   "spawn is only for backends");
    expect_refusal(json("{'op':'interact','oops':1,'force':1}"), true, TL_ERR_FORBIDDEN,
                   "interact.force is only for backends");
    expect_refusal(json("{'op':'interact','key':false}"), true, TL_ERR_FORBIDDEN,
                   "interact.key is only for backends");
    tl_command command;
    ck_assert(tl_command_read(&checker, json("{'op':'interact','force':false}"), true, &command));
    ck_assert(tl_command_read(&checker, json("{'op':'interact','key':null}"), true, &command));
    char allowed[200] = "";
    for (int op = 0; op < TL_OP_COUNT; op++) {
        checker.fault_count = checker.status = 0;
        tl_command_read(&checker, with_member("{}", "op", tl_text(tl_op_name(op))), true, &command);
        ck_assert_int_eq(command.op, op);
        if (checker.status != TL_ERR_FORBIDDEN)
            (void)snprintf(allowed + strlen(allowed), sizeof allowed - strlen(allowed), " %s",
                           tl_op_name(op));
    }
    ck_assert_str_eq(allowed,
                     " move interact release focus unfocus focus_next act hello subscribe ping");
}
END_TEST

START_TEST(a_usable_ref_survives_refusal)
{
    tl_command command;
    ck_assert(!tl_command_read(&checker, json("{'op':'jump','ref':'r'}"), false, &command));
    ck_assert_str_eq(to_json(command.ref), "'r'");
    ck_assert(!tl_command_read(&checker, with_member("{'op':'ping'}", "ref", tl_float(NAN)), false,
                               &command));
    ck_assert_ptr_null(command.ref);
    ck_assert_ptr_null(read_valid_command(json("{'op':'ping','ref':null}")).ref);
}
END_TEST

START_TEST(fields_land_in_the_struct)
{
    tl_command c = read_valid_command(
        json("{'op':'move','entity':'a','pos':[1,2.5,-3],'yaw':90,'epoch':4.0}"));
    ck_assert(c.op == TL_OP_MOVE && c.has_pos && c.pos.y == 2.5 && c.pos.z == -3);
    ck_assert(c.orientation.has_yaw && !c.orientation.has_rot && c.orientation.yaw == 90 &&
              c.has_epoch && c.epoch == 4);
    c = read_valid_command(json("{'op':'teleport','rot':[0,2,0,1]}"));
    ck_assert(!c.entity && !c.has_pos && c.orientation.has_rot && c.orientation.rot.y == 2 &&
              c.orientation.rot.w == 1);
    c = read_valid_command(json("{'op':'interact','target':'t','force':true,'yaw':5}"));
    ck_assert(strcmp(c.target, "t") == 0 && c.force && c.orientation.has_yaw &&
              c.orientation.yaw == 5);
    c = read_valid_command(json("{'op':'disable','component':'controller'}"));
    ck_assert(c.has_component && c.component == TL_CONTROLLER);
    ck_assert_str_eq(read_valid_command(json("{'op':'attach','to':'$self/seat'}")).carrier,
                     "$self/seat");
    ck_assert_int_eq(read_valid_command(json("{'op':'set','var':'v','value':null}")).value->kind,
                     TL_NULL);
    ck_assert_int_eq(read_valid_command(json("{'op':'add','var':'v','value':2}")).value->kind,
                     TL_INT);
    ck_assert_int_eq(read_valid_command(json("{'op':'step'}")).ticks, 1);
}
END_TEST

START_TEST(entity_keys_are_a_patch_apart_from_the_fields)
{
    tl_command c =
        read_valid_command(json("{'op':'configure','ref':1,'entity':'a','tags':'t','interactor':[]"
                                ",'parent':null,'vars':{'gone':null}}"));
    ck_assert_str_eq(to_json(&c.keys),
                     "{'tags':['t'],'interactor':{},'parent':null,'vars':{'gone':null}}");
    c = read_valid_command(
        json("{'op':'sweep','name':'s','from':[1,0,0],'to':[2,0,0],'layer':'shots'}"));
    ck_assert_str_eq(to_json(&c.keys), "{'name':'s','layer':'shots'}");
    ck_assert(c.from.x == 1 && c.to.x == 2);
}
END_TEST

static tl_value bytes_of(const void *numbers, size_t size)
{
    uint8_t *unaligned = (uint8_t *)tl_arena_alloc(checker.arena, size + 1) + 1;
    return (tl_value){
        .kind = TL_BYTES, .size = (uint32_t)size, .bytes = memcpy(unaligned, numbers, size)};
}

START_TEST(moves_takes_lists_and_both_widths_without_copying)
{
    const char *moves = "{'op':'moves','entities':['a','дверь']}";
    float narrow[] = {1, 2, 3, 4, 5.5F, -1e7F};
    double wide[] = {1, 2, 3, 4, 5.5, -1e7};
    tl_value forms[] = {bytes_of(narrow, sizeof narrow), bytes_of(wide, sizeof wide),
                        *json("[1,2,3,4,5.5,-1e7]")};
    for (size_t i = 0; i < TL_COUNT(forms); i++) {
        const tl_value *given = with_member(moves, "pos", forms[i]);
        tl_command c = read_valid_command(given);
        double second[3] = {0};
        tl_numbers_read(c.positions, 6, 3, 3, second);
        ck_assert(second[0] == 4 && second[1] == 5.5 && second[2] == -1e7);
        ck_assert(c.names->items == tl_get(given, "entities")->items && !c.yaws);
        ck_assert_ptr_eq(c.positions->bytes, forms[i].bytes);
    }
    narrow[4] = NAN;
    wide[2] = 2e7;
    expect_refusal(with_member(moves, "pos", bytes_of(narrow, sizeof narrow)), false,
                   TL_ERR_BAD_VALUE, "moves.pos[4] is NaN, must be a finite number");
    expect_refusal(with_member(moves, "pos", bytes_of(wide, sizeof wide)), false, TL_ERR_BAD_VALUE,
                   "moves.pos[2] is 20000000, must be at most 10000000");
    expect_refusal(with_member(moves, "pos", bytes_of(wide, 25)), false, TL_ERR_BAD_VALUE,
                   "moves.pos is 25 bytes, must be 24 as float32 or 48 as float64");
}
END_TEST

START_TEST(moves_sees_a_bad_byte_anywhere_in_a_name)
{
    for (uint32_t size = 1; size <= 21; size++) {
        for (uint32_t at = 0; at < 2 * size; at++) {
            char text[] = "abcdefghijklmnopqrstu";
            text[size] = '\0';
            text[at / 2] = at % 2 ? '\0' : '\x80';
            tl_value name = {.kind = TL_TEXT, .size = size, .text = text};
            tl_value names = {.kind = TL_LIST, .size = 1, .items = &name};
            tl_command command;
            ck_assert(!tl_command_read(
                &checker, with_member("{'op':'moves','pos':[0,0,0]}", "entities", names), false,
                &command));
        }
    }
}
END_TEST

static const tl_action *action_of(const char *text)
{
    tl_value map = tl_map(), *checked = tl_arena_alloc(checker.arena, sizeof *checked);
    tl_map_add(checker.arena, &map, "on_activate", *yaml(text));
    const tl_record *record = tl_component_keys[TL_CONTROLLER];
    ck_assert_msg(tl_check(&checker, record, TL_CHECK_WHOLE, &map, checked), "%s", fault_list());
    ck_assert_int_eq(evaluations, 0);
    tl_controller_def controller;
    tl_read_struct(record, checked, &controller, checker.arena);
    checker.evaluate = evaluate_as_json;
    return controller.on_activate.items;
}

START_TEST(lua_is_kept_at_load_and_replaced_at_any_depth_when_run)
{
    const tl_action *action =
        action_of("{op: spawn, when: ok, delay: 2, timer: t, name: {lua: '\"n\"'}, pos: [1, {lua: "
                  "'2'}, 3], controller: {on_enable: {op: add, var: v, value: {lua: later}}}}");
    ck_assert(action->when.count == 1 && action->delay == 2 && strcmp(action->timer, "t") == 0);
    tl_command c = read_valid_command(&action->command);
    ck_assert_str_eq(to_json(tl_get(&c.keys, "controller")),
                     "{'on_enable':[{'op':'add','var':'v','value':{'lua':'later'}}]}");
    ck_assert(strcmp(c.name, "n") == 0 && tl_get(&c.keys, "pos")->items[1].number == 2);
    ck_assert_int_eq(evaluations, 2);
}
END_TEST

START_TEST(lua_may_choose_the_op_and_the_timing)
{
    const tl_action *action =
        action_of("{op: {lua: '\"enable\"'}, entity: door, delay: {lua: d}, timer: {lua: t}}");
    ck_assert(strcmp(action->delay_lua, "d") == 0 && strcmp(action->timer_lua, "t") == 0);
    ck_assert_int_eq(read_valid_command(&action->command).op, TL_OP_ENABLE);
    ck_assert_int_eq(evaluations, 1);
}
END_TEST

START_TEST(what_lua_gives_is_checked_and_never_run)
{
    checker.evaluate = evaluate_as_json;
    expect_refusal(yaml("{op: move, yaw: {lua: 'true'}}"), false, TL_ERR_BAD_VALUE,
                   "move.yaw is true, must be a number");
    expect_refusal(yaml("{op: move, yaw: {lua: '?'}}"), false, TL_ERR_SCRIPT,
                   "move.yaw failed: no value");
    expect_refusal(yaml("{op: tag, tag: {lua: 'null'}}"), false, TL_ERR_BAD_VALUE,
                   "tag.tag is missing");
    ck_assert_int_eq(
        read_valid_command(yaml("{op: set, var: v, value: {lua: 'null'}}")).value->kind, TL_NULL);
    tl_command c = read_valid_command(yaml("{op: emit, name: e, data: {lua: '{\"lua\": \"1\"}'}}"));
    ck_assert_str_eq(to_json(c.value), "{'lua':'1'}");
}
END_TEST

START_TEST(hello_and_subscribe_have_structs_of_their_own)
{
    tl_hello hello;
    ck_assert(tl_hello_read(&checker, json("{'op':'hello'}"), &hello));
    ck_assert(hello.role == TL_ROLE_PLAYER && !hello.name && !hello.has_pos &&
              hello.events == TL_DEFAULT_EVENTS);
    ck_assert(strcmp(hello.room, "main") == 0 && strcmp(hello.prefab, "player") == 0);
    ck_assert(tl_hello_read(
        &checker, json("{'op':'hello','role':'observer','yaw':3,'events':['enter','moved']}"),
        &hello));
    ck_assert(hello.role == TL_ROLE_OBSERVER && hello.has_yaw && hello.yaw == 3);
    ck_assert(hello.events == (TL_EVENT_BIT(TL_EVENT_ENTER) | TL_EVENT_BIT(TL_EVENT_MOVED)));
    tl_subscribe subscription;
    ck_assert(tl_subscribe_read(&checker, json("{'op':'subscribe','entities':[],'positions':10}"),
                                &subscription));
    ck_assert(!subscription.has_events && subscription.entities.items &&
              subscription.has_positions && subscription.positions == 10);
    ck_assert(!tl_hello_read(&checker, json("{'op':'ping','ref':1}"), &hello) && hello.ref);
}
END_TEST

static tl_value random_command(tl_op op, const tl_value *values, uint64_t *seed)
{
    tl_command_record_storage storage;
    tl_record record = tl_command_record(op, false, &storage);
    tl_field_match fields[TL_MAX_FIELDS];
    size_t count = tl_fields_list(&record, 0, fields);
    tl_value command = TL_MAP_OF(checker.arena, {"op", tl_text(tl_op_name(op))});
    for (uint64_t left = random_bits(seed) % 5; left > 0; left--) {
        size_t chosen = random_bits(seed) % (count + 1);
        const tl_field *field = chosen < count ? fields[chosen].field : NULL;
        /* Most values are drawn again until they suit the field. */
        const tl_value *value;
        tl_checker trial = {.arena = checker.arena};
        int tries = field && random_bits(seed) % 4 ? 20 : 1;
        do {
            value = &values->items[random_bits(seed) % values->size];
            trial.fault_count = 1;
            if (field)
                tl_check_value(&(tl_key_path){.checker = &trial}, field->type, value);
        } while (trial.fault_count > 1 && --tries > 0);
        tl_map_add(checker.arena, &command, field ? field->name : "other", *value);
    }
    return command;
}

static void expect_same_value(const tl_value **a, const tl_value **b)
{
    ck_assert(tl_value_equal(*a, *b) && (!*a || (*a)->kind == (*b)->kind));
    *a = *b = NULL;
}

START_TEST(a_simple_command_is_read_as_the_general_checker_reads_it)
{
    tl_value values = tl_list();
    EACH_ITEM (value,
               json("[null, true, false, 0, 1, 2.0, -1, 1.5, 1e7, -1e7, 1e9, 5e9, 1e30, '', "
                    "'ann', 'the_hall_of_mirrors', '門', '$self', '$object/hand', '$world', "
                    "'$slef', 'walk', "
                    "'too_fast', 'trigger', [], {}, {'lua':'1'}, [1,2], [1,2.5,-3], [0,1e7,-1e7], "
                    "[0,1e8,0], [0,'1',0], [0,0,0,0], [0,1,0,1], ['ann']]"))
        tl_list_add(checker.arena, &values, *value);
    EACH_ITEM (value, yaml("[007, 12, null, true, ann, [1, 2, 3]]"))
        tl_list_add(checker.arena, &values, *value);
    char long_name[TL_MAX_NAME + 2] = "";
    memset(long_name, 'x', TL_MAX_NAME + 1);
    const tl_value others[] = {tl_text(long_name), tl_text(long_name + 1),
                               tl_text("a\xff"),   {TL_TEXT, 3, .text = "a\0b"},
                               tl_float(NAN),      tl_float(INFINITY)};
    for (size_t i = 0; i < TL_COUNT(others); i++)
        tl_list_add(checker.arena, &values, others[i]);

    uint64_t seed = 1, simple_count = 0;
    for (int round = 0; round < 1000 * TL_OP_COUNT; round++) {
        tl_arena_mark mark = tl_arena_save(checker.arena);
        tl_value given = random_command((tl_op)(round % TL_OP_COUNT), &values, &seed);
        bool player = random_bits(&seed) % 4 == 0;
        tl_command simple, general;
        memset(&simple, 0, sizeof simple);
        memset(&general, 0, sizeof general);
        if (tl_read_simple_command(&checker, &given, player, &simple)) {
            ck_assert_msg(tl_read_any_command(&checker, &given, player, &general), "%s",
                          checker.error.message);
            expect_same_value(&simple.ref, &general.ref);
            expect_same_value(&simple.key, &general.key);
            expect_same_value(&simple.value, &general.value);
            ck_assert_mem_eq(&simple, &general, sizeof simple);
            simple_count++;
        }
        tl_arena_rewind(checker.arena, mark);
    }
    ck_assert_uint_eq(checker.fault_count, 0);
    ck_assert_uint_gt(simple_count, 4000);
    const tl_value *teleport =
        json("{'op':'teleport','entity':'ann','pos':[1,2,3],'yaw':9,'ref':1}");
    ck_assert(tl_read_simple_command(&checker, teleport, false, &(tl_command){0}));
}
END_TEST

void add_tests(TCase *tests)
{
    use_checker(tests);
    tcase_add_test(tests, a_bad_command_is_refused_with_its_cause);
    tcase_add_test(tests, what_only_messagepack_can_say_is_refused);
    tcase_add_test(tests, nesting_has_a_limit);
    tcase_add_test(tests, a_player_is_forbidden_before_anything_else);
    tcase_add_test(tests, a_usable_ref_survives_refusal);
    tcase_add_test(tests, fields_land_in_the_struct);
    tcase_add_test(tests, a_simple_command_is_read_as_the_general_checker_reads_it);
    tcase_add_test(tests, entity_keys_are_a_patch_apart_from_the_fields);
    tcase_add_test(tests, moves_takes_lists_and_both_widths_without_copying);
    tcase_add_test(tests, moves_sees_a_bad_byte_anywhere_in_a_name);
    tcase_add_test(tests, lua_is_kept_at_load_and_replaced_at_any_depth_when_run);
    tcase_add_test(tests, lua_may_choose_the_op_and_the_timing);
    tcase_add_test(tests, what_lua_gives_is_checked_and_never_run);
    tcase_add_test(tests, hello_and_subscribe_have_structs_of_their_own);
}
