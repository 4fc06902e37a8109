// The basic types that events and commands share.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Tripline
{
    /// <summary>Metres.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vec3
    {
        public double X, Y, Z;

        public Vec3(double x, double y, double z) { X = x; Y = y; Z = z; }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>A rotation.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Quat
    {
        public double X, Y, Z, W;

        public Quat(double x, double y, double z, double w) { X = x; Y = y; Z = z; W = w; }
    }

    /// <summary>A call was refused, and has changed nothing.</summary>
    public sealed class TriplineException : Exception
    {
        /// <summary>One of the reference's error codes.</summary>
        public string Code { get; }

        public TriplineException(string code, string message) : base(message) { Code = code; }
    }

    /// <summary>A map from the server. It is yours to keep.</summary>
    public class Row
    {
        internal readonly Dictionary<string, object> Fields;

        internal Row(object fields) { Fields = (Dictionary<string, object>)fields; }

        /// <summary>Any field, by its name on the wire: null, bool, long, double, string, byte[],
        /// or a List or Dictionary of those.</summary>
        public object this[string key] => Fields.TryGetValue(key, out object value) ? value : null;
    }

    /// <summary>The base of all events, and the class of one that is newer than this SDK.</summary>
    public partial class ServerEvent : Row
    {
        internal ServerEvent(object fields) : base(fields) { }

        /// <summary>Its kind, such as "enter".</summary>
        public string Ev => Read.Text(this["ev"]);

        public long Tick => Read.Integer(this["tick"]);

        /// <summary>0 on replies, and on events that are made for this client alone.</summary>
        public long Seq => Read.Integer(this["seq"]);

        /// <summary>Seconds since 1970. Only backends get it, with a Seq; otherwise it is 0.</summary>
        public double UnixTime => Read.Number(this["unix_time"]);
    }

    /// <summary>A map for the server. Only what has been set is sent.</summary>
    public class Keys
    {
        internal readonly Dictionary<string, object> Fields = new Dictionary<string, object>();

        /// <summary>Any key, by its name on the wire.</summary>
        public object this[string key]
        {
            get => Fields.TryGetValue(key, out object value) ? value : null;
            set => Fields[key] = value;
        }
    }

    /// <summary>The base of all commands. Use it directly for a command that has no
    /// class.</summary>
    public class Command : Keys
    {
        public Command(string op) { this["op"] = op; }
    }

    // Converts decoded fields to their types. A missing field reads as null, zero or empty.
    internal static class Read
    {
        public static string Text(object value) => value as string;

        public static bool Boolean(object value) => value as bool? ?? false;

        public static long Integer(object value) => value as long? ?? 0;

        public static double Number(object value) => value as double? ?? Integer(value);

        public static Vec3 Vector(object value) =>
            new Vec3(Item(value, 0), Item(value, 1), Item(value, 2));

        public static Quat Rotation(object value) =>
            new Quat(Item(value, 0), Item(value, 1), Item(value, 2), Item(value, 3));

        public static IReadOnlyList<T> List<T>(object value, Func<object, T> item) =>
            (value as List<object>)?.Select(item).ToArray() ?? Array.Empty<T>();

        public static IReadOnlyDictionary<string, T> Map<T>(object value, Func<object, T> item) =>
            (value as Dictionary<string, object>)?.ToDictionary(at => at.Key, at => item(at.Value))
            ?? new Dictionary<string, T>();

        static double Item(object value, int index) =>
            value is List<object> list && index < list.Count ? Number(list[index]) : 0;
    }
}
