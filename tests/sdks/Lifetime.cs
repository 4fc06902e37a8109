// Uses clients at the end of their lives: disposed, from another thread, in a finalizer and at exit.
using System;
using System.Linq;
using System.Threading;
using Tripline;

sealed class Lifetime
{
    Client client;

    ~Lifetime()
    {
        client.Leave();
        client.Dispose();
    }

    static Client Backend(string address) => new Client(address, new ClientOptions { Role = Role.Backend });

    static void DisposeWhileAnotherThreadPolls(string address)
    {
        Client room = Backend(address);
        string[] data = Enumerable.Repeat("bell", 2000).ToArray();
        for (int i = 0; i < 50; i++)
            room.Send(new EmitCommand { Name = "bell", Data = data });
        var busy = new ManualResetEvent(false);
        var poller = new Thread(() =>
        {
            while (room.State != ClientState.Closed)
                if (room.Poll(out ServerEvent next) && next is EmitEvent)
                    busy.Set();
        });
        poller.Start();
        busy.WaitOne();
        Thread.Sleep(1);
        room.Dispose();
        poller.Join();
        room.Leave();
    }

    static void Main(string[] args)
    {
        Client last = null;
        AppDomain.CurrentDomain.ProcessExit += (sender, e) =>
        {
            last.Call(new PingCommand(), reply => last.Leave());
            while (last.State != ClientState.Closed)
                last.Poll(out ServerEvent _);
            Console.WriteLine(last.Failure?.Code ?? "left");
        };
        last = Backend(args[0]);

        for (int i = 0; i < 5; i++)
        {
            new Lifetime { client = Backend(args[0]) };
            new Lifetime { client = Backend(args[0]) }.client.Dispose();
            DisposeWhileAnotherThreadPolls(args[0]);
        }
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
