// The objects in a player's view, as a dictionary that reads from the C client.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Tripline
{
    /// <summary>The objects in view, by name. A foreach over it or a lookup allocates nothing for
    /// an object that has only moved since it was last read. Do not poll inside such a loop.</summary>
    public sealed class View : IReadOnlyDictionary<string, VisibleObject>
    {
        readonly ClientHandle handle;
        readonly ArenaHandle arena;
        readonly Dictionary<long, ObjectState> statesByRevision = new Dictionary<long, ObjectState>();
        byte[] utf8 = new byte[0];

        internal View(ClientHandle handle, ArenaHandle arena)
        {
            this.handle = handle;
            this.arena = arena;
        }

        public int Count
        {
            get
            {
                using (Lock())
                    return (int)Native.tl_client_visible_count(handle);
            }
        }

        public IEnumerable<string> Keys => this.Select(pair => pair.Key);

        public IEnumerable<VisibleObject> Values => this.Select(pair => pair.Value);

        public VisibleObject this[string name] => TryGetValue(name, out VisibleObject found)
            ? found : throw new KeyNotFoundException($"\"{name}\" is not in view");

        public bool ContainsKey(string name) => TryGetValue(name, out VisibleObject _);

        public bool TryGetValue(string name, out VisibleObject found)
        {
            found = default(VisibleObject);
            if (name == null || name.IndexOf('\0') >= 0)
                return false;
            using (Lock())
                return TryRead(Native.tl_client_find_visible(handle, Encode(name)), out found);
        }

        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<KeyValuePair<string, VisibleObject>>
            IEnumerable<KeyValuePair<string, VisibleObject>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public struct Enumerator : IEnumerator<KeyValuePair<string, VisibleObject>>
        {
            readonly View view;
            uint next;
            VisibleObject current;

            internal Enumerator(View view) : this() { this.view = view; }

            public KeyValuePair<string, VisibleObject> Current =>
                new KeyValuePair<string, VisibleObject>(current.Entity, current);

            object IEnumerator.Current => Current;

            public bool MoveNext()
            {
                using (view.Lock())
                    return view.TryRead(Native.tl_client_visible(view.handle, (UIntPtr)next++), out current);
            }

            public void Reset() => next = 0;

            public void Dispose() { }
        }

        internal ObjectPose? PoseAt(string name, double tick)
        {
            if (name == null || name.IndexOf('\0') >= 0)
                return null;
            using (Lock())
                return Native.tl_client_pose_at(handle, Encode(name), tick, out ObjectPose pose) != 0
                    ? pose : (ObjectPose?)null;
        }

        NativeLock Lock() => new NativeLock(handle, arena);

        byte[] Encode(string name)
        {
            int size = Encoding.UTF8.GetMaxByteCount(name.Length) + 1;
            if (utf8.Length < size)
                utf8 = new byte[2 * size];
            utf8[Encoding.UTF8.GetBytes(name, 0, name.Length, utf8, 0)] = 0;
            return utf8;
        }

        bool TryRead(IntPtr address, out VisibleObject visible)
        {
            var found = new NativeObject(address);
            visible = default(VisibleObject);
            if (address == IntPtr.Zero)
                return false;
            if (!statesByRevision.TryGetValue(found.Revision, out ObjectState state))
            {
                if (statesByRevision.Count > 2 * Count)
                    DropOldRevisions();
                statesByRevision[found.Revision] = state = new ObjectState(address);
            }
            visible = new VisibleObject(state, found);
            return true;
        }

        void DropOldRevisions()
        {
            var current = new HashSet<long>(Native.ReadList(
                index => Native.tl_client_visible(handle, index), each => new NativeObject(each).Revision));
            foreach (long revision in statesByRevision.Keys.Where(each => !current.Contains(each)).ToList())
                statesByRevision.Remove(revision);
        }
    }
}
