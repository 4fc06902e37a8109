// Made from the tables in proto/schema by: cmake --build build --target docs
using System.Collections.Generic;

namespace Tripline
{
    public partial class ServerEvent
    {
        internal static ServerEvent Of(Dictionary<string, object> fields)
        {
            switch (fields["ev"] as string)
            {
                case "enter": return new EnterEvent(fields);
                case "stay": return new StayEvent(fields);
                case "exit": return new ExitEvent(fields);
                case "collider_enter": return new ColliderEnterEvent(fields);
                case "collider_stay": return new ColliderStayEvent(fields);
                case "collider_exit": return new ColliderExitEvent(fields);
                case "empty": return new EmptyEvent(fields);
                case "activate": return new ActivateEvent(fields);
                case "deactivate": return new DeactivateEvent(fields);
                case "focus": return new FocusEvent(fields);
                case "unfocus": return new UnfocusEvent(fields);
                case "hold": return new HoldEvent(fields);
                case "hold_end": return new HoldEndEvent(fields);
                case "interact": return new InteractEvent(fields);
                case "denied": return new DeniedEvent(fields);
                case "spawned": return new SpawnedEvent(fields);
                case "configured": return new ConfiguredEvent(fields);
                case "despawned": return new DespawnedEvent(fields);
                case "enabled": return new EnabledEvent(fields);
                case "disabled": return new DisabledEvent(fields);
                case "restarted": return new RestartedEvent(fields);
                case "tagged": return new TaggedEvent(fields);
                case "untagged": return new UntaggedEvent(fields);
                case "teleported": return new TeleportedEvent(fields);
                case "changed": return new ChangedEvent(fields);
                case "gate": return new GateEvent(fields);
                case "run": return new RunEvent(fields);
                case "emit": return new EmitEvent(fields);
                case "ok": return new OkEvent(fields);
                case "result": return new ResultEvent(fields);
                case "error": return new ErrorEvent(fields);
                case "welcome": return new WelcomeEvent(fields);
                case "snapshot": return new SnapshotEvent(fields);
                case "pong": return new PongEvent(fields);
                case "moved": return new MovedEvent(fields);
                case "redirect": return new RedirectEvent(fields);
                case "left": return new LeftEvent(fields);
                case "evicted": return new EvictedEvent(fields);
                case "appeared": return new AppearedEvent(fields);
                case "disappeared": return new DisappearedEvent(fields);
                case "used": return new UsedEvent(fields);
                case "attached": return new AttachedEvent(fields);
                case "detached": return new DetachedEvent(fields);
                case "arrived": return new ArrivedEvent(fields);
                case "act": return new ActEvent(fields);
                case "hit": return new HitEvent(fields);
                case "denials_omitted": return new DenialsOmittedEvent(fields);
                case "kicked": return new KickedEvent(fields);
                case "unbanned": return new UnbannedEvent(fields);
                default: return new ServerEvent(fields);
            }
        }
    }

    /// <summary>An object's first collider has come into a trigger.</summary>
    public sealed class EnterEvent : ServerEvent
    {
        internal EnterEvent(object fields) : base(fields) { }
        /// <summary>The trigger's entity.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>The trigger's <c>id</c>.</summary>
        public long Id => Read.Integer(this["id"]);
        /// <summary>The object that is in, or was in, the trigger.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>When in the tick, from 0 to 1.</summary>
        public double At => Read.Number(this["at"]);
        /// <summary>The object's position at that moment, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>The object's velocity at that moment, in metres a second.</summary>
        public Vec3 Velocity => Read.Vector(this["velocity"]);
    }

    /// <summary>An object is still inside.</summary>
    public sealed class StayEvent : ServerEvent
    {
        internal StayEvent(object fields) : base(fields) { }
        /// <summary>The trigger's entity.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>The trigger's <c>id</c>.</summary>
        public long Id => Read.Integer(this["id"]);
        /// <summary>The object that is in, or was in, the trigger.</summary>
        public string Object => Read.Text(this["object"]);
    }

    /// <summary>An object's last collider has gone out of a trigger.</summary>
    public sealed class ExitEvent : ServerEvent
    {
        internal ExitEvent(object fields) : base(fields) { }
        /// <summary>The trigger's entity.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>The trigger's <c>id</c>.</summary>
        public long Id => Read.Integer(this["id"]);
        /// <summary>The object that is in, or was in, the trigger.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary><c>left</c>, <c>teleported</c>, <c>disabled</c>, <c>despawned</c>,
        /// <c>disconnected</c>, <c>filtered</c>, <c>trigger_disabled</c>, <c>trigger_despawned</c>,
        /// <c>restart</c> or <c>unseen</c>.</summary>
        public string Reason => Read.Text(this["reason"]);
        /// <summary>When in the tick, from 0 to 1.</summary>
        public double At => Read.Number(this["at"]);
        /// <summary>The object's position at that moment, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>The object's velocity at that moment, in metres a second.</summary>
        public Vec3 Velocity => Read.Vector(this["velocity"]);
    }

    /// <summary>A collider has come into a trigger.</summary>
    public sealed class ColliderEnterEvent : ServerEvent
    {
        internal ColliderEnterEvent(object fields) : base(fields) { }
        /// <summary>The trigger's entity.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>The trigger's <c>id</c>.</summary>
        public long Id => Read.Integer(this["id"]);
        /// <summary>The object that is in, or was in, the trigger.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>Which of the object's colliders.</summary>
        public string Collider => Read.Text(this["collider"]);
        /// <summary>When in the tick, from 0 to 1.</summary>
        public double At => Read.Number(this["at"]);
        /// <summary>The object's position at that moment, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>The object's velocity at that moment, in metres a second.</summary>
        public Vec3 Velocity => Read.Vector(this["velocity"]);
    }

    /// <summary>A collider is still inside.</summary>
    public sealed class ColliderStayEvent : ServerEvent
    {
        internal ColliderStayEvent(object fields) : base(fields) { }
        /// <summary>The trigger's entity.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>The trigger's <c>id</c>.</summary>
        public long Id => Read.Integer(this["id"]);
        /// <summary>The object that is in, or was in, the trigger.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>Which of the object's colliders.</summary>
        public string Collider => Read.Text(this["collider"]);
    }

    /// <summary>A collider has gone out of a trigger.</summary>
    public sealed class ColliderExitEvent : ServerEvent
    {
        internal ColliderExitEvent(object fields) : base(fields) { }
        /// <summary>The trigger's entity.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>The trigger's <c>id</c>.</summary>
        public long Id => Read.Integer(this["id"]);
        /// <summary>The object that is in, or was in, the trigger.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>Which of the object's colliders.</summary>
        public string Collider => Read.Text(this["collider"]);
        /// <summary><c>left</c>, <c>teleported</c>, <c>disabled</c>, <c>despawned</c>,
        /// <c>disconnected</c>, <c>filtered</c>, <c>trigger_disabled</c>, <c>trigger_despawned</c>,
        /// <c>restart</c> or <c>unseen</c>.</summary>
        public string Reason => Read.Text(this["reason"]);
        /// <summary>When in the tick, from 0 to 1.</summary>
        public double At => Read.Number(this["at"]);
        /// <summary>The object's position at that moment, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>The object's velocity at that moment, in metres a second.</summary>
        public Vec3 Velocity => Read.Vector(this["velocity"]);
    }

    /// <summary>Nothing is left in a trigger.</summary>
    public sealed class EmptyEvent : ServerEvent
    {
        internal EmptyEvent(object fields) : base(fields) { }
        /// <summary>The trigger's entity.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>The trigger's <c>id</c>.</summary>
        public long Id => Read.Integer(this["id"]);
    }

    /// <summary>A controller was activated.</summary>
    public sealed class ActivateEvent : ServerEvent
    {
        internal ActivateEvent(object fields) : base(fields) { }
        /// <summary>The controller's entity.</summary>
        public string Controller => Read.Text(this["controller"]);
        /// <summary>The trigger, unless a command caused the event or it is unseen.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>What touched the trigger.</summary>
        public string Object => Read.Text(this["object"]);
    }

    /// <summary>A controller was deactivated.</summary>
    public sealed class DeactivateEvent : ServerEvent
    {
        internal DeactivateEvent(object fields) : base(fields) { }
        /// <summary>The controller's entity.</summary>
        public string Controller => Read.Text(this["controller"]);
        /// <summary>The trigger, unless a command caused the event or it is unseen.</summary>
        public string Trigger => Read.Text(this["trigger"]);
    }

    /// <summary>An interactable has gained an interactor's focus.</summary>
    public sealed class FocusEvent : ServerEvent
    {
        internal FocusEvent(object fields) : base(fields) { }
        /// <summary>The interactor's entity.</summary>
        public string Interactor => Read.Text(this["interactor"]);
        /// <summary>The interactor's <c>id</c>.</summary>
        public long InteractorId => Read.Integer(this["interactor_id"]);
        /// <summary>The actor: the interactor's object.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>The interactable; null after <c>restart</c>, with <c>no_focus</c> and for an
        /// <c>act</c>.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>The interactable's <c>index</c>.</summary>
        public long Index => Read.Integer(this["index"]);
        /// <summary>Its <c>prompt</c>.</summary>
        public string Prompt => Read.Text(this["prompt"]);
        /// <summary>Its <c>hold</c>.</summary>
        public double Hold => Read.Number(this["hold"]);
    }

    /// <summary>An interactable has lost an interactor's focus.</summary>
    public sealed class UnfocusEvent : ServerEvent
    {
        internal UnfocusEvent(object fields) : base(fields) { }
        /// <summary>The interactor's entity.</summary>
        public string Interactor => Read.Text(this["interactor"]);
        /// <summary>The interactor's <c>id</c>.</summary>
        public long InteractorId => Read.Integer(this["interactor_id"]);
        /// <summary>The actor: the interactor's object.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>The interactable; null after <c>restart</c>, with <c>no_focus</c> and for an
        /// <c>act</c>.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>The interactable's <c>index</c>.</summary>
        public long Index => Read.Integer(this["index"]);
        /// <summary><c>left</c>, <c>replaced</c>, <c>used</c>, <c>disabled</c>, <c>despawned</c>,
        /// <c>disconnected</c>, <c>manual</c>, <c>restart</c> or <c>unseen</c>.</summary>
        public string Reason => Read.Text(this["reason"]);
    }

    /// <summary>A press has begun that must be held.</summary>
    public sealed class HoldEvent : ServerEvent
    {
        internal HoldEvent(object fields) : base(fields) { }
        /// <summary>The interactor's entity.</summary>
        public string Interactor => Read.Text(this["interactor"]);
        /// <summary>The interactor's <c>id</c>.</summary>
        public long InteractorId => Read.Integer(this["interactor_id"]);
        /// <summary>The actor: the interactor's object.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>The interactable; null after <c>restart</c>, with <c>no_focus</c> and for an
        /// <c>act</c>.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>The interactable's <c>index</c>.</summary>
        public long Index => Read.Integer(this["index"]);
        /// <summary>How many seconds the press must be held.</summary>
        public double Seconds => Read.Number(this["seconds"]);
    }

    /// <summary>A hold ended before it was complete.</summary>
    public sealed class HoldEndEvent : ServerEvent
    {
        internal HoldEndEvent(object fields) : base(fields) { }
        /// <summary>The interactor's entity.</summary>
        public string Interactor => Read.Text(this["interactor"]);
        /// <summary>The interactor's <c>id</c>.</summary>
        public long InteractorId => Read.Integer(this["interactor_id"]);
        /// <summary>The actor: the interactor's object.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>The interactable; null after <c>restart</c>, with <c>no_focus</c> and for an
        /// <c>act</c>.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>The interactable's <c>index</c>.</summary>
        public long Index => Read.Integer(this["index"]);
    }

    /// <summary>A press has taken effect.</summary>
    public sealed class InteractEvent : ServerEvent
    {
        internal InteractEvent(object fields) : base(fields) { }
        /// <summary>The interactor's entity.</summary>
        public string Interactor => Read.Text(this["interactor"]);
        /// <summary>The interactor's <c>id</c>.</summary>
        public long InteractorId => Read.Integer(this["interactor_id"]);
        /// <summary>The actor: the interactor's object.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>The interactable; null after <c>restart</c>, with <c>no_focus</c> and for an
        /// <c>act</c>.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>The interactable's <c>index</c>.</summary>
        public long Index => Read.Integer(this["index"]);
        /// <summary>True if the target is now used up for everyone.</summary>
        public bool Used => Read.Boolean(this["used"]);
    }

    /// <summary>A reply: the press or the <c>act</c> was refused. Backends also get a copy with a
    /// <c>seq</c>.</summary>
    public sealed class DeniedEvent : ServerEvent
    {
        internal DeniedEvent(object fields) : base(fields) { }
        /// <summary>The interactor's entity.</summary>
        public string Interactor => Read.Text(this["interactor"]);
        /// <summary>The interactor's <c>id</c>.</summary>
        public long InteractorId => Read.Integer(this["interactor_id"]);
        /// <summary>The actor: the interactor's object.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>The interactable; null after <c>restart</c>, with <c>no_focus</c> and for an
        /// <c>act</c>.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>The interactable's <c>index</c>.</summary>
        public long Index => Read.Integer(this["index"]);
        /// <summary>For an <c>act</c>: the action's name.</summary>
        public string Action => Read.Text(this["action"]);
        /// <summary>The first that applies of <c>no_focus</c>, <c>disabled</c>, <c>used</c>,
        /// <c>out_of_range</c>, <c>blocked</c>, <c>wrong_interactor</c>, <c>busy</c>,
        /// <c>cooldown</c> and <c>condition</c>; or <c>cancelled</c>.</summary>
        public string Reason => Read.Text(this["reason"]);
        /// <summary>For backends: the <c>when</c> or <c>focus_when</c> that failed.</summary>
        public string Condition => Read.Text(this["condition"]);
        /// <summary>For backends: how much of the cooldown is left.</summary>
        public double Seconds => Read.Number(this["seconds"]);
        /// <summary>For backends: what is in the way, or the object that holds the
        /// target.</summary>
        public string By => Read.Text(this["by"]);
        /// <summary>The command's <c>ref</c>.</summary>
        public object Ref => this["ref"];
    }

    /// <summary>An entity was spawned. Its descendants get no event of their own.</summary>
    public sealed class SpawnedEvent : ServerEvent
    {
        internal SpawnedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The prefab that it was made from.</summary>
        public string Prefab => Read.Text(this["prefab"]);
        /// <summary>Its parent.</summary>
        public string Parent => Read.Text(this["parent"]);
        /// <summary>Its position, unless it is nowhere.</summary>
        public Vec3? Pos => this["pos"] == null ? (Vec3?)null : Read.Vector(this["pos"]);
        /// <summary>Its rotation.</summary>
        public Quat? Rot => this["rot"] == null ? (Quat?)null : Read.Rotation(this["rot"]);
        /// <summary>Which way it faces, in degrees.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Its tags.</summary>
        public IReadOnlyList<string> Tags => Read.List(this["tags"], v0 => Read.Text(v0));
        /// <summary>The entity that it rides on, if that is seen.</summary>
        public string Carrier => Read.Text(this["carrier"]);
        /// <summary>While it rides: <c>seat</c>, <c>walk</c> or <c>drive</c>.</summary>
        public string Mode => Read.Text(this["mode"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
        /// <summary>While it drives: the position that its moves start from.</summary>
        public Vec3? CarrierPos => this["carrier_pos"] == null ? (Vec3?)null : Read.Vector(this["carrier_pos"]);
        /// <summary>The yaw that goes with <c>carrier_pos</c>.</summary>
        public double CarrierYaw => Read.Number(this["carrier_yaw"]);
        /// <summary>How it moves by itself from now on.</summary>
        public Trajectory Motion => this["motion"] == null ? null : new Trajectory(this["motion"]);
        /// <summary>True if it is a solid, with or without conditions.</summary>
        public bool Solid => Read.Boolean(this["solid"]);
        /// <summary>Its shape. The event also has the shape's other keys, such as
        /// <c>radius</c>.</summary>
        public string Shape => Read.Text(this["shape"]);
        /// <summary>For players: all of its vars that they may see.</summary>
        public IReadOnlyDictionary<string, object> Vars => Read.Map(this["vars"], v0 => v0);
        /// <summary>For players: what is switched off, as in <c>snapshot</c>.</summary>
        public IReadOnlyList<Outage> Disabled => Read.List(this["disabled"], v0 => new Outage(v0));
        /// <summary>For players: the descendants that are seen with it.</summary>
        public IReadOnlyList<Appearance> Children => Read.List(this["children"], v0 => new Appearance(v0));
        /// <summary>For players: its descendants' vars, by entity.</summary>
        public IReadOnlyDictionary<string, IReadOnlyDictionary<string, object>> ChildVars => Read.Map(this["child_vars"], v0 => Read.Map(v0, v1 => v1));
        /// <summary>For players: its interactables that are used up.</summary>
        public IReadOnlyList<string> Used => Read.List(this["used"], v0 => Read.Text(v0));
    }

    /// <summary>An entity's keys were changed, or its motion was interrupted.</summary>
    public sealed class ConfiguredEvent : ServerEvent
    {
        internal ConfiguredEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The prefab that it was made from.</summary>
        public string Prefab => Read.Text(this["prefab"]);
        /// <summary>Its parent.</summary>
        public string Parent => Read.Text(this["parent"]);
        /// <summary>Its position, unless it is nowhere.</summary>
        public Vec3? Pos => this["pos"] == null ? (Vec3?)null : Read.Vector(this["pos"]);
        /// <summary>Its rotation.</summary>
        public Quat? Rot => this["rot"] == null ? (Quat?)null : Read.Rotation(this["rot"]);
        /// <summary>Which way it faces, in degrees.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Its tags.</summary>
        public IReadOnlyList<string> Tags => Read.List(this["tags"], v0 => Read.Text(v0));
        /// <summary>The entity that it rides on, if that is seen.</summary>
        public string Carrier => Read.Text(this["carrier"]);
        /// <summary>While it rides: <c>seat</c>, <c>walk</c> or <c>drive</c>.</summary>
        public string Mode => Read.Text(this["mode"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
        /// <summary>While it drives: the position that its moves start from.</summary>
        public Vec3? CarrierPos => this["carrier_pos"] == null ? (Vec3?)null : Read.Vector(this["carrier_pos"]);
        /// <summary>The yaw that goes with <c>carrier_pos</c>.</summary>
        public double CarrierYaw => Read.Number(this["carrier_yaw"]);
        /// <summary>How it moves by itself from now on.</summary>
        public Trajectory Motion => this["motion"] == null ? null : new Trajectory(this["motion"]);
        /// <summary>True if it is a solid, with or without conditions.</summary>
        public bool Solid => Read.Boolean(this["solid"]);
        /// <summary>Its shape. The event also has the shape's other keys, such as
        /// <c>radius</c>.</summary>
        public string Shape => Read.Text(this["shape"]);
        /// <summary>For players: all of its vars that they may see.</summary>
        public IReadOnlyDictionary<string, object> Vars => Read.Map(this["vars"], v0 => v0);
        /// <summary>For players: what is switched off, as in <c>snapshot</c>.</summary>
        public IReadOnlyList<Outage> Disabled => Read.List(this["disabled"], v0 => new Outage(v0));
    }

    /// <summary>An entity was removed. Its exits come first.</summary>
    public sealed class DespawnedEvent : ServerEvent
    {
        internal DespawnedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>For players: the descendants that go with it.</summary>
        public IReadOnlyList<string> Children => Read.List(this["children"], v0 => Read.Text(v0));
    }

    /// <summary>An entity or component was switched on.</summary>
    public sealed class EnabledEvent : ServerEvent
    {
        internal EnabledEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The component, if just one is meant.</summary>
        public string Component => Read.Text(this["component"]);
        /// <summary>Without <c>component</c>: any components that stay off.</summary>
        public IReadOnlyList<Outage> Disabled => Read.List(this["disabled"], v0 => new Outage(v0));
    }

    /// <summary>An entity or component was switched off. Its exits follow.</summary>
    public sealed class DisabledEvent : ServerEvent
    {
        internal DisabledEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The component, if just one is meant.</summary>
        public string Component => Read.Text(this["component"]);
    }

    /// <summary>An interactable can be used again.</summary>
    public sealed class RestartedEvent : ServerEvent
    {
        internal RestartedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The component, if just one is meant.</summary>
        public string Component => Read.Text(this["component"]);
    }

    /// <summary>An entity has gained a tag.</summary>
    public sealed class TaggedEvent : ServerEvent
    {
        internal TaggedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The tag.</summary>
        public string Tag => Read.Text(this["tag"]);
    }

    /// <summary>An entity has lost a tag.</summary>
    public sealed class UntaggedEvent : ServerEvent
    {
        internal UntaggedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The tag.</summary>
        public string Tag => Read.Text(this["tag"]);
    }

    /// <summary>An entity was teleported.</summary>
    public sealed class TeleportedEvent : ServerEvent
    {
        internal TeleportedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>Where it is, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>Which way it faces, in degrees.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Its rotation, unless that is only its <c>yaw</c>.</summary>
        public Quat? Rot => this["rot"] == null ? (Quat?)null : Read.Rotation(this["rot"]);
        /// <summary>The <c>epoch</c> that its player's moves must carry from now on.</summary>
        public long Epoch => Read.Integer(this["epoch"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
        /// <summary>While it drives: the position that its moves start from.</summary>
        public Vec3? CarrierPos => this["carrier_pos"] == null ? (Vec3?)null : Read.Vector(this["carrier_pos"]);
        /// <summary>The yaw that goes with <c>carrier_pos</c>.</summary>
        public double CarrierYaw => Read.Number(this["carrier_yaw"]);
        /// <summary><c>teleport</c>, or else <c>too_fast</c> or <c>blocked</c> if a player was put
        /// back.</summary>
        public string Reason => Read.Text(this["reason"]);
        /// <summary>With <c>blocked</c>: the solid that was in the way, if seen, or
        /// <c>$bounds</c>.</summary>
        public string By => Read.Text(this["by"]);
    }

    /// <summary>A var has a new value.</summary>
    public sealed class ChangedEvent : ServerEvent
    {
        internal ChangedEvent(object fields) : base(fields) { }
        /// <summary>The entity that has the var, or <c>$world</c>.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The var.</summary>
        public string Var => Read.Text(this["var"]);
        /// <summary>Its value; null if it was unset.</summary>
        public object Value => this["value"];
    }

    /// <summary>A gate was triggered or reset.</summary>
    public sealed class GateEvent : ServerEvent
    {
        internal GateEvent(object fields) : base(fields) { }
        /// <summary>The graph.</summary>
        public string Graph => Read.Text(this["graph"]);
        /// <summary>The object, if the graph has <c>per</c>.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The gate.</summary>
        public string Gate => Read.Text(this["gate"]);
        /// <summary>Its new state.</summary>
        public bool Triggered => Read.Boolean(this["triggered"]);
    }

    /// <summary>A root is about to run.</summary>
    public sealed class RunEvent : ServerEvent
    {
        internal RunEvent(object fields) : base(fields) { }
        /// <summary>The graph.</summary>
        public string Graph => Read.Text(this["graph"]);
        /// <summary>The object, if the graph has <c>per</c>.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The root.</summary>
        public string Root => Read.Text(this["root"]);
    }

    /// <summary>A custom event, from the <c>emit</c> command.</summary>
    public sealed class EmitEvent : ServerEvent
    {
        internal EmitEvent(object fields) : base(fields) { }
        /// <summary>The game's own name for the event.</summary>
        public string Name => Read.Text(this["name"]);
        /// <summary>The command's <c>data</c>.</summary>
        public object Data => this["data"];
        /// <summary>The entity that the event is about.</summary>
        public string Entity => Read.Text(this["entity"]);
    }

    /// <summary>A reply: the command was carried out.</summary>
    public sealed class OkEvent : ServerEvent
    {
        internal OkEvent(object fields) : base(fields) { }
        /// <summary>For <c>moves</c>: the names that no entity has, and seated riders.</summary>
        public IReadOnlyList<string> Skipped => Read.List(this["skipped"], v0 => Read.Text(v0));
        /// <summary>The command's <c>ref</c>.</summary>
        public object Ref => this["ref"];
    }

    /// <summary>A reply to <c>query</c>, <c>why</c>, <c>survey</c>, <c>bans</c> or <c>history</c>.
    /// The reply to <c>query</c> also has the entity's keys.</summary>
    public sealed class ResultEvent : ServerEvent
    {
        internal ResultEvent(object fields) : base(fields) { }
        /// <summary>The entity that was asked about.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The objects in its trigger.</summary>
        public IReadOnlyList<string> Inside => Read.List(this["inside"], v0 => Read.Text(v0));
        /// <summary>The colliders in its trigger.</summary>
        public IReadOnlyList<string> Colliders => Read.List(this["colliders"], v0 => Read.Text(v0));
        /// <summary>What its interactor has in focus.</summary>
        public IReadOnlyList<string> Focused => Read.List(this["focused"], v0 => Read.Text(v0));
        /// <summary>What its interactor could focus.</summary>
        public IReadOnlyList<string> Candidates => Read.List(this["candidates"], v0 => Read.Text(v0));
        /// <summary>The triggers that it is in.</summary>
        public IReadOnlyList<string> Within => Read.List(this["within"], v0 => Read.Text(v0));
        /// <summary>The answer to <c>why</c>.</summary>
        public string Cause => Read.Text(this["cause"]);
        /// <summary>For <c>why</c>: the entity that is in the way, or has the focus.</summary>
        public string By => Read.Text(this["by"]);
        /// <summary>For <c>why</c>: the entity that is disabled, nowhere or shapeless.</summary>
        public string Which => Read.Text(this["which"]);
        /// <summary>For <c>why</c>: the distance between the two.</summary>
        public double Metres => Read.Number(this["metres"]);
        /// <summary>For <c>why</c>: how many metres lower they would touch.</summary>
        public double TooHigh => Read.Number(this["too_high"]);
        /// <summary>For <c>why</c>: how many metres higher they would touch.</summary>
        public double TooLow => Read.Number(this["too_low"]);
        /// <summary>For <c>why</c>: the condition that failed.</summary>
        public string Condition => Read.Text(this["condition"]);
        /// <summary>For <c>why</c>: how much of the <c>dwell</c> is left.</summary>
        public double Seconds => Read.Number(this["seconds"]);
        /// <summary>For <c>why</c>: the first error that a condition has raised.</summary>
        public string Error => Read.Text(this["error"]);
        /// <summary>For <c>why</c>: what the filters say now, if that has changed.</summary>
        public Filtering Now => this["now"] == null ? null : new Filtering(this["now"]);
        /// <summary>For <c>why</c>: what a press would do.</summary>
        public Verdict Press => this["press"] == null ? null : new Verdict(this["press"]);
        /// <summary>A page of a <c>survey</c>.</summary>
        public IReadOnlyList<object> Entities => Read.List(this["entities"], v0 => v0);
        /// <summary>A page of the room's <c>bans</c>.</summary>
        public IReadOnlyList<Ban> Bans => Read.List(this["bans"], v0 => new Ban(v0));
        /// <summary>A page of <c>history</c>, oldest first.</summary>
        public IReadOnlyList<object> Events => Read.List(this["events"], v0 => v0);
        /// <summary>For <c>history</c>: the <c>seq</c> back to which it has searched.</summary>
        public long FromSeq => Read.Integer(this["from_seq"]);
        /// <summary>The <c>unix_time</c> of the oldest event that it has read.</summary>
        public double FromTime => Read.Number(this["from_time"]);
        /// <summary>The <c>cursor</c> for the next page. It is absent on the last page.</summary>
        public long Cursor => Read.Integer(this["cursor"]);
        /// <summary>The command's <c>ref</c>.</summary>
        public object Ref => this["ref"];
    }

    /// <summary>A reply: the command changed nothing. Also sent when a reaction fails.</summary>
    public sealed class ErrorEvent : ServerEvent
    {
        internal ErrorEvent(object fields) : base(fields) { }
        /// <summary>One of the error codes.</summary>
        public string Code => Read.Text(this["code"]);
        /// <summary>The cause, for a person to read.</summary>
        public string Message => Read.Text(this["message"]);
        /// <summary>The entity that it concerns.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>With <c>kicked</c> and <c>banned</c>: the <c>reason</c> of the <c>kick</c>, if
        /// it had one.</summary>
        public string Reason => Read.Text(this["reason"]);
        /// <summary>With <c>kicked</c> and <c>banned</c>: the seconds that are left of any
        /// ban.</summary>
        public double Ban => Read.Number(this["ban"]);
        /// <summary>The command's <c>ref</c>.</summary>
        public object Ref => this["ref"];
    }

    /// <summary>The answer to <c>hello</c>.</summary>
    public sealed class WelcomeEvent : ServerEvent
    {
        internal WelcomeEvent(object fields) : base(fields) { }
        /// <summary>The player's entity. Its name is the account's, unless that is taken.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The <c>epoch</c> that the player's moves must carry.</summary>
        public long Epoch => Read.Integer(this["epoch"]);
        /// <summary>The room's name.</summary>
        public string Room => Read.Text(this["room"]);
        /// <summary>Changes whenever the room's <c>seq</c> starts again.</summary>
        public string Incarnation => Read.Text(this["incarnation"]);
        /// <summary>Ticks in a second.</summary>
        public double TickRate => Read.Number(this["tick_rate"]);
        /// <summary>The world's up axis: <c>y</c> or <c>z</c>.</summary>
        public string Up => Read.Text(this["up"]);
        /// <summary>The resume key for the player's next <c>hello</c>.</summary>
        public string Resume => Read.Text(this["resume"]);
        /// <summary>True if a player has got its entity back, or if a backend has missed no
        /// event.</summary>
        public bool Resumed => Read.Boolean(this["resumed"]);
        /// <summary>Where the player starts or resumes, unless it is nowhere.</summary>
        public Vec3? Pos => this["pos"] == null ? (Vec3?)null : Read.Vector(this["pos"]);
        /// <summary>The yaw that goes with <c>pos</c>.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>The entity that it rides on, if that is seen.</summary>
        public string Carrier => Read.Text(this["carrier"]);
        /// <summary>While it rides: <c>seat</c>, <c>walk</c> or <c>drive</c>.</summary>
        public string Mode => Read.Text(this["mode"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
        /// <summary>While it drives: the position that its moves start from.</summary>
        public Vec3? CarrierPos => this["carrier_pos"] == null ? (Vec3?)null : Read.Vector(this["carrier_pos"]);
        /// <summary>The yaw that goes with <c>carrier_pos</c>.</summary>
        public double CarrierYaw => Read.Number(this["carrier_yaw"]);
        /// <summary>The command's <c>ref</c>.</summary>
        public object Ref => this["ref"];
    }

    /// <summary>The room's state as of <c>seq</c>, limited to what this client sees.</summary>
    public sealed class SnapshotEvent : ServerEvent
    {
        internal SnapshotEvent(object fields) : base(fields) { }
        /// <summary>Maps of <c>trigger</c> and <c>object</c>.</summary>
        public IReadOnlyList<Visit> Inside => Read.List(this["inside"], v0 => new Visit(v0));
        /// <summary>The trigger's <c>id</c> for each item of <c>inside</c>. It is absent if all are
        /// -1.</summary>
        public IReadOnlyList<long> InsideIds => Read.List(this["inside_ids"], v0 => Read.Integer(v0));
        /// <summary>Maps of <c>interactor</c>, <c>object</c>, <c>target</c>, <c>index</c>, and any
        /// <c>prompt</c> and <c>hold</c>.</summary>
        public IReadOnlyList<Attention> Focused => Read.List(this["focused"], v0 => new Attention(v0));
        /// <summary>Maps of <c>entity</c> and any <c>component</c>.</summary>
        public IReadOnlyList<Outage> Disabled => Read.List(this["disabled"], v0 => new Outage(v0));
        /// <summary>Interactables that are used up.</summary>
        public IReadOnlyList<string> Used => Read.List(this["used"], v0 => Read.Text(v0));
        /// <summary>Vars, under their entity's name or <c>$world</c>.</summary>
        public IReadOnlyDictionary<string, IReadOnlyDictionary<string, object>> Vars => Read.Map(this["vars"], v0 => Read.Map(v0, v1 => v1));
        /// <summary>Each described as in <c>spawned</c>: the spawned and configured entities, and
        /// for a player every other object in view that the file alone does not tell it
        /// of.</summary>
        public IReadOnlyList<Appearance> Entities => Read.List(this["entities"], v0 => new Appearance(v0));
        /// <summary>The world file's entities that have been despawned. A player is told only of
        /// those that the file shows to all.</summary>
        public IReadOnlyList<string> Despawned => Read.List(this["despawned"], v0 => Read.Text(v0));
        /// <summary>Entities that the file shows to all, but that this player no longer
        /// sees.</summary>
        public IReadOnlyList<string> Disappeared => Read.List(this["disappeared"], v0 => Read.Text(v0));
    }

    /// <summary>A reply to <c>ping</c>.</summary>
    public sealed class PongEvent : ServerEvent
    {
        internal PongEvent(object fields) : base(fields) { }
        /// <summary>The command's <c>ref</c>.</summary>
        public object Ref => this["ref"];
    }

    /// <summary>An object's position, for clients that <c>subscribe</c> to positions. It has no
    /// <c>seq</c>.</summary>
    public sealed class MovedEvent : ServerEvent
    {
        internal MovedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>Where it is, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>Which way it faces, in degrees.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Its rotation, unless that is only its <c>yaw</c>.</summary>
        public Quat? Rot => this["rot"] == null ? (Quat?)null : Read.Rotation(this["rot"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
        /// <summary>Its <c>epoch</c>.</summary>
        public long Epoch => Read.Integer(this["epoch"]);
    }

    /// <summary>Another node has the room: send <c>hello</c> there. The connection ends.</summary>
    public sealed class RedirectEvent : ServerEvent
    {
        internal RedirectEvent(object fields) : base(fields) { }
        /// <summary>That node's <c>HOST:PORT</c> for ENet. An IPv6 address is in
        /// brackets.</summary>
        public string Address => Read.Text(this["address"]);
        /// <summary>Its <c>http://HOST:PORT</c> or <c>https://HOST:PORT</c>, if it has
        /// one.</summary>
        public string Http => Read.Text(this["http"]);
        /// <summary>That node's name.</summary>
        public string Node => Read.Text(this["node"]);
        /// <summary>A handover token, which admits the player to that node once.</summary>
        public string Token => Read.Text(this["token"]);
        /// <summary>The command's <c>ref</c>.</summary>
        public object Ref => this["ref"];
    }

    /// <summary>For backends: a player has left. It comes between its exits and its
    /// <c>despawned</c>.</summary>
    public sealed class LeftEvent : ServerEvent
    {
        internal LeftEvent(object fields) : base(fields) { }
        /// <summary>The player's entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>Its token's <c>sub</c>, or else its <c>hello</c>'s <c>name</c>. A guest has
        /// none.</summary>
        public string Account => Read.Text(this["account"]);
        /// <summary>Its vars.</summary>
        public IReadOnlyDictionary<string, object> Vars => Read.Map(this["vars"], v0 => v0);
        /// <summary>Its tags.</summary>
        public IReadOnlyList<string> Tags => Read.List(this["tags"], v0 => Read.Text(v0));
        /// <summary>Where it was, unless it was nowhere.</summary>
        public Vec3? Pos => this["pos"] == null ? (Vec3?)null : Read.Vector(this["pos"]);
        /// <summary>The yaw that goes with <c>pos</c>.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary><c>disconnected</c>, <c>restart</c>, or <c>despawned</c> if its parent was
        /// despawned.</summary>
        public string Reason => Read.Text(this["reason"]);
    }

    /// <summary>For backends: the room has forgotten the player that was absent for longest, to
    /// stay within <c>--max-remembered</c>.</summary>
    public sealed class EvictedEvent : ServerEvent
    {
        internal EvictedEvent(object fields) : base(fields) { }
        /// <summary>The player's entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>Its token's <c>sub</c>, or else its <c>hello</c>'s <c>name</c>. A guest has
        /// none.</summary>
        public string Account => Read.Text(this["account"]);
        /// <summary>Its vars.</summary>
        public IReadOnlyDictionary<string, object> Vars => Read.Map(this["vars"], v0 => v0);
        /// <summary>Its tags.</summary>
        public IReadOnlyList<string> Tags => Read.List(this["tags"], v0 => Read.Text(v0));
        /// <summary>Where it was, unless it was nowhere.</summary>
        public Vec3? Pos => this["pos"] == null ? (Vec3?)null : Read.Vector(this["pos"]);
        /// <summary>The yaw that goes with <c>pos</c>.</summary>
        public double Yaw => Read.Number(this["yaw"]);
    }

    /// <summary>For players: an object has come into view. It has no <c>seq</c>.</summary>
    public sealed class AppearedEvent : ServerEvent
    {
        internal AppearedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The prefab that it was made from.</summary>
        public string Prefab => Read.Text(this["prefab"]);
        /// <summary>Its parent.</summary>
        public string Parent => Read.Text(this["parent"]);
        /// <summary>Its position, unless it is nowhere.</summary>
        public Vec3? Pos => this["pos"] == null ? (Vec3?)null : Read.Vector(this["pos"]);
        /// <summary>Its rotation.</summary>
        public Quat? Rot => this["rot"] == null ? (Quat?)null : Read.Rotation(this["rot"]);
        /// <summary>Which way it faces, in degrees.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Its tags.</summary>
        public IReadOnlyList<string> Tags => Read.List(this["tags"], v0 => Read.Text(v0));
        /// <summary>The entity that it rides on, if that is seen.</summary>
        public string Carrier => Read.Text(this["carrier"]);
        /// <summary>While it rides: <c>seat</c>, <c>walk</c> or <c>drive</c>.</summary>
        public string Mode => Read.Text(this["mode"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
        /// <summary>While it drives: the position that its moves start from.</summary>
        public Vec3? CarrierPos => this["carrier_pos"] == null ? (Vec3?)null : Read.Vector(this["carrier_pos"]);
        /// <summary>The yaw that goes with <c>carrier_pos</c>.</summary>
        public double CarrierYaw => Read.Number(this["carrier_yaw"]);
        /// <summary>How it moves by itself from now on.</summary>
        public Trajectory Motion => this["motion"] == null ? null : new Trajectory(this["motion"]);
        /// <summary>True if it is a solid, with or without conditions.</summary>
        public bool Solid => Read.Boolean(this["solid"]);
        /// <summary>Its shape. The event also has the shape's other keys, such as
        /// <c>radius</c>.</summary>
        public string Shape => Read.Text(this["shape"]);
        /// <summary>For players: all of its vars that they may see.</summary>
        public IReadOnlyDictionary<string, object> Vars => Read.Map(this["vars"], v0 => v0);
        /// <summary>For players: what is switched off, as in <c>snapshot</c>.</summary>
        public IReadOnlyList<Outage> Disabled => Read.List(this["disabled"], v0 => new Outage(v0));
        /// <summary>For players: the descendants that are seen with it.</summary>
        public IReadOnlyList<Appearance> Children => Read.List(this["children"], v0 => new Appearance(v0));
        /// <summary>For players: its descendants' vars, by entity.</summary>
        public IReadOnlyDictionary<string, IReadOnlyDictionary<string, object>> ChildVars => Read.Map(this["child_vars"], v0 => Read.Map(v0, v1 => v1));
        /// <summary>For players: its interactables that are used up.</summary>
        public IReadOnlyList<string> Used => Read.List(this["used"], v0 => Read.Text(v0));
        /// <summary>The triggers that it is in, as in <c>snapshot</c>.</summary>
        public IReadOnlyList<Visit> Inside => Read.List(this["inside"], v0 => new Visit(v0));
        /// <summary>As in <c>snapshot</c>.</summary>
        public IReadOnlyList<long> InsideIds => Read.List(this["inside_ids"], v0 => Read.Integer(v0));
        /// <summary>What it has in focus, as in <c>snapshot</c>.</summary>
        public IReadOnlyList<Attention> Focused => Read.List(this["focused"], v0 => new Attention(v0));
    }

    /// <summary>For players: an object has gone out of view. This ends every <c>enter</c> and
    /// <c>focus</c> that has it as <c>object</c>. It has no <c>seq</c>.</summary>
    public sealed class DisappearedEvent : ServerEvent
    {
        internal DisappearedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>For players: the descendants that go with it.</summary>
        public IReadOnlyList<string> Children => Read.List(this["children"], v0 => Read.Text(v0));
    }

    /// <summary>For players: an interactable was used up. It replaces an <c>interact</c> that the
    /// player may not hear, and has its <c>seq</c>.</summary>
    public sealed class UsedEvent : ServerEvent
    {
        internal UsedEvent(object fields) : base(fields) { }
        /// <summary>The interactable.</summary>
        public string Target => Read.Text(this["target"]);
    }

    /// <summary>An entity has begun to ride on another.</summary>
    public sealed class AttachedEvent : ServerEvent
    {
        internal AttachedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>Where it is, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>Which way it faces, in degrees.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Its rotation, unless that is only its <c>yaw</c>.</summary>
        public Quat? Rot => this["rot"] == null ? (Quat?)null : Read.Rotation(this["rot"]);
        /// <summary>The carrier, if it is seen.</summary>
        public string Carrier => Read.Text(this["carrier"]);
        /// <summary><c>seat</c>, <c>walk</c> or <c>drive</c>.</summary>
        public string Mode => Read.Text(this["mode"]);
        /// <summary>The <c>epoch</c> that its player's moves must carry from now on.</summary>
        public long Epoch => Read.Integer(this["epoch"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
        /// <summary>While it drives: the position that its moves start from.</summary>
        public Vec3? CarrierPos => this["carrier_pos"] == null ? (Vec3?)null : Read.Vector(this["carrier_pos"]);
        /// <summary>The yaw that goes with <c>carrier_pos</c>.</summary>
        public double CarrierYaw => Read.Number(this["carrier_yaw"]);
    }

    /// <summary>An entity has stopped riding.</summary>
    public sealed class DetachedEvent : ServerEvent
    {
        internal DetachedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>Where it is, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>Which way it faces, in degrees.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Its rotation, unless that is only its <c>yaw</c>.</summary>
        public Quat? Rot => this["rot"] == null ? (Quat?)null : Read.Rotation(this["rot"]);
        /// <summary>The carrier, if it is seen.</summary>
        public string Carrier => Read.Text(this["carrier"]);
        /// <summary>The <c>epoch</c> that its player's moves must carry from now on.</summary>
        public long Epoch => Read.Integer(this["epoch"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
    }

    /// <summary>An entity's <c>motion</c> has reached a point of its <c>path</c>, or its
    /// <c>scale_to</c>.</summary>
    public sealed class ArrivedEvent : ServerEvent
    {
        internal ArrivedEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>Which point, counting from 1. It is absent for <c>scale_to</c>.</summary>
        public long Point => Read.Integer(this["point"]);
        /// <summary>When in the tick, from 0 to 1.</summary>
        public double At => Read.Number(this["at"]);
    }

    /// <summary>An entity has begun one of its <c>actions</c>.</summary>
    public sealed class ActEvent : ServerEvent
    {
        internal ActEvent(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The action's name.</summary>
        public string Name => Read.Text(this["name"]);
        /// <summary>Where the entity looks from, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>The direction of the action, of length 1.</summary>
        public Vec3 Dir => Read.Vector(this["dir"]);
        /// <summary>How many seconds in the past the actor saw the room.</summary>
        public double Rewind => Read.Number(this["rewind"]);
    }

    /// <summary>An action's <c>sweep</c> has hit a solid or, with <c>on_hit</c>, a
    /// collider.</summary>
    public sealed class HitEvent : ServerEvent
    {
        internal HitEvent(object fields) : base(fields) { }
        /// <summary>The entity that acted.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The sweep's <c>name</c>.</summary>
        public string Name => Read.Text(this["name"]);
        /// <summary>The object that was hit.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>Which of the object's colliders.</summary>
        public string Collider => Read.Text(this["collider"]);
        /// <summary>Where the sweep was at that moment, in world space.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>The direction of the sweep, of length 1.</summary>
        public Vec3 Dir => Read.Vector(this["dir"]);
        /// <summary>How many seconds in the past the actor saw the room.</summary>
        public double Rewind => Read.Number(this["rewind"]);
    }

    /// <summary>For backends: some of an object's denials were beyond
    /// <c>--max-denials</c>.</summary>
    public sealed class DenialsOmittedEvent : ServerEvent
    {
        internal DenialsOmittedEvent(object fields) : base(fields) { }
        /// <summary>The object that was denied.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>How many were left out in the last 10 s.</summary>
        public long Count => Read.Integer(this["count"]);
    }

    /// <summary>For backends: a player or an observer was kicked. A player's exits and <c>left</c>
    /// follow.</summary>
    public sealed class KickedEvent : ServerEvent
    {
        internal KickedEvent(object fields) : base(fields) { }
        /// <summary>Its entity, or its account if the room knows of none.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>Its account. A guest has none.</summary>
        public string Account => Read.Text(this["account"]);
        /// <summary>The <c>reason</c> of the <c>kick</c>, if it had one.</summary>
        public string Reason => Read.Text(this["reason"]);
        /// <summary>With a <c>ban</c>: when that ends, in Unix time.</summary>
        public double BannedUntil => Read.Number(this["banned_until"]);
    }

    /// <summary>For backends: <c>unban</c> has lifted a ban. One that runs out has no
    /// event.</summary>
    public sealed class UnbannedEvent : ServerEvent
    {
        internal UnbannedEvent(object fields) : base(fields) { }
        /// <summary>The account's entity, or the account if the room knew of none.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The account.</summary>
        public string Account => Read.Text(this["account"]);
    }

    /// <summary>An object that is in a trigger.</summary>
    public sealed class Visit : Row
    {
        internal Visit(object fields) : base(fields) { }
        /// <summary>The trigger's entity.</summary>
        public string Trigger => Read.Text(this["trigger"]);
        /// <summary>The object that is in, or was in, the trigger.</summary>
        public string Object => Read.Text(this["object"]);
    }

    /// <summary>An interactable that has an interactor's focus.</summary>
    public sealed class Attention : Row
    {
        internal Attention(object fields) : base(fields) { }
        /// <summary>The interactor's entity.</summary>
        public string Interactor => Read.Text(this["interactor"]);
        /// <summary>The interactor's <c>id</c>.</summary>
        public long InteractorId => Read.Integer(this["interactor_id"]);
        /// <summary>The actor: the interactor's object.</summary>
        public string Object => Read.Text(this["object"]);
        /// <summary>The interactable; null after <c>restart</c>, with <c>no_focus</c> and for an
        /// <c>act</c>.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>The interactable's <c>index</c>.</summary>
        public long Index => Read.Integer(this["index"]);
        /// <summary>Its <c>prompt</c>.</summary>
        public string Prompt => Read.Text(this["prompt"]);
        /// <summary>Its <c>hold</c>.</summary>
        public double Hold => Read.Number(this["hold"]);
    }

    /// <summary>An account that is banned.</summary>
    public sealed class Ban : Row
    {
        internal Ban(object fields) : base(fields) { }
        /// <summary>The account's entity, or the account if the room knew of none.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The account.</summary>
        public string Account => Read.Text(this["account"]);
        /// <summary>The <c>reason</c> of the <c>kick</c>, if it had one.</summary>
        public string Reason => Read.Text(this["reason"]);
        /// <summary>When the ban ends, in Unix time.</summary>
        public double BannedUntil => Read.Number(this["banned_until"]);
    }

    /// <summary>An entity or component that is switched off.</summary>
    public sealed class Outage : Row
    {
        internal Outage(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The component, if just one is meant.</summary>
        public string Component => Read.Text(this["component"]);
    }

    /// <summary>What a client needs to draw an entity.</summary>
    public sealed class Appearance : Row
    {
        internal Appearance(object fields) : base(fields) { }
        /// <summary>The entity.</summary>
        public string Entity => Read.Text(this["entity"]);
        /// <summary>The prefab that it was made from.</summary>
        public string Prefab => Read.Text(this["prefab"]);
        /// <summary>Its parent.</summary>
        public string Parent => Read.Text(this["parent"]);
        /// <summary>Its position, unless it is nowhere.</summary>
        public Vec3? Pos => this["pos"] == null ? (Vec3?)null : Read.Vector(this["pos"]);
        /// <summary>Its rotation.</summary>
        public Quat? Rot => this["rot"] == null ? (Quat?)null : Read.Rotation(this["rot"]);
        /// <summary>Which way it faces, in degrees.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Its tags.</summary>
        public IReadOnlyList<string> Tags => Read.List(this["tags"], v0 => Read.Text(v0));
        /// <summary>The entity that it rides on, if that is seen.</summary>
        public string Carrier => Read.Text(this["carrier"]);
        /// <summary>While it rides: <c>seat</c>, <c>walk</c> or <c>drive</c>.</summary>
        public string Mode => Read.Text(this["mode"]);
        /// <summary>Its position relative to its carrier or else its parent, if that is
        /// seen.</summary>
        public Vec3? LocalPos => this["local_pos"] == null ? (Vec3?)null : Read.Vector(this["local_pos"]);
        /// <summary>The yaw that goes with <c>local_pos</c>.</summary>
        public double LocalYaw => Read.Number(this["local_yaw"]);
        /// <summary>Its relative rotation, unless that is only <c>local_yaw</c>.</summary>
        public Quat? LocalRot => this["local_rot"] == null ? (Quat?)null : Read.Rotation(this["local_rot"]);
        /// <summary>While it drives: the position that its moves start from.</summary>
        public Vec3? CarrierPos => this["carrier_pos"] == null ? (Vec3?)null : Read.Vector(this["carrier_pos"]);
        /// <summary>The yaw that goes with <c>carrier_pos</c>.</summary>
        public double CarrierYaw => Read.Number(this["carrier_yaw"]);
        /// <summary>How it moves by itself from now on.</summary>
        public Trajectory Motion => this["motion"] == null ? null : new Trajectory(this["motion"]);
        /// <summary>True if it is a solid, with or without conditions.</summary>
        public bool Solid => Read.Boolean(this["solid"]);
        /// <summary>Its shape. The event also has the shape's other keys, such as
        /// <c>radius</c>.</summary>
        public string Shape => Read.Text(this["shape"]);
    }

    /// <summary>An entity's motion, from which a client computes its pose at any tick.</summary>
    public sealed class Trajectory : Row
    {
        internal Trajectory(object fields) : base(fields) { }
        /// <summary>Ticks in a second.</summary>
        public double TickRate => Read.Number(this["tick_rate"]);
        /// <summary>Where it is until <c>departs</c>, relative to any parent.</summary>
        public Vec3 Pos => Read.Vector(this["pos"]);
        /// <summary>Its rotation at <c>departs</c> or <c>spin_tick</c>, relative to any
        /// parent.</summary>
        public Quat Rot => Read.Rotation(this["rot"]);
        /// <summary>Its points. This and the next seven are absent unless it is on its
        /// way.</summary>
        public IReadOnlyList<Vec3> Path => Read.List(this["path"], v0 => Read.Vector(v0));
        /// <summary>Metres a second.</summary>
        public double Speed => Read.Number(this["speed"]);
        /// <summary>The seconds that it waits at each point.</summary>
        public IReadOnlyList<double> Wait => Read.List(this["wait"], v0 => Read.Number(v0));
        /// <summary><c>once</c>, <c>loop</c> or <c>bounce</c>.</summary>
        public string Repeat => Read.Text(this["repeat"]);
        /// <summary>The index in <c>path</c>, from 0, of the point that it goes to.</summary>
        public long Next => Read.Integer(this["next"]);
        /// <summary>With <c>bounce</c>: true while it goes towards the first point.</summary>
        public bool Backward => Read.Boolean(this["backward"]);
        /// <summary>The tick at which it leaves <c>pos</c>.</summary>
        public double Departs => Read.Number(this["departs"]);
        /// <summary>Only with <c>face</c>: its yaw at <c>departs</c>.</summary>
        public double Yaw => Read.Number(this["yaw"]);
        /// <summary>Degrees a second about its own up axis.</summary>
        public double Spin => Read.Number(this["spin"]);
        /// <summary>The tick at which the spin starts from <c>rot</c>.</summary>
        public double SpinTick => Read.Number(this["spin_tick"]);
        /// <summary>Its own scale until <c>scale_start</c>.</summary>
        public Vec3? ScaleFrom => this["scale_from"] == null ? (Vec3?)null : Read.Vector(this["scale_from"]);
        /// <summary>Its own scale from <c>scale_end</c> on.</summary>
        public Vec3? ScaleTo => this["scale_to"] == null ? (Vec3?)null : Read.Vector(this["scale_to"]);
        /// <summary>A tick.</summary>
        public double ScaleStart => Read.Number(this["scale_start"]);
        /// <summary>A tick.</summary>
        public double ScaleEnd => Read.Number(this["scale_end"]);
    }

    /// <summary>What a press would do.</summary>
    public sealed class Verdict : Row
    {
        internal Verdict(object fields) : base(fields) { }
        /// <summary>The interactor that it would go through.</summary>
        public string Interactor => Read.Text(this["interactor"]);
        /// <summary>The interactable.</summary>
        public string Target => Read.Text(this["target"]);
        /// <summary>Whether it would be accepted, or begin a hold.</summary>
        public bool Accepted => Read.Boolean(this["accepted"]);
        /// <summary>The <c>reason</c> with which it would be denied.</summary>
        public string Reason => Read.Text(this["reason"]);
        /// <summary>For backends: the <c>when</c> or <c>focus_when</c> that failed.</summary>
        public string Condition => Read.Text(this["condition"]);
        /// <summary>For backends: how much of the cooldown is left.</summary>
        public double Seconds => Read.Number(this["seconds"]);
        /// <summary>For backends: what is in the way, or the object that holds the
        /// target.</summary>
        public string By => Read.Text(this["by"]);
    }

    /// <summary>What a sensor's filters would say if the object arrived now.</summary>
    public sealed class Filtering : Row
    {
        internal Filtering(object fields) : base(fields) { }
        /// <summary>Whether they would let it in.</summary>
        public bool Passes => Read.Boolean(this["passes"]);
        /// <summary>If not: <c>tags</c>, <c>condition</c> or another cause of <c>why</c>.</summary>
        public string Cause => Read.Text(this["cause"]);
        /// <summary>The condition that would fail.</summary>
        public string Condition => Read.Text(this["condition"]);
        /// <summary>The entity that would be in the way.</summary>
        public string By => Read.Text(this["by"]);
    }
}
