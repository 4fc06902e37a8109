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
        }

        public string Entity => state.Entity;
        public string Prefab => state.Prefab;
        public string Parent => state.Parent;
        /// <summary>Null while it is nowhere.</summary>
        public Vec3? Pos { get; }
        /// <summary>Degrees.</summary>
        public double Yaw { get; }
        /// <summary>As last described. Moves change only Pos and Yaw.</summary>
        public Quat Rot => state.Rot;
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
        public readonly string Entity, Prefab, Parent;
        public readonly Quat Rot;
        public readonly bool Enabled, Used;
        public readonly IReadOnlyList<string> Tags, Inside, Focused;
        public readonly IReadOnlyDictionary<string, object> Vars, Description;

        public ObjectState(IntPtr address)
        {
            var found = Marshal.PtrToStructure<Native.Object>(address);
            Entity = Native.Text(found.Entity);
            Prefab = Native.Text(found.Prefab);
            Parent = Native.Text(found.Parent);
            Rot = found.Rot;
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

        readonly IntPtr address;

        public NativeObject(IntPtr address) { this.address = address; }

        public long Revision => Marshal.ReadInt64(address, RevisionAt);
        public bool HasPos => Marshal.ReadByte(address, HasPosAt) != 0;
        public Vec3 Pos => new Vec3(NumberAt(PosAt), NumberAt(PosAt + 8), NumberAt(PosAt + 16));
        public double Yaw => NumberAt(YawAt);

        static int OffsetOf(string field) => (int)Marshal.OffsetOf<Native.Object>(field);

        double NumberAt(int offset) => BitConverter.Int64BitsToDouble(Marshal.ReadInt64(address, offset));
    }
}
