// The public Client class, which wraps the C client.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Tripline
{
    /// <summary>More states may be added. Treat one that you do not know as Joining.</summary>
    public enum ClientState { Joining, Joined, Leaving, Closed, Reconnecting }

    /// <summary>Everything that is needed to draw a "Press E" prompt.</summary>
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
        readonly double[] yawArgument = new double[1];
        readonly Calls calls = new Calls();
        readonly PositionReader positions = new PositionReader();

        // Games read these in every frame, so they are cached until the next event or change of view.
        string entity;
        List<string> inside;
        List<Focus> focused;
        Ride ride;
        ulong viewRevision;

        /// <summary>Starts joining the server at HOST:PORT. For a cluster, separate several
        /// addresses with commas.</summary>
        public Client(string address, ClientOptions options = null)
        {
            if (arena.IsInvalid)
                throw new OutOfMemoryException();
            var pins = new List<GCHandle>();
            try
            {
                Native.ClientDef definition = (options ?? new ClientOptions()).Pin(address, pins);
                Check(Native.tl_client_create(ref definition, out handle, cause));
                Visible = new View(handle, arena);
            }
            finally
            {
                pins.ForEach(pin => pin.Free());
            }
        }

        /// <summary>Starts joining a cluster, given the HOST:PORT of some of its nodes.</summary>
        public static Client OfCluster(IEnumerable<string> nodes, ClientOptions options = null) =>
            new Client(string.Join(",", nodes), options);

        /// <summary>While this has a handler, Poll passes <c>moved</c> events to it without
        /// allocating, and does not return them.</summary>
        public event Action<Position> Moved;

        public ClientState State
        {
            get
            {
                using (NativeLock guard = Lock())
                    return guard.IsOpen ? Native.tl_client_get_state(handle) : ClientState.Closed;
            }
        }

        /// <summary>Why the client has closed. Null while it is open, and after Leave.</summary>
        public TriplineException Failure
        {
            get
            {
                using (NativeLock guard = Lock())
                    return guard.IsOpen ? ToException(Native.tl_client_failure(handle, cause)) : null;
            }
        }

        /// <summary>The player's name. Null before the welcome.</summary>
        public string Entity
        {
            get
            {
                using (Lock())
                    return entity ?? (entity = Native.Text(Native.tl_client_entity(handle)));
            }
        }

        public uint Epoch
        {
            get
            {
                using (Lock())
                    return Native.tl_client_epoch(handle);
            }
        }

        /// <summary>As of the player's last teleported, attached or detached event.</summary>
        public Ride Ride
        {
            get
            {
                using (Lock())
                    return ride ?? (ride = new Ride(Native.tl_client_get_ride(handle)));
            }
        }

        /// <summary>The tick that Visible shows motions at. It advances when Poll returns
        /// false.</summary>
        public double Tick
        {
            get
            {
                using (Lock())
                    return Native.tl_client_tick(handle);
            }
        }

        /// <summary>0 before the welcome.</summary>
        public double TickRate
        {
            get
            {
                using (Lock())
                    return Native.tl_client_tick_rate(handle);
            }
        }

        /// <summary>The triggers that the player is in, oldest first.</summary>
        public IReadOnlyList<string> Inside
        {
            get
            {
                using (Lock())
                    return inside ??
                        (inside = Native.ReadList(index => Native.tl_client_inside(handle, index), Native.Text));
            }
        }

        /// <summary>What the player is focusing, newest first.</summary>
        public IReadOnlyList<Focus> Focused
        {
            get
            {
                using (Lock())
                    return focused ??
                        (focused = Native.ReadList(index => Native.tl_client_focused(handle, index), ReadFocus));
            }
        }

        /// <summary>The objects that the player sees, itself included. A backend has none.</summary>
        public View Visible { get; }

        /// <summary>Services the connection, runs callbacks, and returns the next event if there is
        /// one. In every frame, call it until it returns false.</summary>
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
                FinishClosing();
            return next != null;
        }

        /// <summary>Sets the player's position, in the frame that Ride gives, as often as you like.
        /// It allocates nothing.</summary>
        public void Move(Vec3 pos)
        {
            using (Lock())
                Check(Native.tl_client_move(handle, pos, null, cause));
        }

        /// <summary>Sets the player's position, and its yaw in degrees.</summary>
        public void Move(Vec3 pos, double yaw)
        {
            yawArgument[0] = yaw;
            using (Lock())
                Check(Native.tl_client_move(handle, pos, yawArgument, cause));
        }

        /// <summary>The use key went down: on the target, or on the newest focus.</summary>
        public void Press(string target = null)
        {
            using (Lock())
                Check(Native.tl_client_press(handle, Native.Utf8(target), cause));
        }

        /// <summary>A press with a tick of your choice in place of SeenTick's.</summary>
        public void Press(string target, double seenTick)
        {
            using (Lock())
                Check(Native.tl_client_press_at(handle, Native.Utf8(target), seenTick, cause));
        }

        /// <summary>Performs one of the player's actions, forward or in a direction in world
        /// space.</summary>
        public void Act(string name, Vec3? dir = null, double? seenTick = null)
        {
            double[] direction = dir.HasValue ? new[] { dir.Value.X, dir.Value.Y, dir.Value.Z } : null;
            double[] tick = seenTick.HasValue ? new[] { seenTick.Value } : null;
            using (Lock())
                Check(Native.tl_client_act(handle, Native.Utf8(name), direction, tick, cause));
        }

        /// <summary>The seen_tick of a press on the target, or null if it would have none.</summary>
        public double? SeenTick(string target = null)
        {
            using (Lock())
            {
                double tick = Native.tl_client_seen_tick(handle, Native.Utf8(target));
                return tick >= 0 ? tick : (double?)null;
            }
        }

        /// <summary>For a game that draws the room this late, to interpolate between position
        /// reports.</summary>
        public void SetDelay(TimeSpan delay)
        {
            using (Lock())
                Check(Native.tl_client_set_delay(handle, delay.TotalSeconds, cause));
        }

        /// <summary>An object's pose at any tick, by its motion and those of what carries it. Null
        /// if it is not in view, or is nowhere. It allocates nothing.</summary>
        public ObjectPose? PoseAt(string name, double tick) => Visible.PoseAt(name, tick);

        /// <summary>The use key came up, which ends a hold.</summary>
        public void Release()
        {
            using (Lock())
                Check(Native.tl_client_release(handle, cause));
        }

        /// <summary>A failure, or any reply that a Ref asks for, comes from Poll.</summary>
        public void Send(Command command) => SendValue(command);

        /// <summary>Sends the commands in one packet.</summary>
        public void Send(IEnumerable<Command> commands) => SendValue(commands.ToArray());

        /// <summary>Sends a command. A later Poll gives its one reply to the callback.</summary>
        public void Call(Command command, Action<ServerEvent> onReply) =>
            calls.Begin(command, onReply ?? throw new ArgumentNullException(nameof(onReply)), SendValue);

        /// <summary>Sets the token for later reconnects. An error "unauthorized" asks for a new
        /// one.</summary>
        public void SetToken(string token)
        {
            using (Lock())
                Check(Native.tl_client_set_token(handle, Native.Utf8(token), cause));
        }

        /// <summary>Delivers what was sent, and then disconnects. Keep polling until the client is
        /// closed.</summary>
        public void Leave()
        {
            using (NativeLock guard = Lock())
                if (guard.IsOpen)
                    Native.tl_client_leave(handle);
        }

        /// <summary>Sends one disconnect without waiting for it to arrive, and frees the
        /// client.</summary>
        public void Dispose()
        {
            using (Lock())
            {
                handle.Dispose();
                arena.Dispose();
            }
        }

        NativeLock Lock() => new NativeLock(handle, arena);

        // Returns false if there is no event. An event that goes to a callback leaves `next` null.
        bool TakeEvent(out ServerEvent next, out Position? position)
        {
            next = null;
            position = null;
            using (NativeLock guard = Lock())
            {
                IntPtr found = guard.IsOpen ? Native.tl_client_poll(handle) : IntPtr.Zero;
                if (guard.IsOpen)
                    InvalidateCacheIfViewChanged();
                if (found == IntPtr.Zero)
                    return false;
                Native.tl_arena_reset(arena);
                NativeValue value = Native.tl_event_to_value(arena, found);
                if (Moved != null && value.Get("ev").Is("moved"))
                {
                    position = positions.Read(value);
                    return true;
                }
                InvalidateCache();
                next = ServerEvent.Of(
                    value.ToObject() as Dictionary<string, object> ?? throw new OutOfMemoryException());
            }
            if (next is ErrorEvent error && error.Code == "network")
                calls.Fail(error.Code, error.Message, keyedToo: false);
            if (calls.Settle(next))
                next = null;
            return true;
        }

        void FinishClosing()
        {
            InvalidateCache();
            if (calls.Any)
                calls.Fail(Failure?.Code ?? "network", Failure?.Message ?? "the connection is closed", keyedToo: true);
            calls.Deliver();
        }

        void InvalidateCache()
        {
            entity = null;
            inside = null;
            focused = null;
            ride = null;
        }

        // An event that a subscription hides can change the view too.
        void InvalidateCacheIfViewChanged()
        {
            ulong revision = Native.tl_client_view_revision(handle);
            if (revision != viewRevision)
                InvalidateCache();
            viewRevision = revision;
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
            using (Lock())
                Check(Native.tl_client_send_msgpack(handle, bytes, (UIntPtr)bytes.Length, cause));
        }

        TriplineException ToException(int status) => status == 0 ? null : new TriplineException(
            Native.Text(Native.tl_status_name(status)),
            Encoding.UTF8.GetString(cause, 0, Array.IndexOf(cause, (byte)0)));

        void Check(int status)
        {
            if (status != 0)
                throw ToException(status);
        }
    }
}
