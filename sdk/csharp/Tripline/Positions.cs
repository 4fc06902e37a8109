// Reads `moved` events without creating garbage.
using System.Collections.Generic;
using System.Text;

namespace Tripline
{
    /// <summary>An object's position. Positions can arrive out of order, so keep the one with the
    /// higher Tick.</summary>
    public struct Position
    {
        public string Entity;
        public Vec3 Pos;
        public double Yaw;
        public long Tick;
        /// <summary>Null if its rotation is only its Yaw.</summary>
        public Quat? Rot;
    }

    internal sealed class PositionReader
    {
        const int MaxNames = 1 << 17; // Entities come and go, so the cache is cleared at this size.

        struct Name
        {
            public byte[] Utf8;
            public string Text;
        }

        readonly Dictionary<long, Name> names = new Dictionary<long, Name>();

        public Position Read(NativeValue moved)
        {
            NativeValue pos = moved.Get("pos"), rot = moved.Get("rot");
            return new Position
            {
                Entity = Intern(moved.Get("entity")),
                Pos = new Vec3(pos[0].Number, pos[1].Number, pos[2].Number),
                Yaw = moved.Get("yaw").Number,
                Tick = moved.Get("tick").Integer,
                Rot = rot.Count == 4 ? new Quat(rot[0].Number, rot[1].Number, rot[2].Number, rot[3].Number) : (Quat?)null,
            };
        }

        string Intern(NativeValue text)
        {
            long hash = text.HashOfText();
            if (names.TryGetValue(hash, out Name name) && text.Is(name.Utf8))
                return name.Text;
            if (names.Count >= MaxNames)
                names.Clear();
            name.Text = text.ToObject() as string ?? "";
            name.Utf8 = Encoding.UTF8.GetBytes(name.Text);
            names[hash] = name;
            return name.Text;
        }
    }
}
