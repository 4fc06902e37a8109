// Made from the tables in proto/schema by: cmake --build build --target docs
using System;
using System.Collections.Generic;

namespace Tripline
{

    /// <summary>Makes a shape block players' own moves, and sight.</summary>
    public sealed class SolidKeys : Keys
    {
        /// <summary>It blocks only an <c>object</c> for which all of these hold.</summary>
        public IList<string> When { get => this["when"] as IList<string>; set => this["when"] = value; }
        /// <summary>It blocks moves but not sight, so players can press things through
        /// it.</summary>
        public bool? Transparent { get => this["transparent"] as bool?; set => this["transparent"] = value; }
    }

    /// <summary>The ball in a player's body that solids stop.</summary>
    public sealed class CoreKeys : Keys
    {
        /// <summary>A core is always a ball.</summary>
        public string Shape { get => this["shape"] as string; set => this["shape"] = value; }
        /// <summary>Metres.</summary>
        public double? Radius { get => this["radius"] as double?; set => this["radius"] = value; }
        /// <summary>Its centre, relative to the entity.</summary>
        public Vec3? Offset { get => this["offset"] as Vec3?; set => this["offset"] = value; }
    }

    /// <summary>Makes an entity follow a path, spin, or change its size.</summary>
    public sealed class MotionKeys : Keys
    {
        /// <summary>The points to visit, in the same frame as <c>pos</c>. An entity without
        /// <c>pos</c> starts at the first.</summary>
        public IList<Vec3> Path { get => this["path"] as IList<Vec3>; set => this["path"] = value; }
        /// <summary>Metres a second, which <c>path</c> needs. With 0, the entity waits where it
        /// is.</summary>
        public double? Speed { get => this["speed"] as double?; set => this["speed"] = value; }
        /// <summary>Seconds to wait on arriving at a point: one number for all, or one for
        /// each.</summary>
        public IList<double> Wait { get => this["wait"] as IList<double>; set => this["wait"] = value; }
        /// <summary>After the last point: stop, go on to the first, or go back the same way. One
        /// of: , once, loop, bounce.</summary>
        public string Repeat { get => this["repeat"] as string; set => this["repeat"] = value; }
        /// <summary>It turns to face the way that it goes.</summary>
        public bool? Face { get => this["face"] as bool?; set => this["face"] = value; }
        /// <summary>Degrees a second about its own up axis.</summary>
        public double? Spin { get => this["spin"] as double?; set => this["spin"] = value; }
        /// <summary>Its <c>scale</c> changes evenly to this.</summary>
        public object ScaleTo { get => this["scale_to"] as object; set => this["scale_to"] = value; }
        /// <summary>How long it takes to reach <c>scale_to</c>, which needs this key.</summary>
        public double? ScaleSeconds { get => this["scale_seconds"] as double?; set => this["scale_seconds"] = value; }
        /// <summary>Runs with each <c>arrived</c>.</summary>
        public IList<IDictionary<string, object>> OnArrive { get => this["on_arrive"] as IList<IDictionary<string, object>>; set => this["on_arrive"] = value; }
    }

    /// <summary>Something that <c>act</c> can make an entity do.</summary>
    public sealed class PlayerActionKeys : Keys
    {
        /// <summary>Seconds after an accepted <c>act</c> in which the next is denied.</summary>
        public double? Cooldown { get => this["cooldown"] as double?; set => this["cooldown"] = value; }
        /// <summary>With <c>real</c>, <c>cooldown</c> runs on while the room is closed or paused.
        /// One of: , game, real.</summary>
        public string Clock { get => this["clock"] as string; set => this["clock"] = value; }
        /// <summary>An <c>act</c> is accepted only if all of these hold.</summary>
        public IList<string> When { get => this["when"] as IList<string>; set => this["when"] = value; }
        /// <summary>The commands to run, after the <c>act</c> event.</summary>
        public IList<IDictionary<string, object>> Do { get => this["do"] as IList<IDictionary<string, object>>; set => this["do"] = value; }
        /// <summary>Which players hear its <c>act</c>, <c>hit</c> and <c>emit</c> events. One of: ,
        /// all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
    }

    /// <summary>A trigger's <c>area</c>, or one of a union's <c>parts</c>. It turns about its
    /// <c>offset</c>.</summary>
    public sealed class VolumeKeys : Keys
    {
        /// <summary>The kind of shape. One of: , point, sphere, box, cylinder, capsule, prism,
        /// hull, union.</summary>
        public string Shape { get => this["shape"] as string; set => this["shape"] = value; }
        /// <summary>The shape's centre, relative to what holds it.</summary>
        public Vec3? Offset { get => this["offset"] as Vec3?; set => this["offset"] = value; }
        /// <summary>Metres, for a sphere, cylinder or capsule.</summary>
        public double? Radius { get => this["radius"] as double?; set => this["radius"] = value; }
        /// <summary>The full height of a cylinder, capsule or prism.</summary>
        public double? Height { get => this["height"] as double?; set => this["height"] = value; }
        /// <summary>The full lengths of a box's sides.</summary>
        public Vec3? Size { get => this["size"] as Vec3?; set => this["size"] = value; }
        /// <summary>Measured from <c>offset</c>: a prism's outline as [x, z] pairs ([x, y] with Z
        /// up), or a hull's [x, y, z] corners.</summary>
        public IList<IList<double>> Points { get => this["points"] as IList<IList<double>>; set => this["points"] = value; }
        /// <summary>The shapes of a union.</summary>
        public IList<VolumeKeys> Parts { get => this["parts"] as IList<VolumeKeys>; set => this["parts"] = value; }
        /// <summary>Degrees about the up axis. With Y up, 90 turns +Z into +X.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>A quaternion [x, y, z, w], in place of <c>yaw</c>.</summary>
        public Quat? Rot { get => this["rot"] as Quat?; set => this["rot"] = value; }
    }

    /// <summary>A volume that reports what enters and leaves it.</summary>
    public sealed class TriggerKeys : Keys
    {
        /// <summary>A number of your own, which its events carry.</summary>
        public long? Id { get => this["id"] as long?; set => this["id"] = value; }
        /// <summary>A separate volume, which other triggers do not see. The entity's shape then
        /// remains a plain collider.</summary>
        public VolumeKeys Area { get => this["area"] as VolumeKeys; set => this["area"] = value; }
        /// <summary>An object that the trigger ignores, in addition to its own object.</summary>
        public string Owner { get => this["owner"] as string; set => this["owner"] = value; }
        /// <summary>Sees only colliders on these layers. With an empty list it sees
        /// nothing.</summary>
        public IList<string> Layers { get => this["layers"] as IList<string>; set => this["layers"] = value; }
        /// <summary>Sees a collider only if it, or an ancestor up to its object, has one of these.
        /// An empty list accepts every collider.</summary>
        public IList<string> Tags { get => this["tags"] as IList<string>; set => this["tags"] = value; }
        /// <summary>Also sees colliders that are themselves triggers.</summary>
        public bool? HitsTriggers { get => this["hits_triggers"] as bool?; set => this["hits_triggers"] = value; }
        /// <summary>Sees no static colliders. A static trigger never does.</summary>
        public bool? IgnoreStatic { get => this["ignore_static"] as bool?; set => this["ignore_static"] = value; }
        /// <summary>A collider enters only if all of these hold.</summary>
        public IList<string> When { get => this["when"] as IList<string>; set => this["when"] = value; }
        /// <summary>A collider is inside only while no solid hides it from the trigger.</summary>
        public bool? Sight { get => this["sight"] as bool?; set => this["sight"] = value; }
        /// <summary>Check the filters in every tick, and not only when a collider
        /// arrives.</summary>
        public bool? Recheck { get => this["recheck"] as bool?; set => this["recheck"] = value; }
        /// <summary>Send stay events: in every tick if true, or at this interval from each
        /// entry.</summary>
        public object Stay { get => this["stay"] as object; set => this["stay"] = value; }
        /// <summary>Release disabled and despawned colliders only at multiples of this many
        /// seconds; with 0, only on <c>refresh</c>. Has no effect with <c>stay</c>.</summary>
        public double? SweepInterval { get => this["sweep_interval"] as double?; set => this["sweep_interval"] = value; }
        /// <summary>Disable the trigger after its first entry, with no exit. <c>enable</c> turns it
        /// on again.</summary>
        public bool? Once { get => this["once"] as bool?; set => this["once"] = value; }
        /// <summary>Send <c>activate</c> in every tick in which something touches the
        /// trigger.</summary>
        public bool? Continuous { get => this["continuous"] as bool?; set => this["continuous"] = value; }
        /// <summary>The key in <c>connectors</c> to follow when it becomes active.</summary>
        public string Activates { get => this["activates"] as string; set => this["activates"] = value; }
        /// <summary>The key in <c>connectors</c> to follow when it becomes inactive.</summary>
        public string Deactivates { get => this["deactivates"] as string; set => this["deactivates"] = value; }
        /// <summary>A collider that is inside exits only when it is this many metres
        /// outside.</summary>
        public double? ExitMargin { get => this["exit_margin"] as double?; set => this["exit_margin"] = value; }
        /// <summary>Seconds of unbroken overlap before a collider enters.</summary>
        public double? Dwell { get => this["dwell"] as double?; set => this["dwell"] = value; }
        /// <summary>Runs for each collider that enters.</summary>
        public IList<IDictionary<string, object>> OnColliderEnter { get => this["on_collider_enter"] as IList<IDictionary<string, object>>; set => this["on_collider_enter"] = value; }
        /// <summary>Runs for each collider that exits.</summary>
        public IList<IDictionary<string, object>> OnColliderExit { get => this["on_collider_exit"] as IList<IDictionary<string, object>>; set => this["on_collider_exit"] = value; }
        /// <summary>Runs with each <c>collider_stay</c>.</summary>
        public IList<IDictionary<string, object>> OnColliderStay { get => this["on_collider_stay"] as IList<IDictionary<string, object>>; set => this["on_collider_stay"] = value; }
        /// <summary>Runs when an object's first collider enters.</summary>
        public IList<IDictionary<string, object>> OnEnter { get => this["on_enter"] as IList<IDictionary<string, object>>; set => this["on_enter"] = value; }
        /// <summary>Runs when an object's last collider exits.</summary>
        public IList<IDictionary<string, object>> OnExit { get => this["on_exit"] as IList<IDictionary<string, object>>; set => this["on_exit"] = value; }
        /// <summary>Runs with each <c>stay</c>.</summary>
        public IList<IDictionary<string, object>> OnStay { get => this["on_stay"] as IList<IDictionary<string, object>>; set => this["on_stay"] = value; }
        /// <summary>Runs when nothing is left inside.</summary>
        public IList<IDictionary<string, object>> OnEmpty { get => this["on_empty"] as IList<IDictionary<string, object>>; set => this["on_empty"] = value; }
        /// <summary>False switches off this component and leaves the rest of the entity
        /// on.</summary>
        public bool? Enabled { get => this["enabled"] as bool?; set => this["enabled"] = value; }
        /// <summary>Which players hear this component's events, in place of the room's
        /// <c>audience</c>. One of: , all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Log what this component does, and what it rejects.</summary>
        public bool? Debug { get => this["debug"] as bool?; set => this["debug"] = value; }
        /// <summary>Runs when it becomes enabled.</summary>
        public IList<IDictionary<string, object>> OnEnable { get => this["on_enable"] as IList<IDictionary<string, object>>; set => this["on_enable"] = value; }
    }

    /// <summary>An interactor's <c>area</c>.</summary>
    public sealed class ReachKeys : Keys
    {
        /// <summary>The kind of shape. One of: , point, sphere, box, cylinder, capsule, prism,
        /// hull, union.</summary>
        public string Shape { get => this["shape"] as string; set => this["shape"] = value; }
        /// <summary>The shape's centre, relative to what holds it.</summary>
        public Vec3? Offset { get => this["offset"] as Vec3?; set => this["offset"] = value; }
        /// <summary>Metres, for a sphere, cylinder or capsule.</summary>
        public double? Radius { get => this["radius"] as double?; set => this["radius"] = value; }
        /// <summary>The full height of a cylinder, capsule or prism.</summary>
        public double? Height { get => this["height"] as double?; set => this["height"] = value; }
        /// <summary>The full lengths of a box's sides.</summary>
        public Vec3? Size { get => this["size"] as Vec3?; set => this["size"] = value; }
        /// <summary>Measured from <c>offset</c>: a prism's outline as [x, z] pairs ([x, y] with Z
        /// up), or a hull's [x, y, z] corners.</summary>
        public IList<IList<double>> Points { get => this["points"] as IList<IList<double>>; set => this["points"] = value; }
        /// <summary>The shapes of a union.</summary>
        public IList<VolumeKeys> Parts { get => this["parts"] as IList<VolumeKeys>; set => this["parts"] = value; }
        /// <summary>Degrees about the up axis. With Y up, 90 turns +Z into +X.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>A quaternion [x, y, z, w], in place of <c>yaw</c>.</summary>
        public Quat? Rot { get => this["rot"] as Quat?; set => this["rot"] = value; }
        /// <summary>An interactable in the area leaves it only when it is this many metres
        /// outside.</summary>
        public double? ExitMargin { get => this["exit_margin"] as double?; set => this["exit_margin"] = value; }
    }

    /// <summary>One of an interactor's <c>reactions</c>.</summary>
    public sealed class PressRowKeys : Keys
    {
        /// <summary>A note for the reader.</summary>
        public string Description { get => this["description"] as string; set => this["description"] = value; }
        /// <summary>How the interactable's index must compare with this <c>index</c>. One of: , eq,
        /// ne, gt, lt, ge, le.</summary>
        public string Is { get => this["is"] as string; set => this["is"] = value; }
        /// <summary>With 0 or less, it matches every interactable.</summary>
        public long? Index { get => this["index"] as long?; set => this["index"] = value; }
        /// <summary>Runs on an <c>interact</c> that matches.</summary>
        public IList<IDictionary<string, object>> Do { get => this["do"] as IList<IDictionary<string, object>>; set => this["do"] = value; }
    }

    /// <summary>One of an interactor's <c>focus_reactions</c>.</summary>
    public sealed class FocusRowKeys : Keys
    {
        /// <summary>A note for the reader.</summary>
        public string Description { get => this["description"] as string; set => this["description"] = value; }
        /// <summary>How the interactable's index must compare with this <c>index</c>. One of: , eq,
        /// ne, gt, lt, ge, le.</summary>
        public string Is { get => this["is"] as string; set => this["is"] = value; }
        /// <summary>With 0 or less, it matches every interactable.</summary>
        public long? Index { get => this["index"] as long?; set => this["index"] = value; }
        /// <summary>Runs on a <c>focus</c> that matches.</summary>
        public IList<IDictionary<string, object>> OnFocus { get => this["on_focus"] as IList<IDictionary<string, object>>; set => this["on_focus"] = value; }
        /// <summary>Runs on an <c>unfocus</c> that matches.</summary>
        public IList<IDictionary<string, object>> OnUnfocus { get => this["on_unfocus"] as IList<IDictionary<string, object>>; set => this["on_unfocus"] = value; }
    }

    /// <summary>Finds interactables within reach, focuses them and presses them.</summary>
    public sealed class InteractorKeys : Keys
    {
        /// <summary>A number of your own, which an interactable's <c>interactor_id</c> can
        /// require.</summary>
        public long? Id { get => this["id"] as long?; set => this["id"] = value; }
        /// <summary>The volume in which it finds interactables.</summary>
        public ReachKeys Area { get => this["area"] as ReachKeys; set => this["area"] = value; }
        /// <summary>Sees only colliders on these layers. With an empty list it sees
        /// nothing.</summary>
        public IList<string> Layers { get => this["layers"] as IList<string>; set => this["layers"] = value; }
        /// <summary>Sees a collider only if it, or an ancestor up to its object, has one of these.
        /// An empty list accepts every collider.</summary>
        public IList<string> Tags { get => this["tags"] as IList<string>; set => this["tags"] = value; }
        /// <summary>Also sees colliders that are themselves triggers.</summary>
        public bool? HitsTriggers { get => this["hits_triggers"] as bool?; set => this["hits_triggers"] = value; }
        /// <summary>Focus one candidate at a time. If false, all are focused.</summary>
        public bool? SingleFocus { get => this["single_focus"] as bool?; set => this["single_focus"] = value; }
        /// <summary>Which candidate has the single focus, among equal priorities. One of: , newest,
        /// nearest.</summary>
        public string Prefer { get => this["prefer"] as string; set => this["prefer"] = value; }
        /// <summary>How many degrees left or right of forward a candidate may be.</summary>
        public double? MaxAngle { get => this["max_angle"] as double?; set => this["max_angle"] = value; }
        /// <summary>Colliders on these layers hide what is behind them, as solids do. With an empty
        /// list, not even solids do.</summary>
        public IList<string> BlockedBy { get => this["blocked_by"] as IList<string>; set => this["blocked_by"] = value; }
        /// <summary>What to do on a press, by the interactable's index.</summary>
        public IList<PressRowKeys> Reactions { get => this["reactions"] as IList<PressRowKeys>; set => this["reactions"] = value; }
        /// <summary>What to do as the focus changes, by the interactable's index.</summary>
        public IList<FocusRowKeys> FocusReactions { get => this["focus_reactions"] as IList<FocusRowKeys>; set => this["focus_reactions"] = value; }
        /// <summary>False switches off this component and leaves the rest of the entity
        /// on.</summary>
        public bool? Enabled { get => this["enabled"] as bool?; set => this["enabled"] = value; }
        /// <summary>Which players hear this component's events, in place of the room's
        /// <c>audience</c>. One of: , all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Log what this component does, and what it rejects.</summary>
        public bool? Debug { get => this["debug"] as bool?; set => this["debug"] = value; }
        /// <summary>Runs when it becomes enabled.</summary>
        public IList<IDictionary<string, object>> OnEnable { get => this["on_enable"] as IList<IDictionary<string, object>>; set => this["on_enable"] = value; }
    }

    /// <summary>Something to focus and press, such as a door, lever or pickup.</summary>
    public sealed class InteractableKeys : Keys
    {
        /// <summary>A number of your own, which events carry and an interactor's <c>reactions</c>
        /// match.</summary>
        public long? Index { get => this["index"] as long?; set => this["index"] = value; }
        /// <summary>If above 0, only an interactor with this <c>id</c> may press it. Any may focus
        /// it.</summary>
        public long? InteractorId { get => this["interactor_id"] as long?; set => this["interactor_id"] = value; }
        /// <summary>It is pressed automatically when it gets the focus.</summary>
        public bool? Auto { get => this["auto"] as bool?; set => this["auto"] = value; }
        /// <summary>One accepted press uses it up for everyone.</summary>
        public bool? SingleUse { get => this["single_use"] as bool?; set => this["single_use"] = value; }
        /// <summary>A press uses it up for that actor, who is remembered by name.</summary>
        public bool? OncePerObject { get => this["once_per_object"] as bool?; set => this["once_per_object"] = value; }
        /// <summary>Like <c>single_use</c>, and it despawns after the <c>interact</c>.</summary>
        public bool? Destroy { get => this["destroy"] as bool?; set => this["destroy"] = value; }
        /// <summary>Seconds after an accepted press in which all presses are denied.</summary>
        public double? Cooldown { get => this["cooldown"] as double?; set => this["cooldown"] = value; }
        /// <summary>Each actor has a <c>cooldown</c> of its own. A player's belongs to its
        /// account.</summary>
        public bool? CooldownPerObject { get => this["cooldown_per_object"] as bool?; set => this["cooldown_per_object"] = value; }
        /// <summary>With <c>real</c>, <c>cooldown</c> and <c>delay</c> run on while the room is
        /// closed or paused. One of: , game, real.</summary>
        public string Clock { get => this["clock"] as string; set => this["clock"] = value; }
        /// <summary>Seconds from an accepted press to its <c>interact</c>.</summary>
        public double? Delay { get => this["delay"] as double?; set => this["delay"] = value; }
        /// <summary>Seconds for which a press must be held to be accepted.</summary>
        public double? Hold { get => this["hold"] as double?; set => this["hold"] = value; }
        /// <summary>Among candidates, the highest gets the focus.</summary>
        public double? Priority { get => this["priority"] as double?; set => this["priority"] = value; }
        /// <summary>Text for the player, which <c>focus</c> carries.</summary>
        public string Prompt { get => this["prompt"] as string; set => this["prompt"] = value; }
        /// <summary>A press is accepted only if all of these hold.</summary>
        public IList<string> When { get => this["when"] as IList<string>; set => this["when"] = value; }
        /// <summary>It is a candidate only while all of these hold.</summary>
        public IList<string> FocusWhen { get => this["focus_when"] as IList<string>; set => this["focus_when"] = value; }
        /// <summary>Runs on its <c>interact</c>, before the interactor's
        /// <c>reactions</c>.</summary>
        public IList<IDictionary<string, object>> OnInteract { get => this["on_interact"] as IList<IDictionary<string, object>>; set => this["on_interact"] = value; }
        /// <summary>Runs when an interactor focuses it.</summary>
        public IList<IDictionary<string, object>> OnFocus { get => this["on_focus"] as IList<IDictionary<string, object>>; set => this["on_focus"] = value; }
        /// <summary>Runs when it loses an interactor's focus.</summary>
        public IList<IDictionary<string, object>> OnUnfocus { get => this["on_unfocus"] as IList<IDictionary<string, object>>; set => this["on_unfocus"] = value; }
        /// <summary>False switches off this component and leaves the rest of the entity
        /// on.</summary>
        public bool? Enabled { get => this["enabled"] as bool?; set => this["enabled"] = value; }
        /// <summary>Which players hear this component's events, in place of the room's
        /// <c>audience</c>. One of: , all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Log what this component does, and what it rejects.</summary>
        public bool? Debug { get => this["debug"] as bool?; set => this["debug"] = value; }
        /// <summary>Runs when it becomes enabled.</summary>
        public IList<IDictionary<string, object>> OnEnable { get => this["on_enable"] as IList<IDictionary<string, object>>; set => this["on_enable"] = value; }
    }

    /// <summary>Acts when a trigger, or a command, activates or deactivates it.</summary>
    public sealed class ControllerKeys : Keys
    {
        /// <summary>Runs when it is activated.</summary>
        public IList<IDictionary<string, object>> OnActivate { get => this["on_activate"] as IList<IDictionary<string, object>>; set => this["on_activate"] = value; }
        /// <summary>Runs when it is deactivated.</summary>
        public IList<IDictionary<string, object>> OnDeactivate { get => this["on_deactivate"] as IList<IDictionary<string, object>>; set => this["on_deactivate"] = value; }
        /// <summary>Runs after the reaction, for the events in <c>handles</c>.</summary>
        public string Script { get => this["script"] as string; set => this["script"] = value; }
        /// <summary>The events on which <c>script</c> runs. One of: , activate,
        /// deactivate.</summary>
        public IList<string> Handles { get => this["handles"] as IList<string>; set => this["handles"] = value; }
        /// <summary>False switches off this component and leaves the rest of the entity
        /// on.</summary>
        public bool? Enabled { get => this["enabled"] as bool?; set => this["enabled"] = value; }
        /// <summary>Which players hear this component's events, in place of the room's
        /// <c>audience</c>. One of: , all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Log what this component does, and what it rejects.</summary>
        public bool? Debug { get => this["debug"] as bool?; set => this["debug"] = value; }
        /// <summary>Runs when it becomes enabled.</summary>
        public IList<IDictionary<string, object>> OnEnable { get => this["on_enable"] as IList<IDictionary<string, object>>; set => this["on_enable"] = value; }
    }

    /// <summary>A thing in the room. With a shape it is a collider, and it may have any of the four
    /// components.</summary>
    public sealed class EntityKeys : Keys
    {
        /// <summary>Unique in the room. It cannot start with <c>$</c>.</summary>
        public string Name { get => this["name"] as string; set => this["name"] = value; }
        /// <summary>A prefab whose keys to start from. Maps are merged, and all other values are
        /// replaced.</summary>
        public string Prefab { get => this["prefab"] as string; set => this["prefab"] = value; }
        /// <summary>Entities that have this one as parent. A child <c>hand</c> of <c>ann</c> is
        /// called <c>ann/hand</c>.</summary>
        public IList<EntityKeys> Children { get => this["children"] as IList<EntityKeys>; set => this["children"] = value; }
        /// <summary>Counts as an object of its own, even below a parent.</summary>
        public bool? Root { get => this["root"] as bool?; set => this["root"] = value; }
        /// <summary>The position in metres, relative to its parent. An entity that is spawned with
        /// neither <c>pos</c> nor a parent is nowhere until it moves.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>Degrees about the up axis. With Y up, 90 turns +Z into +X.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>A quaternion [x, y, z, w], in place of <c>yaw</c>.</summary>
        public Quat? Rot { get => this["rot"] as Quat?; set => this["rot"] = value; }
        /// <summary>Scales its shapes and children. A radius is scaled by the largest factor of the
        /// axes that it spans.</summary>
        public object Scale { get => this["scale"] as object; set => this["scale"] = value; }
        /// <summary>It cannot be moved or teleported.</summary>
        public bool? Static { get => this["static"] as bool?; set => this["static"] = value; }
        /// <summary>False takes it and its descendants out of play.</summary>
        public bool? Enabled { get => this["enabled"] as bool?; set => this["enabled"] = value; }
        /// <summary>The layer, which the filters <c>layers</c> and <c>blocked_by</c>
        /// select.</summary>
        public string Layer { get => this["layer"] as string; set => this["layer"] = value; }
        /// <summary>Labels for filters and conditions. Case matters.</summary>
        public IList<string> Tags { get => this["tags"] as IList<string>; set => this["tags"] = value; }
        /// <summary>The entity's own state, for reactions and conditions.</summary>
        public IDictionary<string, object> Vars { get => this["vars"] as IDictionary<string, object>; set => this["vars"] = value; }
        /// <summary>Which players see it. On a child, it narrows who sees that part of the object.
        /// One of: , all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Its team, for the audience <c>team</c> and for <c>team_vars</c>. Players are
        /// not told it.</summary>
        public string Team { get => this["team"] as string; set => this["team"] = value; }
        /// <summary>Its shape blocks players' own moves, and sight. Children do not inherit this
        /// key.</summary>
        public object Solid { get => this["solid"] as object; set => this["solid"] = value; }
        /// <summary>Players may start at its position and yaw. A name is a tag that they must
        /// have.</summary>
        public object SpawnPoint { get => this["spawn_point"] as object; set => this["spawn_point"] = value; }
        /// <summary>The fastest, in metres a second, that a player may move it. False lifts the
        /// limit.</summary>
        public object MaxSpeed { get => this["max_speed"] as object; set => this["max_speed"] = value; }
        /// <summary>For a player: the ball that solids stop.</summary>
        public CoreKeys Core { get => this["core"] as CoreKeys; set => this["core"] = value; }
        /// <summary>A player may turn it about any axis. Otherwise only the yaw of a <c>rot</c> is
        /// used.</summary>
        public bool? Tilt { get => this["tilt"] as bool?; set => this["tilt"] = value; }
        /// <summary>Makes it move by itself.</summary>
        public MotionKeys Motion { get => this["motion"] as MotionKeys; set => this["motion"] = value; }
        /// <summary>What its player can do with <c>act</c>, by name.</summary>
        public IDictionary<string, PlayerActionKeys> Actions { get => this["actions"] as IDictionary<string, PlayerActionKeys>; set => this["actions"] = value; }
        /// <summary>The kind of shape. One of: , point, sphere, box, cylinder, capsule, prism,
        /// hull, union.</summary>
        public string Shape { get => this["shape"] as string; set => this["shape"] = value; }
        /// <summary>The shape's centre, relative to what holds it.</summary>
        public Vec3? Offset { get => this["offset"] as Vec3?; set => this["offset"] = value; }
        /// <summary>Metres, for a sphere, cylinder or capsule.</summary>
        public double? Radius { get => this["radius"] as double?; set => this["radius"] = value; }
        /// <summary>The full height of a cylinder, capsule or prism.</summary>
        public double? Height { get => this["height"] as double?; set => this["height"] = value; }
        /// <summary>The full lengths of a box's sides.</summary>
        public Vec3? Size { get => this["size"] as Vec3?; set => this["size"] = value; }
        /// <summary>Measured from <c>offset</c>: a prism's outline as [x, z] pairs ([x, y] with Z
        /// up), or a hull's [x, y, z] corners.</summary>
        public IList<IList<double>> Points { get => this["points"] as IList<IList<double>>; set => this["points"] = value; }
        /// <summary>The shapes of a union.</summary>
        public IList<VolumeKeys> Parts { get => this["parts"] as IList<VolumeKeys>; set => this["parts"] = value; }
        /// <summary>Makes it report what enters and leaves.</summary>
        public TriggerKeys Trigger { get => this["trigger"] as TriggerKeys; set => this["trigger"] = value; }
        /// <summary>Lets it focus and press things.</summary>
        public InteractorKeys Interactor { get => this["interactor"] as InteractorKeys; set => this["interactor"] = value; }
        /// <summary>Lets it be focused and pressed.</summary>
        public InteractableKeys Interactable { get => this["interactable"] as InteractableKeys; set => this["interactable"] = value; }
        /// <summary>Lets it be activated and deactivated.</summary>
        public ControllerKeys Controller { get => this["controller"] as ControllerKeys; set => this["controller"] = value; }
        /// <summary>Entities under keys of your choice, for a trigger's <c>activates</c> and
        /// <c>deactivates</c>.</summary>
        public IDictionary<string, string> Connectors { get => this["connectors"] as IDictionary<string, string>; set => this["connectors"] = value; }
    }

    /// <summary>Creates an entity.</summary>
    public sealed class SpawnCommand : Command
    {
        public SpawnCommand() : base("spawn") { }
        /// <summary>Unique in the room. It cannot start with <c>$</c>.</summary>
        public string Name { get => this["name"] as string; set => this["name"] = value; }
        /// <summary>A prefab whose keys to start from. Maps are merged, and all other values are
        /// replaced.</summary>
        public string Prefab { get => this["prefab"] as string; set => this["prefab"] = value; }
        /// <summary>The entity that it is part of, and moves with.</summary>
        public string Parent { get => this["parent"] as string; set => this["parent"] = value; }
        /// <summary>Entities that have this one as parent. A child <c>hand</c> of <c>ann</c> is
        /// called <c>ann/hand</c>.</summary>
        public IList<EntityKeys> Children { get => this["children"] as IList<EntityKeys>; set => this["children"] = value; }
        /// <summary>Counts as an object of its own, even below a parent.</summary>
        public bool? Root { get => this["root"] as bool?; set => this["root"] = value; }
        /// <summary>The position in metres, relative to its parent. An entity that is spawned with
        /// neither <c>pos</c> nor a parent is nowhere until it moves.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>Degrees about the up axis. With Y up, 90 turns +Z into +X.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>A quaternion [x, y, z, w], in place of <c>yaw</c>.</summary>
        public Quat? Rot { get => this["rot"] as Quat?; set => this["rot"] = value; }
        /// <summary>Scales its shapes and children. A radius is scaled by the largest factor of the
        /// axes that it spans.</summary>
        public object Scale { get => this["scale"] as object; set => this["scale"] = value; }
        /// <summary>It cannot be moved or teleported.</summary>
        public bool? Static { get => this["static"] as bool?; set => this["static"] = value; }
        /// <summary>False takes it and its descendants out of play.</summary>
        public bool? Enabled { get => this["enabled"] as bool?; set => this["enabled"] = value; }
        /// <summary>The layer, which the filters <c>layers</c> and <c>blocked_by</c>
        /// select.</summary>
        public string Layer { get => this["layer"] as string; set => this["layer"] = value; }
        /// <summary>Labels for filters and conditions. Case matters.</summary>
        public IList<string> Tags { get => this["tags"] as IList<string>; set => this["tags"] = value; }
        /// <summary>The entity's own state, for reactions and conditions.</summary>
        public IDictionary<string, object> Vars { get => this["vars"] as IDictionary<string, object>; set => this["vars"] = value; }
        /// <summary>Which players see it. On a child, it narrows who sees that part of the object.
        /// One of: , all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Its team, for the audience <c>team</c> and for <c>team_vars</c>. Players are
        /// not told it.</summary>
        public string Team { get => this["team"] as string; set => this["team"] = value; }
        /// <summary>Its shape blocks players' own moves, and sight. Children do not inherit this
        /// key.</summary>
        public object Solid { get => this["solid"] as object; set => this["solid"] = value; }
        /// <summary>Players may start at its position and yaw. A name is a tag that they must
        /// have.</summary>
        public object SpawnPoint { get => this["spawn_point"] as object; set => this["spawn_point"] = value; }
        /// <summary>The fastest, in metres a second, that a player may move it. False lifts the
        /// limit.</summary>
        public object MaxSpeed { get => this["max_speed"] as object; set => this["max_speed"] = value; }
        /// <summary>For a player: the ball that solids stop.</summary>
        public CoreKeys Core { get => this["core"] as CoreKeys; set => this["core"] = value; }
        /// <summary>A player may turn it about any axis. Otherwise only the yaw of a <c>rot</c> is
        /// used.</summary>
        public bool? Tilt { get => this["tilt"] as bool?; set => this["tilt"] = value; }
        /// <summary>Makes it move by itself.</summary>
        public MotionKeys Motion { get => this["motion"] as MotionKeys; set => this["motion"] = value; }
        /// <summary>What its player can do with <c>act</c>, by name.</summary>
        public IDictionary<string, PlayerActionKeys> Actions { get => this["actions"] as IDictionary<string, PlayerActionKeys>; set => this["actions"] = value; }
        /// <summary>In <c>spawn</c> only: it despawns when its sender disconnects.</summary>
        public bool? Transient { get => this["transient"] as bool?; set => this["transient"] = value; }
        /// <summary>The kind of shape. One of: , point, sphere, box, cylinder, capsule, prism,
        /// hull, union.</summary>
        public string Shape { get => this["shape"] as string; set => this["shape"] = value; }
        /// <summary>The shape's centre, relative to what holds it.</summary>
        public Vec3? Offset { get => this["offset"] as Vec3?; set => this["offset"] = value; }
        /// <summary>Metres, for a sphere, cylinder or capsule.</summary>
        public double? Radius { get => this["radius"] as double?; set => this["radius"] = value; }
        /// <summary>The full height of a cylinder, capsule or prism.</summary>
        public double? Height { get => this["height"] as double?; set => this["height"] = value; }
        /// <summary>The full lengths of a box's sides.</summary>
        public Vec3? Size { get => this["size"] as Vec3?; set => this["size"] = value; }
        /// <summary>Measured from <c>offset</c>: a prism's outline as [x, z] pairs ([x, y] with Z
        /// up), or a hull's [x, y, z] corners.</summary>
        public IList<IList<double>> Points { get => this["points"] as IList<IList<double>>; set => this["points"] = value; }
        /// <summary>The shapes of a union.</summary>
        public IList<VolumeKeys> Parts { get => this["parts"] as IList<VolumeKeys>; set => this["parts"] = value; }
        /// <summary>Makes it report what enters and leaves.</summary>
        public TriggerKeys Trigger { get => this["trigger"] as TriggerKeys; set => this["trigger"] = value; }
        /// <summary>Lets it focus and press things.</summary>
        public InteractorKeys Interactor { get => this["interactor"] as InteractorKeys; set => this["interactor"] = value; }
        /// <summary>Lets it be focused and pressed.</summary>
        public InteractableKeys Interactable { get => this["interactable"] as InteractableKeys; set => this["interactable"] = value; }
        /// <summary>Lets it be activated and deactivated.</summary>
        public ControllerKeys Controller { get => this["controller"] as ControllerKeys; set => this["controller"] = value; }
        /// <summary>Entities under keys of your choice, for a trigger's <c>activates</c> and
        /// <c>deactivates</c>.</summary>
        public IDictionary<string, string> Connectors { get => this["connectors"] as IDictionary<string, string>; set => this["connectors"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Removes an entity and its descendants. A player's remembered state is removed too,
    /// even if the player is absent.</summary>
    public sealed class DespawnCommand : Command
    {
        public DespawnCommand() : base("despawn") { }
        /// <summary>The entity.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Gives the entity's exits the reason <c>disconnected</c> instead of
        /// <c>despawned</c>.</summary>
        public bool? Disconnected { get => this["disconnected"] as bool?; set => this["disconnected"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Moves an entity in a straight line, crossing every trigger on the way.</summary>
    public sealed class MoveCommand : Command
    {
        public MoveCommand() : base("move") { }
        /// <summary>The entity to move.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The destination. Without it, the entity only turns.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>Degrees about the up axis. With Y up, 90 turns +Z into +X.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>A quaternion [x, y, z, w], in place of <c>yaw</c>.</summary>
        public Quat? Rot { get => this["rot"] as Quat?; set => this["rot"] = value; }
        /// <summary>The last <c>epoch</c> that the player was told.</summary>
        public long? Epoch { get => this["epoch"] as long?; set => this["epoch"] = value; }
        /// <summary>Judge it as a player's own move, by <c>max_speed</c>, solids and
        /// bounds.</summary>
        public bool? AsPlayer { get => this["as_player"] as bool?; set => this["as_player"] = value; }
        /// <summary>Drop the move as <c>stale_epoch</c> unless it starts within 1 mm of
        /// here.</summary>
        public Vec3? From { get => this["from"] as Vec3?; set => this["from"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Moves many entities.</summary>
    public sealed class MovesCommand : Command
    {
        public MovesCommand() : base("moves") { }
        /// <summary>The entities to move. The reply lists unknown names and seated riders in
        /// <c>skipped</c>.</summary>
        public IList<string> Entities { get => this["entities"] as IList<string>; set => this["entities"] = value; }
        /// <summary>x, y and z for each entity: one flat list, or bytes of little-endian float32 or
        /// float64.</summary>
        public Array Pos { get => this["pos"] as Array; set => this["pos"] = value; }
        /// <summary>A yaw in degrees for each entity, as a list or as bytes, like
        /// <c>pos</c>.</summary>
        public Array Yaw { get => this["yaw"] as Array; set => this["yaw"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Moves an entity instantly, crossing nothing on the way. A rider is
    /// detached.</summary>
    public sealed class TeleportCommand : Command
    {
        public TeleportCommand() : base("teleport") { }
        /// <summary>The entity to move.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The destination. Without it, the entity only turns.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>Degrees about the up axis. With Y up, 90 turns +Z into +X.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>A quaternion [x, y, z, w], in place of <c>yaw</c>.</summary>
        public Quat? Rot { get => this["rot"] as Quat?; set => this["rot"] = value; }
        /// <summary>The last <c>epoch</c> that the player was told.</summary>
        public long? Epoch { get => this["epoch"] as long?; set => this["epoch"] = value; }
        /// <summary>The <c>reason</c> of the <c>teleported</c> event. The server uses
        /// <c>too_fast</c> when it moves a speeding player back. One of: , teleport,
        /// too_fast.</summary>
        public string Reason { get => this["reason"] as string; set => this["reason"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Moves a temporary shape along one line segment, as for a shot. The shape exists
    /// only during the sweep.</summary>
    public sealed class SweepCommand : Command
    {
        public SweepCommand() : base("sweep") { }
        /// <summary>Where the sweep starts. With <c>range</c>, the default is where the actor looks
        /// from.</summary>
        public Vec3? From { get => this["from"] as Vec3?; set => this["from"] = value; }
        /// <summary>Where the sweep ends. It is required unless there is a <c>range</c>.</summary>
        public Vec3? To { get => this["to"] as Vec3?; set => this["to"] = value; }
        /// <summary>In an action only: how many metres it goes in the action's
        /// <c>dir</c>.</summary>
        public double? Range { get => this["range"] as double?; set => this["range"] = value; }
        /// <summary>In an action only: makes it stop at the first object too, and runs with each
        /// <c>hit</c>.</summary>
        public IList<IDictionary<string, object>> OnHit { get => this["on_hit"] as IList<IDictionary<string, object>>; set => this["on_hit"] = value; }
        /// <summary>With <c>on_hit</c>: it hits every object up to the first solid.</summary>
        public bool? Pierce { get => this["pierce"] as bool?; set => this["pierce"] = value; }
        /// <summary>With <c>on_hit</c>: apart from solids, it hits only colliders on these
        /// layers.</summary>
        public IList<string> Layers { get => this["layers"] as IList<string>; set => this["layers"] = value; }
        /// <summary>Unique in the room. It cannot start with <c>$</c>.</summary>
        public string Name { get => this["name"] as string; set => this["name"] = value; }
        /// <summary>Degrees about the up axis. With Y up, 90 turns +Z into +X.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>A quaternion [x, y, z, w], in place of <c>yaw</c>.</summary>
        public Quat? Rot { get => this["rot"] as Quat?; set => this["rot"] = value; }
        /// <summary>The layer, which the filters <c>layers</c> and <c>blocked_by</c>
        /// select.</summary>
        public string Layer { get => this["layer"] as string; set => this["layer"] = value; }
        /// <summary>Labels for filters and conditions. Case matters.</summary>
        public IList<string> Tags { get => this["tags"] as IList<string>; set => this["tags"] = value; }
        /// <summary>Which players see it. On a child, it narrows who sees that part of the object.
        /// One of: , all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Its team, for the audience <c>team</c> and for <c>team_vars</c>. Players are
        /// not told it.</summary>
        public string Team { get => this["team"] as string; set => this["team"] = value; }
        /// <summary>The kind of shape. One of: , point, sphere, box, cylinder, capsule, prism,
        /// hull, union.</summary>
        public string Shape { get => this["shape"] as string; set => this["shape"] = value; }
        /// <summary>The shape's centre, relative to what holds it.</summary>
        public Vec3? Offset { get => this["offset"] as Vec3?; set => this["offset"] = value; }
        /// <summary>Metres, for a sphere, cylinder or capsule.</summary>
        public double? Radius { get => this["radius"] as double?; set => this["radius"] = value; }
        /// <summary>The full height of a cylinder, capsule or prism.</summary>
        public double? Height { get => this["height"] as double?; set => this["height"] = value; }
        /// <summary>The full lengths of a box's sides.</summary>
        public Vec3? Size { get => this["size"] as Vec3?; set => this["size"] = value; }
        /// <summary>Measured from <c>offset</c>: a prism's outline as [x, z] pairs ([x, y] with Z
        /// up), or a hull's [x, y, z] corners.</summary>
        public IList<IList<double>> Points { get => this["points"] as IList<IList<double>>; set => this["points"] = value; }
        /// <summary>The shapes of a union.</summary>
        public IList<VolumeKeys> Parts { get => this["parts"] as IList<VolumeKeys>; set => this["parts"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Lets an entity ride on another. The rider remains a separate object.</summary>
    public sealed class AttachCommand : Command
    {
        public AttachCommand() : base("attach") { }
        /// <summary>The rider.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The carrier.</summary>
        public string To { get => this["to"] as string; set => this["to"] = value; }
        /// <summary>The rider's position, relative to the carrier.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>What the rider's own moves do: only turn it, move it in the carrier's frame, or
        /// move the carrier. One of: , seat, walk, drive.</summary>
        public string Mode { get => this["mode"] as string; set => this["mode"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Ends a ride, leaving the rider where it is.</summary>
    public sealed class DetachCommand : Command
    {
        public DetachCommand() : base("detach") { }
        /// <summary>The rider.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Ends the ride only if this is the carrier.</summary>
        public string From { get => this["from"] as string; set => this["from"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Switches on an entity with all its components, or one component.</summary>
    public sealed class EnableCommand : Command
    {
        public EnableCommand() : base("enable") { }
        /// <summary>The entity.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Switches only this component, and not the whole entity. One of: , trigger,
        /// interactor, interactable, controller.</summary>
        public string Component { get => this["component"] as string; set => this["component"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Switches off an entity, or one component.</summary>
    public sealed class DisableCommand : Command
    {
        public DisableCommand() : base("disable") { }
        /// <summary>The entity.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Switches only this component, and not the whole entity. One of: , trigger,
        /// interactor, interactable, controller.</summary>
        public string Component { get => this["component"] as string; set => this["component"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Changes an entity's keys. Maps are merged, and null removes a key.</summary>
    public sealed class ConfigureCommand : Command
    {
        public ConfigureCommand() : base("configure") { }
        /// <summary>The entity to change.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The entity that it is part of, and moves with.</summary>
        public string Parent { get => this["parent"] as string; set => this["parent"] = value; }
        /// <summary>Counts as an object of its own, even below a parent.</summary>
        public bool? Root { get => this["root"] as bool?; set => this["root"] = value; }
        /// <summary>The position in metres, relative to its parent. An entity that is spawned with
        /// neither <c>pos</c> nor a parent is nowhere until it moves.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>Degrees about the up axis. With Y up, 90 turns +Z into +X.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>A quaternion [x, y, z, w], in place of <c>yaw</c>.</summary>
        public Quat? Rot { get => this["rot"] as Quat?; set => this["rot"] = value; }
        /// <summary>Scales its shapes and children. A radius is scaled by the largest factor of the
        /// axes that it spans.</summary>
        public object Scale { get => this["scale"] as object; set => this["scale"] = value; }
        /// <summary>It cannot be moved or teleported.</summary>
        public bool? Static { get => this["static"] as bool?; set => this["static"] = value; }
        /// <summary>False takes it and its descendants out of play.</summary>
        public bool? Enabled { get => this["enabled"] as bool?; set => this["enabled"] = value; }
        /// <summary>The layer, which the filters <c>layers</c> and <c>blocked_by</c>
        /// select.</summary>
        public string Layer { get => this["layer"] as string; set => this["layer"] = value; }
        /// <summary>Labels for filters and conditions. Case matters.</summary>
        public IList<string> Tags { get => this["tags"] as IList<string>; set => this["tags"] = value; }
        /// <summary>The entity's own state, for reactions and conditions.</summary>
        public IDictionary<string, object> Vars { get => this["vars"] as IDictionary<string, object>; set => this["vars"] = value; }
        /// <summary>Which players see it. On a child, it narrows who sees that part of the object.
        /// One of: , all, near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Its team, for the audience <c>team</c> and for <c>team_vars</c>. Players are
        /// not told it.</summary>
        public string Team { get => this["team"] as string; set => this["team"] = value; }
        /// <summary>Its shape blocks players' own moves, and sight. Children do not inherit this
        /// key.</summary>
        public object Solid { get => this["solid"] as object; set => this["solid"] = value; }
        /// <summary>Players may start at its position and yaw. A name is a tag that they must
        /// have.</summary>
        public object SpawnPoint { get => this["spawn_point"] as object; set => this["spawn_point"] = value; }
        /// <summary>The fastest, in metres a second, that a player may move it. False lifts the
        /// limit.</summary>
        public object MaxSpeed { get => this["max_speed"] as object; set => this["max_speed"] = value; }
        /// <summary>For a player: the ball that solids stop.</summary>
        public CoreKeys Core { get => this["core"] as CoreKeys; set => this["core"] = value; }
        /// <summary>A player may turn it about any axis. Otherwise only the yaw of a <c>rot</c> is
        /// used.</summary>
        public bool? Tilt { get => this["tilt"] as bool?; set => this["tilt"] = value; }
        /// <summary>Makes it move by itself.</summary>
        public MotionKeys Motion { get => this["motion"] as MotionKeys; set => this["motion"] = value; }
        /// <summary>What its player can do with <c>act</c>, by name.</summary>
        public IDictionary<string, PlayerActionKeys> Actions { get => this["actions"] as IDictionary<string, PlayerActionKeys>; set => this["actions"] = value; }
        /// <summary>The kind of shape. One of: , point, sphere, box, cylinder, capsule, prism,
        /// hull, union.</summary>
        public string Shape { get => this["shape"] as string; set => this["shape"] = value; }
        /// <summary>The shape's centre, relative to what holds it.</summary>
        public Vec3? Offset { get => this["offset"] as Vec3?; set => this["offset"] = value; }
        /// <summary>Metres, for a sphere, cylinder or capsule.</summary>
        public double? Radius { get => this["radius"] as double?; set => this["radius"] = value; }
        /// <summary>The full height of a cylinder, capsule or prism.</summary>
        public double? Height { get => this["height"] as double?; set => this["height"] = value; }
        /// <summary>The full lengths of a box's sides.</summary>
        public Vec3? Size { get => this["size"] as Vec3?; set => this["size"] = value; }
        /// <summary>Measured from <c>offset</c>: a prism's outline as [x, z] pairs ([x, y] with Z
        /// up), or a hull's [x, y, z] corners.</summary>
        public IList<IList<double>> Points { get => this["points"] as IList<IList<double>>; set => this["points"] = value; }
        /// <summary>The shapes of a union.</summary>
        public IList<VolumeKeys> Parts { get => this["parts"] as IList<VolumeKeys>; set => this["parts"] = value; }
        /// <summary>Makes it report what enters and leaves.</summary>
        public TriggerKeys Trigger { get => this["trigger"] as TriggerKeys; set => this["trigger"] = value; }
        /// <summary>Lets it focus and press things.</summary>
        public InteractorKeys Interactor { get => this["interactor"] as InteractorKeys; set => this["interactor"] = value; }
        /// <summary>Lets it be focused and pressed.</summary>
        public InteractableKeys Interactable { get => this["interactable"] as InteractableKeys; set => this["interactable"] = value; }
        /// <summary>Lets it be activated and deactivated.</summary>
        public ControllerKeys Controller { get => this["controller"] as ControllerKeys; set => this["controller"] = value; }
        /// <summary>Entities under keys of your choice, for a trigger's <c>activates</c> and
        /// <c>deactivates</c>.</summary>
        public IDictionary<string, string> Connectors { get => this["connectors"] as IDictionary<string, string>; set => this["connectors"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Empties a trigger without exits. What was inside must leave before it can enter
    /// again.</summary>
    public sealed class ResetCommand : Command
    {
        public ResetCommand() : base("reset") { }
        /// <summary>The trigger.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Releases a trigger's disabled and despawned colliders now.</summary>
    public sealed class RefreshCommand : Command
    {
        public RefreshCommand() : base("refresh") { }
        /// <summary>The trigger.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Sends one round of stay events now.</summary>
    public sealed class StayCommand : Command
    {
        public StayCommand() : base("stay") { }
        /// <summary>The trigger.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Activates a controller, without a trigger.</summary>
    public sealed class ActivateCommand : Command
    {
        public ActivateCommand() : base("activate") { }
        /// <summary>The controller.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Deactivates a controller, without a trigger.</summary>
    public sealed class DeactivateCommand : Command
    {
        public DeactivateCommand() : base("deactivate") { }
        /// <summary>The controller.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Presses an interactable.</summary>
    public sealed class InteractCommand : Command
    {
        public InteractCommand() : base("interact") { }
        /// <summary>The interactor.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The interactable.</summary>
        public string Target { get => this["target"] as string; set => this["target"] = value; }
        /// <summary>Press even if the target is not a candidate.</summary>
        public bool? Force { get => this["force"] as bool?; set => this["force"] = value; }
        /// <summary>A move to make just before the press.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>The yaw of that move.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>The last <c>epoch</c> that the player was told.</summary>
        public long? Epoch { get => this["epoch"] as long?; set => this["epoch"] = value; }
        /// <summary>The tick that the player was drawing, which may have a fraction.</summary>
        public double? SeenTick { get => this["seen_tick"] as double?; set => this["seen_tick"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Stops holding a press.</summary>
    public sealed class ReleaseCommand : Command
    {
        public ReleaseCommand() : base("release") { }
        /// <summary>The interactor.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Chooses what is focused.</summary>
    public sealed class FocusCommand : Command
    {
        public FocusCommand() : base("focus") { }
        /// <summary>The interactor.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The candidate to focus.</summary>
        public string Target { get => this["target"] as string; set => this["target"] = value; }
        /// <summary>Focus the target even if it is not a candidate.</summary>
        public bool? Force { get => this["force"] as bool?; set => this["force"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Takes the focus off an interactable, without moving it to another.</summary>
    public sealed class UnfocusCommand : Command
    {
        public UnfocusCommand() : base("unfocus") { }
        /// <summary>The interactor.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The interactable.</summary>
        public string Target { get => this["target"] as string; set => this["target"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Focuses the best candidate, if nothing is focused.</summary>
    public sealed class FocusNextCommand : Command
    {
        public FocusNextCommand() : base("focus_next") { }
        /// <summary>The interactor.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Excludes a candidate until it has left the area and come back. The focus moves to
    /// the next candidate.</summary>
    public sealed class DropCommand : Command
    {
        public DropCommand() : base("drop") { }
        /// <summary>The interactor.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The interactable.</summary>
        public string Target { get => this["target"] as string; set => this["target"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Makes an interactor drop all candidates, or makes an interactable usable
    /// again.</summary>
    public sealed class RestartCommand : Command
    {
        public RestartCommand() : base("restart") { }
        /// <summary>An interactor or an interactable.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Performs one of an entity's <c>actions</c>.</summary>
    public sealed class ActCommand : Command
    {
        public ActCommand() : base("act") { }
        /// <summary>The entity that has the action.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>A key of the entity's <c>actions</c>.</summary>
        public string Name { get => this["name"] as string; set => this["name"] = value; }
        /// <summary>The direction to act in, in world space. Its length does not matter.</summary>
        public Vec3? Dir { get => this["dir"] as Vec3?; set => this["dir"] = value; }
        /// <summary>A move to make just before the press.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>The yaw of that move.</summary>
        public double? Yaw { get => this["yaw"] as double?; set => this["yaw"] = value; }
        /// <summary>The last <c>epoch</c> that the player was told.</summary>
        public long? Epoch { get => this["epoch"] as long?; set => this["epoch"] = value; }
        /// <summary>The tick that the player was drawing, which may have a fraction.</summary>
        public double? SeenTick { get => this["seen_tick"] as double?; set => this["seen_tick"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Sets a var.</summary>
    public sealed class SetCommand : Command
    {
        public SetCommand() : base("set") { }
        /// <summary>The entity that has the var, or <c>$world</c> for a var of the room.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The var's name.</summary>
        public string Var { get => this["var"] as string; set => this["var"] = value; }
        /// <summary>The new value. Null unsets the var.</summary>
        public object Value { get => this["value"] as object; set => this["value"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Adds to a var. An unset one counts as 0.</summary>
    public sealed class AddCommand : Command
    {
        public AddCommand() : base("add") { }
        /// <summary>The entity that has the var, or <c>$world</c> for a var of the room.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The var's name.</summary>
        public string Var { get => this["var"] as string; set => this["var"] = value; }
        /// <summary>How much to add; it may be negative.</summary>
        public double? Value { get => this["value"] as double?; set => this["value"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Gives an entity a tag.</summary>
    public sealed class TagCommand : Command
    {
        public TagCommand() : base("tag") { }
        /// <summary>The entity.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The tag to give.</summary>
        public string Tag { get => this["tag"] as string; set => this["tag"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Removes a tag from an entity.</summary>
    public sealed class UntagCommand : Command
    {
        public UntagCommand() : base("untag") { }
        /// <summary>The entity.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The tag to take away.</summary>
        public string Tag { get => this["tag"] as string; set => this["tag"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Runs Lua.</summary>
    public sealed class ScriptCommand : Command
    {
        public ScriptCommand() : base("script") { }
        /// <summary>The script.</summary>
        public string Lua { get => this["lua"] as string; set => this["lua"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Sends a custom event.</summary>
    public sealed class EmitCommand : Command
    {
        public EmitCommand() : base("emit") { }
        /// <summary>The game's own name for the event.</summary>
        public string Name { get => this["name"] as string; set => this["name"] = value; }
        /// <summary>Any data, which the event carries unchanged.</summary>
        public object Data { get => this["data"] as object; set => this["data"] = value; }
        /// <summary>The entity that the event is about.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Which players hear it, in place of the room's <c>audience</c>. One of: , all,
        /// near, team, inside, actor, backend.</summary>
        public IList<string> Audience { get => this["audience"] as IList<string>; set => this["audience"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Evaluates a graph now.</summary>
    public sealed class EvaluateCommand : Command
    {
        public EvaluateCommand() : base("evaluate") { }
        /// <summary>The graph's name.</summary>
        public string Graph { get => this["graph"] as string; set => this["graph"] = value; }
        /// <summary>The object, if the graph has <c>per</c>.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Resets a gate.</summary>
    public sealed class ResetGateCommand : Command
    {
        public ResetGateCommand() : base("reset_gate") { }
        /// <summary>The graph's name.</summary>
        public string Graph { get => this["graph"] as string; set => this["graph"] = value; }
        /// <summary>The object, if the graph has <c>per</c>.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The gate's name.</summary>
        public string Gate { get => this["gate"] as string; set => this["gate"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Deletes the state that the room keeps for an absent player, entity or
    /// graph.</summary>
    public sealed class ForgetCommand : Command
    {
        public ForgetCommand() : base("forget") { }
        /// <summary>A player, or an entity that the world file no longer has. <c>$world</c> forgets
        /// everything that the room keeps from earlier versions of the file.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>A graph that the world file no longer has.</summary>
        public string Graph { get => this["graph"] as string; set => this["graph"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Ends a player's or an observer's session for good, and may ban its
    /// account.</summary>
    public sealed class KickCommand : Command
    {
        public KickCommand() : base("kick") { }
        /// <summary>A player or an observer, by its entity's name or else its account's.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>An account, which is never taken for the name of another account's
        /// entity.</summary>
        public string Account { get => this["account"] as string; set => this["account"] = value; }
        /// <summary>Up to 256 bytes for the kicked client and the backends.</summary>
        public string Reason { get => this["reason"] as string; set => this["reason"] = value; }
        /// <summary>Keeps the account out for this many seconds of real time, in place of any
        /// earlier ban, which a reaction can only lengthen. The account need not have joined
        /// yet.</summary>
        public double? Ban { get => this["ban"] as double?; set => this["ban"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Lifts an account's ban.</summary>
    public sealed class UnbanCommand : Command
    {
        public UnbanCommand() : base("unban") { }
        /// <summary>The banned account, or else the name that its entity had.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Asks for an entity's keys and contacts, as they are at the end of the
    /// tick.</summary>
    public sealed class QueryCommand : Command
    {
        public QueryCommand() : base("query") { }
        /// <summary>The entity.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Asks why an object is, or is not, in a trigger, in focus or blocked, and what a
    /// press would do.</summary>
    public sealed class WhyCommand : Command
    {
        public WhyCommand() : base("why") { }
        /// <summary>A trigger, an interactor, an interactable or a solid. With <c>pos</c>, a
        /// player.</summary>
        public string Entity { get => this["entity"] as string; set => this["entity"] = value; }
        /// <summary>The object to ask about.</summary>
        public string Object { get => this["object"] as string; set => this["object"] = value; }
        /// <summary>What <c>cause</c> is about, if the two entities allow several questions. One
        /// of: , trigger, focus, solid.</summary>
        public string About { get => this["about"] as string; set => this["about"] = value; }
        /// <summary>Asks instead what would block the player's own move to this position.</summary>
        public Vec3? Pos { get => this["pos"] as Vec3?; set => this["pos"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Asks for a page of the room's entities and gates, for drawing a map, as the
    /// inspector does.</summary>
    public sealed class SurveyCommand : Command
    {
        public SurveyCommand() : base("survey") { }
        /// <summary>Lists only these entities. Unknown names are skipped.</summary>
        public IList<string> Entities { get => this["entities"] as IList<string>; set => this["entities"] = value; }
        /// <summary>The <c>cursor</c> from the previous page's result.</summary>
        public long? Cursor { get => this["cursor"] as long?; set => this["cursor"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Asks for a page of the room's bans, oldest first.</summary>
    public sealed class BansCommand : Command
    {
        public BansCommand() : base("bans") { }
        /// <summary>The <c>cursor</c> from the previous page's result.</summary>
        public long? Cursor { get => this["cursor"] as long?; set => this["cursor"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Changes what this connection is sent.</summary>
    public sealed class SubscribeCommand : Command
    {
        public SubscribeCommand() : base("subscribe") { }
        /// <summary>The kinds of event to send.</summary>
        public IList<string> Events { get => this["events"] as IList<string>; set => this["events"] = value; }
        /// <summary>Send only events about these entities. An empty list removes the
        /// filter.</summary>
        public IList<string> Entities { get => this["entities"] as IList<string>; set => this["entities"] = value; }
        /// <summary>How many times a second to send <c>moved</c> events. 0 stops them.</summary>
        public double? Positions { get => this["positions"] as double?; set => this["positions"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Asks for a <c>pong</c>.</summary>
    public sealed class PingCommand : Command
    {
        public PingCommand() : base("ping") { }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }

    /// <summary>Searches the room's past events, from the newest backwards. Only a server accepts
    /// it.</summary>
    public sealed class HistoryCommand : Command
    {
        public HistoryCommand() : base("history") { }
        /// <summary>Only events about one of these entities.</summary>
        public IList<string> Entities { get => this["entities"] as IList<string>; set => this["entities"] = value; }
        /// <summary>Only these kinds of event.</summary>
        public IList<string> Events { get => this["events"] as IList<string>; set => this["events"] = value; }
        /// <summary>Only events that have each of these within one of their texts. The case of A to
        /// Z is ignored.</summary>
        public IList<string> Contains { get => this["contains"] as IList<string>; set => this["contains"] = value; }
        /// <summary>Only events with a lower <c>seq</c>. Give the previous result's
        /// <c>cursor</c>.</summary>
        public long? Before { get => this["before"] as long?; set => this["before"] = value; }
        /// <summary>Only events with a higher <c>seq</c>.</summary>
        public long? After { get => this["after"] as long?; set => this["after"] = value; }
        /// <summary>The most events to return.</summary>
        public long? Limit { get => this["limit"] as long?; set => this["limit"] = value; }
        /// <summary>Asks for a reply, which will carry the same <c>ref</c>.</summary>
        public object Ref { get => this["ref"] as object; set => this["ref"] = value; }
        /// <summary>An idempotency key. A command that repeats a recent key changes nothing, and
        /// gets the first reply again.</summary>
        public object Key { get => this["key"] as object; set => this["key"] = value; }
    }
}
