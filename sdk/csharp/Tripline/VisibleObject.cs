// One object of a player's view, copied from a tl_client_object.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Tripline
{
    /// <summary>An object as it was when it was read. It never changes.</summary>
    public struct VisibleObject
    {
        readonly ObjectState state;

        internal VisibleObject(ObjectState state, NativeObject found)
        {
            this.state = state;
            Pos = found.HasPos ? found.Pos : (Vec3?)null;
            Yaw = found.Yaw;
            Rot = found.Rot;
            Scale = found.Scale;
            PoseTick = found.PoseTick;
            LocalPos = found.LocalPos;
            LocalYaw = found.LocalYaw;
        }

        public string Entity => state.Entity;
        public string Prefab => state.Prefab;
        public string Parent => state.Parent;
        /// <summary>Null while it is nowhere.</summary>
        public Vec3? Pos { get; }
        /// <summary>Degrees.</summary>
        public double Yaw { get; }
        public Quat Rot { get; }
        /// <summary>In the world, like Pos and Rot.</summary>
        public Vec3 Scale { get; }
        /// <summary>The tick that the pose is from.</summary>
        public double PoseTick { get; }
        public RideMode Mode => state.Mode;
        /// <summary>Null if it does not ride, or the player may not see its carrier.</summary>
        public string Carrier => state.Carrier;
        /// <summary>As last reported, relative to its carrier or parent.</summary>
        public Vec3 LocalPos { get; }
        public double LocalYaw { get; }
        public IReadOnlyList<string> Tags => state.Tags;
        /// <summary>Each value is a bool, long, double or string.</summary>
        public IReadOnlyDictionary<string, object> Vars => state.Vars;
        public bool Enabled => state.Enabled;
        /// <summary>Whether its interactable is used up, for this player.</summary>
        public bool Used => state.Used;
        /// <summary>The triggers that it is in, oldest first.</summary>
        public IReadOnlyList<string> Inside => state.Inside;
        /// <summary>The targets that it is focusing, newest first.</summary>
        public IReadOnlyList<string> Focused => state.Focused;
        /// <summary>Its other keys, such as "shape" and "radius".</summary>
        public IReadOnlyDictionary<string, object> Description => state.Description;
    }

    // Everything but the pose. It is shared by all copies of one revision of an object.
    internal sealed class ObjectState
    {
        public readonly string Entity, Prefab, Parent, Carrier;
        public readonly RideMode Mode;
        public readonly bool Enabled, Used;
        public readonly IReadOnlyList<string> Tags, Inside, Focused;
        public readonly IReadOnlyDictionary<string, object> Vars, Description;

        public ObjectState(IntPtr address)
        {
            var found = Marshal.PtrToStructure<Native.Object>(address);
            Entity = Native.Text(found.Entity);
            Prefab = Native.Text(found.Prefab);
            Parent = Native.Text(found.Parent);
            Carrier = Native.Text(found.Carrier);
            Mode = found.Mode;
            Enabled = found.Enabled != 0;
            Used = found.Used != 0;
            Tags = Read.List(found.Tags.ToObject(), Read.Text);
            Inside = Read.List(found.Inside.ToObject(), Read.Text);
            Focused = Read.List(found.Focused.ToObject(), Read.Text);
            Vars = (Dictionary<string, object>)found.Vars.ToObject();
            Description = (Dictionary<string, object>)found.Description.ToObject();
        }
    }

    // Reads single fields of a tl_client_object, because PtrToStructure allocates.
    internal struct NativeObject
    {
        static readonly int RevisionAt = OffsetOf(nameof(Native.Object.Revision));
        static readonly int PosAt = OffsetOf(nameof(Native.Object.Pos));
        static readonly int YawAt = OffsetOf(nameof(Native.Object.Yaw));
        static readonly int HasPosAt = OffsetOf(nameof(Native.Object.HasPos));
        static readonly int RotAt = OffsetOf(nameof(Native.Object.Rot));
        static readonly int ScaleAt = OffsetOf(nameof(Native.Object.Scale));
        static readonly int PoseTickAt = OffsetOf(nameof(Native.Object.PoseTick));
        static readonly int LocalPosAt = OffsetOf(nameof(Native.Object.LocalPos));
        static readonly int LocalYawAt = OffsetOf(nameof(Native.Object.LocalYaw));

        readonly IntPtr address;

        public NativeObject(IntPtr address) { this.address = address; }

        public long Revision => Marshal.ReadInt64(address, RevisionAt);
        public bool HasPos => Marshal.ReadByte(address, HasPosAt) != 0;
        public Vec3 Pos => VectorAt(PosAt);
        public double Yaw => NumberAt(YawAt);
        public Quat Rot => new Quat(NumberAt(RotAt), NumberAt(RotAt + 8), NumberAt(RotAt + 16), NumberAt(RotAt + 24));
        public Vec3 Scale => VectorAt(ScaleAt);
        public double PoseTick => NumberAt(PoseTickAt);
        public Vec3 LocalPos => VectorAt(LocalPosAt);
        public double LocalYaw => NumberAt(LocalYawAt);

        static int OffsetOf(string field) => (int)Marshal.OffsetOf<Native.Object>(field);

        Vec3 VectorAt(int offset) => new Vec3(NumberAt(offset), NumberAt(offset + 8), NumberAt(offset + 16));

        double NumberAt(int offset) => BitConverter.Int64BitsToDouble(Marshal.ReadInt64(address, offset));
    }
}
