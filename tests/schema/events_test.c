/* Tests converting events to values and back. */
#include "fixture.h"
#include "schema/events.h"

static void expect_wire(tl_event event, const char *expected)
{
    tl_event_storage storage;
    tl_value built = tl_event_to_value(checker.arena, &event),
             view = tl_event_view(&event, &storage, NULL);
    ck_assert_msg(tl_value_equal(&built, json(expected)), "%s is not %s", to_json(&built),
                  expected);
    ck_assert(tl_value_equal(&built, &view));
}

START_TEST(optional_fields_are_left_out_and_others_are_null)
{
    expect_wire((tl_event){TL_EVENT_EXIT, TL_REASON_LEFT, 5, 9, .trigger = "t", .object = "o",
                           .id = -1, .at = 0.5, .pos = {1, 2, 3}},
                "{'ev':'exit','tick':5,'seq':9,'trigger':'t','id':-1,'object':'o','reason':'left','"
                "at':0.5,'pos':[1,2,3],'velocity':[0,0,0]}");
    expect_wire(
        (tl_event){TL_EVENT_DENIED, TL_REASON_NO_FOCUS, 1, .interactor = "a", .object = "a"},
        "{'ev':'denied','tick':1,'interactor':'a','interactor_id':0,'object':'a','target':null,'"
        "index':0,'reason':'no_focus'}");
    expect_wire((tl_event){TL_EVENT_CHANGED, .entity = "$world", .name = "v"},
                "{'ev':'changed','tick':0,'entity':'$world','var':'v','value':null}");
    expect_wire((tl_event){TL_EVENT_EMIT, .name = "e"}, "{'ev':'emit','tick':0,'name':'e'}");
    expect_wire((tl_event){TL_EVENT_OK, .ref = json("0"), .details = json("{'skipped':['x']}")},
                "{'ev':'ok','tick':0,'ref':0,'skipped':['x']}");
    expect_wire((tl_event){TL_EVENT_WELCOME, .details = json("{'epoch':2}")},
                "{'ev':'welcome','tick':0,'seq':0,'epoch':2}");
}
END_TEST

START_TEST(every_kind_comes_back_as_it_went)
{
    tl_event full = {TL_EVENT_UNKNOWN,
                     TL_REASON_BUSY,
                     7,
                     8,
                     "entity",
                     "object",
                     "collider",
                     "trigger",
                     "controller",
                     "interactor",
                     "target",
                     1,
                     2,
                     3,
                     4,
                     0.25,
                     {1, 2, 3},
                     {{4, 5, 6}},
                     90,
                     1.5,
                     "prompt",
                     "component",
                     "name",
                     "graph",
                     true,
                     TL_ERR_LIMIT,
                     "message",
                     json("[1]"),
                     json("'r'"),
                     json("{'extra':1}"),
                     1767225600.5};
    for (int kind = TL_EVENT_ENTER; kind < TL_EVENT_KIND_COUNT; kind++) {
        full.kind = kind;
        tl_value sent = tl_event_to_value(checker.arena, &full);
        tl_event back;
        ck_assert_int_eq(tl_event_from_value(checker.arena, &sent, &back, NULL), TL_OK);
        tl_value again = tl_event_to_value(checker.arena, &back);
        ck_assert_msg(back.kind == full.kind && tl_value_equal(&sent, &again), "%s",
                      to_json(&again));
        ck_assert_str_eq(to_json(back.details), "{'extra':1}");
    }
    for (int reason = 0; reason < TL_REASON_COUNT; reason++)
        ck_assert_int_eq(tl_reason_of(tl_reason_name(reason)), reason);
}
END_TEST

START_TEST(what_a_newer_server_sends_lands_in_details)
{
    tl_event event;
    tl_event_from_value(checker.arena, json("{'ev':'detour','tick':3,'address':'a'}"), &event,
                        NULL);
    ck_assert(event.kind == TL_EVENT_UNKNOWN && event.tick == 3);
    ck_assert_str_eq(to_json(event.details), "{'ev':'detour','address':'a'}");
    tl_event_from_value(checker.arena,
                        json("{'ev':'exit','reason':'melted','id':'x','pos':[1],'seq':-1}"), &event,
                        NULL);
    ck_assert(event.kind == TL_EVENT_EXIT && event.reason == TL_REASON_NONE);
    ck_assert_str_eq(to_json(event.details), "{'reason':'melted','id':'x','pos':[1],'seq':-1}");
    tl_event_from_value(checker.arena, json("{'ev':'error','code':'from_the_future'}"), &event,
                        NULL);
    ck_assert_int_eq(event.code, TL_ERR_UNKNOWN);
    ck_assert_int_eq(tl_event_from_value(checker.arena, json("[]"), &event, NULL),
                     TL_ERR_MALFORMED);
}
END_TEST

START_TEST(a_view_outgrows_its_storage_into_the_arena)
{
    tl_value details = tl_map();
    for (int i = 0; i < 100; i++)
        tl_map_add(checker.arena, &details, "k", tl_int(i));
    tl_event_storage storage;
    ck_assert_uint_eq(
        tl_event_view(&(tl_event){TL_EVENT_OK, .details = &details}, &storage, checker.arena).size,
        102);
}
END_TEST

void add_tests(TCase *tests)
{
    use_checker(tests);
    tcase_add_test(tests, optional_fields_are_left_out_and_others_are_null);
    tcase_add_test(tests, every_kind_comes_back_as_it_went);
    tcase_add_test(tests, what_a_newer_server_sends_lands_in_details);
    tcase_add_test(tests, a_view_outgrows_its_storage_into_the_arena);
}
