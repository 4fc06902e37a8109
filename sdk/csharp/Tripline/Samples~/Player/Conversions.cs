using UnityEngine;

namespace Tripline.Samples
{
    /// <summary>A world with `up: y` has Unity's axes, so the numbers stay as they are.</summary>
    public static class Conversions
    {
        public static Vec3 ToTripline(this Vector3 v) => new Vec3(v.x, v.y, v.z);

        public static Vector3 ToUnity(this Vec3 v) => new Vector3((float)v.X, (float)v.Y, (float)v.Z);

        public static Quaternion ToUnity(this Quat q) => new Quaternion((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
    }
}
