// Where an object is at one tick, and what the player rides on.
using System;
using System.Runtime.InteropServices;

namespace Tripline
{
    /// <summary>In the world. It is not named Pose, which Unity has too.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct ObjectPose
    {
        public Vec3 Pos;
        /// <summary>Degrees.</summary>
        public double Yaw;
        public Quat Rot;
        public Vec3 Scale;
    }

    /// <summary>What Move gives: the player's pose in the world, only its yaw relative to the
    /// carrier, its pose relative to the carrier, or the carrier's pose.</summary>
    public enum RideMode { None, Seat, Walk, Drive }

    /// <summary>What the player rides on, and the pose that its moves go on from.</summary>
    public sealed class Ride
    {
        internal Ride(IntPtr address)
        {
            var found = Marshal.PtrToStructure<Native.Ride>(address);
            Mode = found.Mode;
            Carrier = Native.Text(found.Carrier);
            Pos = found.Pos;
            Yaw = found.Yaw;
        }

        public RideMode Mode { get; }
        /// <summary>Null if the player does not ride, or may not see its carrier.</summary>
        public string Carrier { get; }
        public Vec3 Pos { get; }
        public double Yaw { get; }
    }
}
