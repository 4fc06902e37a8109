using System;
using System.Threading;

namespace Tripline
{
    // Keeps the native client, and all that it points to, from other threads and from finalizers. A
    // handler for the end of the process runs on a thread of its own, while the game may still poll.
    internal struct Access : IDisposable
    {
        readonly ClientHandle client;
        readonly ArenaHandle arena;
        readonly bool hasClient, hasArena;

        public Access(ClientHandle client, ArenaHandle arena)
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
                // A finalizer has come first.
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
