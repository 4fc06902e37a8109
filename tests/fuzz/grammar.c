/* In a phrase, `%X` stands for any phrase of rule X, and ' for ". The first phrase of each rule
 * leads to no other command, so that it ends a recursion. */
#include "grammar.h"

#include "base/base.h"

enum { MAX_DEPTH = 9 };

#define RULE(...)                                                                                  \
    {                                                                                              \
        (const char *const[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *) \
    }

/* clang-format off */
static const struct rule {
    const char *const *phrases;
    uint32_t count;
} rules['z' + 1] = {
    ['b'] = RULE("true", "false"),
    ['x'] = RULE("0", "0", "0", "1", "-1", "2", "-2", "4", "6", "-6", "0.5", "9", "1e-9", "-300", "1e7"),
    ['p'] = RULE("[%x,0,0]", "[%x,0,%x]", "[%x,%x,%x]"),
    ['m'] = RULE("1", "2", "0.25", "5", "40", "1e-6", "1e6"),
    ['t'] = RULE("0.1", "0", "0.2", "0.35", "1", "1e9"),
    ['y'] = RULE("'yaw':90", "'yaw':-33.3", "'yaw':1e9", "'rot':[%x,%x,%x,1]"),
    ['w'] = RULE("'player'", "'crate'", "'wall'", "'default'"),
    ['v'] = RULE("'gold'", "'open'"),
    ['u'] = RULE("1", "-1", "true", "null", "'text'", "1e308", "9223372036854775807", "{'lua':'tick'}"),
    ['n'] = RULE("'ann'", "'bob'", "'cat'", "'dog'"),
    ['e'] = RULE("%n", "%n", "%n", "%n", "'ann/hand'", "'bob/foot'", "'pool'", "'plate'", "'lift'",
                 "'lift/cabin'", "'trap'", "'door'", "'chest'", "'coin'", "'lever'", "'wall'",
                 "'gate'", "'guard'", "'start'", "'rat'", "'blade'", "'$target'", "'$self'", "'$object'", "'$world'"),
    ['k'] = RULE("'trigger'", "'interactor'", "'interactable'", "'controller'"),
    ['g'] = RULE("'graph':'vault'", "'graph':'quest','entity':%e"),
    ['q'] = RULE("'tick > 2'", "'world.vars.open'", "'(object.vars.gold or 0) > 0'", "'false'",
                 "'tick / 2 == tick // 2'", "'nothing.at.all'"),
    ['l'] = RULE("'return'", "'command{op=[[despawn]], entity=self}'", "'error([[no]])'",
                 "'command{op=[[move]], entity=[[ann]], pos={%x,0,0}}'",
                 "'command{op=[[spawn]], name=[[cat]], prefab=[[player]], pos={0,0,0}}'"),
    ['s'] = RULE("'shape':'point'", "'shape':'sphere','radius':%m", "'shape':'box','size':[%m,%m,%m]",
                 "'shape':'capsule','radius':%m,'height':5", "'shape':'cylinder','radius':%m,'height':%m",
                 "'shape':'prism','height':%m,'points':[[0,0],[4,0],[%x,%x],[0,4]]",
                 "'shape':'hull','points':[[0,0,0],[3,0,0],[0,3,0],%p,%p]",
                 "'shape':'union','parts':[{%s,'offset':%p},{%s,%y}]"),
    ['r'] = RULE("{'op':'emit','name':'ping'}", "{%c}", "[{%c},{%c}]", "{%c,'delay':%t}",
                 "{%c,'delay':%t,'timer':%v}", "{%c,'when':[%q]}"),
    ['f'] = RULE("'enabled':%b", "'layers':[%w]", "'tags':[%w]", "'hits_triggers':%b", "'debug':true",
                 "'on_enable':%r"),
    ['T'] = RULE("'stay':true", "%f", "'stay':%t", "'once':%b", "'continuous':%b", "'dwell':%t",
                 "'recheck':%b", "'sight':%b", "'when':[%q]", "'exit_margin':%m", "'sweep_interval':%t",
                 "'area':{%s}", "'owner':%e", "'ignore_static':%b", "'on_enter':%r", "'on_exit':%r",
                 "'on_stay':%r", "'on_empty':%r", "'on_collider_enter':%r", "'on_collider_exit':%r"),
    ['I'] = RULE("'single_focus':%b", "%f", "'max_angle':45", "'blocked_by':[%w]", "'id':1",
                 "'prefer':'nearest'", "'blocked_by':[]",
                 "'reactions':[{'do':%r}]", "'focus_reactions':[{'on_focus':%r,'on_unfocus':%r}]"),
    ['U'] = RULE("'hold':%t", "'enabled':%b", "'auto':%b", "'single_use':%b", "'once_per_object':%b",
                 "'destroy':%b", "'cooldown':%t", "'delay':%t", "'priority':%x", "'interactor_id':1",
                 "'when':[%q]", "'focus_when':[%q]", "'on_interact':%r", "'on_focus':%r",
                 "'on_unfocus':%r"),
    ['M'] = RULE("'spin':90", "'spin':-36000", "'spin':%x", "'path':[%p,%p],'speed':%m",
                 "'path':[%p,%p,%p],'speed':%m,'repeat':'loop'", "'path':[%p],'speed':%m",
                 "'repeat':'bounce'", "'speed':0", "'speed':%m", "'wait':%t", "'wait':[%t,%t]", "'face':%b",
                 "'scale_to':%m,'scale_seconds':%t", "'scale_to':[%m,1,%m],'scale_seconds':%t",
                 "'on_arrive':%r"),
    ['H'] = RULE("'pierce':false", "'on_hit':%r", "'on_hit':%r,'pierce':true", "'on_hit':%r,'layers':[%w]",
                 "%s", "'delay':%t"),
    ['A'] = RULE("'cooldown':%t", "'when':[%q]", "'do':%r", "'do':{'op':'sweep','name':'shot','range':%m,%H}",
                 "'do':{'op':'sweep','name':'shot','from':%p,'to':%p,%H}"),
    ['S'] = RULE("'seen_tick':0", "'seen_tick':%x", "'seen_tick':2.5", "'seen_tick':1e300"),
    ['d'] = RULE("'seat'", "'walk'", "'drive'"),
    ['K'] = RULE("'tags':[%w]", "%s", "%y", "'pos':%p", "'offset':%p", "'scale':%m", "'layer':%w",
                 "'parent':%e", "'root':%b", "'static':%b", "'enabled':%b", "'vars':{%v:%u}", "%k:null",
                 "'trigger':{%T}", "%s,'trigger':{%T,%T}", "'interactor':{'area':{%s},%I}",
                 "%s,'solid':%b", "'solid':{'when':[%q],'transparent':%b}", "'spawn_point':%b",
                 "'spawn_point':%w", "'core':{'radius':%m,'offset':%p}", "'tilt':%b", "'max_speed':%m",
                 "'motion':{%M}", "'motion':{%M,%M}", "'motion':null", "'actions':{'fire':{%A,%A}}",
                 "'actions':null", "'max_speed':false", "'interactable':{%U}", "'interactable':{%U,%U}",
                 "'controller':{'on_activate':%r,'on_deactivate':%r}", "'controller':{'script':%l}"),
    ['P'] = RULE("'op':'move','pos':%p", "'op':'move','pos':%p,%y,'epoch':9", "'op':'interact'",
                 "'op':'interact','target':%e,'pos':%p", "'op':'release'", "'op':'focus','target':%e",
                 "'op':'unfocus','target':%e", "'op':'focus_next'", "'op':'interact',%S",
                 "'op':'interact','target':%e,%S", "'op':'act','name':'fire'",
                 "'op':'act','name':'fire','dir':%p,%S", "'op':'act','name':'fire','pos':%p,'epoch':9"),
    ['o'] = RULE("'despawn'", "'detach'", "'enable'", "'disable'", "'reset'", "'refresh'", "'stay'",
                 "'activate'", "'deactivate'", "'restart'", "'query'"),
    ['c'] = RULE("'op':'spawn','name':%n,'prefab':'player','pos':%p,'transient':true",
                 "'op':'spawn','name':%n,'pos':%p,%K,%K", "'op':'spawn','name':%n,%K,'children':[{'name':'hand',%K}]",
                 "'op':'configure','entity':%e,%K", "'op':'configure','entity':%e,%K",
                 "%P,'entity':%e", "%P,'entity':%n", "'op':%o,'entity':%e", "'op':%o,'entity':%e",
                 "'op':'teleport','entity':%e,'pos':%p", "'op':'move','entity':%e,%y",
                 "'op':'moves','entities':[%e,%e],'pos':[%x,0,%x,%x,0,%x]",
                 "'op':'sweep','name':'shot','from':%p,'to':%p,%s",
                 "'op':'attach','entity':%e,'to':%e", "'op':'attach','entity':%e,'to':%e,'pos':%p",
                 "'op':'attach','entity':%n,'to':%e,'mode':%d", "'op':'detach','entity':%e,'from':%e",
                 "'op':'enable','entity':%e,'component':%k", "'op':'disable','entity':%e,'component':%k",
                 "'op':'interact','entity':%e,'target':%e,'force':true",
                 "'op':'focus','entity':%e,'target':%e,'force':true", "'op':'drop','entity':%e,'target':%e",
                 "'op':'set','entity':%e,'var':%v,'value':%u", "'op':'add','entity':%e,'var':%v,'value':%u",
                 "'op':'tag','entity':%e,'tag':%w", "'op':'untag','entity':%e,'tag':%w",
                 "'op':'script','lua':%l", "'op':'evaluate',%g", "'op':'reset_gate',%g,'gate':'key'",
                 "'op':'why','entity':%e,'object':%e", "'op':'why','entity':%e,'pos':%p"),
    ['R'] = RULE("", ",'ref':1"),
};
/* clang-format on */

uint32_t fuzz_choose(fuzz_input *input, uint32_t choices)
{
    if (input->size == 0)
        return 0;
    input->size--;
    return *input->bytes++ % choices;
}

static void expand(fuzz_input *input, const char *phrase, int depth, tl_buffer *json)
{
    for (; *phrase; phrase++) {
        if (*phrase == '%') {
            const struct rule *rule = &rules[(uint8_t)(*++phrase)];
            uint32_t choice = depth < MAX_DEPTH ? fuzz_choose(input, rule->count) : 0;
            expand(input, rule->phrases[choice], depth + 1, json);
        } else {
            tl_buffer_append_byte(json, *phrase == '\'' ? '"' : (uint8_t)*phrase);
        }
    }
}

void fuzz_write_command(fuzz_input *input, bool player, tl_buffer *json)
{
    expand(input, player ? "{%P%R}" : "{%c%R}", 0, json);
}
