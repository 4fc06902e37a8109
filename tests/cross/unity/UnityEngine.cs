// A stand-in for the part of Unity's API that the sample uses, written from Unity's manual.
using System;
using System.Collections.Generic;
using System.Linq;
using N = System.Numerics;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }

        internal N.Vector3 Value => new N.Vector3(x, y, z);
        internal static Vector3 Of(N.Vector3 v) => new Vector3(v.X, v.Y, v.Z);

        public static Vector3 zero => new Vector3();
        public static Vector3 one => new Vector3(1, 1, 1);
        public Vector3 normalized => Of(N.Vector3.Normalize(Value));
        public static Vector3 Scale(Vector3 a, Vector3 b) => Of(a.Value * b.Value);
        public static Vector3 Lerp(Vector3 a, Vector3 b, float t) => Of(N.Vector3.Lerp(a.Value, b.Value, t));
        public static Vector3 operator +(Vector3 a, Vector3 b) => Of(a.Value + b.Value);
        public static Vector3 operator -(Vector3 a, Vector3 b) => Of(a.Value - b.Value);
        public static Vector3 operator *(Vector3 a, float factor) => Of(a.Value * factor);
        public static bool operator ==(Vector3 a, Vector3 b) => (a - b).Value.Length() < 1e-5;
        public static bool operator !=(Vector3 a, Vector3 b) => !(a == b);
        public override bool Equals(object other) => other is Vector3 v && Value == v.Value;
        public override int GetHashCode() => Value.GetHashCode();
    }

    public struct Quaternion
    {
        const float Radians = (float)(Math.PI / 180);

        internal N.Quaternion Value;

        public Quaternion(float x, float y, float z, float w) { Value = new N.Quaternion(x, y, z, w); }

        static Quaternion Of(N.Quaternion q) => new Quaternion { Value = q };
        static float YawOf(Vector3 ahead) => ((float)Math.Atan2(ahead.x, ahead.z) / Radians + 360) % 360;

        // These two are for what stands upright.
        public Vector3 eulerAngles => new Vector3(0, YawOf(this * new Vector3(0, 0, 1)), 0);
        public static Quaternion LookRotation(Vector3 forward) => Euler(0, YawOf(forward), 0);

        public static Quaternion Euler(float x, float y, float z) =>
            Of(N.Quaternion.CreateFromYawPitchRoll(y * Radians, x * Radians, z * Radians));
        public static Quaternion Slerp(Quaternion a, Quaternion b, float t) => Of(N.Quaternion.Slerp(a.Value, b.Value, t));
        public static Quaternion operator *(Quaternion a, Quaternion b) => Of(a.Value * b.Value);
        public static Vector3 operator *(Quaternion q, Vector3 v) => Vector3.Of(N.Vector3.Transform(v.Value, q.Value));
    }

    public struct Matrix4x4
    {
        N.Matrix4x4 value;

        public static Matrix4x4 identity => new Matrix4x4 { value = N.Matrix4x4.Identity };
        public Matrix4x4 inverse =>
            N.Matrix4x4.Invert(value, out N.Matrix4x4 inverted) ? new Matrix4x4 { value = inverted } : new Matrix4x4();
        public Vector3 MultiplyPoint3x4(Vector3 point) => Vector3.Of(N.Vector3.Transform(point.Value, value));

        public static Matrix4x4 TRS(Vector3 pos, Quaternion q, Vector3 s) => new Matrix4x4
        {
            value = N.Matrix4x4.CreateScale(s.Value) * N.Matrix4x4.CreateFromQuaternion(q.Value) *
                    N.Matrix4x4.CreateTranslation(pos.Value),
        };
    }

    public class Object
    {
        public string name { get; set; }

        public static T Instantiate<T>(T original) where T : Object => new GameObject() as T;
        public static void Destroy(Object target) => World.Objects.Remove(target as GameObject);
    }

    public enum PrimitiveType { Capsule }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> Components = new List<Component>();

        public GameObject() { World.Objects.Add(this); }

        public Transform transform { get; } = new Transform();

        public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject();
        public T GetComponent<T>() => Components.OfType<T>().FirstOrDefault();

        public T AddComponent<T>() where T : Component, new()
        {
            Components.Add(new T { gameObject = this });
            return (T)Components.Last();
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public T GetComponent<T>() => gameObject.GetComponent<T>();
    }

    public sealed class Transform : Component
    {
        public Vector3 position { get; set; }
        public Quaternion rotation { get; set; } = new Quaternion(0, 0, 0, 1);
        public Vector3 eulerAngles => rotation.eulerAngles;

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation)
        {
            this.position = position;
            this.rotation = rotation;
        }
    }

    public class MonoBehaviour : Component
    {
        bool isEnabled;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                if (value != isEnabled)
                    World.Call(this, (isEnabled = value) ? "OnEnable" : "OnDisable");
            }
        }
    }

    public class Collider : Component { }

    // It collides with nothing. Like Unity's, it moves on from where physics last saw it.
    public sealed class CharacterController : Collider
    {
        internal Vector3 Position;

        public void Move(Vector3 motion) => transform.position = Position += motion;
    }

    public static class Physics
    {
        public static void SyncTransforms()
        {
            foreach (CharacterController body in World.All<CharacterController>())
                body.Position = body.transform.position;
        }
    }

    public static class Time
    {
        public static float deltaTime => World.FrameSeconds;
        public static float unscaledDeltaTime => World.FrameSeconds;
    }

    public enum KeyCode { A, D, E, S, W }

    public static class Input { public static bool GetKey(KeyCode key) => World.IsDown(key); }

    public static class Mathf { public static float Exp(float power) => (float)Math.Exp(power); }

    public static class Application { public static bool runInBackground { get; set; } }

    public static class GUILayout { public static void Label(string text) => World.Label = text; }

    public static class Debug
    {
        public static void LogError(object message, Object context) => World.Error = message.ToString();
    }

    public sealed class DisallowMultipleComponent : Attribute { }

    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }

    public sealed class RequireComponent : Attribute
    {
        public RequireComponent(Type first) { }
        public RequireComponent(Type first, Type second) { }
    }

    // Not Unity's: the state of the engine, for Editor.cs.
    public static class World
    {
        public static readonly List<GameObject> Objects = new List<GameObject>();
        public static string Keys = "", Label = "", Error = "";
        public static float FrameSeconds;

        public static bool IsDown(Enum key) => Keys.Contains(key.ToString());

        public static T[] All<T>() => Objects.SelectMany(each => each.Components).OfType<T>().ToArray();

        public static void Call(MonoBehaviour behaviour, string message) => behaviour.GetType()
            .GetMethod(message, System.Reflection.BindingFlags.Instance | System.Reflection.BindingFlags.NonPublic)
            ?.Invoke(behaviour, null);
    }
}

namespace UnityEngine.InputSystem
{
    public enum Key { A, D, E, S, W }

    public sealed class KeyControl { public bool isPressed { get; internal set; } }

    public sealed class Keyboard
    {
        public static Keyboard current { get; } = new Keyboard();

        public KeyControl this[Key key] => new KeyControl { isPressed = World.IsDown(key) };
    }
}
