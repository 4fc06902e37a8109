using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Tripline
{
    /// <summary>More may come: treat one that you do not know as Joining.</summary>
    public enum ClientState { Joining, Joined, Leaving, Closed, Reconnecting }

    /// <summary>All that a "Press E" label needs.</summary>
    public sealed class Focus
    {
        public string Target { get; internal set; }
        public string Interactor { get; internal set; }
        public string Prompt { get; internal set; }
        /// <summary>Seconds for which the key must stay down.</summary>
        public double Hold { get; internal set; }
        public int Index { get; internal set; }
    }

    /// <summary>A connection to a Tripline server. No call waits for the network, and a client
    /// belongs to one thread at a time. Any thread or finalizer may Send, Leave or Dispose.</summary>
    public sealed class Client : IDisposable
    {
        readonly ClientHandle handle;
        readonly ArenaHandle arena = Native.tl_arena_create(IntPtr.Zero);
        readonly byte[] cause = new byte[Native.ErrorSize];
        readonly Calls calls = new Calls();
        readonly PositionReader positions = new PositionReader();

        // Games read the view in every frame, so it is copied only after an event.
        string entity;
        List<string> inside;
        List<Focus> focused;

        /// <summary>Begins to join the server at HOST:PORT, or a cluster by several with commas
        /// between.</summary>
        public Client(string address, ClientOptions options = null)
        {
            if (arena.IsInvalid)
                throw new OutOfMemoryException();
            var pins = new List<GCHandle>();
            try
            {
                Native.Definition definition = (options ?? new ClientOptions()).Pin(address, pins);
                Check(Native.tl_client_create(ref definition, out handle, cause));
            }
            finally
            {
                pins.ForEach(pin => pin.Free());
            }
        }

        /// <summary>Begins to join a cluster, by the HOST:PORT of some of its nodes.</summary>
        public static Client OfCluster(IEnumerable<string> nodes, ClientOptions options = null) =>
            new Client(string.Join(",", nodes), options);

        /// <summary>While it has a handler, Poll gives it the <c>moved</c> events, without
        /// allocating, and does not return them.</summary>
        public event Action<Position> Moved;

        public ClientState State
        {
            get
            {
                using (Access access = Enter())
                    return access.IsOpen ? Native.tl_client_get_state(handle) : ClientState.Closed;
            }
        }

        /// <summary>Why it is closed. Null while it is not, and after Leave.</summary>
        public TriplineException Failure
        {
            get
            {
                using (Access access = Enter())
                    return access.IsOpen ? Refusal(Native.tl_client_failure(handle, cause)) : null;
            }
        }

        /// <summary>The player's name. Null before the welcome.</summary>
        public string Entity
        {
            get
            {
                using (Enter())
                    return entity ?? (entity = Native.Text(Native.tl_client_entity(handle)));
            }
        }

        public uint Epoch
        {
            get
            {
                using (Enter())
                    return Native.tl_client_epoch(handle);
            }
        }

        /// <summary>The triggers that the player is in, oldest first.</summary>
        public IReadOnlyList<string> Inside
        {
            get
            {
                using (Enter())
                    return inside ??
                        (inside = Native.Listed(index => Native.tl_client_inside(handle, index), Native.Text));
            }
        }

        /// <summary>What the player is focusing, newest first.</summary>
        public IReadOnlyList<Focus> Focused
        {
            get
            {
                using (Enter())
                    return focused ??
                        (focused = Native.Listed(index => Native.tl_client_focused(handle, index), ReadFocus));
            }
        }

        /// <summary>Does the network's work, runs callbacks, and gives the next event if there is
        /// one. Call it until it is false in every frame.</summary>
        public bool Poll(out ServerEvent next)
        {
            next = null;
            calls.Deliver();
            while (next == null && TakeEvent(out next, out Position? position))
            {
                if (position.HasValue)
                    Moved?.Invoke(position.Value);
                if (next == null)
                    calls.Deliver();
            }
            if (next == null && State == ClientState.Closed)
                WindUp();
            return next != null;
        }

        /// <summary>Says where the player is, as often as you like. It allocates nothing.</summary>
        public void Move(Vec3 pos)
        {
            using (Enter())
                Check(Native.tl_client_move(handle, pos, IntPtr.Zero, cause));
        }

        /// <summary>The same, with the way that it faces in degrees.</summary>
        public void Move(Vec3 pos, double yaw)
        {
            using (Enter())
                Check(Native.tl_client_move(handle, pos, ref yaw, cause));
        }

        /// <summary>The use key went down: on the target, or on the newest focus.</summary>
        public void Press(string target = null)
        {
            using (Enter())
                Check(Native.tl_client_press(handle, Native.Utf8(target), cause));
        }

        /// <summary>The use key came up, which ends a hold.</summary>
        public void Release()
        {
            using (Enter())
                Check(Native.tl_client_release(handle, cause));
        }

        /// <summary>A failure, or any reply that a Ref asks for, comes from Poll.</summary>
        public void Send(Command command) => SendValue(command);

        /// <summary>Sends them in one packet.</summary>
        public void Send(IEnumerable<Command> commands) => SendValue(commands.ToArray());

        /// <summary>Sends a command. A later Poll gives its one reply to the callback.</summary>
        public void Call(Command command, Action<ServerEvent> onReply) =>
            calls.Begin(command, onReply ?? throw new ArgumentNullException(nameof(onReply)), SendValue);

        /// <summary>For later tries at reconnecting. An error "unauthorized" asks for one.</summary>
        public void SetToken(string token)
        {
            using (Enter())
                Check(Native.tl_client_set_token(handle, Native.Utf8(token), cause));
        }

        /// <summary>Delivers what was sent, and says goodbye. Keep polling until it is closed.</summary>
        public void Leave()
        {
            using (Access access = Enter())
                if (access.IsOpen)
                    Native.tl_client_leave(handle);
        }

        /// <summary>Says goodbye once, without waiting.</summary>
        public void Dispose()
        {
            using (Enter())
            {
                handle.Dispose();
                arena.Dispose();
            }
        }

        Access Enter() => new Access(handle, arena);

        // False if there is none. One that goes to a callback leaves `next` null.
        bool TakeEvent(out ServerEvent next, out Position? position)
        {
            next = null;
            position = null;
            using (Access access = Enter())
            {
                IntPtr found = access.IsOpen ? Native.tl_client_poll(handle) : IntPtr.Zero;
                if (found == IntPtr.Zero)
                    return false;
                Native.tl_arena_reset(arena);
                NativeValue value = Native.tl_event_to_value(arena, found);
                if (Moved != null && value.Get("ev").Is("moved"))
                {
                    position = positions.Read(value);
                    return true;
                }
                ForgetView();
                next = ServerEvent.Of(
                    value.ToObject() as Dictionary<string, object> ?? throw new OutOfMemoryException());
            }
            if (next is ErrorEvent error && error.Code == "network")
                calls.Fail(error.Code, error.Message, keyedToo: false);
            if (calls.Settle(next))
                next = null;
            return true;
        }

        void WindUp()
        {
            ForgetView();
            if (calls.Any)
                calls.Fail(Failure?.Code ?? "network", Failure?.Message ?? "the connection is closed", keyedToo: true);
            calls.Deliver();
        }

        void ForgetView()
        {
            entity = null;
            inside = null;
            focused = null;
        }

        static Focus ReadFocus(IntPtr found)
        {
            var focus = Marshal.PtrToStructure<Native.Focus>(found);
            return new Focus
            {
                Target = Native.Text(focus.Target),
                Interactor = Native.Text(focus.Interactor),
                Prompt = Native.Text(focus.Prompt),
                Hold = focus.Hold,
                Index = focus.Index,
            };
        }

        void SendValue(object value)
        {
            byte[] bytes = Packer.Pack(value);
            using (Enter())
                Check(Native.tl_client_send_msgpack(handle, bytes, (UIntPtr)bytes.Length, cause));
        }

        TriplineException Refusal(int status) => status == 0 ? null : new TriplineException(
            Native.Text(Native.tl_status_name(status)),
            Encoding.UTF8.GetString(cause, 0, Array.IndexOf(cause, (byte)0)));

        void Check(int status)
        {
            if (status != 0)
                throw Refusal(status);
        }
    }
}
