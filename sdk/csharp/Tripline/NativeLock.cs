using System;
using System.Threading;

namespace Tripline
{
    // A scoped lock that protects the native client, and all that it points to, from other threads
    // and from finalizers. A ProcessExit handler runs on its own thread, while the game may still
    // poll.
    internal struct NativeLock : IDisposable
    {
        readonly ClientHandle client;
        readonly ArenaHandle arena;
        readonly bool hasClient, hasArena;

        public NativeLock(ClientHandle client, ArenaHandle arena)
        {
            this.client = client;
            this.arena = arena;
            Monitor.Enter(client);
            hasClient = hasArena = false;
            try
            {
                if (!client.IsClosed)
                {
                    client.DangerousAddRef(ref hasClient);
                    arena.DangerousAddRef(ref hasArena);
                }
            }
            catch (ObjectDisposedException)
            {
                // A finalizer has already released the handle.
            }
        }

        public bool IsOpen => hasArena;

        public void Dispose()
        {
            if (hasArena)
                arena.DangerousRelease();
            if (hasClient)
                client.DangerousRelease();
            Monitor.Exit(client);
        }
    }
}
