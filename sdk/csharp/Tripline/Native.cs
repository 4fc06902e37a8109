// The P/Invoke bindings for <tripline/client.h>. They use only blittable types, so that a call
// allocates nothing. None is overloaded, because IL2CPP declares them as C functions on iOS.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tripline
{
    internal sealed class ClientHandle : SafeHandle
    {
        public ClientHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.tl_client_destroy(handle);
            return true;
        }
    }

    internal sealed class ArenaHandle : SafeHandle
    {
        public ArenaHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.tl_arena_destroy(handle);
            return true;
        }
    }

    internal static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal"; // Unity links plug-ins into the program itself.
#else
        const string Library = "tripline-client";
#endif
        const CallingConvention C = CallingConvention.Cdecl;
        public const int ErrorSize = 320;

        [StructLayout(LayoutKind.Sequential)]
        public struct ClientDef
        {
            public IntPtr Address, Name, Room, Prefab, Pos;
            public double Yaw;
            public int Role;
            public uint TimeoutMs;
            public IntPtr Resize, Context, Token;
            public long ReconnectMs;
            public IntPtr Fingerprint, CaPem;
            public byte AllowPlaintext;
            public ulong R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Focus
        {
            public IntPtr Target, Interactor, Prompt;
            public double Hold;
            public int Index;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Object
        {
            public IntPtr Entity, Prefab, Parent;
            public long Revision;
            public Vec3 Pos;
            public double Yaw;
            public Quat Rot;
            public byte HasPos, Enabled, Used;
            public NativeValue Tags, Vars, Inside, Focused, Description;
            public Vec3 Scale;
            public double PoseTick;
            public RideMode Mode;
            public IntPtr Carrier;
            public Vec3 LocalPos;
            public double LocalYaw;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Ride
        {
            public RideMode Mode;
            public IntPtr Carrier;
            public Vec3 Pos;
            public double Yaw;
        }

        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_create(ref ClientDef def, out ClientHandle client, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern void tl_client_destroy(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tl_client_poll(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ClientState tl_client_get_state(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_failure(ClientHandle client, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern void tl_client_leave(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_set_token(ClientHandle client, byte[] token, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_move(ClientHandle client, Vec3 pos, double[] yaw, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_press(ClientHandle client, byte[] target, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_press_at(ClientHandle client, byte[] target, double seenTick, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_act(ClientHandle client, byte[] name, double[] dir, double[] seenTick, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_release(ClientHandle client, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_send_msgpack(ClientHandle client, byte[] bytes, UIntPtr size, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tl_client_entity(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern uint tl_client_epoch(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tl_client_get_ride(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern double tl_client_tick(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern double tl_client_tick_rate(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tl_client_set_delay(ClientHandle client, double seconds, [Out] byte[] err);
        [DllImport(Library, CallingConvention = C)]
        public static extern double tl_client_seen_tick(ClientHandle client, byte[] target);
        [DllImport(Library, CallingConvention = C)]
        public static extern byte tl_client_pose_at(ClientHandle client, byte[] name, double tick, out ObjectPose pose);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tl_client_inside(ClientHandle client, UIntPtr index);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tl_client_focused(ClientHandle client, UIntPtr index);
        [DllImport(Library, CallingConvention = C)]
        public static extern UIntPtr tl_client_visible_count(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tl_client_visible(ClientHandle client, UIntPtr index);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tl_client_find_visible(ClientHandle client, byte[] name);
        [DllImport(Library, CallingConvention = C)]
        public static extern ulong tl_client_view_revision(ClientHandle client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tl_status_name(int status);
        [DllImport(Library, CallingConvention = C)]
        public static extern ArenaHandle tl_arena_create(IntPtr allocator);
        [DllImport(Library, CallingConvention = C)]
        public static extern void tl_arena_destroy(IntPtr arena);
        [DllImport(Library, CallingConvention = C)]
        public static extern void tl_arena_reset(ArenaHandle arena);
        [DllImport(Library, CallingConvention = C)]
        public static extern NativeValue tl_event_to_value(ArenaHandle arena, IntPtr serverEvent);

        public static byte[] Utf8(string text)
        {
            if (text != null && text.IndexOf('\0') >= 0)
                throw new TriplineException("bad_value", "a name, address or token cannot have a NUL in it");
            return text == null ? null : Encoding.UTF8.GetBytes(text + "\0");
        }

        public static string Text(IntPtr utf8) => Marshal.PtrToStringUTF8(utf8);

        public static List<T> ReadList<T>(Func<UIntPtr, IntPtr> item, Func<IntPtr, T> read)
        {
            var items = new List<T>();
            for (IntPtr found; (found = item((UIntPtr)items.Count)) != IntPtr.Zero;)
                items.Add(read(found));
            return items;
        }
    }
}
